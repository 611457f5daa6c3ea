"""What a searcher knows of the word's spelling. Case, diacritics and alef forms do not count."""

import fnmatch
import re
from collections.abc import Callable
from dataclasses import dataclass
from numbers import Integral

from codwoe_kit.arabic.normalising import fold_letters
from codwoe_kit.arabic.word_keys import word_key
from codwoe_kit.errors import InputError, safe_excerpt

_LONGEST = 100


def letters(word: str, language: str) -> str:
    return fold_letters(word_key(word, language))


@dataclass(frozen=True)
class Filters:
    pos: str = ""
    length: int = 0
    starts: str = ""
    pattern: str = ""
    """? is one letter, and * any number."""

    def __post_init__(self) -> None:
        for name in ("pos", "starts", "pattern"):
            if not isinstance(value := getattr(self, name), str):
                raise InputError(f"{name}: pass one str, not {type(value).__name__}")
        if not isinstance(self.length, Integral) or self.length < 0:
            given = safe_excerpt(repr(self.length))
            raise InputError(f"length must be a whole number of letters, not {given}")
        if max(map(len, (self.pos, self.starts, self.pattern))) > _LONGEST:
            raise InputError(f"a filter is longer than the limit of {_LONGEST} characters")

    def spelling(self, language: str) -> Callable[[str], bool]:
        """A test of a word's `letters`. Spaces and hyphens add nothing to its length."""
        pattern = letters(self.pattern, language).replace("؟", "?").replace("[", "[[]")
        matches = re.compile(fnmatch.translate(pattern or "*")).match
        start = letters(self.starts, language)
        return lambda word: (
            word.startswith(start)
            and (not self.length or len(word) - word.count(" ") - word.count("-") == self.length)
            and bool(matches(word))
        )
