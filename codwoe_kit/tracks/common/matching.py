"""Tells which track and which test items a file of an upload answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from os.path import commonprefix

import numpy as np

from codwoe_kit.files.items.entries import VECTORS, Entries, outline
from codwoe_kit.files.items.unchecked import UncheckedItems
from codwoe_kit.tracks import DEFAULT_TRACK, TRACKS, track_of
from codwoe_kit.tracks.common.interface import Track

ANSWER_TEXTS = [track.answer_key for track in TRACKS.values() if track.answer_key != VECTORS]


@dataclass(frozen=True)
class Expected:
    """What a submission for one language or subtask has to hold."""

    items: Entries
    """Their ids, and the `dimensions` of their vectors."""
    tracks: Sequence[Track]
    """Those that the gold can score, its own first. Empty if only the ids are known."""


def answered_track(items: UncheckedItems, known: Expected | None = None) -> Track:
    """The gold's own, unless the file answers only a track that borrows the gold."""
    file = outline(items)
    own, *others = known.tracks if known else [track_of(file), *TRACKS.values()]
    for track in others:
        if track.borrows(file) and (key := track.answer_key) in items.keys:
            rivals = items.dimensions or ({*ANSWER_TEXTS} - {key}) & {*items.keys}
            if not rivals or (known and _changes_only(key, items, known.items)):
                return track
    return own


def _changes_only(key: str, items: UncheckedItems, gold: Entries) -> bool:
    """As a copy of dev does, with one's own texts put in. Its vectors are then no predictions."""
    rows = {name: row for row, name in enumerate(gold.ids)}
    sizes = items.dimensions
    if not {*items.ids} <= rows.keys() or sizes.items() - gold.dimensions.items():
        return False
    if not all(map(len, gold.vectors.values())) or items.vector_problems(sizes):
        return False
    right = gold.take([rows[name] for name in items.ids])
    same = (np.allclose(items.columns[k].vectors(), right.vectors[k], atol=1e-6) for k in sizes)
    return bool(sizes) and all(same) and items.texts[key] != right.texts[key]


def marked_ids(ids: Sequence[str], track: Track) -> list[str]:
    """A bundle's copy of a split that two tracks share names its own: en.dev.defmod.1."""
    return [f".{track.subtask}.".join(name.rsplit(".", 1)) for name in ids]


def respell_ids(items: UncheckedItems, expected: Sequence[Expected]) -> None:
    """Answers to a shared split count with or without the mark, so take the gold's spelling."""
    if (track := answered_track(items)).subtask == DEFAULT_TRACK.subtask:
        return
    plain = [name.replace(f".{track.subtask}.", ".") for name in items.ids]
    own_first = sorted(expected, key=lambda each: track not in each.tracks[:1])
    for each in (each for each in own_first if track in each.tracks):
        spelling = {name.replace(f".{track.subtask}.", "."): name for name in each.items.ids}
        if plain[0] in spelling:
            items.ids = list(map(spelling.get, plain, items.ids))
            return


def most_alike(items: UncheckedItems, expected: Sequence[Expected]) -> Expected | None:
    """A file's ids tell its subtask, even where those of official files overlap."""
    ids, track = set(items.ids), answered_track(items)

    def likeness(each: Expected) -> tuple[float, bool, int]:
        """Another split of the subtask shares no id, but its ids begin alike."""
        asked = each.items.ids
        prefix = commonprefix([*ids, asked[0]])  # noqa: RUF071
        return len(ids & {*asked}) / len(ids | {*asked}), track in each.tracks, len(prefix)

    own = (each for each in expected if each.items.language == items.language)
    return max(own, key=likeness, default=None)


def other_track_hints(items: UncheckedItems, track: Track, *, answered: bool) -> list[str]:
    kinds = {name.rpartition(".")[0]: name for name in items.ids if name}
    named = {track_of(Entries(items.language, [name])).subtask for name in kinds.values()}
    if len(named) > 1:
        return [f"{items.source}: holds the items of several tracks; use one file for each"]
    return [
        f"{items.source}: {other.wording.answers} answer only items of the track {other.subtask}"
        for other in TRACKS.values()
        if not answered and other.subtask != track.subtask and other.answer_key in items.keys
    ]
