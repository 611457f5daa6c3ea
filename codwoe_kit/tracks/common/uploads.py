"""Checks a submission, alone or against the test items that it answers."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from codwoe_kit.errors import InputError, UploadError, collecting, listed, quoted, safe_excerpt
from codwoe_kit.files import limits
from codwoe_kit.files.archives import read_errors
from codwoe_kit.files.items.entries import VECTORS, Entries, checked_entries, outline
from codwoe_kit.files.items.in_memory import Columns, Items, items_from_memory
from codwoe_kit.files.items.size_precheck import holds_too_many_values
from codwoe_kit.files.items.unchecked import UncheckedItems, read_unchecked
from codwoe_kit.files.sources import PathLike, find_upload
from codwoe_kit.files.split_names import split_named
from codwoe_kit.tracks import TRACKS, scoring_tracks, track_of
from codwoe_kit.tracks.common.interface import Track
from codwoe_kit.tracks.common.splits import SECRET_TEXTS, peek_split
from codwoe_kit.tracks.common.tasks import find_tests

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


def check_format(submission: PathLike, test: PathLike | None = None) -> Submission:
    """Return the submission as it is understood, or raise `InputError` with every cause.

    `test` is the task's folder, or the file that the submission answers. The targets and their
    lengths come from that file, or from the gold or the training file beside it.
    """
    upload = read_upload(Path(submission))
    if test is None:
        return check_upload(upload)
    expected: dict[str, Expected] = {}
    notes = list(upload.notes)
    for source, example in find_tests(Path(test)):
        items = read_unchecked(source, SECRET_TEXTS)
        ids, like = checked_entries(items, {}).ids, outline(items)
        if split_named(example.name) == "train":
            like = peek_split(example)
        elif example is not source:  # the gold, where every item may need a secret text
            like = outline(read_unchecked(example, SECRET_TEXTS))
        if items.language in expected:
            raise InputError(f"{test}: holds two test files for '{items.language}'; name one")
        expected[items.language] = Expected(ids, scoring_tracks(like), like.dimensions, source.name)
        if not expected[items.language].tracks:
            notes.append(f"only ids are checked: no training file lies beside {source.name}")
    return check_upload(replace(upload, notes=notes), expected)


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
        for key in (answered := [key for key in targets if key in items.keys]):
            own.read(items, track, key, dimensions)
        for other in track.also_scores:
            if (key := other.answer_key) in items.keys and key not in answered:
                answered.append(key)
                further.read(items, other, key, dimensions)
                if known and other not in known.tracks:
                    lack = f"since the gold {other.gold_fault(outline(items))}"
                    further.problems.append(f"{items.source}: '{key}' cannot be scored, {lack}")
        hoped = listed(targets or [track.wording.example])
        if not answered:
            found = f"keys found: {listed(items.keys)}; expected: {hoped}"
            own.problems.append(f"{items.source}: no {track.wording.answers} ({found})")
        unused = (quoted(key) for key in items.dimensions if key not in answered)
        notes += [f"{items.source}: {key} is ignored; the targets are {hoped}" for key in unused]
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
    notes += [f"{f}; so only the {track.wording.answers} are scored" for f in further.problems]
    files = []
    for items, ids in zip(upload.files, orders, strict=True):
        kept = {} if further.problems else further.columns[items.source]
        if columns := own.columns[items.source] | kept:
            files.append(_in_order(items, columns, ids))
    return Submission(files, notes)


class _Answers:
    """What the files of an upload hold for the gold's own track, or for the further ones."""

    def __init__(self, problems: list[str]) -> None:
        self.problems = problems
        self.owners: dict[tuple[str, str], str] = {}
        self.columns: dict[str, dict[str, Any]] = defaultdict(dict)

    def read(self, items: UncheckedItems, track: Track, key: str, sizes: Mapping[str, int]) -> None:
        if (other := self.owners.setdefault((items.language, key), items.source)) != items.source:
            twice = f"two files predict {quoted(key)} for '{items.language}'; the other is {other}"
            self.problems.append(f"{items.source}: {twice}")
        with collecting(self.problems):
            self.columns[items.source][key] = track.read_answers(items, key, sizes)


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
