"""Finds the words whose vectors are nearest to each prediction."""

from collections.abc import Sequence

import numpy as np

from codwoe_kit.files.items.columns import Vectors
from codwoe_kit.scoring.ranking import BLOCK, to_unit

SHOWN = 5
_ROWS = 8192


def nearest_among(
    predicted: Vectors, words: Sequence[str], vectors: Vectors, count: int = SHOWN
) -> list[list[str]]:
    """By cosine, nearest first, and each word once. A zero vector is near to nothing."""
    guesses, kept = to_unit(predicted.astype(np.float64)), min(4 * count, len(words))
    best = np.full((len(guesses), kept), -np.inf)
    rows = np.zeros(best.shape, np.intp)
    for first in range(0, len(words), _ROWS):
        units = to_unit(vectors[first : first + _ROWS].astype(np.float64))
        for start in range(0, len(guesses), BLOCK):
            block = slice(start, start + BLOCK)
            cosines = guesses[block] @ units.T
            top = np.argpartition(cosines, -min(kept, len(units)))[:, -kept:]
            cosines = np.hstack([best[block], np.take_along_axis(cosines, top, 1)])
            top = np.hstack([rows[block], top + first])
            order = np.lexsort((top, -cosines))[:, :kept]
            best[block], rows[block] = (np.take_along_axis(m, order, 1) for m in (cosines, top))
    return [
        list(dict.fromkeys(words[row] for row in own))[:count] if guess.any() else []
        for guess, own in zip(guesses, rows.tolist(), strict=True)
    ]
