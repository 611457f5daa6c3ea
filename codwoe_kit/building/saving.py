"""Writes a task folder."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import tomli_w

from codwoe_kit.building.senses import Sense
from codwoe_kit.errors import InputError
from codwoe_kit.files.columns import Vectors
from codwoe_kit.files.entries import Entries
from codwoe_kit.files.output import check_writable, whole
from codwoe_kit.files.tasks import FORMAT_VERSION
from codwoe_kit.files.writing import write_entries
from codwoe_kit.version import __version__


def check_destination(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: already exists; remove it or choose another --out")
    check_writable(folder.resolve().parent)


def save_task(
    folder: Path,
    senses: Sequence[Sense],
    vectors: Mapping[str, Vectors],
    splits: Mapping[str, Sequence[int]],
    *,
    language: str,
    recipe: Mapping[str, object],
) -> None:
    """Ids run through the shuffled splits, so they say nothing of the word and never repeat."""
    order = [row for rows in splits.values() for row in rows]
    id_of = {row: f"{language}.{number}" for number, row in enumerate(order, 1)}
    texts = {key: [getattr(sense, key) for sense in senses] for key in ("word", "gloss", "pos")}
    entries = Entries(language, [id_of[row] for row in range(len(senses))], vectors, texts)
    description = {
        "format_version": FORMAT_VERSION,
        "kit_version": __version__,
        "language": language,
        "track": "rd",
        "targets": entries.dimensions,
        "items": {name: len(rows) for name, rows in splits.items()},
        **recipe,
    }
    with whole(folder) as draft:
        for name, rows in splits.items():
            split = entries.take(rows)
            if name == "test":
                write_entries(draft / "test.gold.json", split)
                split = replace(split, vectors={}, texts={"gloss": split.glosses})
            write_entries(draft / f"{name}.json", split)
        (draft / "task.toml").write_text(tomli_w.dumps(description), encoding="utf-8")
