"""Model folders: training into one, safely and resumably, and predicting from one."""

import hashlib
import json
import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from codwoe_kit.errors import InputError, listed, shown
from codwoe_kit.files.entries import TARGET_NAME, Entries
from codwoe_kit.files.output import check_writable, sweep, write_json
from codwoe_kit.launch import is_main_process
from codwoe_kit.systems.interface import Predictor, import_system
from codwoe_kit.systems.recipes import Recipe, make_settings
from codwoe_kit.version import __version__

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
MANIFEST = "model.json"

_LOCK = ".lock"
_HARDWARE = {"device", "precision"}
_DURATION = {"epochs", "patience"}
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
        return Entries(items.language, items.ids, self.predictor(items.glosses))


def load_model(folder: Path, device: str = "auto") -> Model:
    manifest = read_manifest(folder)
    if manifest is None:
        raise InputError(f"{folder}: not a model folder (it has no {MANIFEST})")
    if not manifest.finished:
        raise InputError(f"{folder}: its training is unfinished; repeat that command to resume it")
    system = import_system(manifest.system)
    values = manifest.settings | ({"device": device} if "device" in manifest.settings else {})
    return Model(manifest, system.load(folder, make_settings(system, values), manifest.dimensions))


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
    system = import_system(recipe.system)
    if not is_main_process():
        found = None if overwrite else read_manifest(folder)
        if not (found and found.finished):
            system.train(train, dev, recipe.settings, folder)
        return
    data = _fingerprint(train, dev)
    wanted = Manifest(
        recipe.system, asdict(recipe.settings), train.language, train.dimensions, data
    )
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
    free = _HARDWARE if found.finished else _HARDWARE | _DURATION
    names = [key for key in ("system", "data") if getattr(found, key) != getattr(wanted, key)]
    return names + [
        key for key, value in wanted.settings.items()
        if key not in free and found.settings.get(key, value) != value
    ]  # fmt: skip


def _fingerprint(*splits: Entries | None) -> str:
    parts = [[split.fingerprint(), split.ids, split.glosses] for split in splits if split]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]
