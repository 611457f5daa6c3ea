"""Reverse-dictionary shared tasks: the public Python API. See docs/python.md."""

from codwoe_kit.arabic.normalising import normalise
from codwoe_kit.arabic.stemming import Stemmer, load_stemmer
from codwoe_kit.errors import GoldError, InputError
from codwoe_kit.scoring.results import Result, Scores
from codwoe_kit.scoring.vocabulary import Vocabulary, load_vocabulary
from codwoe_kit.tracks.common.checking import check_format
from codwoe_kit.tracks.common.gold import Gold, load_gold
from codwoe_kit.tracks.common.scoring import score
from codwoe_kit.version import __version__

__all__ = [
    "Gold",
    "GoldError",
    "InputError",
    "Result",
    "Scores",
    "Stemmer",
    "Vocabulary",
    "__version__",
    "check_format",
    "load_gold",
    "load_stemmer",
    "load_vocabulary",
    "normalise",
    "score",
]
