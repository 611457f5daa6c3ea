"""Splits senses into train, dev and test so that no headword and no gloss is in two of them."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from codwoe_kit.arabic.normalising import normalise, words
from codwoe_kit.building.senses import Sense

HELD_OUT_SHARE = 0.11
"""Of the senses, for dev and for test each."""

_LARGEST_GROUP = 0.02
"""Of a held-out split. One chain of synonyms must not make up much of it."""


def spelling(text: str) -> str:
    """What two headwords or two glosses share if they count as the same."""
    return " ".join(words(normalise(text.casefold())))


def split_senses(senses: Sequence[Sense], seed: int) -> dict[str, list[int]]:
    """The senses' positions for each split, shuffled so that their order tells nothing."""
    random = np.random.default_rng(seed)
    group_of = _groups(senses)
    sizes = np.bincount(group_of)
    quota = round(HELD_OUT_SHARE * len(senses))
    room = {"test": quota, "dev": quota}
    split_of = ["train"] * len(sizes)
    for group in random.permutation(len(sizes)):
        split = max(room, key=room.__getitem__)
        if sizes[group] <= min(room[split], max(10, _LARGEST_GROUP * quota)):
            split_of[group] = split
            room[split] -= sizes[group]
    splits: dict[str, list[int]] = {"train": [], "dev": [], "test": []}
    for row in random.permutation(len(senses)).tolist():
        splits[split_of[group_of[row]]].append(row)
    return splits


def _groups(senses: Sequence[Sense]) -> list[int]:
    """Senses that share a headword or a gloss, directly or through others, form one group."""
    nodes: dict[tuple[str, str], int] = {}
    headwords = [nodes.setdefault(("word", spelling(s.word)), len(nodes)) for s in senses]
    glosses = [nodes.setdefault(("gloss", spelling(s.gloss)), len(nodes)) for s in senses]
    links = coo_matrix((np.ones(len(senses)), (headwords, glosses)), shape=(len(nodes),) * 2)
    return list(connected_components(links, directed=False)[1][headwords])
