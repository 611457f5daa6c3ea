"""Scores as a table for people, as JSON for programs, and as the platforms' scores file."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from codwoe_kit.errors import shown
from codwoe_kit.files.output import write_json, write_text
from codwoe_kit.scoring.metrics import METRICS
from codwoe_kit.scoring.scores import Scores

FORMAT_VERSION = 1

_SCORE_LINE = re.compile(rf'\s*"?(?:{"|".join(METRICS)})_[\w.+-]+"?: ?[-+.\de]+,?|[{{}}]')


def as_table(scores: Mapping[str, Scores], by: Sequence[str] = ()) -> str:
    """One row for each system, language and target; then the first's breakdowns."""
    first = next(iter(scores.values()))
    tables = [_table(scores, "system"), *(_table(first.by(label), label) for label in by)]
    return "\n\n".join([*tables, f"signature: {first.signature}"])


def _table(scores: Mapping[str, Scores], title: str) -> str:
    """A lone unnamed system gets no column."""
    from tabulate import tabulate

    rows = [
        ({title: shown(system)} if system else {})
        | {"lang": result.language, "target": result.target, "items": str(len(result.ids))}
        | {_heading(metric): f"{value:.6f}" for metric, value in result.means.items()}
        for system, each in scores.items()
        for result in each.results
    ]
    rows.sort(key=lambda row: (row["lang"], row["target"]))
    align = ["left" if key in (title, "lang", "target") else "right" for key in rows[0]]
    return tabulate(rows, headers="keys", disable_numparse=True, colalign=align)


def _heading(key: str) -> str:
    return f"{METRICS[key].title} ({'-' if METRICS[key].lower_is_better else '+'})"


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


def remove_scores(path: Path) -> None:
    """Remove an earlier upload's scores, lest they pass for a refused one's. Other files stay."""
    if path.is_file() and path.stat().st_size < 2**20:
        lines = path.read_text(encoding="utf-8", errors="replace").splitlines()
        if all(map(_SCORE_LINE.fullmatch, lines)):
            path.unlink()
