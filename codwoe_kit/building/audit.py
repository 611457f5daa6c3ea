"""Counts a task's leaks and oddities."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import combinations

from codwoe_kit.arabic.forms import find_headword
from codwoe_kit.arabic.normalising import spelling
from codwoe_kit.errors import EXAMPLES, listed
from codwoe_kit.files.entries import Entries, checked_entries
from codwoe_kit.files.sources import Source
from codwoe_kit.files.tables import peek_table, read_table
from codwoe_kit.files.tasks import Task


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


def audit_task(task: Task) -> Audit:
    sources = {"train": task.train, "dev": task.dev, "test": task.gold or task.test}
    splits = {name: _read(source) for name, source in sources.items() if source}
    audit = Audit({name: len(entries) for name, entries in splits.items()})
    headword = "arword" if task.track == "clrd" else "word"
    keys = {name: _keys(entries, headword) for name, entries in splits.items()}

    def report(check: str, split: str, flags: Sequence[bool]) -> None:
        ids = [name for name, flag in zip(splits[split].ids, flags, strict=True) if flag]
        audit.findings.append(
            Finding(check, split, len(ids), len(ids) / len(flags), ids[:EXAMPLES])
        )

    for name, entries in splits.items():
        report("repeated id", name, _repeated(entries.ids))
        if any(entries.texts["word"]):
            pairs = zip(entries.glosses, entries.texts["word"], strict=True)
            report("headword in gloss", name, [bool(find_headword(g, w or "")) for g, w in pairs])
        if "headword" not in keys[name]:
            audit.notes.append(f"{name} has no '{headword}', so its headwords are not checked")
        for target, vectors in entries.vectors.items():
            report(f"zero {target} vector", name, [not row.any() for row in vectors])
            report(f"shared {target} vector", name, _repeated(keys[name][f"{target} vector"]))
        steps = entries.texts["step"]
        for step in sorted(set(filter(None, steps))):
            report(f"step {step}", name, [each == step for each in steps])
        if not entries.vectors:
            audit.notes.append(f"{name} has no vectors to check")
    for earlier, later in combinations(splits, 2):
        for kind in (kind for kind in keys[later] if kind in keys[earlier]):
            seen = set(filter(None, keys[earlier][kind]))
            report(f"{kind} also in {earlier}", later, [key in seen for key in keys[later][kind]])

    if not any(any(entries.texts["step"]) for entries in splits.values()):
        audit.notes.append("the task does not record fallback steps")
    if task.test and (extra := sorted(set(peek_table(task.test).keys) - {"id", "gloss"})):
        audit.notes.append(f"{task.test.name} holds more than ids and glosses: {listed(extra)}")
    return audit


def _read(source: Source) -> Entries:
    table = read_table(source, ("word", "arword", "gloss", "step"))
    return checked_entries(table, table.dimensions() or None)


def _keys(entries: Entries, headword: str) -> dict[str, Sequence[Hashable]]:
    """What two items may have in common. Empty where an item has no such thing."""
    keys: dict[str, Sequence[Hashable]] = {"id": entries.ids}
    for kind, key in (("headword", headword), ("gloss", "gloss")):
        if any(entries.texts[key]):
            keys[kind] = [spelling(text or "") for text in entries.texts[key]]
    for target, vectors in entries.vectors.items():
        keys[f"{target} vector"] = [
            blake2b(row + 0.0, digest_size=16).digest() if row.any() else b"" for row in vectors
        ]
    return keys


def _repeated(keys: Sequence[Hashable]) -> list[bool]:
    counts = Counter(filter(None, keys))
    return [counts[key] > 1 for key in keys]
