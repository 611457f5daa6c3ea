"""Checks a submission, alone or against the test items that it answers."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from codwoe_kit.errors import UploadError, collecting, listed, safe_excerpt
from codwoe_kit.files.archives import read_errors
from codwoe_kit.files.items.entries import VECTORS, Entries, outline
from codwoe_kit.files.items.in_memory import Columns, Items, items_from_memory
from codwoe_kit.files.items.size_precheck import holds_too_many_values
from codwoe_kit.files.items.unchecked import UncheckedItems, read_unchecked
from codwoe_kit.files.sources import find_upload, too_many_numbers
from codwoe_kit.files.split_names import split_named
from codwoe_kit.tracks import TRACKS, track_of
from codwoe_kit.tracks.common.interface import Track

_ANSWER_TEXTS = [track.answer_key for track in TRACKS.values() if track.answer_key != VECTORS]


@dataclass(frozen=True)
class Expected:
    """What a submission for one language has to hold."""

    ids: Sequence[str]
    tracks: Sequence[Track]
    """Those that the gold can score, its own first. Empty if only the ids are known."""
    dimensions: Mapping[str, int]
    source: str


@dataclass(frozen=True)
class Upload:
    """The files of a submission, read but not yet checked."""

    files: Sequence[UncheckedItems]
    unreadable: Sequence[str] = ()
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Submission:
    """A submission with nothing wrong."""

    files: Sequence[Entries]
    notes: Sequence[str]
    """The files and keys that were passed over, and why."""


def read_upload(path: Path) -> Upload:
    """One with no readable file is refused."""
    with read_errors(safe_excerpt(path, 500)):
        path.stat()  # a mistyped path is no verdict on any upload
    files: list[UncheckedItems] = []
    unreadable: list[str] = []
    notes: list[str] = []
    with collecting(unreadable):
        sources, notes = find_upload(path)
        if holds_too_many_values(sources):
            raise too_many_numbers(safe_excerpt(path, 500))
        for source in sources:
            with collecting(unreadable):
                spent = sum(items.numbers for items in files)
                files.append(read_unchecked(source, _ANSWER_TEXTS, spent=spent))
    if not files:
        raise UploadError(*unreadable)
    return Upload(files, unreadable, notes)


def upload_in_memory(name: str, answers: Columns | Items, asked: Entries) -> Upload:
    return Upload([items_from_memory(name, answers, _ANSWER_TEXTS, asked.language, asked.ids)])


def check_upload(upload: Upload, expected: Mapping[str, Expected] | None = None) -> Submission:
    """Refuse with every cause, or return the answers, in the order of the expected ids.

    This is the only verdict: checking, scoring, the platform and the leaderboard all ask it.
    Faulty answers to a further track never cost an upload those to the gold's own, so the verdict
    is the same whether or not the gold can score them.
    """
    own, further = _Answers(list(upload.unreadable)), _Answers([])
    notes, orders = list(upload.notes), []
    for items in upload.files:
        wanted = (expected or {}).get(items.language)
        known = wanted if wanted and wanted.tracks else None
        track = known.tracks[0] if known else track_of(outline(items))
        dimensions = known.dimensions if known else items.dimensions
        targets = track.targets(dimensions)
        answered = own.read(items, track, targets, dimensions)
        for other in track.also_scores:
            keys = [key for key in other.targets(dimensions) if key not in targets]
            answered += further.read(items, other, keys, dimensions, known)
        if not answered:
            hoped = f"; expected: {listed(targets)}" if targets else ""
            found = f"keys found: {listed(items.keys)}{hoped}"
            own.problems.append(f"{items.source}: no {track.wording.answers} ({found})")
        notes += [
            f"{items.source}: '{safe_excerpt(key)}' is ignored; the targets are {listed(targets)}"
            for key in items.dimensions
            if key not in answered
        ]
        if wanted:
            own.problems += _check_ids(items, wanted)
        elif expected is not None:
            own.problems.append(
                f"{items.source}: its ids are for the language '{items.language}', "
                f"but the test items are for {listed(expected)}"
            )
        own.problems += items.sentences()
        orders.append(wanted.ids if wanted else items.ids)
    if problems := own.problems + ([] if own.owners else further.problems):
        raise UploadError(*problems)
    notes += [
        f"{fault}; so only the {track.wording.answers} are scored" for fault in further.problems
    ]
    files = [
        _in_order(items, columns, ids)
        for items, ids in zip(upload.files, orders, strict=True)
        if (columns := own.of(items) | further.of(items))
    ]
    return Submission(files, notes)


class _Answers:
    """What the files of an upload hold for the gold's own track, or for the further ones."""

    def __init__(self, problems: list[str]) -> None:
        self.problems = problems
        self.owners: dict[tuple[str, str], str] = {}
        self._columns: dict[str, dict[str, Any]] = defaultdict(dict)

    def read(
        self,
        items: UncheckedItems,
        track: Track,
        targets: Sequence[str],
        dimensions: Mapping[str, int],
        gold: Expected | None = None,
    ) -> list[str]:
        """Returns those of the targets that the file answers, well or badly."""
        for target in (answered := [target for target in targets if target in items.keys]):
            about = f"'{safe_excerpt(target)}'"
            if (
                other := self.owners.setdefault((items.language, target), items.source)
            ) != items.source:
                twice = f"two files predict {about} for '{items.language}'; the other is {other}"
                self.problems.append(f"{items.source}: {twice}")
            if gold and track not in gold.tracks:
                lack = track.gold_fault(Entries(items.language, items.ids))
                self.problems.append(
                    f"{items.source}: {about} cannot be scored, since the gold {lack}"
                )
            with collecting(self.problems):
                self._columns[items.source][target] = track.read_answers(items, target, dimensions)
        return answered

    def of(self, items: UncheckedItems) -> dict[str, Any]:
        return {} if self.problems else self._columns[items.source]


def _check_ids(items: UncheckedItems, wanted: Expected) -> list[str]:
    """Record missing, unknown and repeated ids. Returns a hint at the reason, if there is one."""
    have, want = Counter(filter(None, items.ids)), Counter(wanted.ids)
    for name, count in want.items():
        if not have[name]:
            items.problems.add("ids are missing", safe_excerpt(name))
        elif have[name] != count:
            cause = "repeated more often" if have[name] > count else "repeated less often"
            example = f"{safe_excerpt(name)} occurs {have[name]} times instead of {count}"
            items.problems.add(f"ids are {cause} than in the test items", example)
    unknown = [name for name in have if name not in want]
    for name in unknown:
        items.problems.add("ids are unknown", safe_excerpt(name))
    if len(unknown) * 2 <= len(have):
        return []
    guess = "dev predictions sent to the test phase"
    if (split := split_named(wanted.source)) == "dev":
        guess = "test predictions, which only the test gold can score"
    return [
        f"{items.source}: most ids are not among the {split} items; they look like "
        f"another split's or another task's ({guess}?)"
    ]


def _in_order(items: UncheckedItems, columns: Mapping[str, Any], ids: Sequence[str]) -> Entries:
    entries = Entries(items.language, items.ids, source=items.source).with_columns(columns)
    if list(ids) == items.ids:
        return entries
    rows_of: dict[str, list[int]] = {}
    for row in reversed(range(len(entries))):
        rows_of.setdefault(items.ids[row], []).append(row)
    return entries.take([rows_of[name].pop() for name in ids])
