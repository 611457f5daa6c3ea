"""What a system declares about its settings, and how they are made from a recipe's values."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from types import GenericAlias
from typing import Any, ClassVar, get_args, get_origin

from codwoe_kit.errors import InputError, listed, quoted
from codwoe_kit.tracks import DEFAULT_TRACK
from codwoe_kit.training.settings import LoopSettings, ValidatedSettings

Values = Mapping[str, Any]

_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
_KINDS |= {tuple: "a list", dict: "a table"}


class SystemSettings(ValidatedSettings):
    """A participant's `Settings` need not extend it, and then has these values."""

    FILES: ClassVar[tuple[str, ...]] = ()
    """The settings that may name files or folders. A change to those makes another model."""
    READS_GLOSSES_ONLY: ClassVar[bool] = False
    """Of the items' texts. Otherwise a corrected `word` or `pos` makes another model too."""
    LOCAL: ClassVar[tuple[str, ...]] = ("device", "precision")
    """Where the work is done, which does not make another model."""
    DURATION: ClassVar[tuple[str, ...]] = ("epochs", "patience", "minutes")
    """An unfinished training may be resumed with these changed, to cut it short or extend it."""
    NEVER_STORED: ClassVar[tuple[str, ...]] = ()
    AT_PREDICTION: ClassVar[tuple[str, ...]] = ("device",)
    """Chosen by whoever predicts."""

    @classmethod
    def for_prediction(cls, stored: Values, given: Values) -> dict[str, Any]:
        """Nothing that a model says of itself may send text away or name a file to write."""
        return {key: stored[key] for key in stored if key not in cls.AT_PREDICTION} | {**given}

    def remark(self, cross_lingual: bool) -> str:
        """What is shown beside its results."""
        return ""


@dataclass(frozen=True)
class NetworkSettings(LoopSettings, SystemSettings):
    keep: str = DEFAULT_TRACK.deciding[0].key
    max_tokens: int = 256

    METRICS = tuple(each for each in DEFAULT_TRACK.metrics if each != DEFAULT_TRACK.cross_check)
    """Recorded for dev after each epoch. The cross-check would double the time of that."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_one_of("keep", (*(metric.key for metric in self.METRICS), "last"))
        self.require("max_tokens", 3 <= self.max_tokens <= 4096, "from 3 to 4096")


def declared_by(settings: type[Any]) -> type[SystemSettings]:
    return settings if issubclass(settings, SystemSettings) else SystemSettings


def make_settings(settings: type[Any], values: Values) -> Any:
    converted, problems = convert_settings(settings, values)
    if problems:
        raise InputError(*problems)
    return settings(**converted)


def convert_settings(settings: type[Any], values: Values) -> tuple[dict[str, Any], list[str]]:
    """Any value may be given as text: a list as a,b and a table as key:a/b,key:a/b."""
    kinds: dict[str, Any] = {
        each.name: each.type if declared_by(settings) is settings else _kind_of(each.default)
        for each in fields(settings)
    }
    converted, problems = {}, []
    for key, value in values.items():
        if key not in kinds:
            problems.append(f"unknown setting {quoted(key)}; choose from {listed(kinds, 99)}")
            continue
        try:
            converted[key] = _convert(value, kinds[key])
        except (ValueError, TypeError, KeyError):
            kind = _KINDS[get_origin(kinds[key]) or kinds[key]]
            problems.append(f"setting '{key}' must be {kind}, not {quoted(value)}")
    return converted, problems


def _kind_of(default: Any) -> Any:
    if type(default) is tuple:
        return GenericAlias(tuple, (type(default[0]) if default else str, ...))
    return type(default)


def _convert(value: Any, kind: Any, separator: str = ",") -> Any:
    if container := get_origin(kind):
        if isinstance(value, str):
            value = [part.strip() for part in value.split(separator) if part.strip()]
        if container is tuple:
            return tuple(_convert(each, get_args(kind)[0]) for each in value)
        pairs = value.items() if isinstance(value, dict) else [str(p).split(":") for p in value]
        table = {key.strip().lower(): _convert(each, get_args(kind)[1], "/") for key, each in pairs}
        if len(table) < len(pairs):
            raise ValueError("a key is there twice")
        return table
    if isinstance(value, str) and kind is bool:
        return {"true": True, "false": False}[value.lower()]
    if type(value) not in (str, kind) and (type(value), kind) != (int, float):
        raise TypeError(value)
    return kind(value)
