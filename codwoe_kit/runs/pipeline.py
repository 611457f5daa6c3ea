"""From a task's files to a model, an upload and its scores."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from codwoe_kit.errors import InputError, listed, safe_excerpt
from codwoe_kit.files.digests import value_digest
from codwoe_kit.files.items.entries import Entries, read_answers, read_entries
from codwoe_kit.files.items.writing import PREDICTIONS, write_entries
from codwoe_kit.files.manifests import MANIFEST
from codwoe_kit.files.output.atomic import stored_json, write_json
from codwoe_kit.files.output.ownership import Purpose, all_or_nothing, check_output, is_replaceable
from codwoe_kit.files.ranked import WORDS
from codwoe_kit.files.sources import Source
from codwoe_kit.files.tasks import Task
from codwoe_kit.files.teams import UPLOAD
from codwoe_kit.launch import is_main_process
from codwoe_kit.runs.input_digests import changed_code, describe_code
from codwoe_kit.runs.prediction import load_trained
from codwoe_kit.runs.recipes import Recipe
from codwoe_kit.runs.team_copy import SCORES, TeamCopy
from codwoe_kit.runs.training import holds_model, trained
from codwoe_kit.scoring.gold import Gold, read_gold
from codwoe_kit.scoring.report import as_json
from codwoe_kit.scoring.scores import Scores, score, score_mean_vector
from codwoe_kit.scoring.vocabulary import Vocabulary
from codwoe_kit.systems.interface import ranks_words

MODEL, PREDICTIONS_FILE = "model", "predictions.json"
TEXTS = ("gloss", "word", "pos", "arword", "argloss", "step")
"""What a system is given of the training and dev items; None where an item has no such key."""


@dataclass(frozen=True)
class TaskData:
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
    mean_vector: Scores
    note: str

    def as_json(self) -> dict[str, object]:
        more = {"split": self.split, "mean_vector": dict(self.mean_vector), "note": self.note}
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
            cause = f"has no target '{safe_excerpt(target)}'; it has {listed(train.vectors)}"
            raise InputError(f"{train.source}: {cause}")
    train = _only(train, targets or train.vectors)
    if dev_file is None:
        return train, None
    dev = read_answers(dev_file, TEXTS)
    _check_like(dev, train)
    return train, _only(dev, train.vectors)


def read_task(task: Task, targets: Collection[str] = ()) -> TaskData:
    """Every file now: a broken one should stop us before the training, not after."""
    answers = task.test or task.dev
    scored = task.gold or task.dev
    if answers is None or scored is None:
        raise InputError(f"{task.train.name}: has no dev file and no test gold beside it to score")
    train, dev = read_training(task.train, task.dev, targets)
    items = read_glosses(answers)
    gold = read_gold([scored])
    _check_like(next(iter(gold.entries.values())), train)
    return TaskData(task, train, dev, items, gold)


def run(
    recipe: Recipe,
    splits: TaskData,
    folder: Path,
    *,
    overwrite: bool,
    vocabulary: Vocabulary | None = None,
    candidates: Sequence[str] = (),
    team_folder: Path | None = None,
) -> Run | None:
    """Train, predict and score. Of several processes, only the main one returns the result.

    A system that ranks words chooses among `candidates`, else train's and dev's headwords.
    """
    task, train, dev, gold = splits.task, splits.train, splits.dev, splits.gold
    of_words = ranks_words(recipe.settings)
    # Refuse now what scoring or writing would refuse after the training.
    if vocabulary or of_words:
        gold.words(train.language)
    if vocabulary and not of_words:
        vocabulary.target(train.dimensions)
    if candidates and not of_words:
        raise InputError(f"{recipe.name}: predicts vectors, so --words does not apply")
    copy = TeamCopy(team_folder, folder) if team_folder else None
    if is_main_process():
        for name in (PREDICTIONS_FILE, UPLOAD, SCORES):
            check_output(folder / name, _RUN_OUTPUT)
        if copy:
            copy.check()

    with trained(recipe, train, dev, folder / MODEL, overwrite=overwrite) as (place, outputs):
        if not is_main_process():
            return None
        model = load_trained(place, recipe, candidates)
        predicted = model.predict(splits.items)
        write_entries(outputs.draft(folder / PREDICTIONS_FILE, _RUN_OUTPUT), predicted)
        write_entries(upload := outputs.draft(folder / UPLOAD, _RUN_OUTPUT), predicted)
        if dev and task.test and not task.gold:
            on_dev = model.predict(dev)
            lists = zip(dev.ids, on_dev.ranked or (), strict=False)
            ranked = [{"id": name, WORDS: words} for name, words in lists]
            scores = score(on_dev.vectors or ranked, gold, vocabulary=vocabulary)
        else:
            scores = score(upload, gold, vocabulary=vocabulary)
        del model  # Windows cannot move the files that it maps
        floor = score_mean_vector(gold, train.language, train.vectors)
        result = Run("test" if task.gold else "dev", scores, floor, recipe.note_on(task.track))
        made_from = {"inputs": _stamp(splits, place, candidates), "read": describe_code(recipe)}
        write_json(outputs.draft(folder / SCORES, _RUN_OUTPUT), result.as_json() | made_from)
        if copy:
            copy.add(upload, result.note, outputs)
    return result


def is_finished(recipe: Recipe, splits: TaskData, folder: Path) -> bool:
    """Whether `run` would only write again what `folder` holds."""
    if not holds_model(folder / MODEL, recipe, splits.train, splits.dev):
        return False
    with suppress(InputError), stored_json(folder / SCORES) as saved:
        same = saved["inputs"] == _stamp(splits, folder / MODEL, ())
        same &= saved["note"] == recipe.note_on(splits.task.track)
        same &= not changed_code(saved["read"], recipe)
        return same and (folder / UPLOAD).is_file() and is_replaceable(folder / UPLOAD, _RUN_OUTPUT)
    return False


def copy_to_team(folder: Path, team_folder: Path) -> Path:
    """Copy a finished run's upload to a team's folder for the task."""
    with stored_json(folder / SCORES) as saved:
        note = saved.get("note", "")
    with all_or_nothing() as outputs:
        (copy := TeamCopy(team_folder, folder)).add(folder / UPLOAD, note, outputs)
    return copy.upload


def _written_by_version_0_2(path: Path) -> bool:
    """That kept no record, but its scores have a stamp."""
    with suppress(InputError), stored_json(path.with_name(SCORES)) as saved:
        return "inputs" in saved and (path.name == SCORES or PREDICTIONS.recognise(path))
    # It removed the scores first, so a run that failed left only these.
    return path.with_name(MODEL).joinpath(MANIFEST).is_file() and PREDICTIONS.recognise(path)


_RUN_OUTPUT = Purpose("a run's output", _written_by_version_0_2, recorded=True)


def _stamp(splits: TaskData, model: Path, candidates: Sequence[str]) -> str:
    """Identifies the model, the items that it answered and the gold that scored it."""
    manifest = (model / MANIFEST).read_text(encoding="utf-8")
    gold = [[each.fingerprint(), each.headwords] for each in splits.gold.entries.values()]
    parts = [manifest, splits.items.ids, splits.items.glosses, gold, list(candidates)]
    return value_digest(parts)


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
