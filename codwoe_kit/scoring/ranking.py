"""Counts the gold items that are nearer to a prediction than its own target, or as near.

Equal gold directions are merged first, so they tie exactly. Cosines come from float32 products,
block by block; the pairs that rounding could have put on the wrong side are redone in float64.
"""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from codwoe_kit.files.items.columns import Vectors
from codwoe_kit.scoring.parallel import share_out

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]
_Matrix = TypeVar("_Matrix", bound=Vectors)

TIE = 1e-14
"""Cosines this close are equal: float64 rounding alone can part them by nearly as much."""

BLOCK = 512
"""The guesses that are compared at once."""

_RUN = 255
"""As many flags as a byte can count."""
_SLAB = 10 * _RUN
_ROUNDING = float(np.finfo(np.float32).eps) / 2
_DENSE_SHARE = 0.005
"""Above this share of doubtful pairs, redoing them all is cheaper than redoing each."""


@dataclass(frozen=True, eq=False)
class _Slab:
    """Some directions: few enough that their products with a block stay in the cache."""

    first: int
    exact: Floats
    rough: NDArray[np.float32]
    """Less the mean of all, which keeps each guess's order and shrinks the rounding error.

    A last column of ones lets the product subtract the target's own, which spares a pass.
    """
    copies: Floats
    """How many gold items have each direction."""
    runs: list[slice]
    """Short stretches of directions with equal `copies`."""


@dataclass(frozen=True, eq=False)
class Directions:
    """The distinct directions among a target's gold vectors."""

    exact: Floats
    of_item: Rows
    centre: Floats
    reach: float
    """The farthest that one lies from `centre`."""
    slabs: list[_Slab]


def to_unit(vectors: _Matrix) -> _Matrix:
    """Scale the rows, in place, to length 1. Zero rows stay zero."""
    for start in range(0, len(vectors), 128):
        rows: Vectors = vectors[start : start + 128]
        lengths = np.sqrt(dots(rows, rows))[:, None]
        if lengths.min() < 1e-100:  # squares underflow; a power of two rescales exactly
            rows[:] = np.ldexp(rows, -np.frexp(np.abs(rows).max(axis=1, keepdims=True))[1])
            lengths = np.linalg.norm(rows, axis=1, keepdims=True)
        rows /= np.where(lengths == 0, 1, lengths)
    return vectors


def dots(some: Vectors, others: Vectors) -> Floats:
    products: Floats = np.einsum("ij,ij->i", some, others)
    return products


def find_directions(gold: Vectors) -> Directions:
    # Only rows with the same few leading numbers can be equal, so most need no closer look.
    starts = [row.tobytes() for row in gold[:, :4]]
    shared = {start for start, count in Counter(starts).items() if count > 1}
    keys = [gold[row].tobytes() if start in shared else start for row, start in enumerate(starts)]
    numbers: dict[bytes, int] = {}
    of_item = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)
    _, first, copies = np.unique(of_item, return_index=True, return_counts=True)
    order = np.argsort(copies, kind="stable")
    first, copies, of_item = first[order], copies[order], np.argsort(order)[of_item]

    exact = to_unit(gold[first].astype(np.float64, copy=False))
    centre, rough = exact.mean(axis=0), np.ones((len(exact), gold.shape[1] + 1), np.float32)
    offsets = np.subtract(exact, centre, out=rough[:, :-1], casting="same_kind")
    slabs = []
    for start in range(0, len(exact), _SLAB):
        rows = slice(start, start + _SLAB)
        weights = copies[rows].astype(np.float64)
        edges = {*range(0, len(weights), _RUN), *np.flatnonzero(np.diff(weights)) + 1, len(weights)}
        runs = [slice(*ends) for ends in pairwise(sorted(edges))]
        slabs.append(_Slab(start, exact[rows], rough[rows], weights, runs))
    return Directions(exact, of_item, centre, float(np.sqrt(dots(offsets, offsets).max())), slabs)


def rank_targets(predicted: Vectors, gold: Directions) -> tuple[Floats, Floats, Floats]:
    """For each item: its cosine, the gold items that beat its target, and those that tie."""
    count = len(predicted)
    cosine, better, tied = np.empty(count), np.empty(count), np.empty(count)

    def work(worker: int, workers: int) -> None:
        end = count * (worker + 1) // workers
        for start in range(count * worker // workers, end, BLOCK):
            block = slice(start, min(start + BLOCK, end))
            guesses, own = to_unit(predicted[block].astype(np.float64)), gold.of_item[block]
            cosine[block] = dots(guesses, gold.exact[own])
            better[block], tied[block] = count_nearer(guesses, own, cosine[block], gold)

    share_out(work, most=count * len(gold.exact) // 2**23)
    return np.clip(cosine, -1, 1), better, tied


def count_nearer(guesses: Floats, own: Rows, cosine: Floats, gold: Directions) -> Floats:
    """Two rows: the gold items nearer to each unit guess than its `cosine`, and those as near.

    `own` is the direction that has that cosine, or -1 if `gold` does not hold it.
    """
    zero = ~guesses.any(axis=1)
    level = np.where(zero, gold.reach, cosine - np.einsum("ij,j->i", guesses, gold.centre))
    levelled = np.hstack([guesses, -level[:, None]], dtype=np.float32)
    error = (guesses.shape[1] + 8) * _ROUNDING * (gold.reach + np.abs(level).max())
    counts = np.zeros((2, len(own)))
    scratch = np.empty((len(gold.slabs[0].rough), len(own)), np.float32)
    for slab in gold.slabs:
        leads = np.matmul(slab.rough, levelled.T, out=scratch[: len(slab.rough)])
        counts += _count(leads, np.float32(error + 2 * TIE), guesses, own, cosine, slab)
    counts[:, zero] = [[0], [len(gold.of_item)]]
    return counts


def _count(
    leads: NDArray[np.float32],
    margin: np.float32,
    guesses: Floats,
    own: Rows,
    cosine: Floats,
    slab: _Slab,
) -> tuple[Floats, Floats]:
    """`leads` has a row for each direction, and is wrong by less than `margin`."""
    count = len(own)
    better, tied, doubtful = np.zeros(count), np.zeros(count), np.empty(leads.shape, bool)
    for run in slab.runs:
        above = leads[run] > margin
        np.not_equal(leads[run] >= -margin, above, out=doubtful[run])
        better += above.view(np.uint8).sum(axis=0, dtype=np.uint8) * slab.copies[run.start]
    at_home = np.flatnonzero((own >= slab.first) & (own < slab.first + len(leads)))
    homes = own[at_home] - slab.first
    doubtful[homes, at_home], tied[at_home] = False, slab.copies[homes]

    if np.count_nonzero(doubtful) > _DENSE_SHARE * doubtful.size:
        exact = slab.exact @ guesses.T - cosine
        exact[homes, at_home] = 0
        better = slab.copies @ (exact > TIE)
        return better, slab.copies @ (exact >= -TIE) - better
    pairs = np.flatnonzero(doubtful)
    for start in range(0, len(pairs), 128):
        others, rows = np.divmod(pairs[start : start + 128], count)
        lead = dots(guesses[rows], slab.exact[others]) - cosine[rows]
        better += np.bincount(rows, slab.copies[others] * (lead > TIE), count)
        tied += np.bincount(rows, slab.copies[others] * (np.abs(lead) <= TIE), count)
    return better, tied
