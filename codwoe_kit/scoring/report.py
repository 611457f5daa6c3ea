"""Scores as a table for people, as JSON for programs, and as the platforms' scores file."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np

from codwoe_kit.errors import safe_excerpt
from codwoe_kit.files.output.atomic import write_json, write_text
from codwoe_kit.files.output.ownership import Purpose, is_replaceable
from codwoe_kit.scoring.metrics import ALL_METRICS, COMMON_METRICS, METRICS, WORD_METRICS
from codwoe_kit.scoring.scores import Scores

FORMAT_VERSION = 1

_FAMILIES = (("", METRICS), ("", WORD_METRICS), ("The commonest words:\n", COMMON_METRICS))
_KEY = rf"(?:{'|'.join(ALL_METRICS)})_[\w.+-]+"
_SCORES = re.compile(rf'(?:{_KEY}: -?\d+\.\d{{10}}\n)+|{{(?:\n "{_KEY}": [-+.\de]+,?)+\n}}\n')
"""Just what `write_scores` writes."""


def as_table(scores: Mapping[str, Scores], by: Sequence[str] = ()) -> str:
    """One row for each system, language and target; then the first's breakdowns."""
    first = next(iter(scores.values()))
    parts = [(scores, "system"), *((first.by(label), label) for label in by)]
    tables = [
        heading + plain_table(rows, labels=(title, "lang", "target"))
        for systems, title in parts
        for heading, metrics in _FAMILIES
        if (rows := _rows(systems, title, metrics))
    ]
    return "\n\n".join([*tables, f"signature: {first.signature}"])


def plain_table(rows: Sequence[Mapping[str, str]], labels: Collection[str]) -> str:
    """The columns in `labels` are set to the left, and the others, numbers, to the right."""
    from tabulate import tabulate

    align = ["left" if key in labels else "right" for key in rows[0]]
    return tabulate(rows, headers="keys", disable_numparse=True, colalign=align)


def cells(means: Mapping[str, float]) -> dict[str, str]:
    """Under each metric's title, with the direction in which it is better."""
    return {
        f"{metric.title} ({'-' if metric.lower_is_better else '+'})": (
            f"{value:.1f}" if metric.median else f"{value:.6f}"
        )
        for metric, value in ((ALL_METRICS[key], value) for key, value in means.items())
    }


def _rows(
    scores: Mapping[str, Scores], title: str, metrics: Collection[str]
) -> list[dict[str, str]]:
    """A lone unnamed system gets no column."""
    rows = []
    for system, each in scores.items():
        for result in each.results:
            if means := {key: value for key, value in result.means.items() if key in metrics}:
                count = np.count_nonzero(~np.isnan(result.per_item[next(iter(means))]))
                names = {"lang": result.language, "target": result.target, "items": str(count)}
                rows.append(
                    ({title: safe_excerpt(system)} if system else {}) | names | cells(means)
                )
    return sorted(rows, key=lambda row: (row["lang"], row["target"]))


def as_json(scores: Scores, by: Sequence[str] = ()) -> dict[str, object]:
    report = {"format_version": FORMAT_VERSION, "signature": scores.signature, "scores": {**scores}}
    parts = {label: {k: _part(each) for k, each in scores.by(label).items()} for label in by}
    return report | ({"by": parts} if by else {})


def _part(scores: Scores) -> dict[str, object]:
    return {
        "items": {each.language: len(each.ids) for each in scores.results},
        "scores": {**scores},
    }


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
