"""What a system is: a module with a `Settings` dataclass and the functions `train` and `load`."""

import importlib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol, cast

from codwoe_kit.errors import InputError, listed, safe_excerpt
from codwoe_kit.files.items.columns import Vectors
from codwoe_kit.files.items.entries import Entries

Predictor = Callable[[Sequence[str]], Mapping[str, Vectors]]
"""From glosses to a matrix for each target."""
WordRanker = Callable[[Sequence[str], int], Sequence[Sequence[str]]]
"""From glosses and a count to that many distinct candidates for each, best first."""

BUILT_IN: tuple[str, ...] = ("transformer", "rosetta-stone", "qamosy", "abed", "uwb", "ranker")
BUILT_IN += ("mean-vectors", "bert", "t5")


class System(Protocol):
    Settings: type[Any]
    """May have a method `remark(track)`, whose text is shown beside the results."""

    def train(self, train: Entries, dev: Entries | None, settings: Any, folder: Path) -> None:
        """Learn every target of `train` and save into `folder`, going on from what is there."""

    def load(self, folder: Path, settings: Any, dimensions: Mapping[str, int]) -> Predictor:
        """Open what `train` saved."""


class WordSystem(Protocol):
    """What a system has in place of `load` if its settings' `ranks_words` is true."""

    def load_ranker(self, folder: Path, settings: Any, candidates: Sequence[str]) -> WordRanker: ...


def ranks_words(settings: Any) -> bool:
    return getattr(settings, "ranks_words", False) is True


def import_system(name: str) -> System:
    """Only listed modules, so that a name in someone's model cannot run anything else."""
    if name not in BUILT_IN:
        raise InputError(f"unknown system '{safe_excerpt(name)}'; choose from {listed(BUILT_IN)}")
    return cast(System, importlib.import_module(f"codwoe_kit.systems.{name.replace('-', '_')}"))
