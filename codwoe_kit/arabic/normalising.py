"""Spelling normalisation."""

import re
import unicodedata

_MARKS = re.compile("[\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06ed\u0640\u200b-\u200f]")
_RUNS = re.compile(r"([^\W\d])\1{2,}")
_LONG_VOWELS = re.compile(r"([ويا])\1")
_FOLDS = str.maketrans("أإآةى", "اااهي")
_COMBINING = "".join(c for c in map(chr, range(0x300, 0x2000)) if unicodedata.category(c)[0] == "M")

WORD = re.compile(f"(?:[^\\W_]|[{_COMBINING}\u200c\u200d])+")
"""A run of letters and digits with their marks, which `\\w` alone would split Hindi words at."""


def strip_marks(text: str) -> str:
    """Without diacritics, tatweel and invisible direction marks."""
    return _MARKS.sub("", text)


def fold_letters(text: str) -> str:
    """Without marks, and with one form each for alef, taa marbuta and final yaa."""
    return strip_marks(text).translate(_FOLDS)


def normalise(text: str) -> str:
    """The spelling of AraVec's vocabulary. Not idempotent: apply it once, after any stemming."""
    text = _RUNS.sub(r"\1\1", strip_marks(text))
    return _LONG_VOWELS.sub(r"\1", text).translate(_FOLDS)


def words(text: str) -> list[str]:
    """The runs of letters and digits, without Arabic diacritics."""
    return WORD.findall(strip_marks(text))


def spelling(text: str) -> str:
    """What two headwords or two glosses share if they count as the same."""
    return " ".join(WORD.findall(normalise(unicodedata.normalize("NFKC", text).casefold())))
