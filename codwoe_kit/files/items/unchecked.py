"""A file's items, gathered by key. Every file that the kit reads comes through here."""

import math
import re
import sys
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from codwoe_kit.errors import InputError, Problems, listed, safe_excerpt
from codwoe_kit.files import limits
from codwoe_kit.files.items.columns import VectorColumn
from codwoe_kit.files.items.json_stream import RECORDS, read_items
from codwoe_kit.files.items.size_precheck import holds_too_many_items
from codwoe_kit.files.sources import Source

ID = re.compile(r"([A-Za-z][A-Za-z0-9_-]{0,34})\.[^\n]{1,200}")
_HOPELESS = 1000
"""After this many items with no id, the rest is not read."""
TEXT_KEYS = {"id", "word", "gloss", "pos", "step", "source_id"}
TEXT_KEYS |= {"arword", "argloss", "arpos", "enid"}
"""The other keys of the official files and of built tasks: never targets, whatever they hold."""


@dataclass
class UncheckedItems:
    """Not yet known to be sound: see `problems` and `vector_problems`. Keys are in lower case."""

    source: str
    ids: list[str] = field(default_factory=list)
    """Empty text where an item has no usable id."""
    keys: dict[str, None] = field(default_factory=dict)
    texts: dict[str, list[str | None]] = field(default_factory=dict)
    columns: dict[str, VectorColumn] = field(default_factory=dict)
    lists: dict[str, dict[int, list[str]]] = field(default_factory=dict)
    """By row, the lists of texts under the keys of `texts`, cut just past the limit."""
    problems: Problems = field(default_factory=Problems)
    language: str = ""
    numbers: int = 0
    longest: int | None = None
    """Texts are cut to this length."""

    def label(self, row: int) -> str:
        return safe_excerpt(self.ids[row]) or f"item {row + 1}"

    @cached_property
    def dimensions(self) -> dict[str, int]:
        """The keys that look like targets, each with the length of most of its vectors."""
        return {
            key: column.usual_length()
            for key, column in self.columns.items()
            if column.looks_like_target()
        }

    def vector_problems(self, dimensions: Mapping[str, int]) -> list[str]:
        found = Problems()
        for key, length in dimensions.items():
            self.columns[key].check(safe_excerpt(key), length, len(self.ids), self.label, found)
        return found.sentences(self.source)

    def set_column(self, key: str, rows: Any) -> None:
        """Take a matrix whole, and anything else row by row."""
        column = VectorColumn()
        if key not in TEXT_KEYS:
            self.columns[key] = column
        is_array = isinstance(rows, np.ndarray)
        if is_array and rows.ndim == 2 and rows.size and rows.dtype.kind in "fiu":
            return column.set_matrix(rows)
        for row, value in enumerate(rows.tolist() if is_array else rows):
            column.add(row, value)
            if key in self.texts:
                self.add_text(row, key, value)
        return None

    def add_text(self, row: int, key: str, value: Any) -> None:
        self.texts[key].append(value[: self.longest] if isinstance(value, str) else None)
        if isinstance(value, list | tuple | memoryview) and all(isinstance(w, str) for w in value):
            kept = [sys.intern(str(text)) for text in value[: limits.RANKED + 1]]
            self.lists.setdefault(key, {})[row] = kept
            self.numbers += len(kept)

    def sentences(self) -> list[str]:
        return self.problems.sentences(self.source)


def read_unchecked(source: Source, texts: Collection[str] = (), spent: int = 0) -> UncheckedItems:
    """`spent` numbers, of an upload's other files, already count towards its limit."""
    if holds_too_many_items(source):
        raise limits.exceeded(source.name, limits.ITEMS, "items")
    room = limits.NUMBERS - spent if source.upload else math.inf
    with closing(read_items(source)) as items:
        longest = limits.ANSWER_LENGTH + 1 if source.upload else None
        return collect_items(source.name, items, texts, room=room, longest=longest)


def peek_items(source: Source, texts: Collection[str] = ()) -> UncheckedItems:
    """The first item alone: enough to tell a file's language and keys."""
    with closing(read_items(source)) as items:
        return collect_items(source.name, islice(items, 1), texts)


def collect_items(
    source: str,
    items: Iterable[Any],
    texts: Collection[str] = (),
    *,
    room: float = math.inf,
    longest: int | None = None,
) -> UncheckedItems:
    """Keeps the text under the keys in `texts`, and at most `room` numbers."""
    file = UncheckedItems(source, texts={key: [] for key in texts}, longest=longest)
    for row, item in enumerate(items):
        if row == limits.ITEMS:
            raise limits.exceeded(source, limits.ITEMS, "items")
        _add(file, row, item if isinstance(item, (dict, Mapping)) else {})
        if file.numbers > room:
            raise limits.exceeded(source, limits.NUMBERS, "numbers and words")
        if len(file.keys) > limits.KEYS or (row == _HOPELESS and not any(file.ids)):
            break
    if not file.ids:
        raise InputError(f"{source}: holds no items")
    if not any(file.ids):
        example = '{"id": "ar.45", ...}'
        expected = f"expected a list of objects like {example} (keys found: {listed(file.keys)})"
        if len(file.ids) == 1 and file.keys and not {"id", "columns", "0"} & set(file.keys):
            raise InputError(f"{source}: {expected}; if it is something else, leave it out")
        if len(file.ids) == 1 and file.keys:
            raise InputError(f"{source}: holds one object or columns, but {expected}; {RECORDS}")
        raise InputError(*file.sentences(), f"{source}: {expected}")
    if len(file.keys) > limits.KEYS:
        raise limits.exceeded(source, limits.KEYS, "different keys")
    _settle_language(file)
    return file


def _add(file: UncheckedItems, row: int, item: Mapping[Any, Any]) -> None:
    fields = {str(key).lower(): value for key, value in item.items()}
    name = fields.get("id")
    usable = isinstance(name, str) and ID.fullmatch(name)
    file.ids.append(str(name) if usable else "")
    if "id" not in fields:
        file.problems.add("an item is not an object with an 'id'", file.label(row))
    elif not usable:
        found = repr(name) if isinstance(name, str | int) else "another type"
        example = f"item {row + 1} has {safe_excerpt(found)}"
        file.problems.add("an id is not text of the form 'ar.45', language first", example)
    if len(fields) < len(item):
        file.problems.add("two keys differ only in letter case", file.label(row))
    for key in file.texts:
        file.add_text(row, key, fields.get(key))
    for key, value in fields.items():
        if key not in file.keys:
            file.keys[key] = None
            if key not in TEXT_KEYS:
                file.columns[key] = VectorColumn()
        if key not in TEXT_KEYS:
            file.numbers += file.columns[key].add(row, value)


def _settle_language(file: UncheckedItems) -> None:
    languages = [name.partition(".")[0] for name in file.ids]
    file.language = Counter(filter(None, languages)).most_common(1)[0][0]
    for row, language in enumerate(languages):
        if language and language != file.language:
            cause = f"ids of another language than '{file.language}'; use one file for each"
            file.problems.add(cause, file.label(row))
