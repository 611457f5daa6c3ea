"""The columns, cells and notes that every rendering for people shows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from codwoe_kit.errors import shown
from codwoe_kit.leaderboard.board import Board, Row, Table
from codwoe_kit.leaderboard.rules import DECIDING
from codwoe_kit.scoring.metrics import METRICS
from codwoe_kit.scoring.statistics import ALPHA, RESAMPLES

MARK = "*"


@dataclass(frozen=True)
class Cell:
    text: str
    value: float | None = None
    interval: str = ""
    marked: bool = False


@dataclass(frozen=True)
class Column:
    title: str
    cell: Callable[[Row], Cell]
    numeric: bool = False
    lower_is_better: bool | None = None
    minor: bool = False
    """Left out where room is short."""


def columns_of(table: Table) -> list[Column]:
    """Only those that some row fills."""
    scores = [
        Column(
            metric.title, partial(_score, key), True, metric.lower_is_better, key not in DECIDING
        )
        for key, metric in METRICS.items()
    ]
    columns = [
        Column("#", lambda row: Cell(str(row.place or ""), row.place), numeric=True),
        Column("team", lambda row: Cell(row.team)),
        Column("mean place", _mean_place, numeric=True, lower_is_better=True),
        scores[0],
        Column("group", lambda row: Cell(" ".join(row.groups))),
        Column("target", lambda row: Cell(row.target if table.overall else "")),
        *scores[1:],
        Column("upload", lambda row: Cell(row.upload), minor=True),
        Column("note", lambda row: Cell(short_note(row))),
    ]
    return [
        c for n, c in enumerate(columns) if n < 2 or any(c.cell(row).text for row in table.rows)
    ]


def notes_of(board: Board) -> list[str]:
    if board.rule == "ksaa":
        notes = [
            f"Teams are ordered by rank, then MSE, then cosine, on their {board.pick} accepted "
            "upload for each target. Equal scores share a place."
        ]
    else:
        notes = [
            "An upload's place on a metric is the number of uploads at least as good. Teams are "
            "ordered by the mean of their best places on rank, MSE and cosine, and shown with "
            "their best score on each."
        ]
    if any(table.overall for table in board.tables):
        notes += ["Overall, each team stands with its better target."]
    if board.signature:
        unit = "words, each with all its senses" if board.resample == "words" else "items"
        notes += [
            f"Ranges are {1 - ALPHA:.0%} bootstrap intervals ({RESAMPLES:,} resamples of {unit}).",
            "Teams that share a group letter cannot be told apart on rank (paired t-tests, "
            f"Holm's correction, {ALPHA:.0%} level).",
            f"The mean vector row predicts the gold's mean for every item. {MARK} marks a score "
            "worse than that one, in the upload that earned the rank: rank can be bought with MSE.",
        ]
    rows = (row for table in board.tables for row in table.rows)
    cut = (f"{row.team}: {row.note}" for row in rows if row.note != short_note(row))
    return [*notes, *dict.fromkeys(f"{note.removesuffix('.')}." for note in cut)]


def short_note(row: Row) -> str:
    """What fits in a row. The whole note then stands below the tables."""
    return shown(row.note.partition(";")[0], 24)


def _score(metric: str, row: Row) -> Cell:
    if (value := row.scores.get(metric)) is None:
        return Cell("")
    small = metric == "MSE" and value < 0.1
    digits = 5 if small else 4
    bounds = [f"{bound:.{digits}f}" for bound in row.intervals.get(metric, ())]
    interval = f"[{', '.join(bounds)}]" if bounds else ""
    return Cell(f"{value:.{digits}f}", value, interval, metric in row.worse_than_mean)


def _mean_place(row: Row) -> Cell:
    return Cell(f"{row.mean_place:.2f}" if row.mean_place else "", row.mean_place)
