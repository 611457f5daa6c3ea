"""What the words in a file's name say of its place in a task."""

import re
from contextlib import suppress
from pathlib import Path, PurePath

from codwoe_kit.errors import InputError
from codwoe_kit.files.archives import COMPRESSIONS, format_suffix
from codwoe_kit.files.items.unchecked import peek_items
from codwoe_kit.files.sources import SUFFIXES, one_source

_SPLITS = {"train": "train", "training": "train", "test": "test"}
_SPLITS |= dict.fromkeys(("dev", "val", "valid", "validation"), "dev")
_GOLD_MARKS = {"gold", "complete"}
_ROLE_WORDS = {*_SPLITS, *_GOLD_MARKS, "revdict"}


def is_marked_gold(path: PurePath) -> bool:
    return bool(_GOLD_MARKS & set(name_words(path)))


def split_named(file: str) -> str:
    """The split that a file's name gives it, or else test."""
    return split_of(PurePath(file)) or "test"


def split_of(path: PurePath) -> str | None:
    return next((_SPLITS[word] for word in name_words(path) if word in _SPLITS), None)


def role_of(path: PurePath) -> str | None:
    split = split_of(path)
    if is_marked_gold(path) and split in ("test", None):
        return "gold"
    return split


def task_words(path: PurePath) -> tuple[str, ...]:
    """What the names of one task's files have in common."""
    return tuple(word for word in name_words(path) if word not in _ROLE_WORDS)


def name_words(path: PurePath) -> list[str]:
    name = path.stem if path.suffix.lower() in COMPRESSIONS else path.name
    return re.split(r"[-._ ]+", PurePath(name).stem.lower())


def files_of_same_task(path: Path) -> list[Path]:
    files = sorted(path.parent.iterdir()) if path.parent.is_dir() else []
    return [f for f in files if format_suffix(f) in SUFFIXES and task_words(f) == task_words(path)]


def is_task_name(path: Path) -> bool:
    """Whether a file of this name would be taken for gold, or for a split of the task beside it."""
    if format_suffix(path) not in SUFFIXES:
        return False
    if is_marked_gold(path):
        return True
    with suppress(InputError):
        trains = (one_source(f) for f in files_of_same_task(path) if split_of(f) == "train")
        return split_of(path) is not None and any("gloss" in peek_items(t).keys for t in trains)
    return False
