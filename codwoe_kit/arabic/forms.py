"""Recognises a headword in a gloss, under its clitics and regular endings."""

import re
from functools import lru_cache

from codwoe_kit.arabic.normalising import WORD, fold_letters, spelling, words

_PREFIX = re.compile("[وف]?(?:[بك]?ال|لل|[بكل])?")
_PRONOUN = "(?:هما|هم|هن|ها|ه|كما|كم|كن|ك|نا|ي)?"
_ENDING = re.compile(f"(?:ون|ين|ان|ات|تان|تين|ت|ا)?{_PRONOUN}")
_FEMININE_ENDING = re.compile(f"ه|(?:ات|تان|تين|تا|ت){_PRONOUN}")
_ENGLISH_ENDING = re.compile("s|es|ed|ing")
_spelling = lru_cache(maxsize=2**17)(spelling)


def find_headword(gloss: str, headword: str) -> list[tuple[int, int]]:
    """Where the gloss uses the headword, which may be a phrase."""
    if not (parts := words(headword)):
        return []
    tokens = list(WORD.finditer(gloss))
    return [
        (tokens[at].start(), tokens[at + len(parts) - 1].end())
        for at in range(len(tokens) - len(parts) + 1)
        if is_form_of(tokens[at][0], parts[0])
        and all(is_form_of(tokens[at + n][0], part) for n, part in enumerate(parts[1:], 1))
    ]


def without_headword(gloss: str, headword: str) -> str:
    """The gloss less every use of the headword, and the punctuation left dangling by that."""
    while spans := find_headword(gloss, headword):  # closing a gap can form the phrase anew
        for start, end in reversed(spans):
            gloss = gloss[:start] + " " * (end - start) + gloss[end:]
        gloss = re.sub(r" (?=[,،;؛:.])", "", " ".join(gloss.split())).strip(" ,،;؛:-")
    return gloss


def is_form_of(token: str, word: str) -> bool:
    """Whether `token` is `word`, perhaps with an article, a particle, an ending or a pronoun."""
    if _spelling(token) == _spelling(word):
        return True
    token = _folded(token)
    stem, ending = _stem(word)
    at = token.find(stem)
    while at >= 0:
        if _PREFIX.fullmatch(token, 0, at) and ending.fullmatch(token, at + len(stem)):
            return True
        at = token.find(stem, at + 1)
    return False


@lru_cache(maxsize=2**17)
def _folded(text: str) -> str:
    """With one form for hamza too, since an ending changes its seat."""
    return re.sub("[ؤئ]", "ء", fold_letters(text.casefold()))


@lru_cache(maxsize=2**10)
def _stem(word: str) -> tuple[str, re.Pattern[str]]:
    stem = _folded(word)
    if stem.isascii() and len(stem) > 2:
        return stem, _ENGLISH_ENDING
    if len(stem) > 2 and stem.endswith("ه") and "ة" in word:
        return stem[:-1], _FEMININE_ENDING
    return stem, _ENDING
