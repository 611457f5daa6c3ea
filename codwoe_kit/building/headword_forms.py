"""Recognises a headword in a gloss, under its clitics, endings and inflections."""

import re
from collections.abc import Iterator
from functools import lru_cache

from codwoe_kit.arabic.normalising import WORD, fold_letters, strip_marks
from codwoe_kit.arabic.stemming import lemma
from codwoe_kit.arabic.word_keys import loose_key, word_key

_PARTICLES = ["", "ال", "بال", "كال", "لل", "ب", "ك", "ل"]
_PREFIXES = {conjunction + particle for conjunction in ("", "و", "ف") for particle in _PARTICLES}
_PRONOUNS = ["", "هما", "هم", "هن", "ها", "ه", "كما", "كم", "كن", "ك", "نا", "ي"]
_NUMBERS = ["", "ون", "ين", "ان", "ات", "تان", "تين", "ت", "ا"]
_FEMININE_NUMBERS = ["ات", "تان", "تين", "تا", "ت"]
_ENDINGS = {number + pronoun for number in _NUMBERS for pronoun in _PRONOUNS}
_FEMININE_ENDINGS = {"ه", *(number + p for number in _FEMININE_NUMBERS for p in _PRONOUNS)}
_LONGEST_PREFIX, _LONGEST_ENDING = max(map(len, _PREFIXES)), max(map(len, _ENDINGS))
_FEMININE = "ة"

_ENGLISH_ENDINGS = {
    "s": [""],
    "es": [""],
    "ies": ["y"],
    "ves": ["f", "fe"],
    "ed": ["", "e"],
    "ied": ["y"],
    "cked": ["c"],
    "ing": ["", "e"],
    "ying": ["ie"],
    "cking": ["c"],
}
"""What the word itself may have in place of each."""
_DOUBLED = re.compile(r"(.+([^aeiou]))\2(?:es|ed|ing)")


def find_headword(gloss: str, headword: str, language: str) -> list[tuple[int, int]]:
    """Where the gloss uses the headword, which may be a phrase, written apart or joined."""
    stems = {stem for token in WORD.findall(gloss) for stem in possible_stems(token, language)}
    writings = {headword, headword.replace("\u200c", " "), "".join(WORD.findall(headword))}
    phrases = {phrase_stems(each, language) for each in writings}
    return sorted(
        span
        for wanted in phrases
        if wanted and wanted[0] in stems
        for span in _find_phrase(gloss, wanted, language)
    )


def _find_phrase(gloss: str, wanted: tuple[str, ...], language: str) -> list[tuple[int, int]]:
    first, *others = wanted
    tokens = list(WORD.finditer(gloss))
    return [
        (tokens[at].start(), tokens[at + len(others)].end())
        for at in range(len(tokens) - len(others))
        if first in possible_stems(tokens[at][0], language)
        and all(s in possible_stems(tokens[at + n][0], language) for n, s in enumerate(others, 1))
    ]


def without_headword(gloss: str, headword: str, language: str) -> str:
    """The gloss less every use of the headword, and the punctuation left dangling by that."""
    while spans := find_headword(gloss, headword, language):  # closing a gap can form it anew
        for start, end in reversed(spans):
            gloss = gloss[:start] + " " * (end - start) + gloss[end:]
        gloss = re.sub(r" (?=[,،;؛:.])", "", " ".join(gloss.split())).strip(" ,،;؛:-")
    return gloss


def phrase_stems(phrase: str, language: str) -> tuple[str, ...]:
    return tuple(filter(None, (_stem(word, language) for word in WORD.findall(phrase))))


@lru_cache(maxsize=2**21)
def possible_stems(token: str, language: str) -> tuple[str, ...]:
    """The stem of each word that the token may be a form of."""
    key = _folded(token, language)
    stems = {_stem(token, language), _stem(lemma(strip_marks(token), language), language)}
    stems.update(_english_stems(key) if key.isascii() else _arabic_stems(key, language))
    return tuple(stems - {""})


@lru_cache(maxsize=2**21)
def _stem(word: str, language: str) -> str:
    """A final taa marbuta is kept, since it takes other endings than haa does."""
    stem = loose_key(_folded(word, language), language)
    feminine = len(stem) > 2 and stem.endswith("ه") and word_key(word, language).endswith(_FEMININE)
    return stem[:-1] + _FEMININE if feminine else stem


def _folded(word: str, language: str) -> str:
    """With one form for hamza too, since an ending changes its seat."""
    return fold_letters(word_key(word, language)).replace("ؤ", "ء").replace("ئ", "ء")


def _english_stems(token: str) -> Iterator[str]:
    stems = [
        token.removesuffix(ending) + own
        for ending, replacements in _ENGLISH_ENDINGS.items()
        if token.endswith(ending)
        for own in replacements
    ]
    if doubled := _DOUBLED.fullmatch(token):
        stems.append(doubled[1])
    return (stem for stem in stems if len(stem) > 2)


def _arabic_stems(token: str, language: str) -> Iterator[str]:
    """Those with something taken off."""
    size = len(token)
    starts = [n for n in range(min(size, _LONGEST_PREFIX + 1)) if token[:n] in _PREFIXES]
    for end in range(max(1, size - _LONGEST_ENDING), size + 1):
        plain, feminine = token[end:] in _ENDINGS, token[end:] in _FEMININE_ENDINGS
        for start in starts if plain or feminine else ():
            if 0 < end - start < size:
                stem = loose_key(token[start:end], language)
                if plain:
                    yield stem
                if feminine:
                    yield stem + _FEMININE
