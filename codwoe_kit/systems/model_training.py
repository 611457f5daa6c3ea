"""Trains into a model folder, safely and resumably."""

import hashlib
import json
import logging
import shutil
from dataclasses import asdict, replace
from pathlib import Path

from codwoe_kit.errors import InputError, listed
from codwoe_kit.files.entries import Entries
from codwoe_kit.files.output import write_json
from codwoe_kit.files.ranked import distinct_words
from codwoe_kit.files.resuming import claim
from codwoe_kit.launch import is_main_process
from codwoe_kit.systems.interface import BUILT_IN, ranks_words
from codwoe_kit.systems.manifest import CANDIDATES, MANIFEST, Manifest, read_manifest
from codwoe_kit.systems.recipes import Recipe

log = logging.getLogger(__name__)

_PLACE = {"device", "precision", "cache", "translation_cache"}
"""Where the work is done, which does not make another model."""
_DURATION = {"epochs", "patience", "minutes"}
"""An unfinished training may be resumed with these changed, to cut it short or extend it."""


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
    if folder.is_dir() and not (folder / MANIFEST).is_file() and _contents(folder):
        raise InputError(f"{folder}: is not empty and is not a model; choose another folder")
    with claim(folder, "another process is training this model"):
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
        if not wanted.dimensions:
            write_json(folder / CANDIDATES, headwords_of(train, dev))
        write_json(folder / MANIFEST, asdict(replace(wanted, finished=True)))


def headwords_of(*splits: Entries | None) -> list[str]:
    """Sorted, so that their order does not tell the splits apart."""
    return distinct_words(sorted(w for split in splits if split for w in split.headwords if w))


def holds_model(folder: Path, recipe: Recipe, train: Entries, dev: Entries | None) -> bool:
    found = read_manifest(folder)
    return bool(found and found.finished and not _differences(found, _manifest(recipe, train, dev)))


def _manifest(recipe: Recipe, train: Entries, dev: Entries | None) -> Manifest:
    settings = asdict(recipe.settings)
    settings.pop("translator_url", None)  # an address may hold a password
    data, dimensions = _fingerprint(train, dev), train.dimensions
    if recipe.system_name in BUILT_IN and ranks_words(recipe.settings):
        words = json.dumps([data, train.headwords, dev and dev.headwords]).encode()
        data, dimensions = hashlib.sha256(words).hexdigest()[:12], {}
    elif not dimensions:
        raise InputError(f"{train.source}: holds no vectors, and this system predicts vectors")
    return Manifest(recipe.system_name, settings, train.language, dimensions, data)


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
