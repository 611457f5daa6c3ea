"""Ranked words: a submission's other kind of answer."""

import sys
from collections.abc import Callable, Iterable
from typing import Any

from codwoe_kit.arabic.word_keys import word_key
from codwoe_kit.errors import Problems
from codwoe_kit.files import limits

WORDS = "words"
"""The key of an item's ranked words, and the name that stands for a target in their scores."""


def distinct_words(words: Iterable[str | None], language: str) -> list[str]:
    """The first spelling of each."""
    found: dict[str, str] = {}
    for word in filter(None, words):
        found.setdefault(word_key(word, language), word)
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
