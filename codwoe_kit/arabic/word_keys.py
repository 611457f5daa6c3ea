"""When two texts are one word. Whatever compares words applies one of these keys to both sides."""

import re
import unicodedata
from collections.abc import Iterable

from codwoe_kit.arabic.normalising import WORD, normalise, strip_marks

_PRESENTATION_FORMS = re.compile("[\ufb00-\ufdff\ufe70-\ufefc]+")
_INVISIBLE = re.compile("[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_READING_AIDS = re.compile(
    "[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7]|(?<=[\u0400-\u04ff])[\u0300\u0301]"
)
"""Hebrew points and Cyrillic stress marks, which dictionaries print and running text does not."""
_VARIANTS = {"_": " ", "’": "'", "ё": "е", "œ": "oe"}
_OFTEN_LEFT_OUT = re.compile("[\u093c\u09bc\u0a3c]|(?<=[\u0370-\u03ff])[\u0301\u0308]+")
"""The Indic nukta, and the Greek accents, which capitals lack."""
_LOOSELY_SPACED = {"fa", "ur"}
"""A compound is written with a space, with a zero-width non-joiner, or joined."""
_PLAIN_ARABIC = re.compile("[\u0621-\u063a\u0641-\u064a ]+")
"""Bare letters and spaces, which nothing but AraVec's spelling changes."""
_ASCII_WORD = re.compile("[a-z0-9]+")
_ARABIC_SCRIPT = re.compile(r"[\u0600-\u06ff][\u0600-\u06ff\W]*")

_YEH_AND_KAF = {
    "ar": str.maketrans("یک", "يك"),
    **dict.fromkeys(("fa", "ur"), str.maketrans("يىك", "ییک")),
}
"""Keyboards mix these up. Pashto and Sindhi have both shapes as different letters."""
_CAPITAL_I = dict.fromkeys(("tr", "az", "kk", "tt", "crh"), str.maketrans("Iİ", "ıi"))
_DOTTED_I = str.maketrans("İ", "i")


def plain_letters(text: str, language: str = "") -> str:
    """The same text with each letter as the language usually encodes it. Fit to show."""
    if text.isascii():
        return text
    text = _PRESENTATION_FORMS.sub(_unshaped, text)
    table = _YEH_AND_KAF.get(_code(language))
    text = unicodedata.normalize("NFC", text)
    return text.translate(table) if table and any(chr(c) in text for c in table) else text


def visible(text: str) -> str:
    """Without soft hyphens and direction marks, and with single plain spaces."""
    return " ".join(_INVISIBLE.sub("", text).split())


def lower_case(text: str, language: str = "") -> str:
    if "I" in text or "İ" in text:
        text = text.translate(_CAPITAL_I.get(_code(language), _DOTTED_I))
    return text.lower()


def word_key(word: str, language: str = "") -> str:
    """What two writings of one word share.

    Letter case, Unicode form, optional vowel marks, invisible marks and _ for a space do not
    count. Without a language, Arabic's yeh and kaf and English's capitals are assumed.
    """
    key = _key(word, language)
    return key.replace(" ", "") if _code(language) in _LOOSELY_SPACED else key


def loose_key(text: str, language: str = "") -> str:
    """The words of a text as in `word_key`, less punctuation and what writers often leave out.

    It joins a few different words, so it serves where a missed likeness is the worse mistake.
    """
    if text.isascii() and "I" not in text:
        return " ".join(_ASCII_WORD.findall(text.lower()))
    if _is_plain_arabic(text, language):
        return " ".join(normalise(text).split())
    key = _key(text, language)
    if not key.isascii():
        key = _ARABIC_SCRIPT.sub(lambda run: normalise(run[0]), key)
        key = _OFTEN_LEFT_OUT.sub("", unicodedata.normalize("NFD", key))
        key = key.replace("\u0302", "") if _code(language) == "tr" else key
        key = unicodedata.normalize("NFC", key).replace("\u0901", "\u0902")
    return " ".join(WORD.findall(key))


def distinct_words(words: Iterable[str], language: str) -> list[str]:
    """The first spelling of each."""
    found: dict[str, str] = {}
    for word in words:
        found.setdefault(word_key(word, language), word)
    return [word for key, word in found.items() if key]


def _key(text: str, language: str) -> str:
    if text.isascii():
        return " ".join(lower_case(text, language).replace("_", " ").split())
    if _is_plain_arabic(text, language):
        return " ".join(text.split())
    text = strip_marks(plain_letters(visible(text), language or "ar"))
    text = _READING_AIDS.sub("", unicodedata.normalize("NFKC", text))
    text = lower_case(text, language).casefold()
    for letter, plain in _VARIANTS.items():
        text = text.replace(letter, plain)
    return " ".join(text.split())


def _is_plain_arabic(text: str, language: str) -> bool:
    return language == "ar" and bool(_PLAIN_ARABIC.fullmatch(text))


def _code(language: str) -> str:
    return language.partition("-")[0].lower()


def _unshaped(run: re.Match[str]) -> str:
    """A lone diacritic's form comes apart into a space and the mark."""
    return re.sub(" (?=[\u064b-\u0652\u0670])", "", unicodedata.normalize("NFKC", run[0]))
