"""The `sgns` target of each sense, by the fallback of the KSAA-RD paper (section 4.2).

The first step that gives a vector wins: the word, the mean of the gloss's words, the same with
each stemmer in turn, and last the word with each stemmer in turn.
"""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np

from codwoe_kit.arabic.normalising import words
from codwoe_kit.arabic.stemming import Stemmer
from codwoe_kit.building.senses import Sense
from codwoe_kit.errors import InputError
from codwoe_kit.files.word_vectors import Float32s, WordVectors


def comes_from_gloss(step: str) -> bool:
    """Such a target is a function of the input, so predicting it takes no knowledge of words."""
    return step.startswith("gloss")


def find_targets(
    senses: Sequence[Sense],
    unigrams: WordVectors,
    ngrams: WordVectors | None,
    stemmers: Sequence[Stemmer],
    language: str,
) -> tuple[Float32s, list[str]]:
    """Each sense's vector and the step that gave it; empty text where none could."""
    size = unigrams.matrix.shape[1]
    if ngrams and ngrams.matrix.shape[1] != size:
        raise InputError(f"the n-gram vectors have {ngrams.matrix.shape[1]} numbers, not {size}")
    find = cache(partial(unigrams.find, language=language))

    def of_word(text: str) -> Float32s | None:
        model = ngrams if ngrams and len(text.split()) > 1 else unigrams
        row = model.find(text, language)
        return None if row is None else model.matrix[row]

    def of_gloss(text: str) -> Float32s | None:
        rows = [row for row in map(find, words(text)) if row is not None]
        return unigrams.matrix[rows].mean(axis=0) if rows else None

    order: list[tuple[str, Stemmer | None]] = [("word", None), ("gloss", None)]
    order += [(part, stemmer) for part in ("gloss", "word") for stemmer in stemmers]
    targets = np.zeros((len(senses), size), np.float32)
    steps = [""] * len(senses)
    for part, stemmer in order:
        waiting = [row for row, step in enumerate(steps) if not step]
        texts = [getattr(senses[row], part) for row in waiting]
        for row, text in zip(waiting, _stemmed(texts, stemmer) if stemmer else texts, strict=True):
            if (vector := of_word(text) if part == "word" else of_gloss(text)) is not None:
                targets[row] = vector
                steps[row] = f"{part}_{stemmer.name}" if stemmer else part
    return targets, steps


def _stemmed(texts: Sequence[str], stemmer: Stemmer) -> list[str]:
    """In one call, since each call to Farasa starts Java."""
    tokens = [words(text) for text in texts]
    stems = iter(stemmer.stem(token for each in tokens for token in each))
    return [" ".join(next(stems) for _ in each) for each in tokens]
