"""Writes a task folder."""

import hashlib
import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import tomli_w

from codwoe_kit.building.senses import Rejected, Sense, tidy
from codwoe_kit.building.splits import Splits
from codwoe_kit.errors import InputError, listed, quoted
from codwoe_kit.files.candidates import CANDIDATES_FILE, candidates_as_json
from codwoe_kit.files.items.columns import VectorColumn, Vectors
from codwoe_kit.files.items.entries import Entries
from codwoe_kit.files.items.unchecked import TEXT_KEYS
from codwoe_kit.files.items.writing import write_entries
from codwoe_kit.files.output.atomic import write_text
from codwoe_kit.files.output.ownership import Purpose
from codwoe_kit.files.spreadsheets import column_name, write_rows
from codwoe_kit.tracks import TRACKS, track_of
from codwoe_kit.tracks.common.interface import Track
from codwoe_kit.tracks.common.tasks import CROSS_LINGUAL, FORMAT_VERSION
from codwoe_kit.version import __version__

REJECTED = "rejected.csv"

_COLUMNS = ("place", "reason", "word", "gloss")


def _lists_rejected_rows(path: Path) -> bool:
    start = f"{','.join(_COLUMNS)}\r\n".encode("utf-8-sig")
    with path.open("rb") as stream:
        return stream.read(len(start)) == start


REJECTED_ROWS = Purpose("a list of unusable rows", _lists_rejected_rows)


def as_entries(
    senses: Sequence[Sense], vectors: Mapping[str, Vectors], steps: Sequence[str], language: str
) -> Entries:
    """With the keys of the official files, and as yet no ids."""
    sides = {"": [sense.asked for sense in senses]} | ({"ar": senses} if senses[0].english else {})
    texts: dict[str, Sequence[str | None]] = {
        prefix + key: [getattr(sense, key) or None for sense in side]
        for prefix, side in sides.items()
        for key in ("word", "gloss", "pos")
    }
    if senses[0].english:
        texts["enId"] = [sense.asked.id or None for sense in senses]
    if any(sense.id for sense in senses):
        texts["source_id"] = [sense.id or None for sense in senses]
    if steps:
        texts["step"] = steps
    return Entries(language, [""] * len(senses), vectors, texts)


def other_columns(
    senses: Sequence[Sense], keep: Sequence[str], targets: Collection[str]
) -> tuple[dict[str, Sequence[str | None]], list[str]]:
    """The dictionary's further columns: the texts of those to `keep`, and the others' names."""
    names = list(dict.fromkeys(name for sense in senses for name, _ in sense.others))
    taken = {*TEXT_KEYS, *targets, *(track.answer_key for track in TRACKS.values())}
    kept: dict[str, Sequence[str | None]] = {}
    for name in map(column_name, keep if senses else ()):
        texts = [tidy(dict(sense.others).get(name, "")) or None for sense in senses]
        key, as_read = name.replace(" ", "_"), VectorColumn()
        for row, text in enumerate(texts):
            as_read.add(row, text)
        if name not in names:
            fault = f"the dictionary has no such further column (it has: {listed(names)})"
        elif key in taken:
            fault = "a task has a key of that name already; rename the column"
        elif not any(texts) or as_read.vector_like:
            fault = "only a column of texts can be kept, not an empty one or vectors"
        else:
            kept[key] = texts
            continue
        raise InputError(f"--keep-column {quoted(name)}: {fault}")
    keys = (name.replace(" ", "_") for name in names)
    return kept, [key or "(no name)" for key in keys if key not in kept]


def save_task(
    folder: Path,
    track: Track,
    entries: Entries,
    splits: Splits,
    rejected: Sequence[Rejected],
    description: Mapping[str, object],
) -> None:
    """An id is the task's own number, then a count through the shuffled splits.

    So it says nothing of the word, and no other task has it.
    """
    header = {
        "format_version": FORMAT_VERSION,
        "kit_version": __version__,
        "language": entries.language,
        "track": CROSS_LINGUAL if "arword" in entries.texts else track.subtask,
        "targets": entries.dimensions,
        "items": {name: len(rows) for name, rows in splits.items()},
    }
    named = "" if track is track_of(entries) else f"{track.subtask}."  # only ids tell such a track
    first, prefix = 1, f"{entries.language}.{named}{_task_number(entries, splits)}"
    folder.mkdir(parents=True)
    for name, rows in splits.items():
        ids = [f"{prefix}{first + number:06}" for number in range(len(rows))]
        first += len(rows)
        split = replace(entries.take(rows), ids=ids)
        if name == "test":
            write_entries(folder / "test.gold.json", split)
            split = split.only(track.public)
        write_entries(folder / f"{name}.json", split)
    if track.candidates:
        used = [entries.take(rows) for rows in splits.values()]
        write_text(folder / CANDIDATES_FILE, candidates_as_json(track.candidates(used)))
    write_rejected(folder / REJECTED, rejected)
    (folder / "task.toml").write_text(tomli_w.dumps({**header, **description}), encoding="utf-8")


def _task_number(entries: Entries, splits: Splits) -> int:
    """Nine digits, so that an id's number still fits a spreadsheet's fifteen."""
    contents = json.dumps([entries.fingerprint(), entries.texts, splits]).encode()
    return 10**8 + int.from_bytes(hashlib.sha256(contents).digest()) % (9 * 10**8)


def write_rejected(path: Path, rejected: Sequence[Rejected]) -> None:
    rows = (
        [
            tidy(text)
            for text in (
                r.sense.place,
                r.reason,
                r.sense.word,
                r.sense.asked.definition or r.sense.asked.gloss,
            )
        ]
        for r in rejected
    )
    write_rows(path, _COLUMNS, rows)
