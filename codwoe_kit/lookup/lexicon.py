"""The words that an index can answer with, and the senses of each."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from codwoe_kit.arabic.stemming import lemma
from codwoe_kit.arabic.word_keys import lower_case, word_key
from codwoe_kit.building.senses import Sense, tidy

Meaning = tuple[str, str]
"""A gloss and its part of speech."""


@dataclass(frozen=True)
class Lexicon:
    words: list[str]
    glosses: list[str]
    senses: list[tuple[int, int, str]]
    """A word's number, a gloss's number and the part of speech, in the order of the words."""
    inflected: list[int]
    """The words that have their lemma's senses, for want of their own."""
    lemmas: list[str]


def lemma_key(word: str, language: str) -> str:
    """The word's own key, in a language that simplemma does not know."""
    return word_key(lemma(word_key(word, language), language), language)


def make_lexicon(senses: Sequence[Sense], listed: Sequence[str] | None, language: str) -> Lexicon:
    """A listed word has the senses of its spelling in any case, else without its diacritics."""
    exact, any_case, bare = (defaultdict[str, dict[Meaning, None]](dict) for _ in range(3))
    for sense in senses:
        glosses = filter(None, [sense.gloss, sense.asked.gloss])
        meanings = dict.fromkeys((gloss, sense.pos) for gloss in glosses)
        exact[sense.word] |= meanings
        any_case[lower_case(sense.word, language)] |= meanings
        bare[word_key(sense.word, language)] |= meanings
    words = list(listed or exact)
    lemmas = [lemma_key(word, language) for word in words]
    numbers: dict[str, int] = {}
    found, inflected = [], []
    for row, (word, key) in enumerate(zip(words, lemmas, strict=True)):
        own = any_case.get(lower_case(tidy(word, language), language))
        own = own or bare.get(word_key(word, language))
        own = own if listed else exact[word]
        if not own and (own := bare.get(key)):
            inflected.append(row)
        found += [(row, numbers.setdefault(gloss, len(numbers)), pos) for gloss, pos in own or ()]
    return Lexicon(words, list(numbers), found, inflected, lemmas)
