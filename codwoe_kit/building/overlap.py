"""What items have in common that gives an answer away: a headword, a definition or a vector.

Each function gives every item some keys. The splitter keeps items that share one together, and
the audit counts those that are apart.
"""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Sequence
from functools import cache
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np

from codwoe_kit.arabic.normalising import WORD
from codwoe_kit.arabic.word_keys import loose_key
from codwoe_kit.building.headword_forms import phrase_stems, possible_stems
from codwoe_kit.files.items.columns import Vectors
from codwoe_kit.scoring.ranking import Rows

Keys = list[list[Hashable]]

_ROUNDING = 1e-6
"""Of a vector's typical component: several times what a float32 mean can be off by."""
_BLOCK = 4096
_WORD = ""
"""In a trie of phrases, the key under which a node holds the number of the one that ends there."""
_MIX = 0x2545F4914F6CDD1D, 0x369DEA0F31A53F85, 0x5851F42D4C957F2D
"""Large odd factors, which make one 64-bit hash of three numbers."""


class _Token(NamedTuple):
    value: int
    """A hash of its spelling."""
    stems: tuple[str, ...]
    starts: tuple[dict[str, Any], ...]
    """The trie's nodes for the headwords that it may begin."""


def text_keys(texts: Sequence[str | None], language: str) -> Keys:
    return [[key] if (key := loose_key(text or "", language)) else [] for text in texts]


def headword_keys(words: Sequence[str | None], language: str) -> Keys:
    """A compound is one word whether it is written apart, hyphenated or joined."""
    return [[str(key).replace(" ", "") for key in own] for own in text_keys(words, language)]


def definition_keys(words: Sequence[str | None], glosses: Sequence[str], language: str) -> Keys:
    """Two glosses are one definition if they have the same words once both headwords are taken out.

    Synonyms often share a definition that uses one of them. Hiding each one's own headword then
    leaves two different glosses, of which one spells the other's answer. A gloss's own text key is
    its only key that is a string.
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

    @cache
    def read(token: str) -> _Token:
        stems = possible_stems(token, language)
        starts = tuple(trie[stem] for stem in stems if stem in trie)
        digest = blake2b(" ".join(phrase_stems(token, language)).encode(), digest_size=5).digest()
        return _Token(int.from_bytes(digest), stems, starts)

    # A reading is a gloss without its own headword and perhaps one more, as its tokens' sum.
    readings = array("q")
    for row, (gloss, owner) in enumerate(zip(glosses, owners, strict=True)):
        tokens = list(map(read, WORD.findall(gloss)))
        places = _headwords_in(tokens)
        own = set(places.pop(owner, ()))
        values = [0 if at in own else token.value for at, token in enumerate(tokens)]
        readings.extend((row, owner, owner, total := sum(values)))
        for word, used in places.items():
            rest = values[used[0]] if len(used) == 1 else sum(values[at] for at in set(used))
            readings.extend((row, owner, word, total - rest))
    rows, owner_of, word_of, sums = np.frombuffer(readings, np.int64).reshape(-1, 4).T

    def hashed(first: Rows, second: Rows) -> Rows:
        return sums * _MIX[0] + first * _MIX[1] + second * _MIX[2]

    # A gloss that uses a word meets that word's own gloss, which may use its word in turn.
    offered, other = hashed(owner_of, word_of), (owner_of != word_of) & (sums != 0)
    in_order = np.sort(offered)
    met = set()
    for sought in (hashed(word_of, word_of), hashed(word_of, owner_of)):
        ordered = np.sort(sought[other])
        found = ordered[in_order.take(np.searchsorted(in_order, ordered), mode="clip") == ordered]
        met.update(found.tolist())
        for at in np.flatnonzero(other & np.isin(sought, found)).tolist():
            keys[rows[at]].append(int(sought[at]))
    for at in np.flatnonzero(np.isin(offered, list(met))).tolist():
        keys[rows[at]].append(int(offered[at]))
    return keys


def _headwords_in(tokens: Sequence[_Token]) -> dict[int, list[int]]:
    """The positions that each headword takes up."""
    places: dict[int, list[int]] = defaultdict(list)
    for start, token in enumerate(tokens):
        nodes, end = token.starts, start + 1
        while nodes:
            for node in nodes:
                if _WORD in node:
                    places[node[_WORD]] += range(start, end)
            following = tokens[end].stems if end < len(tokens) else ()
            nodes = tuple([node[stem] for node in nodes for stem in following if stem in node])
            end += 1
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
