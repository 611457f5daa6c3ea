"""From a task's files to a model, an upload and its scores."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from codwoe_kit.errors import InputError, listed, shown
from codwoe_kit.files.entries import Entries, read_entries
from codwoe_kit.files.output import write_json
from codwoe_kit.files.sources import Source
from codwoe_kit.files.tasks import Task
from codwoe_kit.files.writing import write_entries
from codwoe_kit.launch import is_main_process
from codwoe_kit.scoring.gold import read_gold
from codwoe_kit.scoring.report import as_json
from codwoe_kit.scoring.scores import Scores, score, score_constant
from codwoe_kit.systems.models import load_model, train_model
from codwoe_kit.systems.recipes import Recipe


@dataclass(frozen=True)
class Run:
    upload: Path
    answers: Source
    """The file whose glosses the upload answers."""
    split: str
    """The split that was scored."""
    scores: Scores
    constant: Scores

    def as_json(self) -> dict[str, object]:
        return as_json(self.scores) | {"split": self.split, "mean_vector": dict(self.constant)}


def read_glosses(source: Source) -> Entries:
    return read_entries(source, ["gloss"], vectors=False)


def read_training(
    train_file: Source, dev_file: Source | None, targets: Collection[str] = ()
) -> tuple[Entries, Entries | None]:
    """Both splits, with the chosen targets or else all of the training file's."""
    train = read_entries(train_file, ["gloss"])
    for target in targets:
        if target not in train.vectors:
            raise InputError(
                f"{train.source}: has no target '{shown(target)}'; it has {listed(train.vectors)}"
            )
    train = _only(train, targets or train.vectors)
    if dev_file is None:
        return train, None
    dev = read_entries(dev_file, ["gloss"])
    _check_like(dev, train)
    return train, _only(dev, train.vectors)


def run(
    recipe: Recipe, task: Task, folder: Path, targets: Collection[str], *, overwrite: bool
) -> Run | None:
    """Train, predict and score. Of several processes, only the main one returns the result."""
    answers = task.test or task.dev
    scored = task.gold or task.dev
    if answers is None or scored is None:
        raise InputError(f"{task.train.name}: has no dev file and no test gold beside it to score")
    train, dev = read_training(task.train, task.dev, targets)
    items = read_glosses(answers)  # a broken file should stop us before the training, not after
    gold = read_gold([scored])
    _check_like(next(iter(gold.entries.values())), train)

    train_model(recipe, train, dev, folder / "model", overwrite=overwrite)
    if not is_main_process():
        return None
    model = load_model(folder / "model", getattr(recipe.settings, "device", "auto"))
    predicted = model.predict(items)
    upload = folder / "submission.zip"
    for path in (folder / "predictions.json", upload):
        write_entries(path, predicted)
    if dev and task.test and not task.gold:
        scores = score(model.predict(dev).vectors, gold)
    else:
        scores = score(upload, gold)
    constant = score_constant(train, gold)
    result = Run(upload, answers, "test" if task.gold else "dev", scores, constant)
    write_json(folder / "scores.json", result.as_json())
    return result


def _only(entries: Entries, targets: Collection[str]) -> Entries:
    return replace(entries, vectors={target: entries.vectors[target] for target in targets})


def _check_like(other: Entries, train: Entries) -> None:
    if other.language != train.language:
        raise InputError(f"{other.source} and {train.source}: their ids differ in language")
    for target, length in train.dimensions.items():
        if other.dimensions.get(target) != length:
            raise InputError(
                f"{other.source}: has no '{target}' of {length} numbers, as {train.source} has"
            )
