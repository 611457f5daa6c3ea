"""Writes entries as a JSON list with one item on each line, plain or zipped."""

import zipfile
from pathlib import Path
from typing import IO, Any

import numpy as np
import orjson

from codwoe_kit.errors import InputError
from codwoe_kit.files import limits
from codwoe_kit.files.columns import in_range
from codwoe_kit.files.entries import Entries
from codwoe_kit.files.output import whole
from codwoe_kit.files.ranked import WORDS


def write_entries(path: Path, entries: Entries) -> None:
    """A name that ends in .zip gives a zip with the JSON at its top, as the platforms expect."""
    for target, vectors in entries.vectors.items():
        if not in_range(vectors):
            raise InputError(
                f"{path}: not written, since '{target}' holds NaN, Infinity "
                f"or a value beyond +-{limits.MAGNITUDE:,}"
            )
    with whole(path) as draft:
        if path.suffix.lower() == ".zip":
            with (
                zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
                archive.open(f"{entries.language}.predictions.json", "w") as member,
            ):
                _dump(member, entries)
        else:
            with draft.open("wb") as stream:
                _dump(stream, entries)


def _dump(stream: IO[bytes], entries: Entries) -> None:
    vectors = {key: np.ascontiguousarray(values) for key, values in entries.vectors.items()}
    columns: dict[str, Any] = {"id": entries.ids, **entries.texts, **vectors}
    if entries.ranked is not None:
        columns[WORDS] = entries.ranked
    stream.write(b"[")
    for row in range(len(entries)):
        item = {key: values[row] for key, values in columns.items()}
        separator = b",\n" if row else b"\n"
        stream.write(separator + orjson.dumps(item, option=orjson.OPT_SERIALIZE_NUMPY))
    stream.write(b"\n]\n")
