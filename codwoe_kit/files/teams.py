"""What a team's folder says about its uploads. It is only ever read as data."""

import tomllib
from contextlib import suppress
from pathlib import Path

from codwoe_kit.errors import InputError, safe_excerpt
from codwoe_kit.files.text import open_text

RECIPE = "recipe.toml"
NOTE = "note.txt"
SYSTEM = "system.py"
UPLOAD = "submission.zip"

_BYTES = 2**16


def read_note(team: Path, upload: Path) -> str:
    """The note beside the upload or else the recipe's, on one line."""
    note = _text(upload.with_name(NOTE), team)
    if not note:
        with suppress(ValueError, RecursionError):
            note = str(tomllib.loads(_text(team / RECIPE, team)).get("note", ""))
    return safe_excerpt(" ".join(note.split()), 300)


def is_own_file(path: Path, team: Path) -> bool:
    """Not a link to a file of someone else's, a pipe or the like."""
    return path.is_file() and path.resolve().is_relative_to(team.resolve())


def _text(path: Path, team: Path) -> str:
    with suppress(OSError, InputError):
        if is_own_file(path, team):
            with open_text(path, errors="replace") as stream:
                return stream.read(_BYTES)
    return ""
