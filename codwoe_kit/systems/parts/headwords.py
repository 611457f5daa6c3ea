"""Finds the entries that a gloss's words are headwords of, exactly or by a looser spelling."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from codwoe_kit.arabic.normalising import WORD, fold_letters

_VERB = re.compile("ي(.{2,})ون|[اتني](.{2,})")


class Headwords:
    def __init__(self, words: Sequence[str | None], glosses: Sequence[str]) -> None:
        self._exact: dict[str, list[int]] = defaultdict(list)
        self._loose: dict[str, list[int]] = defaultdict(list)
        for row, (word, gloss) in enumerate(zip(words, glosses, strict=True)):
            parts, gloss_parts = WORD.findall(word or ""), WORD.findall(gloss)
            if len(parts) == 1:
                self._exact[parts[0]].append(row)
            for form in {*parts[:1], *(gloss_parts if len(gloss_parts) == 1 else ())}:
                self._loose[_loose(form)].append(row)

    def find(self, word: str) -> list[int]:
        """The rows of the closest spelling that has any."""
        if word in self._exact:
            return self._exact[word]
        return next((self._loose[form] for form in _forms(word) if form in self._loose), [])


def _loose(word: str) -> str:
    return fold_letters(word.casefold())


def _forms(word: str) -> Iterator[str]:
    yield (form := _loose(word))
    if verb := _VERB.fullmatch(form):
        yield verb[1] or verb[2]
