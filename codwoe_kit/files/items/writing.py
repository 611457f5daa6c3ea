"""Writes entries as a JSON list with one item on each line, plain or zipped."""

import json
import re
import zipfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import numpy as np
import orjson

from codwoe_kit.errors import InputError
from codwoe_kit.files import limits
from codwoe_kit.files.archives import is_archive, list_members, only_member, read_errors
from codwoe_kit.files.items.columns import in_range
from codwoe_kit.files.items.entries import Entries
from codwoe_kit.files.items.json_stream import read_items
from codwoe_kit.files.output.atomic import atomic_write
from codwoe_kit.files.output.ownership import Purpose
from codwoe_kit.files.sources import Source

_IN_ZIP = ".predictions.json"
_ASKED_FOR_GLOSS = re.compile(r"\.(?:defmod|dev|trial)\.")


def _holds_predictions(path: Path) -> bool:
    """In the very layout of `write_entries`, and with none of a split's texts."""
    with suppress(InputError, ValueError, IndexError), read_errors(path):
        members = list_members(path) if is_archive(path) else [only_member(path)]
        with members[0].opener() as stream:
            start, first = stream.read(2), stream.readline(limits.ITEM_BYTES)
        named = all(each.path == path or each.path.name.endswith(_IN_ZIP) for each in members)
        if named and start == b"[\n" and first.startswith(b'{"id":"'):
            name, *answers = (item := orjson.loads(first.rstrip(b",\n"))).values()
            if list(item) == ["id", "gloss"]:  # answers, except as a reverse dictionary's test
                return bool(_ASKED_FOR_GLOSS.search(name))
            if ".defmod." in name:
                return False
            return bool(answers) and all(isinstance(each, list) for each in answers)
    return False


PREDICTIONS = Purpose("a model's predictions", _holds_predictions, suffixes=(".json", ".zip"))


def write_entries(path: Path, *files: Entries) -> None:
    """A name that ends in .zip gives a zip with the JSON at its top, as the platforms expect."""
    for target, vectors in (pair for file in files for pair in file.vectors.items()):
        if not in_range(vectors):
            raise InputError(
                f"{path.name}: not written, since '{target}' holds NaN, Infinity "
                f"or a value beyond +-{limits.MAGNITUDE:,}"
            )
    with atomic_write(path) as draft:
        if path.suffix.lower() != ".zip":
            with draft.open("wb") as stream:
                return dump_entries(files[0], stream)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for number, file in enumerate(files, 1):
                name = f"{file.language}.{number}" if files[1:] else file.language
                with archive.open(name + _IN_ZIP, "w") as member:
                    dump_entries(file, member)
    return None


def dump_entries(entries: Entries, stream: IO[bytes]) -> None:
    vectors = {key: np.ascontiguousarray(values) for key, values in entries.vectors.items()}
    columns: dict[str, Any] = {"id": entries.ids, **entries.columns, **vectors}
    rows = zip(*columns.values(), strict=True)
    _dump((dict(zip(columns, row, strict=True)) for row in rows), stream)


def copy_items(source: Source, entries: Entries, stream: IO[bytes]) -> None:
    """A file in any accepted form as a plain JSON list. `entries` is what was read from it."""
    known = {"id", *entries.columns}

    def plain(row: int, item: dict[str, Any]) -> dict[str, Any]:
        keyed = {key.lower() if key.lower() in known else key: each for key, each in item.items()}
        keyed["id"] = entries.ids[row]
        return keyed | {target: vectors[row] for target, vectors in entries.vectors.items()}

    _dump((plain(row, item) for row, item in enumerate(read_items(source))), stream)


def _dump(items: Iterable[Mapping[str, Any]], stream: IO[bytes]) -> None:
    stream.write(b"[")
    for row, item in enumerate(items):
        try:
            text = orjson.dumps(item, _as_list, orjson.OPT_SERIALIZE_NUMPY)
        except TypeError:  # half a surrogate pair, or an integer past 64 bits
            text = json.dumps(item, default=_as_list, separators=(",", ":")).encode()
        stream.write((b",\n" if row else b"\n") + text)
    stream.write(b"\n]\n")


def _as_list(numbers: Any) -> list[float]:
    """The reader hands over any list of numbers as doubles, token ids too."""
    return [int(each) if each.is_integer() else each for each in numbers.tolist()]
