"""Finds each item's own word among a vocabulary's vectors."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import islice
from pathlib import Path

import numpy as np

from codwoe_kit.errors import InputError, listed
from codwoe_kit.files.display import html_table
from codwoe_kit.files.items.columns import Vectors
from codwoe_kit.files.word_vectors import WordVectors, load_vectors
from codwoe_kit.scoring import ranking
from codwoe_kit.scoring.nearest import SHOWN, nearest_among
from codwoe_kit.scoring.parallel import share_out
from codwoe_kit.scoring.ranking import BLOCK, Floats, Rows, to_unit

COMMON = 2000

_WORDS = 2048
"""Prepared at once, so that no copy of a large vocabulary is made."""


@dataclass(frozen=True, eq=False, repr=False)
class Vocabulary:
    """The candidate words with their vectors, commonest first. Make one with `load_vocabulary`."""

    vectors: WordVectors
    common: int = COMMON

    def __repr__(self) -> str:
        return "<Vocabulary: {:,} words of {} numbers>".format(*self.vectors.matrix.shape)

    def _repr_html_(self) -> str:
        count, size = self.vectors.matrix.shape
        first = ", ".join(islice(self.vectors.rows, 5))
        return html_table([{"words": f"{count:,}", "numbers": size, "the first": first}])

    def rows(self, words: Sequence[str], language: str) -> Rows:
        """-1 for a word that it lacks."""
        found = map(cache(partial(self.vectors.find, language=language)), words)
        return np.array([-1 if row is None else row for row in found], np.intp)

    def nearest(self, predicted: Vectors, count: int = SHOWN) -> list[list[str]]:
        words = [""] * len(self.vectors.matrix)
        for word, row in self.vectors.rows.items():
            words[row] = word
        return nearest_among(predicted, words, self.vectors.matrix, count)

    def target(self, dimensions: Mapping[str, int]) -> str:
        """The one whose space this is."""
        size = self.vectors.matrix.shape[1]
        fitting = [target for target, length in dimensions.items() if length == size]
        if "sgns" in fitting or len(fitting) == 1:
            return "sgns" if "sgns" in fitting else fitting[0]
        sizes = listed(f"{target} has {length}" for target, length in dimensions.items())
        raise InputError(
            f"the vocabulary's vectors have {size} numbers, which must fit one target ({sizes})"
        )

    @cached_property
    def signature(self) -> str:
        digest = hashlib.sha256(json.dumps(list(self.vectors.rows)).encode())
        digest.update(np.ascontiguousarray(self.vectors.matrix, "<f4").data)
        return f"vocabulary:{digest.hexdigest()[:12]}|common:{self.common}"


def load_vocabulary(path: str | Path, common: int = COMMON, kind: str | None = None) -> Vocabulary:
    """From word2vec or GloVe vectors. The first `common` words count as the commonest."""
    return Vocabulary(load_vectors(Path(path), kind), common)


def rank_in_vocabulary(predicted: Vectors, own: Rows, matrix: Vectors) -> Floats:
    """How many other words are at least as near by cosine: all of them, if it has no own row."""
    guesses = to_unit(predicted.astype(np.float64))
    cosine = ranking.dots(guesses, to_unit(matrix[own].astype(np.float64)))
    counts = []

    def work(worker: int, workers: int) -> None:
        as_near = np.zeros(len(guesses))
        for first in range(worker * _WORDS, len(matrix), workers * _WORDS):
            words = ranking.find_directions(matrix[first : first + _WORDS])
            here = np.where(
                own // _WORDS == first // _WORDS, words.of_item.take(own - first, mode="clip"), -1
            )
            for start in range(0, len(guesses), BLOCK):
                block = slice(start, start + BLOCK)
                as_near[block] += sum(
                    ranking.count_nearer(guesses[block], here[block], cosine[block], words)
                )
        counts.append(as_near)

    share_out(work, most=len(guesses) * len(matrix) // 2**26)
    return np.where(own < 0, len(matrix), np.sum(counts, 0) - 1)
