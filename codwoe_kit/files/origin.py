"""Records where a task's parts came from, without the builder's own paths."""

import hashlib
from pathlib import Path


def describe_file(path: Path) -> dict[str, str]:
    if not path.is_file():
        return {"name": path.resolve().name}
    with path.open("rb") as stream:
        return {"name": path.name, "sha256": hashlib.file_digest(stream, "sha256").hexdigest()}
