"""Trains a model, safely and resumably.

The training works in a subfolder of the model's folder. Its files move up when all is done, so
an earlier model serves until then, and whatever else the folder holds is never touched.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from pathlib import Path

from codwoe_kit.errors import InputError, listed, log
from codwoe_kit.files.candidates import CANDIDATES_FILE, candidates_as_json
from codwoe_kit.files.digests import value_digest
from codwoe_kit.files.manifests import MANIFEST, MODEL_FILES, UNFINISHED, Manifest, read_manifest
from codwoe_kit.files.output.atomic import write_json, write_text
from codwoe_kit.files.output.build_cache import lock_folder
from codwoe_kit.files.output.ownership import Outputs, Purpose, all_or_nothing
from codwoe_kit.launch import is_main_process
from codwoe_kit.runs import input_digests
from codwoe_kit.runs.recipes import Recipe
from codwoe_kit.runs.task_data import TrainingData
from codwoe_kit.systems import BUILT_IN
from codwoe_kit.systems.parts.settings import convert_settings


def train_model(recipe: Recipe, data: TrainingData, folder: Path, *, overwrite: bool) -> None:
    """Train, resume, or do nothing if `folder` already holds this very model."""
    with trained(recipe, data, folder, overwrite=overwrite):
        pass


@contextmanager
def trained(
    recipe: Recipe, data: TrainingData, folder: Path, *, overwrite: bool
) -> Iterator[tuple[Path, Outputs]]:
    """Yields where the finished model lies for now, and the outputs that will appear with it."""
    wanted = _manifest(recipe, data)

    def differences(place: Path) -> list[str]:
        return _differences(place, wanted, recipe, data)

    staging = folder / UNFINISHED
    if not is_main_process():
        place = staging if overwrite or not read_manifest(folder) else folder
        found = read_manifest(place)
        if not (found and found.finished and (place == folder or not differences(place))):
            recipe.system.train(data.train, data.dev, recipe.settings, place)
        with all_or_nothing() as outputs:
            yield place, outputs
        return
    if not ((folder / MANIFEST).is_file() or staging.is_dir()) and _contents(folder):
        raise InputError(f"{folder}: is not empty and is not a model; choose another folder")
    with lock_folder(folder, "another process is training this model"):
        place = folder if not overwrite and _holds_work(folder) else staging
        if _holds_work(place) and (found_other := differences(place)):
            if not overwrite:
                raise InputError(
                    f"{folder}: holds another model (it differs in: {listed(found_other)}); "
                    "choose another folder, or replace it with --overwrite"
                )
            (staging / MANIFEST).unlink()
        if place == staging and not _holds_work(staging):
            shutil.rmtree(staging, ignore_errors=True)
        if (found := read_manifest(place)) and found.finished:
            log.info(f"{folder}: already trained")
        else:
            _train(recipe, data, place, wanted)
        with all_or_nothing() as outputs:
            yield place, outputs
            if place == staging:
                outputs.replace_all(folder, _model_files(folder), staging, last=MANIFEST)
        if place == staging:
            shutil.rmtree(staging, ignore_errors=True)


def _train(recipe: Recipe, data: TrainingData, place: Path, wanted: Manifest) -> None:
    write_json(place / MANIFEST, asdict(wanted))
    recipe.system.train(data.train, data.dev, recipe.settings, place)
    if recipe.track.candidates:
        candidates = data.candidates or recipe.track.candidates(data.splits)
        write_text(place / CANDIDATES_FILE, candidates_as_json(candidates))
    if recipe.system_name not in BUILT_IN:  # only now is it known what the code reads
        wanted = replace(wanted, inputs=input_digests.describe_inputs(recipe, data))
    write_json(place / MANIFEST, asdict(replace(wanted, finished=True)))


def _model_files(folder: Path) -> Purpose:
    """Format 1 kept no list of a model's files, so only those that the new one has are replaced."""
    unlisted = (folder / MANIFEST).is_file()
    return replace(MODEL_FILES, recognise=lambda path: unlisted)


def holds_model(folder: Path, recipe: Recipe, data: TrainingData) -> bool:
    if not ((found := read_manifest(folder)) and found.finished):
        return False
    return not _differences(folder, _manifest(recipe, data), recipe, data)


def _manifest(recipe: Recipe, data: TrainingData) -> Manifest:
    recipe.check_fits(train := data.train)
    unstored = recipe.declared.NEVER_STORED
    settings = {key: each for key, each in asdict(recipe.settings).items() if key not in unstored}
    digest = value_digest([[each.fingerprint(), each.ids, each.glosses] for each in data.splits])
    dimensions, inputs = train.dimensions, input_digests.describe_inputs(recipe, data)
    if recipe.track.candidates:
        words = [train.headwords, data.dev and data.dev.headwords]
        digest, dimensions = value_digest([digest, *words]), {}
    return Manifest(recipe.system_name, settings, train.language, dimensions, digest, inputs=inputs)


def _contents(folder: Path) -> list[Path]:
    with suppress(FileNotFoundError, NotADirectoryError):
        return [path for path in folder.iterdir() if not path.name.startswith(".")]
    return []


def _holds_work(place: Path) -> bool:
    """A finished model, or something to resume. Format 1 trained in the model's folder itself."""
    found = read_manifest(place)
    others = set(_contents(place)) - {place / MANIFEST, place / UNFINISHED}
    return bool(found and (found.finished or others))


def _differences(place: Path, wanted: Manifest, recipe: Recipe, data: TrainingData) -> list[str]:
    found = read_manifest(place)
    assert found
    free = recipe.declared.LOCAL + (() if found.finished else recipe.declared.DURATION)
    names = [] if input_digests.is_same_system(found, recipe) else ["system"]
    if found.data != wanted.data:
        names.append("data" if set(found.dimensions) == set(wanted.dimensions) else "targets")
    then = found.settings | convert_settings(recipe.system.Settings, found.settings)[0]
    names += [k for k, v in wanted.settings.items() if k not in free and then.get(k, v) != v]
    if names:
        return names
    if found.inputs is None:
        return input_digests.inputs_newer_than(place / MANIFEST, recipe, data)
    return input_digests.changed_inputs(found.inputs, wanted.inputs or {}, recipe)
