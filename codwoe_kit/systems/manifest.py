"""The file that says what a model folder holds."""

import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from codwoe_kit.errors import InputError
from codwoe_kit.files.entries import TARGET_NAME
from codwoe_kit.version import __version__

FORMAT_VERSION = 1
MANIFEST = "model.json"
CANDIDATES = "candidates.json"
"""The headwords of train and dev, for a system that ranks words."""


@dataclass(frozen=True)
class Manifest:
    system: str
    settings: dict[str, Any]
    language: str
    dimensions: dict[str, int]
    """Empty if it ranks words."""
    data: str
    """A fingerprint of the training and dev items."""
    finished: bool = False
    kit_version: str = __version__
    format_version: int = FORMAT_VERSION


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
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise InputError(f"{path}: damaged, or not written by codwoe-kit") from error
    raise InputError(f"{path}: this model's format needs a newer codwoe-kit")
