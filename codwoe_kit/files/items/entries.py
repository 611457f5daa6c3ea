"""Entries: the checked contents of one file, be it a split, the gold or a submission."""

import hashlib
import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from codwoe_kit.errors import InputError, listed, plural, quoted, safe_excerpt
from codwoe_kit.extras import naming_missing_extra
from codwoe_kit.files.display import html_table
from codwoe_kit.files.items.columns import Vectors
from codwoe_kit.files.items.unchecked import UncheckedItems, read_unchecked
from codwoe_kit.files.sources import Source

if TYPE_CHECKING:
    from pandas import DataFrame

TARGET_NAME = re.compile(r"\w[\w.+-]{0,63}")
"""Target names end up in score keys and file names."""
HEADWORD_KEYS = ("arword", "word")
"""The first that a file has is the answer's: on the cross-lingual track, the Arabic word."""
VECTORS = "*"
"""Among keys, stands for all those that hold vectors."""


@dataclass(frozen=True, eq=False, repr=False)
class Entries:
    language: str
    ids: Sequence[str]
    vectors: Mapping[str, Vectors] = field(default_factory=dict)
    texts: Mapping[str, Sequence[str | None]] = field(default_factory=dict)
    source: str = ""
    lists: Mapping[str, Sequence[Sequence[str]]] = field(default_factory=dict)
    subtask: str = ""
    """Only beside another task of the same language."""
    track: str = ""
    """Only where a file that serves two tracks was loaded for one."""

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def part(self) -> str:
        """What tells it from the gold's other files, and stands in score keys: ar, or ar-clrd."""
        return f"{self.language}-{self.subtask}" if self.subtask else self.language

    @cached_property
    def glosses(self) -> list[str]:
        if "gloss" not in self.texts:
            raise InputError(f"{self.source}: has no glosses; it is {self.summary}")
        return [gloss or "" for gloss in self.texts["gloss"]]

    @property
    def headwords(self) -> Sequence[str | None]:
        filled = (words for key in HEADWORD_KEYS if any(words := self.texts.get(key, ())))
        return next(filled, [None] * len(self))

    @property
    def ranked(self) -> Sequence[Sequence[str]] | None:
        """A submission's list for each item, best first."""
        return next(iter(self.lists.values()), None)

    @property
    def columns(self) -> dict[str, Any]:
        return {**self.texts, **self.vectors, **self.lists}

    @property
    def dimensions(self) -> dict[str, int]:
        return {target: vectors.shape[1] for target, vectors in self.vectors.items()}

    @property
    def summary(self) -> str:
        sizes = [f"{target} ({size} numbers)" for target, size in self.dimensions.items()]
        keys = ", ".join([*self.only(self.texts).texts, *sizes, *self.lists])
        return f"{plural(len(self), 'item')} in '{self.part}', with {keys or 'ids only'}"

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.summary}>"

    def _repr_html_(self) -> str:
        first = self._without_empty_keys().take(range(min(len(self), 5)))
        rows = [{"id": name} for name in first.ids]
        for key, values in first.columns.items():
            for row, value in zip(rows, values, strict=True):
                if key in self.vectors:
                    value = np.array2string(value, precision=3, threshold=4, edgeitems=2)
                row[key] = "" if value is None else safe_excerpt(value, 80)
        return html_table(rows, self.summary)

    def to_pandas(self) -> "DataFrame":
        """A row for each item. A target's column holds one array in each cell."""
        with naming_missing_extra():
            from pandas import DataFrame

        columns = self._without_empty_keys().columns
        return DataFrame({"id": self.ids} | {key: list(each) for key, each in columns.items()})

    def _without_empty_keys(self) -> "Entries":
        return replace(self, texts=self.only(self.texts).texts)

    def every_headword(self, purpose: str) -> list[str]:
        if not all(self.headwords):
            raise InputError(f"{self.source}: needs a 'word' in every item {purpose}")
        return [word or "" for word in self.headwords]

    def with_columns(self, columns: Mapping[str, Any]) -> "Entries":
        """The same items with these, each a matrix or a list, in place of their own."""
        vectors = {key: each for key, each in columns.items() if isinstance(each, np.ndarray)}
        others = {key: each for key, each in columns.items() if key not in vectors}
        lists = {key: each for key, each in others.items() if each and isinstance(each[0], list)}
        texts = {key: each for key, each in others.items() if key not in lists}
        return replace(self, vectors=vectors, texts=texts, lists=lists)

    def only(self, keys: Collection[str]) -> "Entries":
        """Without the other keys, and without those that no item has."""
        vectors = {key: each for key, each in self.vectors.items() if {key, VECTORS} & {*keys}}
        texts = {key: each for key, each in self.texts.items() if key in keys and any(each)}
        return self.with_columns(vectors | texts)

    def take(self, rows: Sequence[int]) -> "Entries":
        columns = {
            key: each[list(rows)] if key in self.vectors else [each[row] for row in rows]
            for key, each in self.columns.items()
        }
        return replace(self, ids=[self.ids[row] for row in rows]).with_columns(columns)

    def fingerprint(self) -> str:
        """Identifies the ids and vectors, whatever the order and the layout of their file."""
        order = sorted(range(len(self)), key=self.ids.__getitem__)
        digest = hashlib.sha256(json.dumps(sorted(self.ids)).encode())
        for target in sorted(self.vectors):
            digest.update(json.dumps([target, self.dimensions[target]]).encode())
            for start in range(0, len(order), 128):
                rows = self.vectors[target][order[start : start + 128]] + 0.0  # no -0.0
                digest.update(np.ascontiguousarray(rows, "<f8").data)
        return digest.hexdigest()[:12]


def read_entries(source: Source, texts: Collection[str] = (), *, vectors: bool = True) -> Entries:
    """Without `vectors`, those are not looked at."""
    items = read_unchecked(source, texts)
    return checked_entries(items, items.dimensions if vectors else {})


def outline(items: UncheckedItems) -> Entries:
    """Still unchecked, and with matrices that have their width but no rows."""
    vectors = {key: np.empty((0, length)) for key, length in items.dimensions.items()}
    return Entries(items.language, items.ids, vectors, items.texts, items.source)


def checked_entries(
    items: UncheckedItems, dimensions: Mapping[str, int], required: Collection[str] = ()
) -> Entries:
    """Some item must have each of the `required` keys."""
    problems = [
        f"{items.source}: {quoted(key)} cannot name a target; use letters, digits, _ . + -"
        for key in dimensions
        if not TARGET_NAME.fullmatch(key)
    ]
    for key in required:
        if not any(dimensions if key == VECTORS else items.texts[key]):
            absent = "vectors" if key == VECTORS else quoted(key)
            problems.append(f"{items.source}: holds no {absent} (keys found: {listed(items.keys)})")
    if problems := problems + items.sentences() + items.vector_problems(dimensions):
        raise InputError(*problems)
    vectors = {key: items.columns[key].vectors() for key in dimensions}
    return Entries(items.language, items.ids, vectors, items.texts, items.source)
