"""Scores a submission against gold."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from codwoe_kit.errors import InputError, listed, plural, safe_excerpt
from codwoe_kit.files import limits
from codwoe_kit.files.items.entries import Entries
from codwoe_kit.files.items.in_memory import Arrays, Items, table_from_memory
from codwoe_kit.files.ranked import WORDS
from codwoe_kit.files.submissions import Submission, Upload, check_upload, read_upload
from codwoe_kit.scoring.gold import LABELS, Gold, PathLike, load_gold
from codwoe_kit.scoring.metrics import Placing, averages, choose_metrics, word_values
from codwoe_kit.scoring.ranking import Floats
from codwoe_kit.scoring.vocabulary import Vocabulary, rank_in_lists, rank_in_vocabulary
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
    absent_rank: float = np.inf
    """The word rank that stands for a word that was not there at all."""

    @property
    def means(self) -> dict[str, float]:
        """Each metric's score: the mean of its values, or for a median rank their median."""
        return averages(self.per_item, self.absent_rank)

    def by(self, label: str) -> dict[str, "Result"]:
        """The items of each `step` or `pos`, still ranked among all the gold items."""
        if not any(self.labels.get(label, ())):
            raise InputError(
                f"the gold for '{self.language}' does not record '{safe_excerpt(label)}'"
            )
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
    vocabulary: Vocabulary | None = None,
) -> Scores:
    """Score a file, folder or zip, a list of items, or `{target: matrix}` in the gold's order.

    With `vocabulary`, each vector is also ranked among all of its words.
    Raises `InputError` with every cause, or its subclass `GoldError` if the gold is at fault.
    """
    return score_checked(*read_both(submission, gold), metrics, vocabulary)


def read_both(
    submission: PathLike | Arrays | Items, gold: Gold | PathLike | Arrays | Items
) -> tuple[Submission, Gold]:
    if isinstance(submission, str | os.PathLike):
        upload = read_upload(Path(submission))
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
    return check_upload(upload, gold.expected()), gold


def score_mean_vector(gold: Gold, language: str, targets: Iterable[str]) -> Scores:
    """The scores of predicting the gold's mean vector for every item: the floor to beat."""
    truth = gold.entries[language]
    matrices = {target: truth.vectors[target] for target in targets}
    vectors = {key: np.broadcast_to(v.mean(axis=0), v.shape) for key, v in matrices.items()}
    return score_checked(Submission([Entries(language, truth.ids, vectors)], ()), gold)


def score_checked(
    submission: Submission,
    gold: Gold,
    metrics: Iterable[str] | None = None,
    vocabulary: Vocabulary | None = None,
) -> Scores:
    chosen = choose_metrics(metrics)
    if vocabulary and metrics is None:
        chosen += choose_metrics(["L2"])
    if vocabulary and len({file.language for file in submission.files}) > 1:
        raise InputError("a vocabulary is of one language; score one language's file")
    results, notes, with_words = [], list(submission.notes), set()
    for file in submission.files:
        values: dict[str, dict[str, Floats]] = {}
        for target, predicted in file.vectors.items():
            comparison = gold.compare(file.language, target, predicted)
            values[target] = {metric.key: metric.per_item(comparison) for metric in chosen}
        absent = dict.fromkeys(values, np.inf)
        for target, placing in _place_words(file, gold, vocabulary, notes):
            absent[target] = placing.absent
            values.setdefault(target, {}).update(word_values(placing))
            with_words.add(file.language)
        texts = gold.entries[file.language].texts
        labels = {label: texts[label] for label in LABELS if label in texts}
        results += [
            Result(file.language, target, file.ids, each, labels, absent[target])
            for target, each in values.items()
        ]
    if vocabulary and not with_words:
        raise InputError("the submission does not predict the target that the vocabulary fits")
    results.sort(key=lambda result: (result.language, result.target))
    parts = [signature(gold, {each.language for each in results})]
    parts += [f"words:{gold.word_fingerprint(with_words)}"] if with_words else []
    parts += [vocabulary.signature] if vocabulary else []
    return Scores(results, "|".join(parts), notes)


def _place_words(
    file: Entries, gold: Gold, vocabulary: Vocabulary | None, notes: list[str]
) -> Iterator[tuple[str, Placing]]:
    common = None
    if vocabulary:
        rows = vocabulary.rows(gold.words(file.language), file.language)
        common = np.where((rows >= 0) & (rows < vocabulary.common), 1, np.nan)
        target = file.vectors and vocabulary.target(gold.entries[file.language].dimensions)
        if isinstance(target, str) and target in file.vectors:
            if lacking := int((rows < 0).sum()):
                notes.append(f"{plural(lacking, 'item')} ranked last: not in the vocabulary")
            ranks = rank_in_vocabulary(file.vectors[target], rows, vocabulary.vectors.matrix)
            yield target, Placing(ranks, float(len(vocabulary.vectors.matrix)), common)
    if file.ranked is not None:
        ranks = rank_in_lists(file.ranked, gold.words(file.language), file.language)
        yield WORDS, Placing(ranks, float(limits.RANKED), common)


def signature(gold: Gold, languages: Collection[str]) -> str:
    items = sum(len(gold.entries[language]) for language in languages)
    return (
        f"codwoe-kit:{__version__}|gold:{gold.fingerprint(languages)}|items:{items}|ties:at-least"
    )
