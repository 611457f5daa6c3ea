"""Word vectors, and finding a word among them."""

import mmap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from codwoe_kit.arabic.normalising import strip_marks, words
from codwoe_kit.arabic.word_keys import loose_key, lower_case, word_key
from codwoe_kit.errors import InputError
from codwoe_kit.files.digests import describe_file
from codwoe_kit.files.word_vectors.fasttext import FastTextModel, is_fasttext
from codwoe_kit.files.word_vectors.formats import Float32s as Float32s
from codwoe_kit.files.word_vectors.formats import check_range, read_vectors, readable_words

_Key = Callable[[str, str], str]


@dataclass(frozen=True, eq=False)
class WordVectors:
    rows: Mapping[str, int]
    """A phrase's words are joined by _."""
    matrix: Float32s
    origin: Mapping[str, object] = field(default_factory=dict)
    compute: Callable[[int], None] | None = None
    """Fills in a row, if they are all zero until `find` needs them."""
    _respelled: dict[tuple[_Key, str], dict[str, int]] = field(default_factory=dict, repr=False)

    def find(self, text: str, language: str) -> int | None:
        """The row of a word or phrase as written, else of the closest spelling that has one."""
        found = self._rows_of(text, language)
        return next((row for row in found if row is not None and self._has_vector(row)), None)

    def _has_vector(self, row: int) -> bool:
        if self.compute and not self.matrix[row].any():
            self.compute(row)
        return bool(self.matrix[row].any())

    def _rows_of(self, text: str, language: str) -> Iterator[int | None]:
        """One at a time, since most words are found as they are written."""
        yield self.rows.get(written := "_".join(text.split()))
        yield self.rows.get(strip_marks(written))
        yield self.rows.get(lower_case(written, language))  # Maße, before it counts as Masse
        yield from self._by_key(word_key, text, language)
        yield self.rows.get("_".join(words(text)))
        yield from self._by_key(loose_key, text, language)

    def _by_key(self, key: _Key, text: str, language: str) -> Iterator[int | None]:
        if wanted := key(text, language):
            yield self.rows.get(wanted.replace(" ", "_"))
            if (key, language) not in self._respelled:
                self._respelled[key, language] = self._index(key, language)
            yield self._respelled[key, language].get(wanted)

    def _index(self, key: _Key, language: str) -> dict[str, int]:
        """The first row for each key, of the words that are not their own key."""
        index: dict[str, int] = {}
        for word, row in self.rows.items():
            if word.isascii() and word.isalpha() and word.islower():
                continue
            if (found := key(word, language)) != word and (self.compute or self.matrix[row].any()):
                index.setdefault(found, row)
        return index


def load_vectors(path: Path, kind: str | None = None, *, on_demand: bool = False) -> WordVectors:
    """`kind` is text, binary or gensim; by default the contents tell. No kind runs code.

    A caller that reads only rows that `find` returned may ask for them `on_demand`.
    """
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    if is_fasttext(path):
        return _load_fasttext(path, on_demand)
    words, matrix = read_vectors(path, kind)
    return WordVectors(_first_rows(words), matrix, describe_file(path))


def _load_fasttext(path: Path, on_demand: bool) -> WordVectors:
    model = FastTextModel(path)
    rows = _first_rows(readable_words(path, model.words))
    zeros = mmap.mmap(-1, 4 * len(model.words) * model.dimension)  # no memory until it is written
    matrix = np.frombuffer(zeros, np.float32).reshape(-1, model.dimension)

    def compute(row: int) -> None:
        matrix[row] = model.vector(row)
        check_range(path, [model.words[row]], matrix[row : row + 1])

    if on_demand:
        return WordVectors(rows, matrix, describe_file(path), compute)
    for row in rows.values():
        compute(row)
    return WordVectors(rows, matrix, describe_file(path))


def _first_rows(words: Sequence[str]) -> dict[str, int]:
    rows: dict[str, int] = {}
    for row, word in enumerate(words):
        if word:
            rows.setdefault(word, row)
    return rows
