"""Spelling normalisation."""

import re
import unicodedata

_MARKS = re.compile("[\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06ed\u0640\u200b-\u200f]")
_RUNS = re.compile(r"([^\W\d])(?=\1\1)")
"""All but the last two of a run of one letter."""
_LONG_VOWELS = [(letter * 2, letter) for letter in "ويا"]
_FOLDS = list(zip("أإآةى", "اااهي", strict=True))
_COMBINING = "".join(c for c in map(chr, range(0x300, 0x2000)) if unicodedata.category(c)[0] == "M")

WORD = re.compile(f"(?:[^\\W_]++|[{_COMBINING}\u200c\u200d])+")
"""A run of letters and digits with their marks, which `\\w` alone would split Hindi words at."""


def strip_marks(text: str) -> str:
    """Without diacritics, tatweel and invisible direction marks."""
    return _MARKS.sub("", text)


def fold_letters(text: str) -> str:
    """Without marks, and with one form each for alef, taa marbuta and final yaa."""
    return _replace(strip_marks(text), _FOLDS)


def normalise(text: str) -> str:
    """The spelling of AraVec's vocabulary. Not idempotent: apply it once, after any stemming."""
    return _replace(_RUNS.sub("", strip_marks(text)), _LONG_VOWELS + _FOLDS)


def words(text: str) -> list[str]:
    """The runs of letters and digits, without Arabic diacritics."""
    return WORD.findall(strip_marks(text))


def _replace(text: str, pairs: list[tuple[str, str]]) -> str:
    """Many times quicker than `str.translate` or a pattern."""
    for old, new in pairs:
        text = text.replace(old, new)
    return text
