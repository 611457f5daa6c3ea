"""Recipes: TOML files that name a system and hold the settings that differ from its defaults."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from codwoe_kit.errors import InputError, listed, quoted
from codwoe_kit.files.items.entries import Entries
from codwoe_kit.files.teams import RECIPE, SYSTEM
from codwoe_kit.files.text import read_toml
from codwoe_kit.runs.own_system import OwnSystem
from codwoe_kit.shipped import shipped
from codwoe_kit.systems import BUILT_IN, System, import_system
from codwoe_kit.systems.parts.settings import SystemSettings, declared_by, make_settings
from codwoe_kit.tracks import DEFAULT_TRACK, TRACKS, scoring_tracks, track_of
from codwoe_kit.tracks.common.interface import Track
from codwoe_kit.tracks.common.tasks import SUBTASKS, Task, find_task, find_tasks


@dataclass(frozen=True)
class Recipe:
    name: str
    system_name: str
    system: System
    settings: Any
    """The system's `Settings`."""
    note: str
    """What a reader of its results should know."""

    @property
    def declared(self) -> type[SystemSettings]:
        return declared_by(self.system.Settings)

    @property
    def track(self) -> Track:
        return predicted_track(self.settings)

    def note_on(self, task: Task) -> str:
        remark = self.declared.remark(self.settings, task.cross_lingual)
        return "; ".join(filter(None, [self.note, remark]))

    def check_fits(self, split: Entries, *, as_gold: bool = False) -> None:
        """It can learn from any track's split that holds its answers."""
        fault = self.track.gold_fault(split)
        if as_gold and not fault and self.track not in scoring_tracks(split):
            fault = f"is of the track '{track_of(split).name}'"
        if fault:
            answers = self.track.wording.answers
            own = self.track.subtask != DEFAULT_TRACK.subtask
            advice = f"; it needs a task of --track {self.track.subtask}" if own else ""
            raise InputError(f"{split.source}: {fault}, and {self.name} predicts {answers}{advice}")


def predicted_track(settings: Any) -> Track:
    if (name := getattr(settings, "predicts", DEFAULT_TRACK.name)) not in TRACKS:
        raise InputError(f"'predicts' must be one of {listed(TRACKS)}, not {quoted(name)}")
    return TRACKS[name]


def built_in_recipes() -> dict[str, Path]:
    """The baselines, and the teams that run one of the kit's own systems under its name."""
    teams = {name: shipped("submissions") / name for name in BUILT_IN}
    baselines = {path.stem: path for path in sorted(shipped("baselines").glob("*.toml"))}
    return baselines | {name: path for name, path in teams.items() if (path / RECIPE).is_file()}


def load_recipe(
    name: str,
    subtask: str = DEFAULT_TRACK.subtask,
    overrides: Mapping[str, str] | None = None,
    offered: Mapping[str, str] | None = None,
) -> Recipe:
    """`name` is a built-in recipe, a TOML file, or a team's folder.

    `offered` are overrides that apply only if the system has such a setting.
    """
    path = built_in_recipes().get(name, Path(name))
    path = path.parent if path.name == SYSTEM else path
    title = path.resolve().name if path.is_dir() else path.stem
    values: dict[str, Any] = {}
    if has_own_code(path):
        values["system"] = SYSTEM
    path = path / RECIPE if path.is_dir() else path
    if path.is_file():
        values |= read_toml(path)
    elif not values:
        raise InputError(
            f"no recipe {quoted(name, 200)}; give a TOML file, a folder with {RECIPE} or "
            f"{SYSTEM}, or one of {listed(built_in_recipes())}"
        )
    if not isinstance(system_name := values.pop("system", None), str):
        raise InputError(f'{path}: names no system; add a line such as system = "transformer"')
    note = str(values.pop("note", ""))
    sections = {each: values.pop(each) for each in SUBTASKS if isinstance(values.get(each), dict)}
    system: System
    if system_name == SYSTEM:
        system = OwnSystem(path.parent)
        system_name = system.name
    else:
        system = import_system(system_name)
    known = {field.name for field in fields(system.Settings)}
    texts = {key: text for key, text in (offered or {}).items() if key in known}
    values |= sections.get(subtask, {}) | texts | dict(overrides or {})
    return Recipe(title, system_name, system, make_settings(system.Settings, values), note)


def has_own_code(folder: Path) -> bool:
    return (folder / SYSTEM).is_file()


def find_task_and_recipe(
    name: str, folder: Path, language: str | None, subtask: str | None, overrides: Mapping[str, str]
) -> tuple[Task, Recipe]:
    """In a folder with the tasks of several tracks, the system tells which is meant."""
    kinds = {task.track.subtask for task in find_tasks(folder, language, subtask, quiet=True)}
    if len(kinds) > 1 and (own := load_recipe(name, overrides=overrides).track.subtask) in kinds:
        subtask = own
    task = find_task(folder, language, subtask)
    return task, load_recipe(name, task.subtask, overrides)
