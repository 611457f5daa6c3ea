"""Recognises a word under its clitics and regular endings."""

import re
from functools import lru_cache

from codwoe_kit.arabic.normalising import fold_letters, normalise

_PREFIX = re.compile("[وف]?(?:[بك]?ال|لل|[بكل])?")
_PRONOUN = "(?:هما|هم|هن|ها|ه|كما|كم|كن|ك|نا|ي)?"
_ENDING = re.compile(f"(?:ون|ين|ان|ات|تان|تين|ت|ا)?{_PRONOUN}")
_FEMININE_ENDING = re.compile(f"ه|(?:ات|تان|تين|تا|ت){_PRONOUN}")
_normalised = lru_cache(maxsize=2**16)(normalise)


def is_form_of(token: str, word: str) -> bool:
    """Whether `token` is `word`, perhaps with an article, a particle, an ending or a pronoun."""
    if _normalised(token) == _normalised(word):
        return True
    token = _folded(token)
    stem, ending = _stem(word)
    at = token.find(stem)
    while at >= 0:
        if _PREFIX.fullmatch(token, 0, at) and ending.fullmatch(token, at + len(stem)):
            return True
        at = token.find(stem, at + 1)
    return False


@lru_cache(maxsize=2**16)
def _folded(text: str) -> str:
    return re.sub("[ؤئ]", "ء", fold_letters(text))  # an ending changes the seat of a hamza


@lru_cache(maxsize=2**10)
def _stem(word: str) -> tuple[str, re.Pattern[str]]:
    stem = _folded(word)
    if len(stem) > 2 and stem.endswith("ه") and "ة" in word:
        return stem[:-1], _FEMININE_ENDING
    return stem, _ENDING
