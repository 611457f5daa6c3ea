"""The scores file that the platforms read."""

import re
from pathlib import Path

from codwoe_kit.files.output.atomic import write_json, write_text
from codwoe_kit.files.output.ownership import Purpose, is_replaceable
from codwoe_kit.scoring.results import Scores
from codwoe_kit.tracks import METRICS

_KEY = rf"(?:[a-z]+_)?(?:{'|'.join(METRICS)})_[\w.+-]+"
_SCORES = re.compile(rf'(?:{_KEY}: -?\d+\.\d{{10}}\n)+|{{(?:\n "{_KEY}": [-+.\de]+,?)+\n}}\n')
"""Just what `write_scores` writes."""


def write_scores(path: Path, scores: Scores) -> None:
    """`key: value` lines, or the flat map that Codabench reads if the name ends in .json."""
    if path.suffix.lower() == ".json":
        write_json(path, dict(scores))
    else:
        write_text(path, "".join(f"{key}: {value:.10f}\n" for key, value in scores.items()))


def _holds_scores(path: Path) -> bool:
    if path.stat().st_size >= 2**20:
        return False
    return bool(_SCORES.fullmatch(path.read_text(encoding="utf-8", errors="replace")))


SCORES_FILE = Purpose("a scores file", _holds_scores, suffixes=(".txt", ".json"))


def remove_scores(path: Path) -> None:
    """Remove an earlier upload's scores, lest they pass for a refused one's. Other files stay."""
    if path.is_file() and path.stat().st_size and is_replaceable(path, SCORES_FILE):
        path.unlink()
