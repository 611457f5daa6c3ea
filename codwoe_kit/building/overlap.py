"""What items have in common that gives an answer away: a headword, a definition or a vector.

Each function gives every item some keys. The splitter keeps items that share one together, and
the audit counts those that are apart.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np

from codwoe_kit.arabic.normalising import WORD
from codwoe_kit.arabic.word_keys import loose_key
from codwoe_kit.building.headword_forms import phrase_stems, possible_stems
from codwoe_kit.files.columns import Vectors

Keys = list[list[Hashable]]

_ROUNDING = 1e-6
"""Of a vector's typical component: several times what a float32 mean can be off by."""
_BLOCK = 4096
_WORD = ""
"""In a trie of phrases, the key under which a node holds the number of the one that ends there."""


def text_keys(texts: Sequence[str | None], language: str) -> Keys:
    return [[key] if (key := loose_key(text or "", language)) else [] for text in texts]


def definition_keys(words: Sequence[str | None], glosses: Sequence[str], language: str) -> Keys:
    """Two glosses are one definition if they are the same once both headwords are taken out.

    Synonyms often share a definition that uses one of them. Hiding each one's own headword then
    leaves two different glosses, of which one spells the other's answer.
    """
    keys = text_keys(glosses, language)
    numbers: dict[tuple[str, ...], int] = {}
    owners = [numbers.setdefault(phrase_stems(w or "", language), len(numbers)) for w in words]
    trie: dict[str, Any] = {}
    for stems, number in numbers.items():
        node = trie
        for stem in stems:
            node = node.setdefault(stem, {})
        node[_WORD] = number

    def readings(row: int) -> Iterator[tuple[int, int]]:
        """Its gloss without its own headword, and then without each other headword as well."""
        tokens = WORD.findall(glosses[row])
        places = _headwords_in([possible_stems(token, language) for token in tokens], trie)
        own = places.pop(owners[row], set())
        spelled = [phrase_stems(token, language) for token in tokens]
        for word, used in [(owners[row], own), *places.items()]:
            if rest := [
                each for at, each in enumerate(spelled) if at not in used and at not in own
            ]:
                yield word, hash(tuple(rest))

    # A gloss that uses a word meets that word's own gloss, which may use its word in turn.
    owns, others = [], []
    for row, owner in enumerate(owners):
        for word, rest in readings(row):
            if word == owner:
                owns.append((row, hash((word, word, rest))))
            else:
                owns.append((row, hash((owner, word, rest))))
                others += [(row, hash((word, word, rest))), (row, hash((word, owner, rest)))]
    offered, sought = (np.array(each, np.int64).reshape(-1, 2) for each in (owns, others))
    met = np.intersect1d(offered[:, 1], sought[:, 1])
    for pairs in (offered, sought):
        for row, key in pairs[np.isin(pairs[:, 1], met)].tolist():
            keys[row].append(key)
    return keys


def _headwords_in(tokens: Sequence[frozenset[str]], trie: dict[str, Any]) -> dict[int, set[int]]:
    """The positions that each headword takes up."""
    places: dict[int, set[int]] = defaultdict(set)
    begun: list[tuple[int, dict[str, Any]]] = []
    for at, stems in enumerate(tokens):
        begun.append((at, trie))
        begun = [(start, node[s]) for start, node in begun for s in stems if s and s in node]
        for start, node in begun:
            if _WORD in node:
                places[node[_WORD]].update(range(start, at + 1))
    return places


def vector_keys(vectors: Vectors) -> Keys:
    """Vectors that are equal but for rounding share a key. Zero vectors have none."""
    axis = np.random.default_rng(0).normal(size=vectors.shape[1])
    axis /= np.linalg.norm(axis)
    along, slack = np.empty((2, len(vectors)))
    for start in range(0, len(vectors), _BLOCK):
        block = vectors[start : start + _BLOCK].astype(np.float64)
        along[start : start + _BLOCK] = block @ axis
        slack[start : start + _BLOCK] = _ROUNDING * np.sqrt(np.square(block).mean(axis=1))
    keys: Keys = [[] for _ in vectors]
    near: list[int] = []  # the distinct vectors that lie just before this one on the axis
    for row in filter(slack.__getitem__, np.argsort(along).tolist()):
        near = [each for each in near[-32:] if along[row] - along[each] <= slack[row]]
        equal = (n for n in near if np.abs(vectors[n] - vectors[row]).max() <= 4 * slack[row])
        if (first := next(equal, row)) == row:
            near.append(row)
        keys[row].append(first)
    return keys
