"""Counts the gold items that are nearer to a prediction than its own target, or as near.

Equal gold directions are merged first, so they tie exactly. Cosines come from float32 products,
block by block; the pairs that rounding could have put on the wrong side are redone in float64.
"""

from collections import Counter
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from codwoe_kit.files.columns import Vectors

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]
_Matrix = TypeVar("_Matrix", bound=Vectors)

TIE = 1e-14
"""Cosines this close are equal: float64 rounding alone can part them by nearly as much."""

_BLOCK_CELLS = 2**21
_MIN_BLOCK_ROWS = 256
_DENSE_SHARE = 0.005
"""Above this share of doubtful pairs, redoing a whole block is cheaper than redoing each."""


@dataclass(frozen=True, eq=False)
class Directions:
    """The distinct directions among a target's gold vectors."""

    exact: Floats
    copies: Floats
    """How many gold items have each direction."""
    of_item: Rows
    rough: NDArray[np.float32]
    """Less their mean, which keeps each prediction's order and shrinks the rounding error."""
    margin: float
    """A bound on the error in the difference of two products with `rough`."""


def to_unit(vectors: _Matrix) -> _Matrix:
    """Scale the rows, in place, to length 1. Zero rows stay zero."""
    for start in range(0, len(vectors), 128):
        rows: Vectors = vectors[start : start + 128]
        lengths = np.linalg.norm(rows, axis=1, keepdims=True)
        if lengths.min() < 1e-100:  # squares underflow; a power of two rescales exactly
            rows[:] = np.ldexp(rows, -np.frexp(np.abs(rows).max(axis=1, keepdims=True))[1])
            lengths = np.linalg.norm(rows, axis=1, keepdims=True)
        rows /= np.where(lengths == 0, 1, lengths)
    return vectors


def find_directions(gold: Vectors) -> Directions:
    # Only rows with the same few leading numbers can be equal, so most need no closer look.
    starts = [row.tobytes() for row in gold[:, :4]]
    shared = {start for start, count in Counter(starts).items() if count > 1}
    keys = [gold[row].tobytes() if start in shared else start for row, start in enumerate(starts)]
    numbers: dict[bytes, int] = {}
    of_item = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)
    _, first, copies = np.unique(of_item, return_index=True, return_counts=True)
    exact = to_unit(gold[first].astype(np.float64, copy=False))
    rough = np.empty(exact.shape, np.float32)
    np.subtract(exact, exact.mean(axis=0), out=rough, casting="same_kind")
    longest = float(np.sqrt(np.einsum("ij,ij->i", rough, rough).max()))
    margin = (gold.shape[1] + 8) * float(np.finfo(np.float32).eps) * longest + 2 * TIE
    return Directions(exact, copies.astype(np.float64), of_item, rough, margin)


def place(predicted: Vectors, gold: Directions) -> tuple[Floats, Floats, Floats]:
    """For each item: its cosine, the gold items that beat its target, and those that tie."""
    count = len(predicted)
    cosine, better, tied = np.empty(count), np.empty(count), np.empty(count)
    step = max(_MIN_BLOCK_ROWS, _BLOCK_CELLS // len(gold.exact))
    scratch = np.empty((min(step, count), len(gold.exact)), np.float32)
    for start in range(0, count, step):
        block = slice(start, start + step)
        guesses, own = to_unit(predicted[block].astype(np.float64)), gold.of_item[block]
        cosine[block] = np.einsum("ij,ij->i", guesses, gold.exact[own])
        better[block], tied[block] = _count(guesses, own, gold, scratch[: len(own)])
    return np.clip(cosine, -1, 1), better, tied


def _count(
    guesses: Floats, own: Rows, gold: Directions, scratch: NDArray[np.float32]
) -> tuple[Floats, Floats]:
    count = len(own)
    products = np.matmul(guesses.astype(np.float32), gold.rough.T, out=scratch)
    level = products[np.arange(count), own][:, None]
    above = products > level + np.float32(gold.margin)
    doubtful = products >= level - np.float32(gold.margin)
    doubtful ^= above
    doubtful[np.arange(count), own] = False
    zero = ~guesses.any(axis=1)
    doubtful[zero] = False
    if np.count_nonzero(doubtful) > _DENSE_SHARE * doubtful.size:
        return _count_exactly(guesses, own, gold)

    scratch[:] = above
    better = (scratch @ gold.copies.astype(np.float32)).astype(np.float64)
    tied = np.where(zero, gold.copies.sum(), gold.copies[own])
    pairs = np.flatnonzero(doubtful)
    for start in range(0, len(pairs), 256):
        rows, others = np.divmod(pairs[start : start + 256], len(gold.exact))
        lead = np.einsum("ij,ij->i", guesses[rows], gold.exact[others] - gold.exact[own[rows]])
        better += np.bincount(rows, gold.copies[others] * (lead > TIE), count)
        tied += np.bincount(rows, gold.copies[others] * (np.abs(lead) <= TIE), count)
    return better, tied


def _count_exactly(guesses: Floats, own: Rows, gold: Directions) -> tuple[Floats, Floats]:
    lead = guesses @ gold.exact.T
    lead -= lead[np.arange(len(own)), own][:, None]
    better = (lead > TIE) @ gold.copies
    return better, (lead >= -TIE) @ gold.copies - better
