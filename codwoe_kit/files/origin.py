"""Identifies files by their contents, without the paths of whoever holds them."""

import hashlib
from pathlib import Path


def file_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def describe_file(path: Path) -> dict[str, str]:
    if not path.is_file():
        return {"name": path.resolve().name}
    return {"name": path.name, "sha256": file_digest(path)}
