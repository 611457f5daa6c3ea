"""Checks a submission, alone or against the test items that it answers."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from codwoe_kit.errors import UploadError, collecting, listed, quoted, safe_excerpt
from codwoe_kit.files import limits
from codwoe_kit.files.archives import read_errors
from codwoe_kit.files.display import html_table
from codwoe_kit.files.items.entries import VECTORS, Entries, outline
from codwoe_kit.files.items.size_precheck import holds_too_many_values
from codwoe_kit.files.items.unchecked import UncheckedItems, read_unchecked
from codwoe_kit.files.sources import find_upload
from codwoe_kit.files.split_names import split_named
from codwoe_kit.tracks import kind_of
from codwoe_kit.tracks.common.interface import Track
from codwoe_kit.tracks.common.matching import (
    ANSWER_TEXTS,
    Expected,
    answered_track,
    most_alike,
    other_track_hints,
    respell_ids,
)

UNANSWERED = "no file answers the subtask"


@dataclass(frozen=True)
class Upload:
    """The files of a submission, read but not yet checked."""

    files: Sequence[UncheckedItems]
    unreadable: Sequence[str] = ()
    notes: Sequence[str] = ()
    has_ids: bool = True


@dataclass(frozen=True, repr=False)
class Submission:
    """A submission with nothing wrong."""

    files: Sequence[Entries]
    notes: Sequence[str]
    """The files and keys that were passed over, and why."""

    def __repr__(self) -> str:
        files = "; ".join(file.summary for file in self.files)
        return "\nnote: ".join([f"<Valid submission: {files}>", *self.notes])

    def _repr_html_(self) -> str:
        rows = [{"valid file": file.source, "holds": file.summary} for file in self.files]
        return html_table(rows, "; ".join(self.notes))


def read_upload(path: Path) -> Upload:
    """One with no readable file is refused."""
    with read_errors(path):
        path.stat()  # a mistyped path is no verdict on any upload
    files: list[UncheckedItems] = []
    unreadable: list[str] = []
    notes: list[str] = []
    with collecting(unreadable):
        sources, notes = find_upload(path)
        if holds_too_many_values(sources):
            raise limits.exceeded(path, limits.NUMBERS, "numbers and words")
        for source in sources:
            with collecting(unreadable):
                spent = sum(items.numbers for items in files)
                files.append(read_unchecked(source, ANSWER_TEXTS, spent=spent))
    if not files:
        raise UploadError(*unreadable)
    return Upload(files, unreadable, notes)


def check_upload(upload: Upload, expected: Sequence[Expected] = ()) -> Submission:
    """Refuse with every cause, or return the answers, in the order of the expected ids.

    This is the only verdict: checking, scoring, the platform and the leaderboard all ask it.
    Faulty answers to a further track never cost an upload those to the gold's own, so the verdict
    is the same whether or not the gold can score them.
    """
    own, further = _Answers(list(upload.unreadable)), _Answers([])
    notes, asked = list(upload.notes), []
    for items in upload.files:
        respell_ids(items, expected)
        wanted = most_alike(items, expected)
        asked.append(wanted.items if wanted else outline(items))
        known = wanted if wanted and wanted.tracks else None
        track = answered_track(items, known)
        dimensions = known.items.dimensions if known else items.dimensions
        targets = track.targets(dimensions)
        for key in (answered := [key for key in targets if key in items.keys]):
            own.read(items, asked[-1], track, key, dimensions)
        for other in track.also_scores:
            if (key := other.answer_key) in items.keys and key not in answered:
                answered.append(key)
                further.read(items, asked[-1], other, key, dimensions)
                if known and other not in known.tracks:
                    lack = f"since the gold {other.gold_fault(known.items)}"
                    further.problems.append(f"{items.source}: '{key}' cannot be scored, {lack}")
        hoped = listed(targets or [track.wording.example])
        if not answered:
            found = f"keys found: {listed(items.keys)}; expected: {hoped}"
            own.problems.append(f"{items.source}: no {track.wording.answers} ({found})")
        own.problems += other_track_hints(items, track, answered=bool(answered))
        if remark := track.remark(own.columns[items.source].get(track.answer_key, ())):
            notes.append(f"{items.source}: {remark}")
        given = () if VECTORS in track.public else items.dimensions
        unused = (quoted(key) for key in given if key not in answered)
        notes += [f"{items.source}: {key} is ignored; the targets are {hoped}" for key in unused]
        if wanted:
            own.problems += _check_ids(items, wanted.items, expected)
        elif expected:
            own.problems.append(
                f"{items.source}: its ids are for the language '{items.language}', "
                f"but the test items are for {listed({e.items.language: 0 for e in expected})}"
            )
        own.problems += items.sentences()
    if problems := own.problems + ([] if own.owners else further.problems):
        raise UploadError(*problems)
    notes += [f"{f}; so only the {track.wording.answers} are scored" for f in further.problems]
    kinds = set(map(kind_of, asked))  # no team need enter each language and track
    subtasks = {e.items.part for e in expected if e.items.subtask and kind_of(e.items) in kinds}
    if lacking := sorted(subtasks - {each.part for each in asked}):
        notes.append(f"{UNANSWERED} {listed(lacking)}")
    files = []
    for items, questions in zip(upload.files, asked, strict=True):
        kept = {} if further.problems else further.columns[items.source]
        if columns := own.columns[items.source] | kept:
            files.append(_in_order(items, columns, questions))
    return Submission(files, notes)


class _Answers:
    """What the files of an upload hold for the gold's own track, or for the further ones."""

    def __init__(self, problems: list[str]) -> None:
        self.problems = problems
        self.owners: dict[tuple[frozenset[str], str], str] = {}
        self.columns: dict[str, dict[str, Any]] = defaultdict(dict)

    def read(
        self, items: UncheckedItems, asked: Entries, track: Track, key: str, sizes: dict[str, int]
    ) -> None:
        other = self.owners.setdefault((frozenset(asked.ids), key), items.source)
        if other != items.source:
            twice = f"two files predict {quoted(key)} for '{asked.part}'; the other is {other}"
            self.problems.append(f"{items.source}: {twice}")
        with collecting(self.problems):
            self.columns[items.source][key] = track.read_answers(items, key, sizes)


def _check_ids(items: UncheckedItems, wanted: Entries, expected: Sequence[Expected]) -> list[str]:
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
    if unknown and wanted.subtask and set(unknown) <= {i for e in expected for i in e.items.ids}:
        return [f"{items.source}: holds the items of several subtasks; use one file for each"]
    if len(unknown) * 2 <= len(have):
        return []
    guess = "dev predictions sent to the test phase"
    if (split := split_named(wanted.source)) == "dev":
        guess = "test predictions, which only the test gold can score"
    return [
        f"{items.source}: most ids are not among the {split} items; they look like "
        f"another split's or another task's ({guess}?)"
    ]


def _in_order(items: UncheckedItems, columns: Mapping[str, Any], asked: Entries) -> Entries:
    entries = replace(asked, ids=items.ids, source=items.source).with_columns(columns)
    if list(asked.ids) == items.ids:
        return entries
    rows_of: dict[str, list[int]] = {}
    for row in reversed(range(len(entries))):
        rows_of.setdefault(items.ids[row], []).append(row)
    return entries.take([rows_of[name].pop() for name in asked.ids])
