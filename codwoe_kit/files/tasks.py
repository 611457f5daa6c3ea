"""Finds a task's splits in a folder: one that the kit built, or one of official files."""

import re
import tomllib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from codwoe_kit.errors import InputError, listed
from codwoe_kit.files.sources import Source, find_sources
from codwoe_kit.files.tables import peek_table

FORMAT_VERSION = 1
TRACKS = ("rd", "clrd")

_SPLITS = {"train": "train", "training": "train", "test": "test"}
_SPLITS |= dict.fromkeys(("dev", "val", "valid", "validation"), "dev")
_GOLD_MARKS = {"gold", "complete"}


@dataclass(frozen=True)
class Task:
    name: str
    language: str
    track: str
    train: Source
    dev: Source | None
    test: Source | None
    gold: Source | None


def find_task(folder: Path, language: str | None = None, track: str | None = None) -> Task:
    tasks = _find_tasks(folder)
    chosen = [
        task for task in tasks if language in (None, task.language) and track in (None, task.track)
    ]
    if len(chosen) == 1:
        return chosen[0]
    options = [f"--lang {task.language} --track {task.track}" for task in tasks]
    if len({(task.language, task.track) for task in chosen}) == 1:
        raise InputError(
            f"{folder}: several tasks have one language and track; give each its own folder "
            f"({', '.join(task.train.name for task in chosen)})"
        )
    cause = "holds several tasks; choose one" if chosen else "holds no such task; choose from"
    raise InputError(
        f"{folder}: {cause}:",
        *(f"{option}  ({task.train.name})" for option, task in zip(options, tasks, strict=True)),
    )


def find_gold(path: Path) -> list[Source]:
    """The test gold at `path`: the files named as gold, else as test, else all that there are."""
    sources = find_sources(path)
    if len(sources) == 1:
        return sources
    sources = [source for source in sources if "defmod" not in _words(source)]
    marked = [source for source in sources if _GOLD_MARKS & set(_words(source))]
    sources = marked or sources
    return [source for source in sources if _split(source) == "test"] or sources


def find_tests(path: Path) -> list[tuple[Source, Source]]:
    """Each file of test items at `path`, with the file that best shows its targets."""
    if path.is_dir() and any(_split(source) == "train" for source in find_sources(path)):
        tasks = _find_tasks(path)
        return [(items, task.train) for task in tasks if (items := task.test or task.dev)]
    return [(source, source) for source in find_gold(path)]


def track_of(train: Source) -> str:
    """Cross-lingual files hold the Arabic side too, or name two languages (ar.en.train.json)."""
    mapped = {"argloss", "arword"} & set(peek_table(train).keys)
    two_languages = re.match(r"[a-z]{2}\.(?!rd)[a-z]{2}\.", train.path.name.lower())
    return "clrd" if mapped or two_languages else "rd"


def describe(folder: Path) -> dict[str, object]:
    """The folder's task.toml; official files have none."""
    path = folder / "task.toml"
    if not path.is_file():
        return {}
    try:
        description = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from error
    if description.get("format_version") != FORMAT_VERSION:
        raise InputError(f"{path}: this task's format needs a newer codwoe-kit")
    return description


def _words(source: Source) -> list[str]:
    return re.split(r"[-._ ]+", source.path.stem.lower())


def _split(source: Source) -> str | None:
    return next((_SPLITS[word] for word in _words(source) if word in _SPLITS), None)


def _find_tasks(folder: Path) -> list[Task]:
    declared = describe(folder).get("track")
    sources = find_sources(folder)
    groups: dict[tuple[str, ...], dict[str, Source]] = defaultdict(dict)
    for source in sources:
        words = _words(source)
        role = _split(source)
        if role is None or "defmod" in words:
            continue
        if role == "test" and _GOLD_MARKS & set(words):
            role = "gold"
        prefix = tuple(w for w in words if w not in {*_SPLITS, *_GOLD_MARKS, "revdict"})
        if (other := groups[prefix].setdefault(role, source)) is not source:
            raise InputError(f"{other.name} and {source.name}: two files for one split; keep one")
    groups = {prefix: files for prefix, files in groups.items() if "train" in files}
    if not groups:
        raise InputError(
            f"{folder}: holds no training file, such as train.json or ar.train.json "
            f"(found: {listed(source.path.name for source in sources)})"
        )
    tasks = []
    for files in groups.values():
        first = peek_table(files["train"])
        track = str(declared or track_of(files["train"]))
        name = folder.resolve().name.removesuffix(".zip")
        if len(groups) > 1:
            name += f"-{first.language}-{track}"
        test, gold = files.get("test"), files.get("gold")
        if test and not gold and peek_table(test).dimensions():
            gold = test
        tasks.append(
            Task(name, first.language, track, files["train"], files.get("dev"), test or gold, gold)
        )
    return tasks
