"""What a submission answered for each item, worst first. It shows the gold's words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from codwoe_kit.extras import naming_missing_extra
from codwoe_kit.files.items.in_memory import Data
from codwoe_kit.files.output.ownership import Purpose
from codwoe_kit.files.spreadsheets import write_rows
from codwoe_kit.scoring.metrics import Metric
from codwoe_kit.scoring.results import Result, Scores
from codwoe_kit.scoring.vocabulary import Vocabulary
from codwoe_kit.tracks.common.gold import Gold
from codwoe_kit.tracks.common.scoring import AnyGold, read_given, score_checked
from codwoe_kit.tracks.common.uploads import Submission

if TYPE_CHECKING:
    from pandas import DataFrame

ANSWER = "best guesses"
_FIRST_COLUMNS = ("id", "language", "target", "gloss", "word", "pos")


@dataclass(frozen=True)
class ItemErrors:
    """For one language and target."""

    result: Result
    metrics: Sequence[Metric]
    """Those that say something of a single item. The first orders the rows."""
    rows: list[dict[str, Any]]


def _is_error_table(path: Path) -> bool:
    with path.open(encoding="utf-8-sig", errors="replace") as stream:
        header = stream.readline(1000).rstrip().replace("\t", ",")
    return header.startswith(",".join(_FIRST_COLUMNS)) and header.endswith(ANSWER)


ERROR_TABLE = Purpose("a table of errors", _is_error_table, suffixes=(".csv", ".tsv"))


def error_table(
    submission: Data, gold: AnyGold, *, vocabulary: Vocabulary | None = None
) -> "DataFrame":
    """A row for each item and target, worst first: its gloss, word, scores and best guesses.

    A vector's guesses are the nearest words of the gold, or else of `vocabulary`.
    """
    with naming_missing_extra():
        from pandas import DataFrame

    checked, prepared = read_given(submission, gold)
    scores = score_checked(checked, prepared, None, vocabulary)
    found = list(find_errors(checked, prepared, scores, vocabulary))
    return DataFrame([row for each in found for row in each.rows], columns=_header(found))


def write_error_table(path: Path, found: Sequence[ItemErrors]) -> None:
    header = _header(found)
    write_rows(path, header, ([str(r.get(k, "")) for k in header] for e in found for r in e.rows))


def find_errors(
    submission: Submission, gold: Gold, scores: Scores, vocabulary: Vocabulary | None
) -> Iterator[ItemErrors]:
    """`scores` are the submission's on the default metrics."""
    answers = {(f.part, key): each for f in submission.files for key, each in f.columns.items()}
    for result in scores.results:
        part, target = result.part, result.target
        track, truth = gold.track_of(part, target), gold.entries[part]
        first, *others = result.metrics
        first = next((m for m in others if m.key == track.deciding[0].key), first)
        metrics = [first, *(m for m in others if m.item_title and m is not first)]
        if vocabulary and target in truth.vectors and target == vocabulary.target(truth.dimensions):
            guesses = vocabulary.nearest(answers[part, target])
        else:
            guesses = track.best_guesses(answers[part, target], truth, target)
        labels = {key: result.labels.get(key) or [""] * len(truth) for key in _FIRST_COLUMNS[3:]}
        columns = {m.item_title or m.title: result.item_scores(m).tolist() for m in metrics}
        rows = [
            {"id": truth.ids[row], "language": part, "target": target}
            | {key: texts[row] or "" for key, texts in labels.items()}
            | {title: values[row] for title, values in columns.items()}
            | {ANSWER: ", ".join(guesses[row])}
            for row in _worst_first(result, metrics)
        ]
        yield ItemErrors(result, metrics, rows)


def _worst_first(result: Result, metrics: Sequence[Metric]) -> list[int]:
    costs = [metric.cost(1) * result.item_scores(metric) for metric in metrics]
    return list(np.lexsort(-np.array(costs[::-1])))


def _header(found: Sequence[ItemErrors]) -> list[str]:
    titles = (metric.item_title or metric.title for each in found for metric in each.metrics)
    return [*_FIRST_COLUMNS, *dict.fromkeys(titles), ANSWER]
