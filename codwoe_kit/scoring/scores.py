"""Scores a submission against gold."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from codwoe_kit.errors import InputError, listed, shown
from codwoe_kit.files.arrays import Arrays, Items, table_from_memory
from codwoe_kit.files.entries import Entries
from codwoe_kit.files.submissions import Submission, Upload, check_upload, read_upload
from codwoe_kit.scoring.gold import Gold, PathLike, load_gold
from codwoe_kit.scoring.metrics import choose_metrics
from codwoe_kit.scoring.ranking import Floats
from codwoe_kit.version import __version__


@dataclass(frozen=True, eq=False)
class Result:
    """The scores for one language and target."""

    language: str
    target: str
    ids: Sequence[str]
    per_item: Mapping[str, Floats]
    """For each metric, one value for each of `ids`."""
    labels: Mapping[str, Sequence[str | None]]
    """What the gold says of each item: its `step` and its `pos`."""

    @property
    def means(self) -> dict[str, float]:
        return {metric: float(values.mean()) for metric, values in self.per_item.items()}

    def by(self, label: str) -> dict[str, "Result"]:
        """The items of each `step` or `pos`, still ranked among all the gold items."""
        if not any(self.labels.get(label, ())):
            raise InputError(f"the gold for '{self.language}' does not record '{shown(label)}'")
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

    def __init__(self, results: Sequence[Result], signature: str, notes: Sequence[str]) -> None:
        self.results = results
        self.signature = signature
        self.notes = notes
        self._values = {
            f"{metric}_{result.language}_{result.target}": value
            for result in results
            for metric, value in result.means.items()
        }

    def by(self, label: str) -> dict[str, "Scores"]:
        groups: dict[str, list[Result]] = {}
        for result in self.results:
            for value, part in result.by(label).items():
                groups.setdefault(value, []).append(part)
        return {value: Scores(parts, self.signature, ()) for value, parts in groups.items()}

    def __getitem__(self, key: str) -> float:
        return self._values[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return f"Scores({self._values}, signature={self.signature!r})"


def score(
    submission: PathLike | Arrays | Items,
    gold: Gold | PathLike | Arrays | Items,
    *,
    metrics: Iterable[str] | None = None,
) -> Scores:
    """Score a file, folder or zip, a list of items, or `{target: matrix}` in the gold's order.

    Raises `InputError` with every cause, or its subclass `GoldError` if the gold is at fault.
    """
    if isinstance(submission, str | os.PathLike):
        upload = read_upload(Path(submission))
        if not upload.tables:
            raise InputError(*upload.unreadable)
        if not isinstance(gold, Gold):
            gold = load_gold(gold, only={table.language for table in upload.tables})
    else:
        gold = gold if isinstance(gold, Gold) else load_gold(gold)
        if isinstance(submission, Mapping) and len(gold.entries) > 1:
            raise InputError(f"matrices need the gold of one language, not {listed(gold.entries)}")
        first = next(iter(gold.entries.values()))
        table = table_from_memory(
            "the submission", submission, language=first.language, ids=first.ids
        )
        upload = Upload([table])
    checked = check_upload(upload, gold.expected())
    del upload  # reordered vectors are copies: free the first
    return score_checked(checked, gold, metrics)


def score_constant(train: Entries, gold: Gold) -> Scores:
    """The scores of predicting `train`'s mean vector for every item: the floor to beat."""
    ids = gold.entries[train.language].ids
    means = {target: vectors.mean(axis=0) for target, vectors in train.vectors.items()}
    vectors = {key: np.broadcast_to(mean, (len(ids), len(mean))) for key, mean in means.items()}
    return score_checked(Submission([Entries(train.language, ids, vectors)], ()), gold)


def score_checked(
    submission: Submission, gold: Gold, metrics: Iterable[str] | None = None
) -> Scores:
    chosen = choose_metrics(metrics)
    results = []
    for file in submission.files:
        for target, predicted in file.vectors.items():
            comparison = gold.compare(file.language, target, predicted)
            per_item = {metric.key: metric.per_item(comparison) for metric in chosen}
            labels = gold.entries[file.language].texts
            results.append(Result(file.language, target, file.ids, per_item, labels))
    results.sort(key=lambda result: (result.language, result.target))
    return Scores(results, signature(gold, {each.language for each in results}), submission.notes)


def signature(gold: Gold, languages: Collection[str]) -> str:
    items = sum(len(gold.entries[language]) for language in languages)
    return (
        f"codwoe-kit:{__version__}|gold:{gold.fingerprint(languages)}|items:{items}|ties:at-least"
    )
