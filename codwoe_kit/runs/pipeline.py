"""From a task's files to a model, an upload and its scores."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from codwoe_kit.errors import InputError, log_note
from codwoe_kit.files.digests import value_digest
from codwoe_kit.files.items.writing import PREDICTIONS, write_entries
from codwoe_kit.files.manifests import MANIFEST
from codwoe_kit.files.output.atomic import stored_json, write_json
from codwoe_kit.files.output.ownership import Purpose, all_or_nothing, check_output, is_replaceable
from codwoe_kit.files.teams import UPLOAD
from codwoe_kit.launch import is_main_process
from codwoe_kit.runs.input_digests import changed_code, describe_code
from codwoe_kit.runs.prediction import load_trained
from codwoe_kit.runs.recipes import Recipe
from codwoe_kit.runs.task_data import TaskData
from codwoe_kit.runs.team_copy import SCORES, TeamCopy
from codwoe_kit.runs.training import holds_model, trained
from codwoe_kit.scoring.report import as_json
from codwoe_kit.scoring.results import Scores
from codwoe_kit.scoring.vocabulary import Vocabulary
from codwoe_kit.tracks.common.references import ENOUGH_TO_CHOOSE_ON, score_reference
from codwoe_kit.tracks.common.run_folders import DEV_PREDICTIONS, MODEL, PREDICTIONS_FILE
from codwoe_kit.tracks.common.scoring import score


@dataclass(frozen=True)
class Run:
    split: str
    """The split that was scored."""
    scores: Scores
    reference: Scores
    note: str
    on_dev: Scores | None
    """If that is not the split."""

    def as_json(self) -> dict[str, object]:
        """The stored format calls any track's reference the mean vector."""
        more = {"split": self.split, "mean_vector": dict(self.reference), "note": self.note}
        more |= {"dev_scores": dict(self.on_dev)} if self.on_dev else {}
        return as_json(self.scores) | more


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

    `candidates` take the place of the task's own.
    """
    task, dev, gold, track = splits.task, splits.dev, splits.gold, recipe.track
    # Refuse now what scoring or writing would refuse after the training.
    recipe.check_fits(truth := gold.entries[task.language], as_gold=True)
    if vocabulary:
        truth.every_headword("to score words")
    if vocabulary and not track.candidates:
        vocabulary.target(splits.train.dimensions)
    if candidates and not track.candidates:
        raise InputError(f"{recipe.name}: predicts {track.wording.answers}; --words does not apply")
    candidates = _candidates(recipe, splits, candidates)
    if track.candidates and not candidates:
        log_note(
            "the task lists no candidates, so it ranks only train's and dev's headwords, and "
            "a leak-free test set has none of them; --words FILE gives it others"
        )
    copy = TeamCopy(team_folder, folder) if team_folder else None
    if is_main_process():
        for name in (PREDICTIONS_FILE, DEV_PREDICTIONS, UPLOAD, SCORES):
            check_output(folder / name, _RUN_OUTPUT)
        if copy:
            copy.check()

    with trained(recipe, splits, folder / MODEL, overwrite=overwrite) as (place, outputs):
        if not is_main_process():
            return None
        model = load_trained(place, recipe, candidates)
        predicted = model.predict(splits.items)
        write_entries(outputs.draft(folder / PREDICTIONS_FILE, _RUN_OUTPUT), predicted)
        write_entries(upload := outputs.draft(folder / UPLOAD, _RUN_OUTPUT), predicted)
        on_dev = model.predict(dev) if dev and task.test else None
        if dev:
            write_entries(outputs.draft(folder / DEV_PREDICTIONS, _RUN_OUTPUT), on_dev or predicted)
        scored = on_dev.columns if on_dev and not task.gold else upload
        scores = score(scored, gold, vocabulary=vocabulary)
        beside = score(on_dev, dev, vocabulary=vocabulary) if on_dev and task.gold else None
        del model  # Windows cannot move the files that it maps
        known = dev if dev and task.gold and len(dev) >= ENOUGH_TO_CHOOSE_ON else splits.train
        metrics = track.default_metrics
        floor = score_reference(gold, task.language, track, metrics, predicted.columns, known)
        result = Run("test" if task.gold else "dev", scores, floor, recipe.note_on(task), beside)
        made_from = {"inputs": _stamp(splits, place, candidates), "read": describe_code(recipe)}
        write_json(outputs.draft(folder / SCORES, _RUN_OUTPUT), result.as_json() | made_from)
        if copy:
            copy.add(upload, result.note, outputs)
    return result


def is_finished(recipe: Recipe, splits: TaskData, folder: Path) -> bool:
    """Whether `run` would only write again what `folder` holds."""
    if not holds_model(folder / MODEL, recipe, splits):
        return False
    with suppress(InputError), stored_json(folder / SCORES) as saved:
        same = saved["inputs"] == _stamp(splits, folder / MODEL, _candidates(recipe, splits))
        same &= saved["note"] == recipe.note_on(splits.task)
        same &= not changed_code(saved["read"], recipe)
        return same and (folder / UPLOAD).is_file() and is_replaceable(folder / UPLOAD, _RUN_OUTPUT)
    return False


def copy_to_team(folder: Path, team_folder: Path) -> Path:
    """Copy a finished run's upload to a team's folder for the task."""
    with stored_json(folder / SCORES) as saved:
        note = saved["note"]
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


def _candidates(recipe: Recipe, splits: TaskData, given: Sequence[str] = ()) -> Sequence[str]:
    return (given or splits.candidates) if recipe.track.candidates else ()


def _stamp(splits: TaskData, model: Path, candidates: Sequence[str]) -> str:
    """Identifies the model, the items that it answered and the gold that scored it."""
    manifest = (model / MANIFEST).read_text(encoding="utf-8")
    gold = [[each.fingerprint(), each.headwords] for each in splits.gold.entries.values()]
    items = splits.items
    asked = [items.fingerprint()] if items.vectors else splits.task.track.questions(items)
    return value_digest([manifest, items.ids, *asked, gold, list(candidates)])
