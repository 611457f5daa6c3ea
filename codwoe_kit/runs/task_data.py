"""A task's files, read and checked before any training."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from codwoe_kit.errors import InputError, listed, quoted
from codwoe_kit.files.candidates import read_candidates
from codwoe_kit.files.items.entries import VECTORS, Entries
from codwoe_kit.tracks.common.gold import Gold, read_gold
from codwoe_kit.tracks.common.loading import TEXTS
from codwoe_kit.tracks.common.splits import read_questions, read_split
from codwoe_kit.tracks.common.tasks import Task


@dataclass(frozen=True)
class TrainingData:
    train: Entries
    dev: Entries | None
    candidates: Sequence[str]
    """Those that the task publishes."""

    @property
    def splits(self) -> list[Entries]:
        return [self.train, self.dev] if self.dev else [self.train]


@dataclass(frozen=True)
class TaskData(TrainingData):
    task: Task
    items: Entries
    """What the upload answers: the test items, or else dev's."""
    gold: Gold


def read_training(task: Task, targets: Collection[str] = ()) -> TrainingData:
    """With the chosen targets, or else all of the training file's."""
    keys = [key for key in (*TEXTS, *task.track.public, *task.track.secret) if key != VECTORS]

    def chosen(split: Entries) -> Entries:
        _check_like(split, train, targets or train.vectors)
        vectors = {target: split.vectors[target] for target in targets or train.vectors}
        return replace(split, vectors=vectors, texts={key: split.texts[key] for key in keys})

    train = read_split(task.train, keys, task.track.public)
    for target in targets:
        if target not in train.vectors:
            cause = f"has no target {quoted(target)}; it has {listed(train.vectors)}"
            raise InputError(f"{train.source}: {cause}")
    dev = chosen(read_split(task.dev, keys, task.track.public)) if task.dev else None
    return TrainingData(chosen(train), dev, read_candidates(task.candidates))


def read_task(task: Task, targets: Collection[str] = ()) -> TaskData:
    asked, scored = task.test or task.dev, task.gold or task.dev
    if asked is None or scored is None:
        raise InputError(f"{task.train.name}: has no dev file and no test gold beside it to score")
    data = read_training(task, targets)
    items, gold = read_questions(asked, task.track), read_gold([scored])
    _check_like(next(iter(gold.entries.values())), data.train, data.train.vectors)
    return TaskData(data.train, data.dev, data.candidates, task, items, gold)


def _check_like(other: Entries, train: Entries, targets: Collection[str]) -> None:
    if other.language != train.language:
        raise InputError(f"{other.source} and {train.source}: their ids differ in language")
    for target in targets:
        if other.dimensions.get(target) != (length := train.dimensions[target]):
            raise InputError(
                f"{other.source}: has no '{target}' of {length} numbers, as {train.source} has"
            )
