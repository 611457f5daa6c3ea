"""Splits senses 78/11/11 into train, dev and test."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from codwoe_kit.arabic.normalising import spelling
from codwoe_kit.building.senses import Sense

HELD_OUT_SHARE = 0.11
"""Of the senses, for dev and for test each."""

_LARGEST_GROUP = 0.02
"""Of a held-out split. One chain of synonyms should not make up much of it."""

Splits = dict[str, list[int]]
"""The senses' positions for each split, shuffled so that their order tells nothing."""


def split_at_random(count: int, seed: int) -> Splits:
    order = np.random.default_rng(seed).permutation(count).tolist()
    size = round(HELD_OUT_SHARE * count)
    return {"train": order[2 * size :], "dev": order[:size], "test": order[size : 2 * size]}


def split_senses(
    senses: Sequence[Sense],
    seed: int,
    train_only: Sequence[int] = (),
    links: Mapping[int, Hashable] | None = None,
) -> Splits:
    """No headword and no gloss is in two splits, nor any key that `links` gives a sense."""
    random = np.random.default_rng(seed)
    group_of = _groups(senses, links or {})
    sizes = np.bincount(group_of).tolist()
    pinned = {group_of[row] for row in train_only}
    free = [group for group in random.permutation(len(sizes)).tolist() if group not in pinned]
    quota = round(HELD_OUT_SHARE * len(senses))
    room = {"test": quota, "dev": quota}
    split_of = ["train"] * len(sizes)
    for largest in (max(10, _LARGEST_GROUP * quota), quota):  # large groups only if room is left
        for group in free:
            split = max(room, key=room.__getitem__)
            if split_of[group] == "train" and sizes[group] <= min(room[split], largest):
                split_of[group] = split
                room[split] -= sizes[group]
    splits: Splits = {"train": [], "dev": [], "test": []}
    for row in random.permutation(len(senses)).tolist():
        splits[split_of[group_of[row]]].append(row)
    return splits


def _groups(senses: Sequence[Sense], links: Mapping[int, Hashable]) -> list[int]:
    """Senses that share a headword, gloss or link, directly or through others, form one group."""
    nodes: dict[Hashable, int] = {}
    starts, ends = [], []
    for row, sense in enumerate(senses):
        sides = filter(None, (sense, sense.english))
        texts = (pair for side in sides for pair in (("w", side.word), ("g", side.gloss)))
        keys: list[Hashable] = [kind + key for kind, text in texts if (key := spelling(text))]
        for node in [*keys, links[row]] if row in links else keys:
            starts.append(row)
            ends.append(nodes.setdefault(node, len(senses) + len(nodes)))
    graph = coo_matrix((np.ones(len(starts)), (starts, ends)), (len(senses) + len(nodes),) * 2)
    groups: list[int] = connected_components(graph, directed=False)[1][: len(senses)].tolist()
    return groups
