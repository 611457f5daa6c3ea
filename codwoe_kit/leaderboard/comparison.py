"""Systems side by side: each one's difference from the first, with an interval and a test."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np

from codwoe_kit.errors import InputError, collecting, plural, quoted, safe_excerpt
from codwoe_kit.extras import naming_missing_extra
from codwoe_kit.files.display import html_table
from codwoe_kit.files.items.array_like import is_several
from codwoe_kit.files.items.entries import VECTORS
from codwoe_kit.files.items.in_memory import Data
from codwoe_kit.leaderboard.text_tables import BOUGHT, LATEX_PREAMBLE, Cell, Heading, TextTable
from codwoe_kit.scoring import statistics
from codwoe_kit.scoring.metrics import Metric
from codwoe_kit.scoring.report import plain_table
from codwoe_kit.scoring.results import Result
from codwoe_kit.scoring.statistics import ALPHA, Difference
from codwoe_kit.tracks import TRACKS
from codwoe_kit.tracks.common.gold import Gold, load_gold
from codwoe_kit.tracks.common.scoring import AnyGold, named_metrics, score

if TYPE_CHECKING:
    from pandas import DataFrame

FORMAT_VERSION = 1
_USUAL = [
    m.key for t in TRACKS.values() for m in t.board_metrics if m in (*t.deciding, t.cross_check)
]


@dataclass(frozen=True)
class Compared:
    """One system on one metric."""

    system: str
    language: str
    target: str
    metric: Metric
    scores: Sequence[float]
    """One for each run."""
    against: str
    difference: Difference | None
    """None for the system that the others are held against."""

    @property
    def score(self) -> float:
        return float(np.mean(self.scores))

    @property
    def spread(self) -> float | None:
        return float(np.std(self.scores, ddof=1)) if self.scores[1:] else None

    @property
    def verdict(self) -> str:
        if not self.difference:
            return ""
        if self.difference.p >= ALPHA:
            return "not significant"
        return "better" if self.metric.cost(self.difference.value) < 0 else "worse"

    @property
    def text(self) -> str:
        figures = [self.score] if self.spread is None else [self.score, self.spread]
        return " ± ".join(f"{figure:.{self.metric.decimals}f}" for figure in figures)


@dataclass(frozen=True, repr=False)
class Comparison:
    """Prints as a table. Make one with `compare`."""

    rows: Sequence[Compared]
    signature: str
    notes: Sequence[str]

    def records(self) -> list[dict[str, Any]]:
        keys = "difference", "low", "high", "p"
        return [
            {"language": r.language, "target": r.target, "metric": r.metric.key, "system": r.system}
            | {"runs": len(r.scores), "score": r.score, "std": r.spread, "against": r.against}
            | dict(zip(keys, r.difference or [None] * len(keys), strict=True))
            | {"verdict": r.verdict}
            for r in self.rows
        ]

    def to_pandas(self) -> "DataFrame":
        """A row for each target, metric and system."""
        with naming_missing_extra():
            from pandas import DataFrame

        numbers = dict.fromkeys(("std", "difference", "low", "high", "p"), float)
        return DataFrame(self.records()).astype(numbers)

    def to_latex(self) -> str:
        """For each target, a table with a row for each system."""
        tables = (_for_paper(rows, self._method).as_latex() for _, rows in self._tables())
        return "\n\n".join([LATEX_PREAMBLE, *tables]) + "\n"

    def __repr__(self) -> str:
        labels = "metric", "system", "verdict"
        tables = (f"{title}\n{plain_table(_texts(rows), labels)}" for title, rows in self._tables())
        return "\n\n".join([*tables, "\nnote: ".join([self._method, *self.notes])])

    def _repr_html_(self) -> str:
        rows = [{"": title} | row for title, each in self._tables() for row in _texts(each)]
        return html_table(rows, " ".join(["Lower is better under (-).", self._method, *self.notes]))

    def _tables(self) -> Iterator[tuple[str, list[Compared]]]:
        for title, rows in groupby(self.rows, lambda row: f"{row.language} / {row.target}"):
            yield title, list(rows)

    @property
    def _method(self) -> str:
        text = f"Differences are from the first system, with paired tests at the {ALPHA:.0%} level "
        text += "and Holm's correction within each metric."
        if any(row.scores[1:] for row in self.rows):
            text += " ± is the standard deviation over a system's runs, which the tests allow for."
        return text


def compare(
    systems: Mapping[str, Data | Sequence[Data]],
    gold: AnyGold,
    *,
    metrics: str | Iterable[str] | None = None,
) -> Comparison:
    """Hold each system's predictions against the first's. A list holds a system's seeds."""
    if not isinstance(systems, Mapping) or not systems:
        raise InputError("pass the systems by name: compare({'baseline': ..., 'mine': ...}, gold)")
    keys = _USUAL if metrics is None else [metric.key for metric in named_metrics(metrics)]
    prepared, problems, notes = load_gold(gold), list[str](), list[str]()
    tables: dict[tuple[str, str], dict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for system, given in systems.items():
        name, runs, own = (
            safe_excerpt(system, 255),
            given if is_several(given) and not _are_texts(given, prepared) else [given],
            list[str](),
        )
        for run in runs:
            with collecting(own):
                scores = score(run, prepared, metrics=keys)
                notes += scores.remarks
                for result in scores.results:
                    tables[result.part, result.target][name].append(result)
        problems += [f"{quoted(name)}: {problem}" for problem in own]
        notes += [
            f"{quoted(name)} answers {' / '.join(key)} in only {plural(len(table[name]), 'run')}"
            for key, table in tables.items()
            if 0 < len(table.get(name, ())) < len(runs)
        ]
    if problems:
        raise InputError(*dict.fromkeys(problems))
    rows = [row for key in sorted(tables) for row in _compare_on(prepared, *key, tables[key])]
    signature = prepared.signature({p for p, _ in tables}, {prepared.track_of(*k) for k in tables})
    return Comparison(rows, signature, list(dict.fromkeys(notes)))


def _are_texts(given: Sequence[Any], gold: Gold) -> bool:
    """One system's answers, and not the paths of its runs."""
    tracks = (track for own in gold.tracks.values() for track in own)
    if not any(track.answer_key != VECTORS and not track.candidates for track in tracks):
        return False
    texts = [each for each in given if isinstance(each, str)]
    return len(texts) == len(given) and not all(map(os.path.exists, texts))


def _compare_on(
    gold: Gold, part: str, target: str, runs: Mapping[str, Sequence[Result]]
) -> Iterator[Compared]:
    first, clusters = next(iter(runs)), gold.resampling_clusters(part, target)
    for metric in runs[first][0].metrics:
        values = [[result.per_item[metric.key] for result in each] for each in runs.values()]
        differences = [None, *statistics.differences(values, clusters, metric.aggregate)]
        for (name, each), difference in zip(runs.items(), differences, strict=True):
            scores = [result.means[metric.key] for result in each]
            yield Compared(name, part, target, metric, scores, first, difference)


def _texts(rows: Sequence[Compared]) -> list[dict[str, str]]:
    texts = []
    for row in rows:
        figures = ["", "", ""]
        if found := row.difference:
            value, low, high = (f"{each:+.{row.metric.decimals}f}" for each in found[:3])
            figures = [
                value,
                f"[{low}, {high}]",
                "< 0.001" if found.p < 0.001 else f"{found.p:.3f}",
            ]
        texts.append(
            {
                "metric": "" if found else row.metric.directed_title,
                "system": row.system,
                "score": row.text,
            }
            | dict(zip(("difference", "95% interval", "p"), figures, strict=True))
            | {"verdict": row.verdict}
        )
    return texts


def _for_paper(rows: Sequence[Compared], method: str) -> TextTable:
    headings, cells = [Heading("system")], {row.system: [Cell(row.system)] for row in rows}
    for metric, group in groupby(rows, lambda row: row.metric):
        own = list(group)
        best = min(metric.cost(row.score) for row in own)
        headings.append(Heading(metric.title, True, metric.lower_is_better))
        for row in own:
            cell = Cell(row.text, row.score, bold=metric.cost(row.score) == best)
            differs = row.verdict in ("better", "worse")
            cells[row.system].append(replace(cell, mark=BOUGHT) if differs else cell)
    caption = (
        f"Scores for {rows[0].language} / {rows[0].target}. The best is in bold, and {BOUGHT} "
        f"marks a significant difference. {method}"
    )
    return TextTable(headings, list(cells.values()), caption)
