"""A task's splits, for someone who trains a model of their own."""

import os
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

from codwoe_kit.errors import InputError, quoted
from codwoe_kit.files.candidates import read_candidates
from codwoe_kit.files.items.entries import VECTORS, Entries
from codwoe_kit.files.sources import PathLike, Source, as_path
from codwoe_kit.tracks.common.splits import peek_split, read_questions, read_split
from codwoe_kit.tracks.common.tasks import find_tasks, first_of_each_train

TEXTS = ("gloss", "word", "pos", "arword", "argloss", "step")
"""A system gets these, and its track's own, with None where an item has no such key."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Split(Entries):
    """Train, dev or test. Make one with `load_split`."""

    outline: Entries
    """The task's first training item, which shows what the answers to any split look like."""
    candidates: list[str] = field(default_factory=list)
    """The words to choose from, in a task that lists them."""
    dev: Source | None = None
    """Beside the test split: the file whose answers may be mistaken for its own."""


def load_split(
    task: PathLike, split: str, *, lang: str | None = None, track: str | None = None
) -> Split:
    """The "train", "dev" or "test" of a task's folder. Test never has its answers.

    `lang` and `track` choose among several tasks in one folder.
    """
    if (
        not isinstance(task, str | os.PathLike)
        or Path(task).suffix.lower() == ".json"
        or (task in ("train", "dev", "test") and not Path(task).exists())
    ):
        raise InputError("pass the task's folder, as in load_split('tasks/starter', 'dev')")
    found, *others = tasks = first_of_each_train(find_tasks(as_path(task, "task"), lang, track))
    if others:
        choices = (f"lang='{t.language}', track='{t.subtask}'  ({t.train.name})" for t in tasks)
        raise InputError(f"{task}: holds several tasks; name one's folder, or pass:", *choices)
    sources = {"train": found.train, "dev": found.dev, "test": found.test}
    if (name := str(split).lower()) not in sources:
        raise InputError(f"no split {quoted(split)}; pass 'train', 'dev' or 'test'")
    if not (source := sources[name]):
        raise InputError(f"{task}: has no {name} file")
    if name == "test":
        items = read_questions(source, found.track)
    else:
        keys = [key for key in (*TEXTS, *found.track.public) if key != VECTORS]
        items = read_split(source, keys, found.track.public)
    first = peek_split(found.train)
    if found.track.borrows(first):
        items, first = (replace(each, track=found.track.name) for each in (items, first))
    listed = list(read_candidates(found.candidates))
    return Split(
        **{f.name: getattr(items, f.name) for f in fields(items)},
        outline=first,
        candidates=listed,
        dev=found.dev if name == "test" else None,
    )
