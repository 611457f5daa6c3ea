"""A gloss as its dictionary wrote it and without its headword, and the keys of both forms."""

import operator
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from codwoe_kit.building.headword_forms import without_headword
from codwoe_kit.building.overlap import Keys, definition_keys, headword_keys, text_keys
from codwoe_kit.building.senses import Sense


def as_written(sense: Sense) -> Sense:
    english = sense.english and as_written(sense.english)
    return replace(sense, gloss=sense.definition or sense.gloss, english=english)


def hide_headword(sense: Sense, language: str) -> Sense:
    lemmas = (sense.word, *sense.synonyms)
    if sense.english:
        gloss = _without_lemmas(sense.english.gloss, lemmas, language)
        english = replace(sense.english, gloss=gloss, definition=sense.english.gloss)
        sense = replace(sense, english=hide_headword(english, "en"))
    if (gloss := _without_lemmas(sense.gloss, lemmas, language)) == sense.gloss:
        return sense
    return replace(sense, gloss=gloss, definition=sense.definition or sense.gloss)


@lru_cache(maxsize=8)  # the senses of one row follow each other
def _without_lemmas(gloss: str, lemmas: tuple[str, ...], language: str) -> str:
    """Phrases go before their words, and closing a gap can form a phrase anew."""
    while True:
        before = gloss
        for lemma in sorted(lemmas, key=len, reverse=True):
            gloss = without_headword(gloss, lemma, language)
        if gloss == before or len(lemmas) == 1:
            return gloss


def shared_texts(senses: Sequence[Sense], language: str) -> list[Keys]:
    """The keys of the headwords and definitions, on each side of a cross-lingual dictionary."""
    sides = [(senses, language)]
    if senses[0].english:
        sides.append(([sense.asked for sense in senses], "en"))
    shared = []
    for side, code in sides:
        words = [sense.word for sense in side]
        published = definition_keys(words, [sense.gloss for sense in side], code)
        original = text_keys([sense.definition for sense in side], code)
        shared += [headword_keys(words, code), list(map(operator.add, published, original))]
    return shared


def in_either_form(senses: Sequence[Sense], language: str) -> Keys:
    """The keys of the definitions, with their headwords and without."""
    both = [*senses, *map(as_written, senses)]
    keys = definition_keys([sense.word for sense in both], [each.gloss for each in both], language)
    return list(map(operator.add, keys, keys[len(senses) :]))
