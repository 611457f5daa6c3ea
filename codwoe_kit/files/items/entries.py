"""Entries: the checked contents of one file, be it a split, the gold or a submission."""

import hashlib
import json
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from codwoe_kit.errors import InputError, listed, safe_excerpt
from codwoe_kit.files.items.columns import Vectors
from codwoe_kit.files.items.unchecked import UncheckedItems, read_unchecked
from codwoe_kit.files.sources import Source

TARGET_NAME = re.compile(r"\w[\w.+-]{0,63}")
"""Target names end up in score keys and file names."""


@dataclass(frozen=True, eq=False)
class Entries:
    language: str
    ids: Sequence[str]
    vectors: Mapping[str, Vectors] = field(default_factory=dict)
    texts: Mapping[str, Sequence[str | None]] = field(default_factory=dict)
    source: str = ""
    ranked: Sequence[Sequence[str]] | None = None
    """A submission's words for each item, best first."""

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def glosses(self) -> list[str]:
        return [gloss or "" for gloss in self.texts["gloss"]]

    @property
    def headwords(self) -> Sequence[str | None]:
        """The words that the vectors belong to: on the cross-lingual track, the Arabic ones."""
        key = "arword" if any(self.texts.get("arword", ())) else "word"
        return self.texts.get(key, [None] * len(self))

    @property
    def dimensions(self) -> dict[str, int]:
        return {target: vectors.shape[1] for target, vectors in self.vectors.items()}

    def every_headword(self, purpose: str) -> list[str]:
        if not all(self.headwords):
            raise InputError(f"{self.source}: needs a 'word' in every item {purpose}")
        return [word or "" for word in self.headwords]

    def take(self, rows: Sequence[int]) -> "Entries":
        return Entries(
            self.language,
            [self.ids[row] for row in rows],
            {target: vectors[list(rows)] for target, vectors in self.vectors.items()},
            {key: [values[row] for row in rows] for key, values in self.texts.items()},
            self.source,
            self.ranked and [self.ranked[row] for row in rows],
        )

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
    """Read a split. With `vectors` it must have targets; without, they are not looked at."""
    table = read_unchecked(source, texts)
    return checked_entries(table, table.dimensions() if vectors else None)


def read_answers(source: Source, texts: Collection[str]) -> Entries:
    """Read a split whose answers are vectors or, failing those, a `word` in every item."""
    table = read_unchecked(source, texts)
    return checked_answers(table, table.dimensions())


def checked_answers(table: UncheckedItems, dimensions: Mapping[str, int]) -> Entries:
    words_alone = not dimensions and all(table.texts.get("word", [None]))
    return checked_entries(table, None if words_alone else dimensions)


def checked_entries(table: UncheckedItems, dimensions: Mapping[str, int] | None) -> Entries:
    problems = [
        f"{table.source}: '{safe_excerpt(key)}' cannot name a target; use letters, digits, _ . + -"
        for key in dimensions or ()
        if not TARGET_NAME.fullmatch(key)
    ]
    if dimensions is not None and not dimensions:
        problems.append(f"{table.source}: holds no vectors (keys found: {listed(table.keys)})")
    if "gloss" in table.texts and not any(table.texts["gloss"]):
        problems.append(f"{table.source}: holds no 'gloss' (keys found: {listed(table.keys)})")
    table.check_vectors(dimensions or {})
    if problems or table.problems.counts:
        raise InputError(*problems, *table.sentences())
    vectors = {key: table.columns[key].vectors() for key in dimensions or ()}
    return Entries(table.language, table.ids, vectors, table.texts, table.source)
