"""Reads a task's splits, and tells from its first item what a file is."""

from collections.abc import Collection, Iterable

from codwoe_kit.errors import InputError, listed
from codwoe_kit.files.items.entries import VECTORS, Entries, checked_entries, outline
from codwoe_kit.files.items.unchecked import peek_items, read_unchecked
from codwoe_kit.files.sources import Source
from codwoe_kit.tracks import TRACKS, track_of
from codwoe_kit.tracks.common.interface import Track

SECRET_TEXTS = [key for track in TRACKS.values() for key in track.secret if key != VECTORS]
"""Kept of any file whose track is not known yet."""


def peek_split(source: Source) -> Entries:
    return outline(peek_items(source, SECRET_TEXTS))


def read_split(source: Source, texts: Collection[str], required: Collection[str] = ()) -> Entries:
    """One that has its answers, and some text under each of the `required` keys."""
    items = read_unchecked(source, [*texts, *required, *SECRET_TEXTS])
    return with_answers(checked_entries(items, items.dimensions, required), items.keys)


def with_answers(split: Entries, keys: Iterable[str]) -> Entries:
    if fault := track_of(split).gold_fault(split):
        others = dict.fromkeys(each.gold_fault(split) for each in track_of(split).also_scores)
        faults = ", and ".join(filter(None, [fault, *others]))
        raise InputError(f"{split.source}: {faults} (keys found: {listed(keys)})")
    return split


def read_questions(source: Source, track: Track) -> Entries:
    """What a predictor is given. Whatever else the items hold is not looked at."""
    items = read_unchecked(source, track.public)
    dimensions = items.dimensions if VECTORS in track.public else {}
    return checked_entries(items, dimensions, track.public).only(track.public)
