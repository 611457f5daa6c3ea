"""What the splits of several tasks have in common, whatever their tracks and target names."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, permutations, product

import numpy as np

from codwoe_kit.building.overlap import Keys, definition_keys, headword_keys, vector_keys
from codwoe_kit.errors import EXAMPLES
from codwoe_kit.files.items.entries import HEADWORD_KEYS, VECTORS, Entries, read_entries
from codwoe_kit.tracks.common.tasks import Task

_TEXTS = (*HEADWORD_KEYS, "gloss", "argloss", "step")
_KINDS = {"headword": HEADWORD_KEYS, "gloss": ("gloss", "argloss"), "vector": (VECTORS,)}
"""The keys of an item that hold each."""


@dataclass(frozen=True)
class NamedSplit:
    name: str
    entries: Entries
    language: str
    cross_lingual: bool

    def sides(self) -> Iterator[tuple[str, Sequence[str | None], list[str]]]:
        """The language, words and glosses of its one side, or of a cross-lingual task's two."""
        own = self.language.partition("-")[0]
        sides = [("ar", own), ("", "en")] if self.cross_lingual else [("", own)]
        for prefix, language in sides:
            words, glosses = (self.entries.texts[prefix + key] for key in ("word", "gloss"))
            yield language, words, [gloss or "" for gloss in glosses]


@dataclass(frozen=True)
class Overlap:
    """The items of one task's split whose headword, gloss or vector another task gives away."""

    task: str
    split: str
    kind: str
    other_task: str
    other_split: str
    count: int
    share: float
    examples: Sequence[str]


def read_splits(task: Task) -> list[NamedSplit]:
    sources = {"train": task.train, "dev": task.dev, "test": task.gold or task.test}
    texts = {*_TEXTS, *task.track.public, *task.track.secret} - {VECTORS}
    return [
        NamedSplit(name, read_entries(source, texts), task.language, task.cross_lingual)
        for name, source in sources.items()
        if source
    ]


def keys_across(splits: Sequence[NamedSplit]) -> list[dict[str, Keys]]:
    """For each split and kind, its items' keys. Texts match only in tasks that share a language."""
    found: list[dict[str, Keys]] = [
        {kind: [[] for _ in split.entries.ids] for kind in _KINDS} for split in splits
    ]
    sides, matrices = defaultdict(list), defaultdict(list)
    for split, keys in zip(splits, found, strict=True):
        languages = set()
        for language, words, glosses in split.sides():
            languages.add(language)  # an Arabic task's glosses may be in English too
            sides[language].append((keys["gloss"], words, glosses, tuple(languages)))
            _add(keys["headword"], iter(headword_keys(words, language)), [language])
        for matrix in split.entries.vectors.values():
            matrices[matrix.shape[1]].append((keys["vector"], matrix))
    for language, parts in sides.items():
        every_word = [word for _, words, _, _ in parts for word in words]
        every_gloss = [gloss for _, _, glosses, _ in parts for gloss in glosses]
        new = iter(definition_keys(every_word, every_gloss, language))
        for own, _, _, scopes in parts:
            _add(own, new, scopes)
    for width, targets in matrices.items():
        new = iter(vector_keys(np.concatenate([matrix for _, matrix in targets])))
        for own, _ in targets:
            _add(own, new, [width])
    return found


def _add(keys: Keys, new: Iterator[list[Hashable]], scopes: Sequence[Hashable]) -> None:
    for own, more in zip(keys, islice(new, len(keys)), strict=True):
        own.extend(product(scopes, more))


def find_overlaps(
    names: Sequence[str], tasks: Sequence[Task], splits: Sequence[Sequence[NamedSplit]]
) -> list[Overlap]:
    """Of each dev and test with the other tasks' earlier splits, and with their test questions."""
    if len(tasks) < 2:
        return []
    every = [(number, split) for number, own in enumerate(splits) for split in own]
    keyed = zip(every, keys_across([split for _, split in every]), strict=True)
    order, found = ["train", "dev", "test"], []
    for ((one, split), keys), ((other, source), shown) in permutations(keyed, 2):
        if any(own.entries.source == source.entries.source for own in splits[one]):
            continue  # the task's own file, even if another track's task shares it
        for kind, fields in _KINDS.items():
            if not any(keys[kind]) or not any(shown[kind]):
                continue
            secret, public = set(tasks[one].track.secret), set(tasks[other].track.public)
            asked = split.name == source.name == "test" and secret & public & set(fields)
            if asked or order.index(source.name) < order.index(split.name):
                seen = set(chain.from_iterable(shown[kind]))
                pairs = zip(split.entries.ids, keys[kind], strict=True)
                ids = [name for name, own in pairs if not seen.isdisjoint(own)]
                counts = len(ids), len(ids) / len(split.entries), ids[:EXAMPLES]
                found.append(
                    Overlap(names[one], split.name, kind, names[other], source.name, *counts)
                )
    return found
