"""Gives senses the splits that other tasks have their words, definitions and vectors in."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import breadth_first_order, maximum_flow

from codwoe_kit.building.overlap import Keys
from codwoe_kit.building.splits import SPLITS
from codwoe_kit.building.subtasks import NamedSplit, keys_across, read_splits
from codwoe_kit.errors import InputError, log_note, quoted
from codwoe_kit.files.digests import value_digest
from codwoe_kit.tracks.common.interface import Track
from codwoe_kit.tracks.common.tasks import describe, find_task

RECORD = "split_like"
"""The key in task.toml."""

ASKED_IN_REVERSE = "the other track's test has it, and each track's question is the other's answer"

_NOWHERE = ""
_IN_TWO = "the other task has its word, definition or vector in different splits"
_FROM_GLOSS = "its vector is its gloss's, so it must be in train, but --split-like holds it out"
_LINKS = "it links senses that --split-like puts in different splits"


@dataclass(frozen=True)
class EarlierTask:
    splits: list[NamedSplit]
    origin: dict[str, str]
    """For task.toml."""
    track: Track


def read_earlier_tasks(folders: Sequence[Path]) -> list[EarlierTask]:
    """With the tasks that they were split like in turn, which may have words that they lack."""
    tasks = {task.origin["ids"]: task for task in map(_read_task, folders)}
    for folder in folders:
        records = describe(folder).get(RECORD)
        for record in records if isinstance(records, list) else ():
            if not isinstance(record, dict) or (ids := str(record.get("ids"))) in tasks:
                continue
            name = Path(str(record.get("name"))).name
            with suppress(ValueError, OSError):
                if (task := _read_task(folder.resolve().parent / name)).origin["ids"] == ids:
                    tasks[ids] = task
            found = "which is followed too"
            if ids not in tasks:
                found = "which is not beside it. Give --split-like for that too, or they may leak"
            log_note(f"{folder} was split like {quoted(name)}, {found}")
    return list(tasks.values())


def _read_task(folder: Path) -> EarlierTask:
    task = find_task(folder)
    if not task.gold:
        raise InputError(f"{folder}: --split-like needs its test answers (test.gold.json)")
    splits = read_splits(task)
    for split in splits:
        split.entries.every_headword("for --split-like")
    ids = value_digest([sorted(split.entries.ids) for split in splits])
    return EarlierTask(splits, {"name": task.name, "ids": ids}, task.track)


def follow_splits(
    views: Sequence[NamedSplit],
    shared: Sequence[Keys],
    train_only: Collection[int],
    earlier: Sequence[EarlierTask],
    track: Track,
) -> tuple[dict[int, str], dict[int, str]]:
    """By row: the splits that senses are bound to, and why others must be left out.

    Each of the `views` holds all the senses, with their glosses as published or as first written.
    Without those left out, no chain of `shared` keys leads from one split to another.
    """
    others = [
        replace(split, name=_NOWHERE)
        if split.name == "test" and opposed(track, task.track)
        else split
        for task in earlier
        for split in task.splits
    ]
    keyed = keys_across([*others, *views])
    wanted: dict[int, set[str]] = defaultdict(set)
    for split, theirs in zip(others, keyed, strict=False):
        for kind, keys in theirs.items():
            seen = set(chain.from_iterable(keys))
            for view in keyed[len(others) :]:
                for row, own in enumerate(view[kind]):
                    if not seen.isdisjoint(own):
                        wanted[row].add(split.name)
    if not wanted:
        log_note("--split-like changes nothing, as no word, definition or vector is in common")
    left_out = {row: _IN_TWO for row, names in wanted.items() if len(names) > 1}
    left_out |= {row: ASKED_IN_REVERSE for row, names in wanted.items() if _NOWHERE in names}
    bound = {row: min(names) for row, names in wanted.items() if len(names) == 1}
    for row in train_only:
        if bound.setdefault(row, "train") != "train":
            left_out[row] = _FROM_GLOSS
    left_out |= dict.fromkeys(_fewest_links(shared, bound, left_out), _LINKS)
    return {row: name for row, name in bound.items() if row not in left_out}, left_out


def opposed(one: Track, other: Track) -> bool:
    return bool({*one.public} & {*other.secret} or {*other.public} & {*one.secret})


def _fewest_links(shared: Sequence[Keys], bound: dict[int, str], gone: Collection[int]) -> set[int]:
    """Cuts one split off from the other two, then parts those, in the best of the three orders.

    Each cut is a smallest one. The very smallest for three splits at once is NP-hard to find.
    """
    count, numbers = len(shared[0]), dict[Hashable, int]()
    pairs = {
        (row, numbers.setdefault((kind, key), len(numbers)))
        for kind, keys in enumerate(shared)
        for row, own in enumerate(keys)
        for key in own
    }
    links = np.array(sorted(pairs)).reshape(-1, 2)
    links = links[np.bincount(links[:, 1])[links[:, 1]] > 1]
    rows = {name: [row for row, split in bound.items() if split == name] for name in SPLITS}
    cuts = []
    for first in reversed(SPLITS):
        second, third = (rows[name] for name in reversed(SPLITS) if name != first)
        cut = _smallest_cut(links, count, rows[first], second + third, gone)
        cuts.append(cut | _smallest_cut(links, count, second, third, {*gone, *cut}))
    return min(cuts, key=len)


def _smallest_cut(
    links: NDArray[np.int64], count: int, these: list[int], those: list[int], gone: Collection[int]
) -> set[int]:
    """The fewest senses without which no chain leads from `these` to `those`, by maximum flow.

    `links` pairs senses with keys. A sense is an edge of capacity 1, and no other edge can fill.
    """
    source, sink = 2 * count, 2 * count + 1
    senses, keys = links[:, 0], links[:, 1] + sink + 1
    present = np.setdiff1d(np.arange(count), list(gone))
    starts: list[ArrayLike] = [
        present,
        senses + count,
        keys,
        [source] * len(these),
        np.add(those, count),
    ]
    ends: list[ArrayLike] = [present + count, keys, senses, these, [sink] * len(those)]
    tails, heads = (np.concatenate(each).astype(np.int32) for each in (starts, ends))
    capacities = np.full(len(tails), count + 1, np.int32)
    capacities[: len(present)] = 1
    size = int(keys.max(initial=sink)) + 1
    graph = csr_matrix((capacities, (tails, heads)), (size, size))
    spare = (graph - maximum_flow(graph, source, sink).flow) > 0
    reached = np.zeros(size, bool)
    reached[breadth_first_order(spare, source, return_predecessors=False)] = True
    return set(present[reached[present] & ~reached[present + count]].tolist())
