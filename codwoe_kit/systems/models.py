"""Model folders: training into one, safely and resumably, and predicting from one."""

import hashlib
import json
import logging
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from codwoe_kit.errors import InputError, listed, shown
from codwoe_kit.files.columns import Vectors
from codwoe_kit.files.entries import TARGET_NAME, Entries
from codwoe_kit.files.output import check_writable, sweep, write_json
from codwoe_kit.launch import is_main_process
from codwoe_kit.systems import own
from codwoe_kit.systems.interface import Predictor, import_system
from codwoe_kit.systems.recipes import Recipe, make_settings, parse_settings
from codwoe_kit.version import __version__

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
MANIFEST = "model.json"

_LOCK = ".lock"
_PLACE = {"device", "precision", "cache", "translation_cache"}
"""Where the work is done, which does not make another model."""
_TRANSLATORS = {"translations", "translation_model", "translator"}
_AT_PREDICTION = {"device", "translator_url", "translation_cache", *_TRANSLATORS}
_NEVER_TRUSTED = _AT_PREDICTION - {"translations", "translation_model"}
_DURATION = {"epochs", "patience", "minutes"}
"""An unfinished training may be resumed with these changed, to cut it short or extend it."""


@dataclass(frozen=True)
class Manifest:
    system: str
    settings: dict[str, Any]
    language: str
    dimensions: dict[str, int]
    data: str
    """A fingerprint of the training and dev items."""
    finished: bool = False
    kit_version: str = __version__
    format_version: int = FORMAT_VERSION


@dataclass(frozen=True)
class Model:
    manifest: Manifest
    predictor: Predictor

    def predict(self, items: Entries) -> Entries:
        if items.language != self.manifest.language:
            raise InputError(
                f"{items.source}: its ids are for the language '{items.language}', "
                f"but the model predicts vectors for '{shown(self.manifest.language)}'"
            )
        return Entries(
            items.language, items.ids, self._checked(self.predictor(items.glosses), items)
        )

    def _checked(self, predicted: object, items: Entries) -> dict[str, Vectors]:
        checked = {}
        for target, length in self.manifest.dimensions.items():
            found = predicted.get(target) if isinstance(predicted, Mapping) else None
            try:
                matrix = np.asarray(found)
            except (TypeError, ValueError, RuntimeError):
                matrix = np.empty(())
            if matrix.shape != (len(items), length) or matrix.dtype.kind not in "fiu":
                raise InputError(
                    f"the predictor must return a dict whose '{target}' is an array of "
                    f"{len(items)} x {length} numbers, one row for each gloss"
                    + f", not {' x '.join(map(str, matrix.shape))}"
                    * bool(matrix.shape)
                )
            checked[target] = matrix.astype(np.result_type(matrix, np.float32), copy=False)
        return checked


def load_model(
    folder: Path, overrides: Mapping[str, str] | None = None, recipe: Recipe | None = None
) -> Model:
    """Nothing that a model says of itself runs code, sends text away or names a file to write.

    Those come from `overrides`, or from `recipe`, which is the one that trained it.
    """
    manifest = finished_manifest(folder)
    if recipe and recipe.system_name != manifest.system:
        raise InputError(f"{folder}: was trained by another system, or another version of its code")
    if not recipe and manifest.system.startswith(own.FILE):
        raise InputError(
            f"{folder}: needs the {own.FILE} that trained it; if you trust that code, "
            "name its folder with --system"
        )
    system = recipe.system if recipe else import_system(manifest.system)
    if fixed := set(overrides or ()) - _AT_PREDICTION:
        raise InputError(
            f"a trained model's {listed(sorted(fixed))} cannot be set; "
            f"only {listed(sorted(_AT_PREDICTION))} can"
        )
    texts = {k: v for k, v in (overrides or {}).items() if k != "device" or k in manifest.settings}
    dropped = _AT_PREDICTION if _TRANSLATORS & set(texts) else _NEVER_TRUSTED
    values = {key: value for key, value in manifest.settings.items() if key not in dropped}
    settings = make_settings(system, values | parse_settings(system, texts))
    return Model(manifest, system.load(folder, settings, manifest.dimensions))


def load_trained(folder: Path, recipe: Recipe) -> Model:
    """The model that `recipe` has just trained, with that recipe's device and translator."""
    given = {key: value for key, value in asdict(recipe.settings).items() if key in _AT_PREDICTION}
    return load_model(folder, given, recipe)


def finished_manifest(folder: Path) -> Manifest:
    manifest = read_manifest(folder)
    if manifest is None:
        raise InputError(f"{folder}: not a model folder (it has no {MANIFEST})")
    if not manifest.finished:
        raise InputError(f"{folder}: its training is unfinished; repeat that command to resume it")
    return manifest


def read_manifest(folder: Path) -> Manifest | None:
    path = folder / MANIFEST
    if not path.is_file():
        return None
    try:
        values = json.loads(path.read_bytes())
        if values["format_version"] == FORMAT_VERSION:
            manifest = Manifest(**values)
            if not all(map(TARGET_NAME.fullmatch, manifest.dimensions)):
                raise ValueError("not the name of a target")
            return replace(manifest, settings={**manifest.settings})
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(f"{path}: damaged, or not written by codwoe-kit") from error
    raise InputError(f"{path}: this model's format needs a newer codwoe-kit")


def train_model(
    recipe: Recipe, train: Entries, dev: Entries | None, folder: Path, *, overwrite: bool = False
) -> None:
    """Train, resume, or do nothing if `folder` already holds this very model."""
    system = recipe.system
    if not is_main_process():
        found = None if overwrite else read_manifest(folder)
        if not (found and found.finished):
            system.train(train, dev, recipe.settings, folder)
        return
    wanted = _manifest(recipe, train, dev)
    with _claim(folder):
        found = read_manifest(folder)
        if found and (
            overwrite or (not found.finished and _contents(folder) == [folder / MANIFEST])
        ):
            _clear(folder)
        elif found and (differences := _differences(found, wanted)):
            raise InputError(
                f"{folder}: holds another model (it differs in: {listed(differences)}); "
                "choose another folder, or replace it with --overwrite"
            )
        elif found and found.finished:
            log.info(f"{folder}: already trained")
            return
        write_json(folder / MANIFEST, asdict(wanted))
        system.train(train, dev, recipe.settings, folder)
        write_json(folder / MANIFEST, asdict(replace(wanted, finished=True)))


def holds_model(folder: Path, recipe: Recipe, train: Entries, dev: Entries | None) -> bool:
    found = read_manifest(folder)
    return bool(found and found.finished and not _differences(found, _manifest(recipe, train, dev)))


def _manifest(recipe: Recipe, train: Entries, dev: Entries | None) -> Manifest:
    settings = asdict(recipe.settings)
    settings.pop("translator_url", None)  # an address may hold a password
    data = _fingerprint(train, dev)
    return Manifest(recipe.system_name, settings, train.language, train.dimensions, data)


@contextmanager
def _claim(folder: Path) -> Iterator[None]:
    if folder.is_dir() and not (folder / MANIFEST).is_file() and _contents(folder):
        raise InputError(f"{folder}: is not empty and is not a model; choose another folder")
    check_writable(folder)
    lock = FileLock(folder / _LOCK, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"{folder}: another process is training this model") from None
    try:
        sweep(folder)
        yield
    finally:
        lock.release()


def _contents(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if not path.name.startswith(".")]


def _clear(folder: Path) -> None:
    """Marked as no one's model first, so that what a kill leaves behind is never resumed."""
    write_json(folder / MANIFEST, asdict(Manifest("", {}, "", {}, "")))
    for path in _contents(folder):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        elif path.name != MANIFEST:
            path.unlink()


def _differences(found: Manifest, wanted: Manifest) -> list[str]:
    free = _PLACE if found.finished else _PLACE | _DURATION
    names = [key for key in ("system", "data") if getattr(found, key) != getattr(wanted, key)]
    return names + [
        key for key, value in wanted.settings.items()
        if key not in free and found.settings.get(key, value) != value
    ]  # fmt: skip


def _fingerprint(*splits: Entries | None) -> str:
    parts = [[split.fingerprint(), split.ids, split.glosses] for split in splits if split]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]
