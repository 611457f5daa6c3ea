"""Recognises a headword in a gloss, under its clitics and regular endings."""

import re
from collections.abc import Callable
from functools import lru_cache

from codwoe_kit.arabic.normalising import WORD, fold_letters, spelling, words

_PREFIX = re.compile("[وف]?(?:[بك]?ال|لل|[بكل])?")
_PRONOUN = "(?:هما|هم|هن|ها|ه|كما|كم|كن|ك|نا|ي)?"
_ENDING = re.compile(f"(?:ون|ين|ان|ات|تان|تين|ت|ا)?{_PRONOUN}")
_FEMININE_ENDING = re.compile(f"ه|(?:ات|تان|تين|تا|ت){_PRONOUN}")
_ENGLISH_ENDING = re.compile("s|es|ed|ing")


def find_headword(gloss: str, headword: str) -> list[tuple[int, int]]:
    """Where the gloss uses the headword, which may be a phrase."""
    if not (tests := list(map(_form_test, words(headword)))):
        return []
    tokens = list(WORD.finditer(gloss))
    first, *others = tests
    return [
        (tokens[at].start(), tokens[at + len(others)].end())
        for at in range(len(tokens) - len(others))
        if first(tokens[at][0]) and all(test(tokens[at + n][0]) for n, test in enumerate(others, 1))
    ]


def without_headword(gloss: str, headword: str) -> str:
    """The gloss less every use of the headword, and the punctuation left dangling by that."""
    while spans := find_headword(gloss, headword):  # closing a gap can form the phrase anew
        for start, end in reversed(spans):
            gloss = gloss[:start] + " " * (end - start) + gloss[end:]
        gloss = re.sub(r" (?=[,،;؛:.])", "", " ".join(gloss.split())).strip(" ,،;؛:-")
    return gloss


def _form_test(word: str) -> Callable[[str], bool]:
    """Whether a token is `word`, perhaps with an article, a particle, an ending or a pronoun."""
    own, (stem, ending) = _spellings(word)[0], _stem(word)

    def test(token: str) -> bool:
        spelled, token = _spellings(token)
        at = token.find(stem)
        while at >= 0:
            if _PREFIX.fullmatch(token, 0, at) and ending.fullmatch(token, at + len(stem)):
                return True
            at = token.find(stem, at + 1)
        return spelled == own

    return test


@lru_cache(maxsize=2**17)
def _spellings(text: str) -> tuple[str, str]:
    """The second has one form for hamza too, since an ending changes its seat."""
    return spelling(text), fold_letters(text.casefold()).replace("ؤ", "ء").replace("ئ", "ء")


def _stem(word: str) -> tuple[str, re.Pattern[str]]:
    stem = _spellings(word)[1]
    if stem.isascii() and len(stem) > 2:
        return stem, _ENGLISH_ENDING
    if len(stem) > 2 and stem.endswith("ه") and "ة" in word:
        return stem[:-1], _FEMININE_ENDING
    return stem, _ENDING
