"""Counts a task's leaks and oddities."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from itertools import accumulate, chain, combinations, pairwise
from statistics import fmean

import numpy as np

from codwoe_kit.building.headword_forms import find_headword
from codwoe_kit.building.overlap import Keys, definition_keys, headword_keys, vector_keys
from codwoe_kit.building.subtasks import NamedSplit
from codwoe_kit.errors import EXAMPLES, listed
from codwoe_kit.files.items.entries import Entries, outline
from codwoe_kit.files.items.unchecked import peek_items
from codwoe_kit.tracks.common.tasks import Task

COPIES = "headword and gloss", "question and answer"
"""What two items share if one is a copy of the other: with headwords, and in a task without."""


@dataclass(frozen=True)
class Finding:
    check: str
    split: str
    count: int
    """Of the split's items."""
    share: float
    examples: Sequence[str]


@dataclass(frozen=True)
class Audit:
    items: dict[str, int]
    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def leaks_of_test(self) -> list[Finding]:
        """What train or dev has of the test items. Official files may reuse ids, which is none."""
        shared = (each for each in self.findings if each.split == "test" and each.count)
        return [f for f in shared if " also in " in f.check and not f.check.startswith("id ")]


def audit_splits(task: Task, parts: Sequence[NamedSplit]) -> Audit:
    splits = {split.name: split.entries for split in parts}
    audit = Audit({name: len(entries) for name, entries in splits.items()})
    gloss_language = "en" if task.cross_lingual else task.language
    keys = _keys(splits, task.language, gloss_language)
    for name, entries in splits.items():
        texts = entries.only([*task.track.public, *task.track.secret]).texts
        if len(texts) > 1 and "headword" not in keys[name]:
            keys[name][COPIES[1]] = [[item] for item in zip(*texts.values(), strict=True)]

    def report(check: str, split: str, flags: Sequence[bool]) -> None:
        ids = [name for name, flag in zip(splits[split].ids, flags, strict=True) if flag]
        audit.findings.append(Finding(check, split, len(ids), fmean(flags), ids[:EXAMPLES]))

    for name, entries in splits.items():
        report("repeated id", name, _repeated(keys[name]["id"]))
        if any(entries.texts["word"]) and "gloss" not in task.track.secret:
            pairs = zip(entries.glosses, entries.texts["word"], strict=True)
            found = [bool(find_headword(g, word or "", gloss_language)) for g, word in pairs]
            report("headword in gloss", name, found)
        if "headword" not in keys[name]:
            audit.notes.append(f"{name} has no 'word', so its headwords are not checked")
        for target, vectors in entries.vectors.items():
            report(f"zero {target} vector", name, [not row.any() for row in vectors])
            report(
                f"shared {target} vector",
                name,
                _repeated(keys[name].get(f"{target} vector", [[]] * len(entries))),
            )
        steps = entries.texts["step"]
        for step in sorted(set(filter(None, steps))):
            report(f"step {step}", name, [each == step for each in steps])
        if not entries.vectors:
            audit.notes.append(f"{name} has no vectors to check")
    for earlier, later in combinations(splits, 2):
        for kind in (kind for kind in keys[later] if kind in keys[earlier]):
            seen = set(chain.from_iterable(keys[earlier][kind]))
            flags = [not seen.isdisjoint(own) for own in keys[later][kind]]
            report(f"{kind} also in {earlier}", later, flags)

    if not find_spec("simplemma"):
        audit.notes.append("irregular forms of headwords are found only with the build extra")
    if not any(any(entries.texts["step"]) for entries in splits.values()):
        audit.notes.append("the task does not record fallback steps")
    if task.test:
        first = peek_items(task.test, task.track.public)
        allowed = outline(first).only(task.track.public).columns
        if extra := sorted(set(first.keys) - {"id", *allowed}):
            public = f"ids and {task.track.wording.questions}"
            audit.notes.append(f"{task.test.name} holds more than {public}: {listed(extra)}")
    return audit


def _keys(
    splits: Mapping[str, Entries], language: str, gloss_language: str
) -> dict[str, dict[str, Keys]]:
    """For each split, what its items may have in common with others."""

    def joined(key: str) -> list[str]:
        return [text or "" for entries in splits.values() for text in entries.texts[key]]

    words = [word for entries in splits.values() for word in entries.headwords]
    glosses, headwords = joined("gloss"), headword_keys(words, language)
    definitions = definition_keys(joined("word"), glosses, gloss_language)
    as_written = ([key for key in keys if isinstance(key, str)] for keys in definitions)
    pairs = zip(headwords, as_written, strict=True)
    every: dict[str, Keys] = {
        "id": [[name] for entries in splits.values() for name in entries.ids],
        "headword": headwords,
        "gloss": definitions,
        COPIES[0]: [[(*word, *gloss)] if word and gloss else [] for word, gloss in pairs],
    }
    sizes = {key: size for each in splits.values() for key, size in each.dimensions.items()}
    for target, size in sizes.items():
        matrices = [
            s.vectors[target] if s.dimensions.get(target) == size else np.zeros((len(s), size))
            for s in splits.values()
        ]
        every[f"{target} vector"] = vector_keys(np.concatenate(matrices))
    ends = pairwise(accumulate(map(len, splits.values()), initial=0))
    return {
        name: {kind: keys[start:end] for kind, keys in every.items() if any(keys[start:end])}
        for name, (start, end) in zip(splits, ends, strict=True)
    }


def _repeated(keys: Keys) -> list[bool]:
    counts: Counter[Hashable] = Counter(chain.from_iterable(keys))
    return [any(counts[key] > 1 for key in own) for own in keys]
