"""Splits senses 78/11/11 into train, dev and test."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from codwoe_kit.building.overlap import Keys

SPLITS = ("train", "dev", "test")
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


def split_apart(
    shared: Sequence[Keys],
    seed: int,
    bound: Mapping[int, str] | None = None,
    tests: Sequence[str] = ("test",),
) -> Splits:
    """Senses that have a key in common, in any of `shared`, stay in one split.

    A sense that is `bound` to a split takes its group there, and the other groups fill up.
    """
    random = np.random.default_rng(seed)
    count = len(shared[0])
    group_of = _groups(shared, count)
    sizes = np.bincount(group_of).tolist()
    pinned = {group_of[row]: split for row, split in (bound or {}).items()}
    free = [group for group in random.permutation(len(sizes)).tolist() if group not in pinned]
    quota = round(HELD_OUT_SHARE * count)
    split_of = [pinned.get(group, "train") for group in range(len(sizes))]
    room = {
        name: quota - sum(sizes[group] for group, split in pinned.items() if split == name)
        for name in (*tests, "dev")
    }
    for largest in (max(10, _LARGEST_GROUP * quota), quota):  # large groups only if room is left
        for group in free:
            split = max(room, key=room.__getitem__)
            if split_of[group] == "train" and sizes[group] <= min(room[split], largest):
                split_of[group] = split
                room[split] -= sizes[group]
    splits: Splits = {name: [] for name in ("train", "dev", *tests)}
    for row in random.permutation(count).tolist():
        splits[split_of[group_of[row]]].append(row)
    return splits


def _groups(shared: Sequence[Keys], count: int) -> list[int]:
    """Senses that share a key, directly or through others, form one group."""
    starts, ends = [], []
    for keys in shared:
        first: dict[Hashable, int] = {}
        for row, own in enumerate(keys):
            for key in own:
                starts.append(row)
                ends.append(first.setdefault(key, row))
    graph = coo_matrix((np.ones(len(starts)), (starts, ends)), (count, count))
    groups: list[int] = connected_components(graph, directed=False)[1].tolist()
    return groups
