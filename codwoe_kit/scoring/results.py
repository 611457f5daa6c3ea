"""Scores, with their per-item results."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import TYPE_CHECKING

import numpy as np

from codwoe_kit.errors import InputError, listed, quoted
from codwoe_kit.extras import naming_missing_extra
from codwoe_kit.files.display import html_table
from codwoe_kit.scoring.metrics import Metric
from codwoe_kit.scoring.ranking import Floats

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The scores for one language and target."""

    language: str
    target: str
    ids: Sequence[str]
    per_item: Mapping[str, Floats]
    """For each metric, one value for each of `ids`."""
    labels: Mapping[str, Sequence[str | None]]
    """What the gold says of each item: its `word`, `gloss`, `pos` and `step`."""
    metrics: Sequence[Metric]
    part: str
    """The language, with the subtask if the gold has several in that language: ar-clrd."""
    key_ending: str
    """What follows the metric in its keys: ar_sgns."""

    @property
    def means(self) -> dict[str, float]:
        """Each metric's score, by its own aggregation, if any item counts for it."""
        counted = {metric: self.counted(metric) for metric in self.metrics}
        return {metric.key: metric.aggregate(each) for metric, each in counted.items() if len(each)}

    def counted(self, metric: Metric) -> Floats:
        """Without the items whose value is NaN."""
        values = self.per_item[metric.key]
        return values[~np.isnan(values)] if values.ndim == 1 else values

    def item_scores(self, metric: Metric) -> Floats:
        """One number for each item, even where the metric keeps a row of counts."""
        values = self.per_item[metric.key]
        return values if values.ndim == 1 else np.array([*map(metric.aggregate, values[:, None])])

    def cells(self, heading: str | None = None) -> dict[str, str]:
        """Under each metric's title, with the direction in which it is better."""
        means = self.means
        return {
            metric.directed_title: (
                f"{means[metric.key]:.{metric.decimals if metric.decimals < 4 else 6}f}"
            )
            for metric in self.metrics
            if metric.key in means and heading in (None, metric.heading)
        }

    def to_pandas(self) -> "DataFrame":
        """A row for each item, and a column for each metric's key."""
        with naming_missing_extra():
            from pandas import DataFrame

        about = {"id": self.ids, "language": self.part, "target": self.target}
        labels = {key: each for key, each in self.labels.items() if any(each)}
        return DataFrame(about | labels | {m.key: self.item_scores(m) for m in self.metrics})

    def __repr__(self) -> str:
        means = ", ".join(f"{key}={value:.4g}" for key, value in self.means.items())
        return f"<Result for {self.part} / {self.target}, {len(self.ids):,} items: {means}>"

    def _repr_html_(self) -> str:
        return Scores([self], "", ())._repr_html_()

    def by(self, label: str) -> dict[str, "Result"]:
        """The items of each `step` or `pos`, still ranked among all the gold items."""
        if not any(self.labels.get(label, ())):
            raise InputError(f"the gold for '{self.part}' does not record {quoted(label)}")
        groups: dict[str, list[int]] = {}
        for row, value in enumerate(self.labels[label]):
            groups.setdefault(value or "(none)", []).append(row)
        return {
            value: replace(
                self,
                ids=[self.ids[row] for row in rows],
                per_item={metric: values[rows] for metric, values in self.per_item.items()},
                labels={key: [each[row] for row in rows] for key, each in self.labels.items()},
            )
            for value, rows in sorted(groups.items())
        }


class Scores(Mapping[str, float]):
    """Maps the official score keys, such as `rnk_ar_sgns`, to their values."""

    def __init__(
        self,
        results: Sequence[Result],
        signature: str,
        notes: Sequence[str],
        left_out: Mapping[str, str] | None = None,
    ) -> None:
        self.results = results
        self.signature = signature
        self.notes = notes
        self.left_out = dict(left_out or {})
        """For each metric that could not be computed, a sentence that says why."""
        self._values = {
            f"{metric}_{result.key_ending}": value
            for result in results
            for metric, value in result.means.items()
        }

    @property
    def remarks(self) -> list[str]:
        return [*self.notes, *self.left_out.values()]

    def by(self, label: str) -> dict[str, "Scores"]:
        groups: dict[str, list[Result]] = {}
        for result in self.results:
            for value, part in result.by(label).items():
                groups.setdefault(value, []).append(part)
        return {value: Scores(parts, self.signature, ()) for value, parts in groups.items()}

    def __getitem__(self, key: str) -> float:
        if key not in self._values:
            reasons = (why for metric, why in self.left_out.items() if str(key).startswith(metric))
            raise KeyError(f"{key}; {next(reasons, f'the keys are {listed(self._values)}')}")
        return self._values[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        values = ", ".join(f"{key}={value:.4g}" for key, value in self.items())
        return "\nnote: ".join([f"Scores({values})", *self.remarks])

    def _repr_html_(self) -> str:
        rows = []
        for result in self.results:
            about = {"lang": result.part, "target": result.target}
            for heading, metric in {metric.heading: metric for metric in result.metrics}.items():
                count = {"items": f"{len(result.counted(metric)):,}"}
                rows.append(about | count | result.cells(heading))
        return html_table(rows, " ".join(["Lower is better under (-).", *self.remarks]))

    def to_pandas(self) -> "DataFrame":
        """A row for each item and target, and a column for each metric's key."""
        tables = [result.to_pandas() for result in self.results]
        return import_module("pandas").concat(tables, ignore_index=True)
