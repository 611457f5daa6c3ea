"""The systems. Each is a module here with a `Settings` dataclass, `train` and `load`."""

import importlib
import pkgutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Protocol, cast

from codwoe_kit.errors import InputError, listed, quoted
from codwoe_kit.files.items.entries import Entries

Predictor = Callable[..., Mapping[str, Any]]
"""From the track's public keys, such as the glosses, to each target's answers."""

BUILT_IN = [m.name.replace("_", "-") for m in pkgutil.iter_modules(__path__) if m.name != "parts"]


class System(Protocol):
    Settings: type[Any]
    """Its `predicts` names the track, unless that is the default one."""

    def train(self, train: Entries, dev: Entries | None, settings: Any, folder: Path) -> None:
        """Learn every target of `train` and save into `folder`, going on from what is there."""

    def load(self, folder: Path, settings: Any, dimensions_or_candidates: Any, /) -> Predictor:
        """Open what `train` saved. It gets the candidates if its track has those."""


def import_system(name: str) -> System:
    """Only listed modules, so that a name in someone's model cannot run anything else."""
    if name not in BUILT_IN:
        raise InputError(f"unknown system {quoted(name)}; choose from {listed(BUILT_IN)}")
    return cast(System, importlib.import_module(f"{__name__}.{name.replace('-', '_')}"))
