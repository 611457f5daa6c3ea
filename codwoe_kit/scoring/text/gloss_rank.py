"""Gloss rank: the share of gold glosses that are at least as like a prediction as its own is.

Two texts are as alike as the cosine of their sets of letter trigrams, each weighted by its inverse
document frequency in the gold. Letters, unlike words, still match under prefixes and inflection.
"""

import unicodedata
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from codwoe_kit.arabic.normalising import fold_letters
from codwoe_kit.scoring.parallel import share_out
from codwoe_kit.scoring.ranking import Floats, Rows

_BLOCK_CELLS = 2**21
_COMMON = 1 / 32
"""A trigram in more than this share of the gold is quicker in a product of matrices."""
_STEPS = 16
"""Squared weights are whole sixteenths. Their sums are then exact, and so are ties."""
_SPACE, _BREAK = ord(" "), ord("\n")


def trigrams(texts: Sequence[str]) -> tuple[Rows, NDArray[np.int64]]:
    """In order of the texts, the row and the code of each trigram of each word between spaces."""
    joined = " \n ".join(text.replace("\n", " ") for text in texts)
    folded = fold_letters(unicodedata.normalize("NFKC", joined).casefold())
    points = np.frombuffer(f" {folded} ".encode("utf-32-le", "replace"), "<u4").astype(np.int64)
    rows = np.cumsum(points == _BREAK)
    present = np.flatnonzero(np.bincount(points)).tolist()
    signs = [point for point in present if unicodedata.category(chr(point))[0] not in "LMN"]
    points[np.isin(points, signs)] = _SPACE
    middles = np.flatnonzero(points != _SPACE)
    return rows[middles], points[middles - 1] << 42 | points[middles] << 21 | points[middles + 1]


class GlossRanker:
    def __init__(self, gold: Sequence[str]) -> None:
        self.count = len(gold)
        rows, codes = trigrams(gold)
        self.codes, columns = np.unique(codes, return_inverse=True)
        columns, self.holders = np.divmod(_distinct(columns * self.count + rows), self.count)
        self.frequencies = np.bincount(columns)
        self.starts = np.cumsum(self.frequencies) - self.frequencies
        squares = np.log((1 + self.count) / self.frequencies) ** 2
        self.squares = np.ceil(_STEPS * squares).astype(np.float32)
        norms = np.sqrt(np.bincount(self.holders, self.squares[columns], self.count))
        self.scales = (1 / norms.clip(min=1)).astype(np.float32)
        self.is_common = self.frequencies > _COMMON * self.count
        self.places = np.cumsum(self.is_common) - 1
        self.common = self._matrix(self.holders, columns, self.count).T
        self.common *= self.squares[self.is_common, None]

    def __call__(self, predictions: Sequence[str]) -> Floats:
        ranks, step = np.empty(len(predictions)), max(1, _BLOCK_CELLS // self.count)
        starts = range(0, len(predictions), step)

        def work(worker: int, workers: int) -> None:
            for start in starts[worker::workers]:
                likeness = self._likeness(predictions[start : start + step])
                better = likeness >= likeness.diagonal(start)[:, None]
                ranks[start : start + step] = list(map(np.count_nonzero, better))

        share_out(work, len(starts))
        return ranks / self.count

    def _likeness(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Each text's cosines with the gold, times its own norm."""
        rows, columns = self._known_trigrams(texts)
        block: NDArray[np.float32] = self._matrix(rows, columns, len(texts)) @ self.common
        rows, columns = rows[rare := ~self.is_common[columns]], columns[rare]
        sizes = self.frequencies[columns]
        shifts = self.starts[columns] - (np.cumsum(sizes) - sizes)
        holders = self.holders[np.arange(sizes.sum()) + shifts.repeat(sizes)]
        cells = (rows * self.count).repeat(sizes) + holders
        np.add.at(block.reshape(-1), cells, self.squares[columns].repeat(sizes))
        block *= self.scales
        return block

    def _known_trigrams(self, texts: Sequence[str]) -> tuple[Rows, Rows]:
        rows, codes = trigrams(texts)
        columns, width = np.searchsorted(self.codes, codes), len(self.codes) + 1
        known = np.append(self.codes, -1)[columns] == codes
        return np.divmod(_distinct((rows * width + columns)[known]), width)

    def _matrix(self, rows: Rows, columns: Rows, count: int) -> NDArray[np.float32]:
        """Which of the common trigrams each text has."""
        matrix = np.zeros((count, np.count_nonzero(self.is_common)), np.float32)
        matrix[rows[common := self.is_common[columns]], self.places[columns[common]]] = 1
        return matrix


def _distinct(numbers: Rows) -> Rows:
    """`np.unique` hashes whole numbers, which is several times slower."""
    ordered: Rows = np.sort(numbers)
    return ordered.compress(np.diff(ordered, prepend=-1) != 0)
