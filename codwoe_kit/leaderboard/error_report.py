"""One submission's errors as an HTML page, for whoever holds the gold: it shows the answers."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from codwoe_kit.errors import safe_excerpt
from codwoe_kit.files.items.entries import Entries
from codwoe_kit.files.output.ownership import Purpose
from codwoe_kit.leaderboard.page import render
from codwoe_kit.scoring.ranking import Floats
from codwoe_kit.scoring.report import cells
from codwoe_kit.scoring.results import Result, Scores
from codwoe_kit.tracks.common.gold import Gold
from codwoe_kit.tracks.common.uploads import Submission
from codwoe_kit.tracks.words import MEDIAN_RANK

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
    plots: list[Histogram]
    tables: dict[str, list[dict[str, str]]]


def _is_report(path: Path) -> bool:
    with path.open("rb") as stream:
        start = stream.read(2**24)
    return b"<title>Error report</title>" in start and b"<code>codwoe-kit:" in start


ERROR_REPORT = Purpose("an error report", _is_report, suffixes=(".html", ".htm"))


def error_report(submission: Submission, gold: Gold, scores: Scores) -> str:
    results = {(result.part, result.target): result for result in scores.results}
    sections = [
        _section(file, gold.entries[file.part], results[file.part, target])
        for file in submission.files
        for target in file.columns
        if (file.part, target) in results
    ]
    return render("error_report.html", sections=sections, signature=scores.signature)


def _section(file: Entries, truth: Entries, result: Result) -> Section:
    ranks, headings = result.per_item.get(MEDIAN_RANK.key), (m.heading for m in result.metrics)
    tables, plots = {each or "Scores": [cells(result, each)] for each in headings}, []
    columns = {} if ranks is None else {"word's rank": [f"{rank:,.0f}" for rank in ranks]}
    if result.target in file.vectors:
        predicted, right = file.vectors[result.target], truth.vectors[result.target]
        badness = np.square(predicted - right).sum(1)
        lengths = {"predicted": np.linalg.norm(predicted, axis=1)}
        lengths["gold"] = np.linalg.norm(right, axis=1)
        tables["Loss and magnitudes"] = [
            _spread(name, values) for name, values in {"loss": badness, **lengths}.items()
        ]
        plots.append(_losses(badness))
        for name, values in {"loss": badness, "magnitude": lengths["predicted"]}.items():
            columns[name] = [f"{value:.4g}" for value in values]
    else:
        first, answers = result.metrics[0], file.columns[result.target]
        values = result.per_item[first.key]
        badness = np.array([first.cost(first.aggregate(row)) for row in values[:, None]])
        texts = (", ".join(each[:5]) if isinstance(each, list) else each for each in answers)
        columns["answer"] = [safe_excerpt(text, 200) for text in texts]
    if ranks is not None:
        counts = np.histogram(ranks, [*_RANK_EDGES, np.inf])[0].tolist()
        caption = "Items by their word's rank, from 0. The last bar holds all beyond."
        plots.append(Histogram(counts, list(map(str, _RANK_EDGES)), caption))
    tables["Worst words" if any(truth.headwords) else "Worst items"] = [
        {"word": word, "id": truth.ids[row]} | {name: each[row] for name, each in columns.items()}
        for word, row in _worst(badness, truth)
    ]
    return Section(f"{result.part} / {result.target}", plots, tables)


def _losses(losses: Floats) -> Histogram:
    top = float(np.quantile(losses, 0.99)) or 1.0
    counts, edges = np.histogram(losses.clip(max=top), _BINS, (0, top))
    labels = [f"{edge:.3g}" * (n % 8 == 0) for n, edge in enumerate(edges[:-1])]
    caption = "Items by loss, the squared L2 distance. The last bar also holds the worst 1%."
    return Histogram(counts.tolist(), labels, caption)


def _spread(name: str, values: Floats) -> dict[str, str]:
    figures = {"mean": values.mean(), "median": np.median(values)}
    figures |= {"99th percentile": np.quantile(values, 0.99), "largest": values.max()}
    return {"": name} | {key: f"{value:.4g}" for key, value in figures.items()}


def _worst(badness: Floats, truth: Entries) -> Iterator[tuple[str, int]]:
    """Each word once, by its worst item."""
    words, seen = truth.headwords, set[str]()
    for row in np.argsort(-badness, kind="stable").tolist():
        if (name := words[row] or truth.ids[row]) not in seen and len(seen) < _WORST:
            seen.add(name)
            yield words[row] or "", row
