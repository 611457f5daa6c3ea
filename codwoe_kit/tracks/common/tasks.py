"""Finds a task's splits in a folder: one that the kit built, or one of official files."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from codwoe_kit.errors import InputError, listed, log_note
from codwoe_kit.files import split_names
from codwoe_kit.files.candidates import CANDIDATES_FILE
from codwoe_kit.files.items.entries import VECTORS
from codwoe_kit.files.items.unchecked import peek_items
from codwoe_kit.files.sources import Source, find_sources, one_source
from codwoe_kit.files.split_names import name_words, role_of, task_words
from codwoe_kit.files.text import read_toml
from codwoe_kit.tracks import DEFAULT_TRACK, TRACKS, scoring_tracks, track_of
from codwoe_kit.tracks.common.interface import Track
from codwoe_kit.tracks.common.splits import peek_split

FORMAT_VERSION = 1
CROSS_LINGUAL = "clrd"
SUBTASKS = list(dict.fromkeys([*(track.subtask for track in TRACKS.values()), CROSS_LINGUAL]))
OWN_ID = re.compile(r"[\w-]+\.(?:[a-z]+\.)?\d{15,16}")
"""An id as the builder makes it, which no other task has."""


_Roles = dict[str, Source]


@dataclass(frozen=True)
class Task:
    name: str
    language: str
    track: Track
    cross_lingual: bool
    train: Source
    dev: Source | None
    test: Source | None = None
    gold: Source | None = None
    candidates: Source | None = None
    """The one list that its answers are chosen from."""

    @property
    def subtask(self) -> str:
        return CROSS_LINGUAL if self.cross_lingual else self.track.subtask


def find_tasks(
    folder: Path, language: str | None = None, subtask: str | None = None, *, quiet: bool = False
) -> list[Task]:
    tasks = _find_tasks(folder, quiet=quiet)
    chosen = [t for t in tasks if language in (None, t.language) and subtask in (None, t.subtask)]
    if not chosen:
        raise InputError(f"{folder}: holds no such task; choose from:", *map(_as_options, tasks))
    return chosen


def first_of_each_train(tasks: list[Task]) -> list[Task]:
    """Where CODWOE's two tracks share their train, the reverse dictionary is the default."""
    return list({task.train: task for task in reversed(tasks)}.values())[::-1]


def find_task(folder: Path, language: str | None = None, subtask: str | None = None) -> Task:
    task, *others = chosen = first_of_each_train(find_tasks(folder, language, subtask))
    if others and len({(each.language, each.subtask) for each in chosen}) == 1:
        raise InputError(
            f"{folder}: several tasks have one language and track; give each its own folder, and "
            f"name that ({', '.join(each.train.name for each in chosen)})"
        )
    if others:
        raise InputError(f"{folder}: holds several tasks; choose one:", *map(_as_options, chosen))
    return task


def _as_options(task: Task) -> str:
    return f"--lang {task.language} --track {task.subtask}  ({task.train.name})"


def find_gold(path: Path) -> list[Source]:
    """The answers at `path`: the test gold or, in a participant's folder, which has none, dev."""
    sources = find_sources(path)
    if len(sources) == 1:
        return sources
    if marked := [source for source in sources if split_names.is_marked_gold(source.path)]:
        return _of_split(marked, "test") or marked
    if _of_split(sources, "train"):
        tasks = _find_tasks(path, quiet=True)
        if found := [task.gold for task in tasks if task.gold] or [t.dev for t in tasks if t.dev]:
            return list(dict.fromkeys(found))
    tests = _of_split(sources, "test")
    return [*filter(_has_answers, tests)] or _of_split(sources, "dev") or tests or sources


def find_tests(path: Path) -> list[tuple[Source, Source]]:
    """Each file of test items at `path`, with the file that best shows what is scored."""
    sources = find_sources(path)
    if len(sources) > 1 and _of_split(sources, "train"):
        tasks = _find_tasks(path)
        pairs = ((task.test or task.dev, task.gold or task.train) for task in tasks)
        return [(items, example) for items, example in dict.fromkeys(pairs) if items]
    if len(sources) > 1:
        gold = find_gold(path)
        tests = [each for each in _of_split(sources, "test") if role_of(each.path)]
        sources = tests if tests and _of_split(gold, "dev") else gold
    return [(source, _example_beside(source)) for source in sources]


def is_cross_lingual(train: Source) -> bool:
    """Cross-lingual files hold the Arabic side too, or name two languages (ar.en.train.json)."""
    mapped = {"argloss", "arword"} & set(peek_items(train).keys)
    return bool(mapped) or names_two_languages(train.path)


def describe(folder: Path) -> dict[str, object]:
    """The folder's task.toml; official files have none."""
    path = folder / "task.toml"
    if not path.is_file():
        return {}
    description = read_toml(path)
    if description.get("format_version") != FORMAT_VERSION:
        raise InputError(f"{path}: this task's format needs a newer codwoe-kit")
    return description


def names_two_languages(path: PurePath) -> bool:
    return bool(re.match(r"[a-z]{2}\.(?!rd)[a-z]{2}\.", path.name.lower()))


def _of_split(sources: list[Source], split: str) -> list[Source]:
    return [source for source in sources if split_names.split_of(source.path) == split]


def _has_answers(source: Source) -> bool:
    return bool(scoring_tracks(peek_split(source)))


def _example_beside(items: Source) -> Source:
    """A file of questions alone does not show the targets, but its task's other files do."""
    with suppress(InputError, OSError):
        roles = {role_of(each): each for each in split_names.files_of_same_task(Path(items.path))}
        example = one_source(roles.get("gold") or roles.get("train") or Path(items.path))
        own, other = peek_split(items), peek_split(example)
        if other.language == own.language and track_of(other).gold_fault(own):
            return example
    return items


def _find_tasks(folder: Path, *, quiet: bool = False) -> list[Task]:
    declared = describe(folder).get("track")
    sources = find_sources(folder)
    lists = {each.path.parent: each for each in sources if each.path.name == CANDIDATES_FILE}
    sources = [source for source in sources if source not in lists.values()]
    trains = [source.path for source in sources if role_of(source.path) == "train"]
    in_folders = len(set(map(task_words, trains))) < len(trains)

    def task_key(path: PurePath) -> tuple[str, ...]:
        """Tasks whose files have the same names are told apart by their folders."""
        return (*task_words(path), str(path.parent) if in_folders else "")

    if not (prefixes := set(map(task_key, trains))):
        raise InputError(
            f"{folder}: holds no training file, such as train.json or ar.train.json "
            f"(found: {listed(source.path.name for source in sources)})"
        )
    groups: dict[tuple[str, ...], _Roles] = defaultdict(dict)
    borrowed: dict[tuple[str, ...], dict[Track, _Roles]] = defaultdict(lambda: defaultdict(dict))
    strays = []
    for source in sources:
        role, prefix = role_of(source.path), task_key(source.path)
        files = groups[prefix] if prefix in prefixes else None
        if files is None and (named := _named_track(prefix)):  # as in en.test.defmod.json
            rest = tuple(word for word in prefix if word != named.subtask)
            files = borrowed[rest][named] if rest in prefixes else None
        if role is None or files is None:
            strays.append(source)
        elif (other := files.setdefault(role, source)) is not source:
            raise InputError(f"{other.name} and {source.name}: two files for one split; keep one")
    tasks, used = [], list[Source]()
    for prefix, files in groups.items():
        _complete(files, strays, [other for other in groups.values() if other is not files])
        first = peek_split(train := files["train"])
        cross_lingual = declared == CROSS_LINGUAL if declared else is_cross_lingual(train)
        name = folder.resolve().name.removesuffix(".zip")
        usual = _named_track(prefix) or track_of(first)
        for track, own in _by_track(usual, files, borrowed[prefix]).items():
            test, gold = own.get("test"), own.get("gold")
            if test and not gold and not track.gold_fault(peek_split(test)):
                gold = test
            parts = train, own.get("dev"), test or gold, gold, lists.get(train.path.parent)
            task = Task(name, first.language, track, cross_lingual, *parts)
            if in_folders:
                task = replace(task, name=train.path.parent.name)
            elif len(groups) > 1:
                task = replace(task, name=f"{name}-{task.language}-{task.subtask}")
            if track is not usual and not task.name.endswith(task.subtask):
                task = replace(task, name=f"{task.name}-{task.subtask}")
            tasks.append(task)
            used += own.values()
    if not quiet and (unused := [each.path.name for each in strays if each not in used]):
        log_note(f"{folder}: passed over, as no split of a task: {listed(unused, 50)}")
    return tasks


def _by_track(usual: Track, files: _Roles, tests: dict[Track, _Roles]) -> dict[Track, _Roles]:
    """Further tracks' `tests` share the train and dev. A track with no test comes last."""
    shared: _Roles = {role: files[role] for role in ("train", "dev") if role in files}
    others = {track: shared | own for track, own in tests.items()}
    return others | {usual: files} if files == shared else {usual: files} | others


def _named_track(words: tuple[str, ...]) -> Track | None:
    named = (track for track in TRACKS.values() if track.subtask != DEFAULT_TRACK.subtask)
    return next((track for track in named if track.subtask in words), None)


def _complete(files: _Roles, strays: list[Source], others: list[_Roles]) -> None:
    """Give a task a split that is named unlike its others, as KSAA-CAD's test_rd.json is."""

    def fits(stray: Source, train: Source) -> bool:
        with suppress(InputError):
            item, example = peek_items(stray), peek_items(train)
            return (
                item.language == example.language
                and set(track_of(peek_split(train)).public) - {VECTORS} <= set(item.keys)
                and _named_track(task_words(stray.path)) == _named_track(task_words(train.path))
                and names_two_languages(stray.path) == names_two_languages(train.path)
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
