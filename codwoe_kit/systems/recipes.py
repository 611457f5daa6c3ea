"""Recipes: TOML files that name a system and hold the settings that differ from its defaults."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from codwoe_kit.errors import InputError, listed, shown
from codwoe_kit.files.tasks import TRACKS
from codwoe_kit.shipped import shipped
from codwoe_kit.systems.interface import System, import_system

_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


@dataclass(frozen=True)
class Recipe:
    name: str
    system: str
    settings: Any
    """The system's `Settings`."""


def built_in_recipes() -> dict[str, Path]:
    return {path.stem: path for path in sorted(shipped("baselines").glob("*.toml"))}


def load_recipe(name: str, track: str = "rd", overrides: Mapping[str, str] | None = None) -> Recipe:
    """`name` is a built-in recipe, a TOML file, or a team's folder that holds recipe.toml."""
    path = built_in_recipes().get(name, Path(name))
    title = path.resolve().name if path.is_dir() else path.stem
    path = path / "recipe.toml" if path.is_dir() else path
    if not path.is_file():
        raise InputError(
            f"no recipe '{shown(name, 200)}'; give a TOML file, a folder with recipe.toml, "
            f"or one of {listed(built_in_recipes())}"
        )
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error
    if not isinstance(system_name := values.pop("system", None), str):
        raise InputError(f'{path}: names no system; add a line such as system = "transformer"')
    by_track = {each: values.pop(each) for each in TRACKS if isinstance(values.get(each), dict)}
    system = import_system(system_name)
    values |= by_track.get(track, {})
    for key, text in (overrides or {}).items():
        values[key] = _parse(text, type(getattr(system.Settings, key, "")))
    return Recipe(title, system_name, make_settings(system, values))


def make_settings(system: System, values: Mapping[str, Any]) -> Any:
    kinds: dict[str, type] = {field.name: type(field.default) for field in fields(system.Settings)}
    problems = []
    for key, value in values.items():
        if key not in kinds:
            problems.append(f"unknown setting '{shown(key)}'; choose from {listed(kinds, 99)}")
        elif type(value) is not kinds[key] and (type(value), kinds[key]) != (int, float):
            problems.append(f"setting '{key}' must be {_KINDS[kinds[key]]}, not '{shown(value)}'")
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
