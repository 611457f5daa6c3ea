"""Ranked words: a submission's other kind of answer, and lists of candidate words."""

import csv
import sys
import unicodedata
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from typing import Any

from codwoe_kit.arabic.normalising import strip_marks
from codwoe_kit.errors import InputError, Problems, shown
from codwoe_kit.files import limits
from codwoe_kit.files.text import read_lines

WORDS = "words"
"""The key of an item's ranked words, and the name that stands for a target in their scores."""

_HEADINGS = {"word", "words", "headword", "lemma"}


def word_key(word: str) -> str:
    """What a guess and its answer must share: not case, Arabic diacritics, or _ for a space."""
    bare = strip_marks(unicodedata.normalize("NFC", word)).casefold()
    return " ".join(bare.replace("_", " ").split())


def distinct_words(words: Iterable[str | None]) -> list[str]:
    """The first spelling of each."""
    found: dict[str, str] = {}
    for word in filter(None, words):
        found.setdefault(word_key(word), word)
    return [word for key, word in found.items() if key]


class Rankings:
    """What the items of a file hold under `words`. Checked only if it is to be scored."""

    def __init__(self) -> None:
        self.lists: dict[int, list[str]] = {}
        self.too_long: set[int] = set()
        self.meant = False

    def add(self, row: int, value: Any) -> int:
        """Take one item's value. Returns how many words were stored."""
        if isinstance(value, memoryview) and not len(value):
            value = []
        if not isinstance(value, list | tuple) or not all(isinstance(w, str) for w in value):
            return 0
        self.meant |= bool(value)
        if len(value) > limits.RANKED:
            self.too_long.add(row)
            return 0
        self.lists[row] = [sys.intern(str(word)) for word in value]
        return len(value)

    def check(self, count: int, label: Callable[[int], str], problems: Problems) -> None:
        for row in range(count):
            if row in self.too_long:
                problems.add(f"'{WORDS}' is longer than the limit of {limits.RANKED:,}", label(row))
            elif row not in self.lists:
                problems.add(f"'{WORDS}' is missing or not a list of texts", label(row))


def read_word_list(path: Path) -> list[str]:
    """One word on each line, spelled as it is there. A spreadsheet's empty columns are dropped."""
    lines = list(islice(read_lines(path), limits.ITEMS + 1))
    if len(lines) > limits.ITEMS:
        raise InputError(f"{path}: more than the limit of {limits.ITEMS:,} words")
    words = []
    for number, line in enumerate(lines, 1):
        word = line.strip().strip(",;\t").strip()
        if len(word) > limits.WORD_LENGTH or "\t" in word or "\0" in word:
            raise InputError(f"{path}: line {number} is not one word: '{shown(word)}'")
        if word.startswith('"') and word.endswith('"'):
            word = next(csv.reader([word]))[0].strip()
        words += [word] * bool(word)
    if path.suffix.lower() in (".csv", ".tsv") and words and words[0].lower() in _HEADINGS:
        del words[0]
    if not words:
        raise InputError(f"{path}: holds no words")
    if sum("," in word or ";" in word for word in words) * 2 > len(words):
        raise InputError(f"{path}: holds several columns; expected one word on each line")
    return list(dict.fromkeys(words))
