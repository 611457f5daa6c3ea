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

from codwoe_kit.files.columns import Vectors
from codwoe_kit.scoring.threads import share_out

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]
_Matrix = TypeVar("_Matrix", bound=Vectors)

TIE = 1e-14
"""Cosines this close are equal: float64 rounding alone can part them by nearly as much."""

_BLOCK_CELLS = 2**21
_MIN_BLOCK_ROWS = 256
_RUN = 255
"""As many flags as a byte can count."""
_DENSE_SHARE = 0.005
"""Above this share of doubtful pairs, redoing a whole block is cheaper than redoing each."""


@dataclass(frozen=True, eq=False)
class Directions:
    """The distinct directions among a target's gold vectors, those with fewer copies first."""

    exact: Floats
    copies: Floats
    """How many gold items have each direction."""
    runs: list[slice]
    """Short stretches of directions with equal `copies`."""
    of_item: Rows
    centre: Floats
    rough: NDArray[np.float32]
    """Less their mean, which keeps each prediction's order and shrinks the rounding error.

    A last column of ones lets the product subtract the target's own, which spares a pass.
    """
    margin: np.float32
    """A bound on the error in a product with `rough`."""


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
    edges = sorted({*range(0, len(first), _RUN), *np.flatnonzero(np.diff(copies)) + 1, len(first)})
    runs = [slice(start, end) for start, end in pairwise(edges)]

    exact = to_unit(gold[first].astype(np.float64, copy=False))
    centre, rough = exact.mean(axis=0), np.ones((len(exact), gold.shape[1] + 1), np.float32)
    offsets = np.subtract(exact, centre, out=rough[:, :-1], casting="same_kind")
    longest = np.sqrt(dots(offsets, offsets).max())
    margin = np.float32((gold.shape[1] + 8) * np.finfo(np.float32).eps * longest + 2 * TIE)
    return Directions(exact, copies.astype(np.float64), runs, of_item, centre, rough, margin)


def place(predicted: Vectors, gold: Directions) -> tuple[Floats, Floats, Floats]:
    """For each item: its cosine, the gold items that beat its target, and those that tie."""
    count = len(predicted)
    cosine, better, tied = np.empty(count), np.empty(count), np.empty(count)
    step = max(_MIN_BLOCK_ROWS, _BLOCK_CELLS // len(gold.exact))
    starts = range(0, count, step)

    def work(worker: int, workers: int) -> None:
        for start in starts[worker::workers]:
            block = slice(start, start + step)
            guesses, own = to_unit(predicted[block].astype(np.float64)), gold.of_item[block]
            cosine[block] = dots(guesses, gold.exact[own])
            better[block], tied[block] = count_nearer(guesses, own, cosine[block], gold)

    share_out(work, most=len(starts) // 2)
    return np.clip(cosine, -1, 1), better, tied


def count_nearer(
    guesses: Floats, own: Rows, cosine: Floats, gold: Directions
) -> tuple[Floats, Floats]:
    """The gold items that are nearer to each unit guess than its `cosine`, and those as near.

    `own` is the direction that has that cosine, or -1 if `gold` does not hold it.
    """
    count, zero = len(own), ~guesses.any(axis=1)
    level = np.where(zero, 1, cosine - np.einsum("ij,j->i", guesses, gold.centre))
    leads = gold.rough @ np.hstack([guesses, -level[:, None]], dtype=np.float32).T
    better, doubtful = np.zeros(count), np.empty(leads.shape, bool)
    for run in gold.runs:
        above = leads[run] > gold.margin
        np.not_equal(leads[run] >= -gold.margin, above, out=doubtful[run])
        better += above.view(np.uint8).sum(axis=0, dtype=np.uint8) * gold.copies[run.start]
    doubtful[own[own >= 0], np.flatnonzero(own >= 0)] = False
    if np.count_nonzero(doubtful) > _DENSE_SHARE * doubtful.size:
        return _count_exactly(guesses, own, cosine, gold)

    tied = np.where(zero, gold.copies.sum(), gold.copies[own] * (own >= 0))
    pairs = np.flatnonzero(doubtful)
    for start in range(0, len(pairs), 256):
        others, rows = np.divmod(pairs[start : start + 256], count)
        lead = dots(guesses[rows], gold.exact[others]) - cosine[rows]
        better += np.bincount(rows, gold.copies[others] * (lead > TIE), count)
        tied += np.bincount(rows, gold.copies[others] * (np.abs(lead) <= TIE), count)
    return better, tied


def _count_exactly(
    guesses: Floats, own: Rows, cosine: Floats, gold: Directions
) -> tuple[Floats, Floats]:
    lead = guesses @ gold.exact.T
    lead -= np.where(own < 0, cosine, lead[np.arange(len(own)), own])[:, None]
    better = (lead > TIE) @ gold.copies
    return better, (lead >= -TIE) @ gold.copies - better
