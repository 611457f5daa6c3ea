"""Reverse-dictionary shared tasks: the public Python API. See docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from codwoe_kit.arabic.normalising import normalise
from codwoe_kit.arabic.stemming import Stemmer, load_stemmer
from codwoe_kit.errors import GoldError, InputError
from codwoe_kit.scoring.results import Result, Scores
from codwoe_kit.scoring.vocabulary import Vocabulary, load_vocabulary
from codwoe_kit.tracks.common.checking import check_format, write_upload
from codwoe_kit.tracks.common.gold import Gold, load_gold
from codwoe_kit.tracks.common.loading import Split, load_split
from codwoe_kit.tracks.common.retrieval import nearest_words
from codwoe_kit.tracks.common.scoring import score
from codwoe_kit.version import __version__

if TYPE_CHECKING:
    from codwoe_kit.leaderboard.comparison import Comparison, compare
    from codwoe_kit.leaderboard.item_errors import error_table
    from codwoe_kit.lookup.index import load_index
    from codwoe_kit.runs.prediction import load_model

_ON_FIRST_USE = {
    "Comparison": "leaderboard.comparison",
    "compare": "leaderboard.comparison",
    "error_table": "leaderboard.item_errors",
    "load_index": "lookup.index",
    "load_model": "runs.prediction",
}
"""These need more than numpy, which is all that a platform has."""

__all__ = [
    "Comparison",
    "Gold",
    "GoldError",
    "InputError",
    "Result",
    "Scores",
    "Split",
    "Stemmer",
    "Vocabulary",
    "__version__",
    "check_format",
    "compare",
    "error_table",
    "load_gold",
    "load_index",
    "load_model",
    "load_split",
    "load_stemmer",
    "load_vocabulary",
    "nearest_words",
    "normalise",
    "score",
    "write_upload",
]


def __getattr__(name: str) -> Any:
    if name not in _ON_FIRST_USE:
        raise AttributeError(f"module 'codwoe_kit' has no attribute '{name}'")
    return getattr(import_module(f"{__name__}.{_ON_FIRST_USE[name]}"), name)


def __dir__() -> list[str]:
    return __all__
