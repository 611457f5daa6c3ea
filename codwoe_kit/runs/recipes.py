"""Recipes: TOML files that name a system and hold the settings that differ from its defaults."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from codwoe_kit.errors import InputError, listed, safe_excerpt
from codwoe_kit.files.tasks import TRACKS
from codwoe_kit.files.teams import RECIPE, SYSTEM
from codwoe_kit.files.text import read_toml
from codwoe_kit.runs.own_system import OwnSystem
from codwoe_kit.shipped import shipped
from codwoe_kit.systems.interface import BUILT_IN, System, import_system

_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


@dataclass(frozen=True)
class Recipe:
    name: str
    system_name: str
    system: System
    settings: Any
    """The system's `Settings`."""
    note: str
    """What a reader of its results should know."""

    def note_on(self, track: str) -> str:
        remark = self.settings.remark(track) if hasattr(self.settings, "remark") else ""
        return "; ".join(filter(None, [self.note, remark]))


def built_in_recipes() -> dict[str, Path]:
    """The baselines, and the teams that run one of the kit's own systems under its name."""
    teams = {name: shipped("submissions") / name for name in BUILT_IN}
    baselines = {path.stem: path for path in sorted(shipped("baselines").glob("*.toml"))}
    return baselines | {name: path for name, path in teams.items() if (path / RECIPE).is_file()}


def load_recipe(
    name: str,
    track: str = "rd",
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
            f"no recipe '{safe_excerpt(name, 200)}'; give a TOML file, a folder with {RECIPE} or "
            f"{SYSTEM}, or one of {listed(built_in_recipes())}"
        )
    if not isinstance(system_name := values.pop("system", None), str):
        raise InputError(f'{path}: names no system; add a line such as system = "transformer"')
    note = str(values.pop("note", ""))
    by_track = {each: values.pop(each) for each in TRACKS if isinstance(values.get(each), dict)}
    system: System
    if system_name == SYSTEM:
        system = OwnSystem(path.parent)
        system_name = system.name
    else:
        system = import_system(system_name)
    known = {field.name for field in fields(system.Settings)}
    texts = {key: text for key, text in (offered or {}).items() if key in known}
    values |= by_track.get(track, {}) | parse_settings(system, texts | dict(overrides or {}))
    return Recipe(title, system_name, system, make_settings(system, values), note)


def has_own_code(folder: Path) -> bool:
    return (folder / SYSTEM).is_file()


def parse_settings(system: System, texts: Mapping[str, str]) -> dict[str, object]:
    return {
        key: _parse(text, type(getattr(system.Settings, key, ""))) for key, text in texts.items()
    }


def make_settings(system: System, values: Mapping[str, Any]) -> Any:
    kinds: dict[str, type] = {field.name: type(field.default) for field in fields(system.Settings)}
    problems = []
    for key, value in values.items():
        if key not in kinds:
            problems.append(
                f"unknown setting '{safe_excerpt(key)}'; choose from {listed(kinds, 99)}"
            )
        elif type(value) is not kinds[key] and (type(value), kinds[key]) != (int, float):
            problems.append(
                f"setting '{key}' must be {_KINDS[kinds[key]]}, not '{safe_excerpt(value)}'"
            )
    if problems:
        raise InputError(*problems)
    return system.Settings(**{key: kinds[key](value) for key, value in values.items()})


def _parse(text: str, kind: type) -> object:
    """The value, or the text itself for `make_settings` to refuse."""
    if kind is bool:
        return {"true": True, "false": False}.get(text.lower(), text)
    try:
        return kind(text) if kind in _KINDS else text
    except ValueError:
        return text
