"""The file that says what a model folder holds."""

import json
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from codwoe_kit.errors import InputError
from codwoe_kit.files.items.entries import TARGET_NAME
from codwoe_kit.files.output.ownership import Purpose, recorded_files
from codwoe_kit.version import __version__

FORMAT_VERSION = 2
"""Version 1 lacks `inputs`."""
MANIFEST = "model.json"
UNFINISHED = "training.unfinished"
"""The subfolder that a training works in."""
MODEL_FILES = Purpose("part of a model", recorded=True, keep_edited=False)


@dataclass(frozen=True)
class Manifest:
    system: str
    settings: dict[str, Any]
    language: str
    dimensions: dict[str, int]
    """Empty if it chooses among candidates."""
    data: str
    """A fingerprint of the training and dev items."""
    finished: bool = False
    inputs: dict[str, str] | None = None
    """A digest of each other thing that the training read."""
    kit_version: str = __version__
    format_version: int = FORMAT_VERSION


def finished_manifest(folder: Path) -> Manifest:
    manifest = read_manifest(folder)
    if manifest is None and not (folder / UNFINISHED).is_dir():
        raise InputError(f"{folder}: not a model folder (it has no {MANIFEST})")
    if manifest is None or not manifest.finished:
        raise InputError(f"{folder}: its training is unfinished; repeat that command to resume it")
    return manifest


def copy_model(folder: Path, copy: Path) -> None:
    """Without the user's other files in its folder, where the model's own are on record."""
    own = {each for file in recorded_files(folder, MODEL_FILES) for each in (file, *file.parents)}

    def others(place: str, names: list[str]) -> list[str]:
        return [
            name
            for name in names
            if name.startswith(".") or name == UNFINISHED or (own and Path(place, name) not in own)
        ]

    shutil.copytree(folder, copy, ignore=others)


def read_manifest(folder: Path) -> Manifest | None:
    path = folder / MANIFEST
    if not path.is_file():
        return None
    try:
        values = json.loads(path.read_bytes())
        if values["format_version"] in (1, FORMAT_VERSION):
            manifest = Manifest(**values)
            if not all(map(TARGET_NAME.fullmatch, manifest.dimensions)):
                raise ValueError("not the name of a target")
            inputs = None if manifest.inputs is None else {**manifest.inputs}
            return replace(manifest, settings={**manifest.settings}, inputs=inputs)
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise InputError(f"{path}: damaged, or not written by codwoe-kit") from error
    raise InputError(f"{path}: this model's format needs a newer codwoe-kit")
