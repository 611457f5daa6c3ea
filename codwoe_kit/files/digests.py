"""Identifies files by their contents, without the paths of whoever holds them."""

import hashlib
import json
from pathlib import Path


def file_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def value_digest(value: object) -> str:
    """Stored models and scores hold these, so the way that it is computed must not change."""
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12]


def describe_file(path: Path) -> dict[str, str]:
    if not path.is_file():
        return {"name": path.resolve().name}
    return {"name": path.name, "sha256": file_digest(path)}
