"""Checks a submission, alone or against the test items that it answers."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from codwoe_kit.errors import InputError, collecting, listed, shown
from codwoe_kit.files.counting import holds_too_many_values
from codwoe_kit.files.entries import Entries
from codwoe_kit.files.ranked import WORDS
from codwoe_kit.files.sources import find_upload, too_many_numbers
from codwoe_kit.files.tables import Table, read_table


@dataclass(frozen=True)
class Expected:
    """What a submission for one language has to hold."""

    ids: Sequence[str]
    dimensions: Mapping[str, int]
    """Empty where the targets are not known."""
    words: bool = True
    """Whether ranked words can be scored."""


@dataclass(frozen=True)
class Upload:
    """The files of a submission, read but not yet checked."""

    tables: Sequence[Table]
    unreadable: Sequence[str] = ()


@dataclass(frozen=True)
class Submission:
    """A submission with nothing wrong."""

    files: Sequence[Entries]
    notes: Sequence[str]
    """Vectors that were passed over, since they are not a target."""


def read_upload(path: Path) -> Upload:
    tables: list[Table] = []
    unreadable: list[str] = []
    sources = find_upload(path)
    if holds_too_many_values(sources):
        raise too_many_numbers(shown(path, 500))
    for source in sources:
        with collecting(unreadable):
            tables.append(read_table(source, spent=sum(table.numbers for table in tables)))
    return Upload(tables, unreadable)


def check_upload(upload: Upload, expected: Mapping[str, Expected] | None = None) -> Submission:
    """Refuse with every cause, or return the vectors, in the order of the expected ids."""
    problems = list(upload.unreadable)
    files: list[Entries] = []
    notes: list[str] = []
    owners: dict[tuple[str, str], str] = {}
    for table in upload.tables:
        wanted = (expected or {}).get(table.language)
        found = table.dimensions()
        targets = found
        if wanted and wanted.dimensions:
            targets = {key: size for key, size in wanted.dimensions.items() if key in table.keys}
            problems += _swaps(table.source, found, wanted.dimensions)
            notes += [
                f"{table.source}: '{shown(key)}' is ignored; "
                f"the targets are {listed(wanted.dimensions)}"
                for key in found
                if key not in targets
            ]
        meant = table.rankings.meant or (WORDS in table.keys and not targets)
        ranks = meant and (wanted is None or wanted.words)
        if ranks:
            table.rankings.check(len(table.ids), table.label, table.problems)
        elif meant:
            (notes if targets else problems).append(
                f"{table.source}: '{WORDS}' cannot be scored, since the gold lacks a 'word'"
            )
        if not targets and not ranks:
            problems.append(_no_target(table, wanted))
        for key in [*targets, *[WORDS] * ranks]:
            if (table.language, key) in owners:
                problems.append(
                    f"{table.source}: two files predict '{shown(key)}' for '{table.language}'; "
                    f"the other is {owners[table.language, key]}"
                )
            owners[table.language, key] = table.source
        table.check_vectors(targets)
        if wanted:
            problems += _check_ids(table, wanted.ids)
        elif expected is not None:
            problems.append(
                f"{table.source}: its ids are for the language '{table.language}', "
                f"but the test items are for {listed(expected)}"
            )
        problems += table.sentences()
        if not problems:
            files.append(_in_order(table, targets, ranks, wanted.ids if wanted else table.ids))
    if problems:
        raise InputError(*problems)
    return Submission(files, notes)


def _no_target(table: Table, wanted: Expected | None) -> str:
    hoped = listed(wanted.dimensions) if wanted and wanted.dimensions else "a list of numbers"
    return (
        f"{table.source}: no target vectors (keys found: {listed(table.keys)}; expected: {hoped})"
    )


def _swaps(source: str, found: Mapping[str, int], wanted: Mapping[str, int]) -> list[str]:
    return [
        f"{source}: '{key}' has the length of '{other}' ({size}); the targets look swapped"
        for key, size in found.items()
        if wanted.get(key, size) != size
        for other in wanted
        if wanted[other] == size and found.get(other) != size
    ]


def _check_ids(table: Table, ids: Sequence[str]) -> list[str]:
    """Record missing, unknown and repeated ids. Returns a hint at the reason, if there is one."""
    have, want = Counter(filter(None, table.ids)), Counter(ids)
    for name, count in want.items():
        if not have[name]:
            table.problems.add("ids are missing", shown(name))
        elif have[name] != count:
            cause = "repeated more often" if have[name] > count else "repeated less often"
            example = f"{shown(name)} occurs {have[name]} times instead of {count}"
            table.problems.add(f"ids are {cause} than in the test items", example)
    unknown = [name for name in have if name not in want]
    for name in unknown:
        table.problems.add("ids are unknown", shown(name))
    if len(unknown) * 2 <= len(have):
        return []
    return [
        f"{table.source}: most ids are not among the test items; they look like another split's "
        "(dev predictions sent to the test phase?)"
    ]


def _in_order(table: Table, targets: Iterable[str], ranks: bool, ids: Sequence[str]) -> Entries:
    vectors = {key: table.columns[key].vectors() for key in targets}
    ranked = list(table.rankings.lists.values()) if ranks else None
    entries = Entries(table.language, table.ids, vectors, source=table.source, ranked=ranked)
    if list(ids) == table.ids:
        return entries
    rows_of: dict[str, list[int]] = {}
    for row in reversed(range(len(entries))):
        rows_of.setdefault(table.ids[row], []).append(row)
    return entries.take([rows_of[name].pop() for name in ids])
