"""One submission's errors as an HTML page, for whoever holds the gold: it shows the answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from codwoe_kit.errors import safe_excerpt
from codwoe_kit.files.items.columns import Vectors
from codwoe_kit.files.output.ownership import Purpose
from codwoe_kit.leaderboard.item_errors import ItemErrors
from codwoe_kit.leaderboard.page import render
from codwoe_kit.scoring.metrics import Metric
from codwoe_kit.scoring.ranking import Floats
from codwoe_kit.tracks.common.gold import Gold
from codwoe_kit.tracks.common.uploads import Submission

_WORST = 20
_BINS = 40
_RANK_EDGES = (0, 1, 10, 100, 1000)


@dataclass(frozen=True)
class Histogram:
    counts: list[int]
    edges: list[str]
    """The label at the left of each bar, or nothing."""
    caption: str


@dataclass(frozen=True)
class Section:
    title: str
    key: str
    plots: list[Histogram]
    tables: dict[str, list[dict[str, str]]]


def _is_report(path: Path) -> bool:
    with path.open("rb") as stream:
        start = stream.read(2**24)
    return b"<title>Error report</title>" in start and b"<code>codwoe-kit:" in start


ERROR_REPORT = Purpose("an error report", _is_report, suffixes=(".html", ".htm"))


def error_report(
    name: str, submission: Submission, gold: Gold, found: Sequence[ItemErrors], signature: str
) -> str:
    vectors = {(f.part, key): each for f in submission.files for key, each in f.vectors.items()}
    sections = []
    for errors in found:
        part, target = errors.result.part, errors.result.target
        sections.append(section := _section(errors))
        if (part, target) in vectors:
            _add_losses(section, vectors[part, target], gold.entries[part].vectors[target])
    return render("error_report.html", name=name, sections=sections, signature=signature)


def _section(errors: ItemErrors) -> Section:
    result, first = errors.result, errors.metrics[0]
    tables = {m.heading or "Scores": [result.cells(m.heading)] for m in result.metrics}
    plots = [_distribution(metric, result.item_scores(metric)) for metric in errors.metrics]
    worst: dict[str, dict[str, Any]] = {}
    for row in errors.rows:  # each word once, by its worst item
        worst.setdefault(row["word"] or row["id"], row)
    rows = list(worst.values())[:_WORST]
    shown = [key for key in rows[0] if key not in ("language", "target")]
    shown = [key for key in shown if any(row[key] != "" for row in rows)]
    title = f"The {len(rows)} worst, by {first.item_title or first.title}"
    tables[title] = [{key: _text(row[key]) for key in shown} for row in rows]
    key = [f"{m.capitalised}: {m.meaning[0].lower()}{m.meaning[1:]}." for m in errors.metrics]
    return Section(f"{result.part} / {result.target}", " ".join(key), plots, tables)


def _text(value: str | float) -> str:
    if isinstance(value, str):
        return safe_excerpt(value, 300)
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _distribution(metric: Metric, values: Floats) -> Histogram:
    better = "Lower" if metric.lower_is_better else "Higher"
    caption = f"Items by {metric.item_title or metric.title}. {better} is better."
    if values.max() > 1 and not (values % 1).any():  # places, most of which are small
        counts = np.histogram(values, [*_RANK_EDGES, np.inf])[0].tolist()
        return Histogram(counts, list(map(str, _RANK_EDGES)), f"{caption} The last bar is open.")
    return _histogram(values, min(0, np.floor(values.min())), max(1, values.max()), caption)


def _add_losses(section: Section, predicted: Vectors, right: Vectors) -> None:
    losses = np.square(predicted - right, dtype=np.float64).sum(1)
    section.tables["Loss and magnitudes"] = [
        _spread("loss", losses),
        _spread("predicted", np.linalg.norm(predicted, axis=1)),
        _spread("gold", np.linalg.norm(right, axis=1)),
    ]
    top = float(np.quantile(losses, 0.99)) or 1.0
    caption = "Items by loss, the squared L2 distance. The last bar also holds the worst 1%."
    section.plots.append(_histogram(losses.clip(max=top), 0, top, caption))


def _histogram(values: Floats, low: float, high: float, caption: str) -> Histogram:
    counts, edges = np.histogram(values, _BINS, (low, high))
    labels = [f"{edge:.3g}" * (n % 8 == 0) for n, edge in enumerate(edges[:-1])]
    return Histogram(counts.tolist(), labels, caption)


def _spread(name: str, values: Floats) -> dict[str, str]:
    figures = {"mean": values.mean(), "median": np.median(values)}
    figures |= {"99th percentile": np.quantile(values, 0.99), "largest": values.max()}
    return {"": name} | {key: f"{value:.4g}" for key, value in figures.items()}
