"""Checks a submission, alone or against the test items that it answers."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from codwoe_kit.errors import Problems, UploadError, collecting, listed, safe_excerpt
from codwoe_kit.files.archives import read_errors
from codwoe_kit.files.items.entries import Entries
from codwoe_kit.files.items.size_precheck import holds_too_many_values
from codwoe_kit.files.items.unchecked import UncheckedItems, read_unchecked
from codwoe_kit.files.ranked import WORDS
from codwoe_kit.files.sources import find_upload, too_many_numbers


@dataclass(frozen=True)
class Expected:
    """What a submission for one language has to hold."""

    ids: Sequence[str]
    dimensions: Mapping[str, int] | None
    """None where the targets are not known, and empty where the task has only words."""
    words: bool = True
    """Whether ranked words can be scored."""
    split: str = "test"


@dataclass(frozen=True)
class Upload:
    """The files of a submission, read but not yet checked."""

    tables: Sequence[UncheckedItems]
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
    tables: list[UncheckedItems] = []
    unreadable: list[str] = []
    notes: list[str] = []
    with collecting(unreadable):
        sources, notes = find_upload(path)
        if holds_too_many_values(sources):
            raise too_many_numbers(safe_excerpt(path, 500))
        for source in sources:
            with collecting(unreadable):
                tables.append(read_unchecked(source, spent=sum(table.numbers for table in tables)))
    if not tables:
        raise UploadError(*unreadable)
    return Upload(tables, unreadable, notes)


def check_upload(upload: Upload, expected: Mapping[str, Expected] | None = None) -> Submission:
    """Refuse with every cause, or return the answers, in the order of the expected ids.

    This is the only verdict: checking, scoring, the platform and the leaderboard all ask it.
    """
    problems, notes = list(upload.unreadable), list(upload.notes)
    wanted_of = [(expected or {}).get(table.language) for table in upload.tables]
    targets_of = list(map(_targets, upload.tables, wanted_of))
    ranking = _ranking_tables(upload.tables, wanted_of, targets_of, problems, notes)
    files: list[Entries] = []
    owners: dict[tuple[str, str], str] = {}
    for table, wanted, targets in zip(upload.tables, wanted_of, targets_of, strict=True):
        if wanted and wanted.dimensions is not None:
            found = table.dimensions()
            problems += _swaps(table.source, found, wanted.dimensions)
            notes += [
                f"{table.source}: '{safe_excerpt(key)}' is ignored; "
                f"the targets are {listed(wanted.dimensions)}"
                for key in found
                if key not in targets
            ]
        if not targets and not _means_words(table, targets):
            problems.append(_no_target(table, wanted))
        for key in targets:
            if (other := owners.setdefault((table.language, key), table.source)) != table.source:
                problems.append(_twice(table, key, other))
        table.check_vectors(targets)
        if wanted:
            problems += _check_ids(table, wanted)
        elif expected is not None:
            problems.append(
                f"{table.source}: its ids are for the language '{table.language}', "
                f"but the test items are for {listed(expected)}"
            )
        problems += table.sentences()
        ranks = table.source in ranking
        if not problems and (targets or ranks):
            files.append(_in_order(table, targets, ranks, wanted.ids if wanted else table.ids))
    if problems:
        raise UploadError(*problems)
    return Submission(files, notes)


def _targets(table: UncheckedItems, wanted: Expected | None) -> Mapping[str, int]:
    if wanted is None or wanted.dimensions is None:
        return table.dimensions()
    return {key: size for key, size in wanted.dimensions.items() if key in table.keys}


def _means_words(table: UncheckedItems, targets: Mapping[str, int]) -> bool:
    return table.rankings.meant or (WORDS in table.keys and not targets)


def _ranking_tables(
    tables: Sequence[UncheckedItems],
    wanted_of: Sequence[Expected | None],
    targets_of: Sequence[Mapping[str, int]],
    problems: list[str],
    notes: list[str],
) -> set[str]:
    """The files whose ranked words are scored.

    Faulty words never cost an upload its vectors, so the verdict is the same with or without
    words in the gold.
    """
    first: dict[str, str] = {}
    faults: list[str] = []
    for table, wanted, targets in zip(tables, wanted_of, targets_of, strict=True):
        if not _means_words(table, targets):
            continue
        table.rankings.check(len(table.ids), table.label, found := Problems())
        if wanted and not wanted.words:
            faults.append(
                f"{table.source}: '{WORDS}' cannot be scored, since the gold lacks a 'word'"
            )
        elif found.counts:
            faults += found.sentences(table.source)
        elif (other := first.setdefault(table.language, table.source)) != table.source:
            faults.append(_twice(table, WORDS, other))
    if any(targets_of):
        notes += [f"{fault}; so only the vectors are scored" for fault in faults]
    else:
        problems += faults
    return set() if faults else set(first.values())


def _twice(table: UncheckedItems, key: str, other: str) -> str:
    return (
        f"{table.source}: two files predict '{safe_excerpt(key)}' for '{table.language}'; "
        f"the other is {other}"
    )


def _no_target(table: UncheckedItems, wanted: Expected | None) -> str:
    found = f"keys found: {listed(table.keys)}"
    if wanted and wanted.dimensions == {}:
        return f"{table.source}: no ranked '{WORDS}', and the gold holds no vectors ({found})"
    hoped = listed(wanted.dimensions) if wanted and wanted.dimensions else "a list of numbers"
    return f"{table.source}: no target vectors ({found}; expected: {hoped})"


def _swaps(source: str, found: Mapping[str, int], wanted: Mapping[str, int]) -> list[str]:
    return [
        f"{source}: '{key}' has the length of '{other}' ({size}); the targets look swapped"
        for key, size in found.items()
        if wanted.get(key, size) != size
        for other in wanted
        if wanted[other] == size and found.get(other) != size
    ]


def _check_ids(table: UncheckedItems, wanted: Expected) -> list[str]:
    """Record missing, unknown and repeated ids. Returns a hint at the reason, if there is one."""
    have, want = Counter(filter(None, table.ids)), Counter(wanted.ids)
    for name, count in want.items():
        if not have[name]:
            table.problems.add("ids are missing", safe_excerpt(name))
        elif have[name] != count:
            cause = "repeated more often" if have[name] > count else "repeated less often"
            example = f"{safe_excerpt(name)} occurs {have[name]} times instead of {count}"
            table.problems.add(f"ids are {cause} than in the test items", example)
    unknown = [name for name in have if name not in want]
    for name in unknown:
        table.problems.add("ids are unknown", safe_excerpt(name))
    if len(unknown) * 2 <= len(have):
        return []
    guess = "dev predictions sent to the test phase"
    if wanted.split == "dev":
        guess = "test predictions, which only the test gold can score"
    return [
        f"{table.source}: most ids are not among the {wanted.split} items; they look like "
        f"another split's or another task's ({guess}?)"
    ]


def _in_order(
    table: UncheckedItems, targets: Iterable[str], ranks: bool, ids: Sequence[str]
) -> Entries:
    vectors = {key: table.columns[key].vectors() for key in targets}
    ranked = list(table.rankings.lists.values()) if ranks else None
    entries = Entries(table.language, table.ids, vectors, source=table.source, ranked=ranked)
    if list(ids) == table.ids:
        return entries
    rows_of: dict[str, list[int]] = {}
    for row in reversed(range(len(entries))):
        rows_of.setdefault(table.ids[row], []).append(row)
    return entries.take([rows_of[name].pop() for name in ids])
