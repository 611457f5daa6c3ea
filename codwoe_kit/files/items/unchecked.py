"""A file's items, gathered by key. Every file that the kit reads comes through here."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from codwoe_kit.errors import InputError, Problems, listed, safe_excerpt
from codwoe_kit.files import limits
from codwoe_kit.files.items.columns import VectorColumn
from codwoe_kit.files.items.json_stream import RECORDS, read_items
from codwoe_kit.files.items.size_precheck import holds_too_many_items
from codwoe_kit.files.ranked import WORDS, Rankings
from codwoe_kit.files.sources import Source, too_many_items, too_many_numbers

_ID = re.compile(r"([A-Za-z][A-Za-z0-9_-]{0,34})\.[^\n]{1,200}")
_HOPELESS = 1000
"""After this many items with no id, the rest is not read."""
_TEXT_KEYS = {"id", "word", "gloss", "pos"}
"""Never targets, whatever they hold."""


@dataclass
class UncheckedItems:
    """Not yet known to be sound: see `problems` and `check_vectors`. Keys are in lower case."""

    source: str
    ids: list[str] = field(default_factory=list)
    """Empty text where an item has no usable id."""
    keys: dict[str, None] = field(default_factory=dict)
    texts: dict[str, list[str | None]] = field(default_factory=dict)
    columns: dict[str, VectorColumn] = field(default_factory=dict)
    rankings: Rankings = field(default_factory=Rankings)
    problems: Problems = field(default_factory=Problems)
    language: str = ""
    numbers: int = 0

    def label(self, row: int) -> str:
        return safe_excerpt(self.ids[row]) or f"item {row + 1}"

    def dimensions(self) -> dict[str, int]:
        """The keys that look like targets, each with the length of most of its vectors."""
        return {
            key: column.usual_length()
            for key, column in self.columns.items()
            if column.looks_like_target()
        }

    def check_vectors(self, dimensions: Mapping[str, int]) -> None:
        for key, length in dimensions.items():
            self.columns[key].check(
                safe_excerpt(key), length, len(self.ids), self.label, self.problems
            )

    def sentences(self) -> list[str]:
        return self.problems.sentences(self.source)


def read_unchecked(
    source: Source, texts: Collection[str] = (), *, spent: int = 0
) -> UncheckedItems:
    """`spent` numbers, of an upload's other files, already count towards its limit."""
    if holds_too_many_items(source):
        raise too_many_items(source.name)
    room = limits.NUMBERS - spent if source.upload else math.inf
    with closing(read_items(source)) as items:
        return collect_items(source.name, items, texts, room=room)


def peek_items(source: Source) -> UncheckedItems:
    """The first item alone: enough to tell a file's language and keys."""
    with closing(read_items(source)) as items:
        return collect_items(source.name, islice(items, 1))


def collect_items(
    source: str, items: Iterable[Any], texts: Collection[str] = (), *, room: float = math.inf
) -> UncheckedItems:
    """Keeps the text under the keys in `texts`, and at most `room` numbers."""
    table = UncheckedItems(source, texts={key: [] for key in texts})
    for row, item in enumerate(items):
        if row == limits.ITEMS:
            raise too_many_items(source)
        _add(table, row, item if isinstance(item, (dict, Mapping)) else {})
        if table.numbers > room:
            raise too_many_numbers(source)
        if len(table.keys) > limits.KEYS or (row == _HOPELESS and not any(table.ids)):
            break
    if not table.ids:
        raise InputError(f"{source}: holds no items")
    if not any(table.ids):
        example = '{"id": "ar.45", ...}'
        expected = f"expected a list of objects like {example} (keys found: {listed(table.keys)})"
        if len(table.ids) == 1 and table.keys and not {"id", "columns", "0"} & set(table.keys):
            raise InputError(f"{source}: {expected}; if it is something else, leave it out")
        if len(table.ids) == 1 and table.keys:
            raise InputError(f"{source}: holds one object or columns, but {expected}; {RECORDS}")
        raise InputError(*table.sentences(), f"{source}: {expected}")
    if len(table.keys) > limits.KEYS:
        raise InputError(f"{source}: holds more than the limit of {limits.KEYS:,} different keys")
    _settle_language(table)
    return table


def _add(table: UncheckedItems, row: int, item: Mapping[Any, Any]) -> None:
    fields = {str(key).lower(): value for key, value in item.items()}
    name = fields.get("id")
    usable = isinstance(name, str) and _ID.fullmatch(name)
    table.ids.append(str(name) if usable else "")
    if "id" not in fields:
        table.problems.add("an item is not an object with an 'id'", table.label(row))
    elif not usable:
        found = repr(name) if isinstance(name, str | int) else "another type"
        example = f"item {row + 1} has {safe_excerpt(found)}"
        table.problems.add("an id is not text of the form 'ar.45', language first", example)
    if len(fields) < len(item):
        table.problems.add("two keys differ only in letter case", table.label(row))
    for key, values in table.texts.items():
        text = fields.get(key)
        values.append(text if isinstance(text, str) else None)
    for key, value in fields.items():
        if key not in table.keys:
            table.keys[key] = None
            if key not in _TEXT_KEYS:
                table.columns[key] = VectorColumn()
        if key not in _TEXT_KEYS:
            table.numbers += table.columns[key].add(row, value)
    if WORDS in fields:
        table.numbers += table.rankings.add(row, fields[WORDS])


def _settle_language(table: UncheckedItems) -> None:
    languages = [name.partition(".")[0] for name in table.ids]
    table.language = Counter(filter(None, languages)).most_common(1)[0][0]
    for row, language in enumerate(languages):
        if language and language != table.language:
            cause = f"ids of another language than '{table.language}'; use one file for each"
            table.problems.add(cause, table.label(row))
