"""The columns, cells and notes that every rendering for people shows."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from codwoe_kit.errors import safe_excerpt
from codwoe_kit.files import limits
from codwoe_kit.leaderboard.board import Board, Row, Table
from codwoe_kit.leaderboard.rules import ALL_DECIDING, DECIDING_WORDS
from codwoe_kit.leaderboard.scored_uploads import Refusal
from codwoe_kit.scoring.metrics import METRICS, WORD_METRICS
from codwoe_kit.scoring.statistics import ALPHA, RESAMPLES

MARK = "*"
BOUGHT = "†"

_MOST_DIGITS = 12


@dataclass(frozen=True)
class Cell:
    text: str
    value: float | None = None
    interval: str = ""
    mark: str = ""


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
            metric.title,
            partial(_score, key, _digits(table, key)),
            numeric=True,
            lower_is_better=metric.lower_is_better,
            minor=key not in ALL_DECIDING,
        )
        for key, metric in (METRICS | WORD_METRICS).items()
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
            "upload for each target. Scores are compared unrounded, and equal ones share a place."
        ]
    else:
        notes = [
            "An upload's place on a metric is the number of uploads at least as good. Teams are "
            "ordered by the mean of their best places on rank, MSE and cosine, and shown with "
            "their best score on each."
        ]
    if any(table.overall for table in board.tables):
        notes += ["Overall, each team stands with its better target."]
    rows = [row for table in board.tables for row in table.rows]
    if any(row.reference for row in rows):
        unit = "words, each with all its senses" if board.resample == "words" else "items"
        notes += [
            f"Ranges are {1 - ALPHA:.0%} bootstrap intervals ({RESAMPLES:,} resamples of {unit}).",
            "Teams that share a group letter cannot be told apart on rank (paired t-tests, "
            f"Holm's correction, {ALPHA:.0%} level).",
            f"The mean vector row predicts the gold's mean for every item. {MARK} marks a score "
            "worse than that one: rank can be bought with MSE.",
        ]
    if any(row.rank_bought for row in rows):
        notes += [
            f"{BOUGHT} marks a rank earned by another upload, whose own MSE or cosine is worse "
            "than the mean vector's."
        ]
    if any(DECIDING_WORDS[0] in row.scores for row in rows):
        notes += [
            "Ranked words are ordered by median rank, then by acc@1, acc@10 and acc@100. A median "
            f"rank of {limits.RANKED:,} means that half or more of the right words were not given."
        ]
    cut = (f"{row.team}: {row.note}" for row in rows if row.note != short_note(row))
    return [*notes, *dict.fromkeys(f"{note.removesuffix('.')}." for note in cut)]


def left_out(board: Board) -> dict[str, list[Refusal]]:
    """Under each heading, what does not count."""
    parts = {"Refused": board.refused, "Not counted": board.passed_over}
    return {heading: each for heading, each in parts.items() if each}


def short_note(row: Row) -> str:
    """What fits in a row. The whole note then stands below the tables."""
    return safe_excerpt(row.note.partition(";")[0], 24)


def _digits(table: Table, metric: str) -> int:
    """Enough that scores which decide the order do not look equal."""
    if metric == "median_rank":
        return 1
    scores = [row.scores for row in table.rows if metric in row.scores and not row.reference]
    least = 5 if metric == "MSE" and any(each[metric] < 0.1 for each in scores) else 4
    if metric not in ALL_DECIDING:
        return least
    # MSE and cosine decide only among equal ranks.
    before, ties = ALL_DECIDING[: ALL_DECIDING.index(metric)], defaultdict(set)
    for each in scores:
        ties[tuple(map(each.get, before))].add(each[metric])
    return next(
        (
            digits
            for digits in range(least, _MOST_DIGITS)
            if all(len({f"{v:.{digits}f}" for v in tied}) == len(tied) for tied in ties.values())
        ),
        least,
    )


def _score(metric: str, digits: int, row: Row) -> Cell:
    if (value := row.scores.get(metric)) is None:
        return Cell("")
    bounds = [f"{bound:.{min(digits, 5)}f}" for bound in row.intervals.get(metric, ())]
    interval = f"[{', '.join(bounds)}]" if bounds else ""
    mark = MARK if metric in row.worse_than_mean else ""
    if metric == "rnk" and row.rank_bought:
        mark = BOUGHT
    return Cell(f"{value:.{digits}f}", value, interval, mark)


def _mean_place(row: Row) -> Cell:
    return Cell(f"{row.mean_place:.2f}" if row.mean_place else "", row.mean_place)
