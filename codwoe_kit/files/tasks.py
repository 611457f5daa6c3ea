"""Finds a task's splits in a folder: one that the kit built, or one of official files."""

import logging
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from codwoe_kit.errors import InputError, listed
from codwoe_kit.files.archives import format_suffix
from codwoe_kit.files.items.unchecked import peek_items
from codwoe_kit.files.sources import SUFFIXES, Source, find_sources, one_source
from codwoe_kit.files.split_names import (
    files_of_same_task,
    is_marked_gold,
    name_words,
    role_of,
    split_of,
    task_words,
)
from codwoe_kit.files.text import read_toml

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
TRACKS = ("rd", "clrd")
OWN_ID = re.compile(r"[\w-]+\.\d{15,16}")
"""An id as the builder makes it, which no other task has."""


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
    """The answers at `path`: the test gold or, in a participant's folder, which has none, dev."""
    sources = find_sources(path)
    if len(sources) == 1:
        return sources
    sources = [source for source in sources if "defmod" not in name_words(source.path)]
    if not sources:
        raise InputError(f"{path}: holds only defmod files, and no reverse-dictionary gold")
    if marked := [source for source in sources if is_marked_gold(source.path)]:
        return _of_split(marked, "test") or marked
    if _of_split(sources, "train"):
        tasks = _find_tasks(path, quiet=True)
        if found := [task.gold for task in tasks if task.gold] or [t.dev for t in tasks if t.dev]:
            return found
    tests = _of_split(sources, "test")
    return [*filter(_has_answers, tests)] or _of_split(sources, "dev") or tests or sources


def find_tests(path: Path) -> list[tuple[Source, Source]]:
    """Each file of test items at `path`, with the file that best shows what is scored."""
    sources = find_sources(path)
    if len(sources) > 1 and _of_split(sources, "train"):
        tasks = _find_tasks(path)
        pairs = ((task.test or task.dev, task.gold or task.train) for task in tasks)
        return [(items, example) for items, example in pairs if items]
    if len(sources) > 1:
        gold = find_gold(path)
        tests = [
            each for each in _of_split(sources, "test") if "defmod" not in name_words(each.path)
        ]
        sources = tests if tests and _of_split(gold, "dev") else gold
    return [(source, _example_beside(source)) for source in sources]


def is_task_name(path: Path) -> bool:
    """Whether a file of this name would be taken for gold, or for a split of the task beside it."""
    if format_suffix(path) not in SUFFIXES:
        return False
    if is_marked_gold(path):
        return True
    with suppress(InputError):
        trains = (
            one_source(each) for each in files_of_same_task(path) if split_of(each) == "train"
        )
        return split_of(path) is not None and any("gloss" in peek_items(t).keys for t in trains)
    return False


def track_of(train: Source) -> str:
    """Cross-lingual files hold the Arabic side too, or name two languages (ar.en.train.json)."""
    mapped = {"argloss", "arword"} & set(peek_items(train).keys)
    return "clrd" if mapped or _names_two_languages(train) else "rd"


def describe(folder: Path) -> dict[str, object]:
    """The folder's task.toml; official files have none."""
    path = folder / "task.toml"
    if not path.is_file():
        return {}
    description = read_toml(path)
    if description.get("format_version") != FORMAT_VERSION:
        raise InputError(f"{path}: this task's format needs a newer codwoe-kit")
    return description


def _names_two_languages(source: Source) -> bool:
    return bool(re.match(r"[a-z]{2}\.(?!rd)[a-z]{2}\.", source.path.name.lower()))


def _of_split(sources: list[Source], split: str) -> list[Source]:
    return [source for source in sources if split_of(source.path) == split]


def _has_answers(source: Source) -> bool:
    first = peek_items(source)
    return bool(first.dimensions()) or "word" in first.keys


def _example_beside(items: Source) -> Source:
    """A file of glosses alone does not show the targets, but its task's other files do."""
    with suppress(InputError, OSError):
        if not peek_items(items).dimensions():
            roles = {role_of(each): each for each in files_of_same_task(Path(items.path))}
            example = one_source(roles.get("gold") or roles.get("train") or Path(items.path))
            if peek_items(example).language == peek_items(items).language:
                return example
    return items


def _find_tasks(folder: Path, *, quiet: bool = False) -> list[Task]:
    declared = describe(folder).get("track")
    sources = find_sources(folder)
    prefixes = {task_words(source.path) for source in sources if role_of(source.path) == "train"}
    if not prefixes:
        raise InputError(
            f"{folder}: holds no training file, such as train.json or ar.train.json "
            f"(found: {listed(source.path.name for source in sources)})"
        )
    groups: dict[tuple[str, ...], dict[str, Source]] = defaultdict(dict)
    strays = []
    for source in sources:
        role, prefix = role_of(source.path), task_words(source.path)
        if role is None or prefix not in prefixes:
            strays.append(source)
        elif (other := groups[prefix].setdefault(role, source)) is not source:
            raise InputError(f"{other.name} and {source.name}: two files for one split; keep one")
    tasks = []
    for files in groups.values():
        first = peek_items(files["train"])
        track = str(declared or track_of(files["train"]))
        _complete(files, strays, [other for other in groups.values() if other is not files])
        name = folder.resolve().name.removesuffix(".zip")
        if len(groups) > 1:
            name += f"-{first.language}-{track}"
        test, gold = files.get("test"), files.get("gold")
        if test and not gold and _has_targets_of(test, first.dimensions()):
            gold = test
        tasks.append(
            Task(name, first.language, track, files["train"], files.get("dev"), test or gold, gold)
        )
    used = [source for files in groups.values() for source in files.values()]
    if not quiet and (unused := [each.path.name for each in strays if each not in used]):
        log.info(f"note: {folder}: passed over, as no split of a task: {listed(unused, 50)}")
    return tasks


def _has_targets_of(test: Source, dimensions: dict[str, int]) -> bool:
    """In a task of words alone, the words are the answers."""
    return bool(peek_items(test).dimensions()) if dimensions else _has_answers(test)


def _complete(
    files: dict[str, Source], strays: list[Source], others: list[dict[str, Source]]
) -> None:
    """Give a task a split that is named unlike its others, as KSAA-CAD's test_rd.json is."""

    def fits(stray: Source, train: Source) -> bool:
        with suppress(InputError):
            item, example = peek_items(stray), peek_items(train)
            return (
                item.language == example.language
                and "gloss" in item.keys
                and _names_two_languages(stray) == _names_two_languages(train)
            )
        return False

    for role in ("dev", "test", "gold"):
        found = [
            stray
            for stray in strays
            if role not in files
            and role_of(stray.path) == role
            and fits(stray, files["train"])
            and not any(role not in other and fits(stray, other["train"]) for other in others)
        ]
        found = [stray for stray in found if "rd" in name_words(stray.path)] or found
        if len(found) > 1:
            names = listed(each.path.name for each in found)
            raise InputError(f"{files['train'].name}: several files may be its {role} ({names})")
        if found:
            files[role] = found[0]
