"""The tracks. Each module here declares one, as `TRACK`, and is found by its being here."""

from pkgutil import iter_modules

from codwoe_kit.files.items.entries import Entries
from codwoe_kit.tracks.common.interface import Track, load_track

DEFAULT_TRACK = load_track("vectors")
"""Of the files that no other track recognises."""

TRACKS = {DEFAULT_TRACK.name: DEFAULT_TRACK} | {
    each.name: load_track(each.name) for each in iter_modules(__path__) if not each.ispkg
}
METRICS = {metric.key: metric for track in TRACKS.values() for metric in track.metrics}


def track_of(split: Entries) -> Track:
    own = (track for track in TRACKS.values() if track.recognises(split))
    return TRACKS[split.track] if split.track else next(own, DEFAULT_TRACK)


def scoring_tracks(gold: Entries) -> list[Track]:
    """The tracks whose answers it can score, its own first. There are none if it is no gold."""
    own = track_of(gold)
    others = [*own.also_scores, *(t for t in TRACKS.values() if t is not own and t.borrows(gold))]
    usable = [track for track in (own, *others) if not track.gold_fault(gold)]
    return usable if own in usable else []


def kind_of(file: Entries) -> tuple[str, str]:
    """Its language, and its track's name if that needs no subtask to keep its score keys apart."""
    track = track_of(file)
    return file.language, "" if track.keys_name_target else track.name
