"""From a task's files to a model, an upload and its scores."""

import hashlib
import json
import shutil
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from codwoe_kit.errors import InputError, listed, shown
from codwoe_kit.files.entries import Entries, read_answers, read_entries
from codwoe_kit.files.output import reading_json, whole, write_json, write_text
from codwoe_kit.files.ranked import WORDS
from codwoe_kit.files.sources import Source
from codwoe_kit.files.tasks import Task
from codwoe_kit.files.teams import NOTE
from codwoe_kit.files.writing import write_entries
from codwoe_kit.launch import is_main_process
from codwoe_kit.scoring.gold import Gold, read_gold
from codwoe_kit.scoring.report import as_json
from codwoe_kit.scoring.scores import Scores, score, score_constant
from codwoe_kit.scoring.word_ranking import Vocabulary
from codwoe_kit.systems.interface import ranks_words
from codwoe_kit.systems.manifest import MANIFEST
from codwoe_kit.systems.model_training import headwords_of, holds_model, train_model
from codwoe_kit.systems.models import load_trained
from codwoe_kit.systems.recipes import Recipe

MODEL, UPLOAD, SCORES = "model", "submission.zip", "scores.json"
TEXTS = ("gloss", "word", "pos", "arword", "argloss", "step")
"""What a system is given of the training and dev items; None where an item has no such key."""


@dataclass(frozen=True)
class Splits:
    task: Task
    train: Entries
    dev: Entries | None
    items: Entries
    """What the upload answers: the test glosses, or else dev's."""
    gold: Gold


@dataclass(frozen=True)
class Run:
    split: str
    """The split that was scored."""
    scores: Scores
    constant: Scores
    note: str

    def as_json(self) -> dict[str, object]:
        more = {"split": self.split, "mean_vector": dict(self.constant), "note": self.note}
        return as_json(self.scores) | more


def read_glosses(source: Source) -> Entries:
    return read_entries(source, ["gloss"], vectors=False)


def read_training(
    train_file: Source, dev_file: Source | None, targets: Collection[str] = ()
) -> tuple[Entries, Entries | None]:
    """Both splits, with the chosen targets or else all of the training file's."""
    train = read_answers(train_file, TEXTS)
    for target in targets:
        if target not in train.vectors:
            raise InputError(
                f"{train.source}: has no target '{shown(target)}'; it has {listed(train.vectors)}"
            )
    train = _only(train, targets or train.vectors)
    if dev_file is None:
        return train, None
    dev = read_answers(dev_file, TEXTS)
    _check_like(dev, train)
    return train, _only(dev, train.vectors)


def read_task(task: Task, targets: Collection[str] = ()) -> Splits:
    """Every file now: a broken one should stop us before the training, not after."""
    answers = task.test or task.dev
    scored = task.gold or task.dev
    if answers is None or scored is None:
        raise InputError(f"{task.train.name}: has no dev file and no test gold beside it to score")
    train, dev = read_training(task.train, task.dev, targets)
    items = read_glosses(answers)
    gold = read_gold([scored])
    _check_like(next(iter(gold.entries.values())), train)
    return Splits(task, train, dev, items, gold)


def run(
    recipe: Recipe,
    splits: Splits,
    folder: Path,
    *,
    overwrite: bool,
    vocabulary: Vocabulary | None = None,
) -> Run | None:
    """Train, predict and score. Of several processes, only the main one returns the result."""
    task, train, dev, gold = splits.task, splits.train, splits.dev, splits.gold
    of_words = ranks_words(recipe.settings)
    # Refuse now what scoring would refuse after the training.
    if vocabulary or of_words:
        gold.words(train.language)
    if vocabulary and not of_words:
        vocabulary.target(train.dimensions)
    train_model(recipe, train, dev, folder / MODEL, overwrite=overwrite)
    if not is_main_process():
        return None
    (folder / SCORES).unlink(missing_ok=True)
    candidates = headwords_of(train, dev, *gold.entries.values()) if of_words else ()
    model = load_trained(folder / MODEL, recipe, candidates)
    predicted = model.predict(splits.items)
    for name in ("predictions.json", UPLOAD):
        write_entries(folder / name, predicted)
    if dev and task.test and not task.gold:
        on_dev = model.predict(dev)
        ranked = [{"id": i, WORDS: w} for i, w in zip(dev.ids, on_dev.ranked or (), strict=False)]
        scores = score(on_dev.vectors or ranked, gold, vocabulary=vocabulary)
    else:
        scores = score(folder / UPLOAD, gold, vocabulary=vocabulary)
    split = "test" if task.gold else "dev"
    result = Run(split, scores, score_constant(train, gold), recipe.note_on(task.track))
    write_json(folder / SCORES, result.as_json() | {"inputs": _stamp(splits, folder)})
    return result


def is_finished(recipe: Recipe, splits: Splits, folder: Path) -> bool:
    """Whether `run` would only write again what `folder` holds."""
    if not holds_model(folder / MODEL, recipe, splits.train, splits.dev):
        return False
    with suppress(InputError), reading_json(folder / SCORES) as saved:
        same = saved["inputs"] == _stamp(splits, folder)
        same &= saved["note"] == recipe.note_on(splits.task.track)
        return bool(same) and (folder / UPLOAD).is_file()
    return False


def hand_in(folder: Path, team_folder: Path) -> Path:
    """Copy a run's upload to a team's folder for the task, with its note for the leaderboard."""
    with reading_json(folder / SCORES) as saved:
        note = saved.get("note", "")
    write_text(team_folder / NOTE, f"{note}\n")
    with whole(team_folder / UPLOAD) as draft:
        shutil.copyfile(folder / UPLOAD, draft)
    return team_folder / UPLOAD


def _stamp(splits: Splits, folder: Path) -> str:
    """Identifies the model, the items that it answered and the gold that scored it."""
    manifest = (folder / MODEL / MANIFEST).read_text(encoding="utf-8")
    gold = splits.gold.fingerprint(splits.gold.entries)
    parts = [manifest, splits.items.ids, splits.items.glosses, gold]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]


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
