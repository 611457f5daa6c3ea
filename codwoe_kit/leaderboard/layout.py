"""The columns, cells and notes that every rendering for people shows."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from codwoe_kit.errors import safe_excerpt
from codwoe_kit.leaderboard.board import Board, Row, Table
from codwoe_kit.leaderboard.scored_uploads import Refusal
from codwoe_kit.scoring.metrics import Metric
from codwoe_kit.scoring.statistics import ALPHA, RESAMPLES
from codwoe_kit.tracks import DEFAULT_TRACK, TRACKS
from codwoe_kit.tracks.common.interface import Track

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
    track = TRACKS[table.track]
    scores = [
        Column(
            metric.title,
            partial(_score, metric.key, _digits(table, metric), metric == track.deciding[0]),
            numeric=True,
            lower_is_better=metric.lower_is_better,
            minor=metric not in track.deciding,
        )
        for metric in dict.fromkeys([*track.deciding, *track.metrics])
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
    return columns[:2] + [c for c in columns[2:] if any(c.cell(row).text for row in table.rows)]


def notes_of(board: Board) -> list[str]:
    first, *others = board.tracks or [DEFAULT_TRACK]
    if board.rule == "ksaa":
        notes = [
            f"Teams are ordered by {first.order}, on their {board.pick} accepted upload for each "
            "target. Scores are compared unrounded, and equal ones share a place."
        ]
    else:
        notes = [
            "An upload's place on a metric is the number of uploads at least as good. Teams are "
            f"ordered by the mean of their best places on {_titles(first.deciding)}, and shown "
            "with their best score on each."
        ]
    notes += [f"For {t.wording.answers}, the metrics are {_titles(t.deciding)}." for t in others]
    if any(table.overall for table in board.tables):
        notes += ["Overall, each team stands with its better target."]
    rows = [row for table in board.tables for row in table.rows]
    if any(row.reference for row in rows):
        unit = "words, each with all its senses" if board.resample == "words" else "items"
        notes += [
            f"Ranges are {1 - ALPHA:.0%} bootstrap intervals ({RESAMPLES:,} resamples of {unit}).",
            "Teams that share a group letter cannot be told apart on "
            + ", or on ".join(map(_tested_on, board.tracks))
            + f" (paired t-tests, Holm's correction, {ALPHA:.0%} level).",
            *(f"The {t.wording.reference} row {t.wording.reference_does}." for t in board.tracks),
            f"{MARK} marks a score worse than that row's.",
        ]
    if any(row.rank_bought for row in rows):
        notes += [f"{BOUGHT} marks a score of another upload, which would itself get a {MARK}."]
    notes += [track.wording.caveat for track in board.tracks]
    cut = (f"{row.team}: {row.note}" for row in rows if row.note != short_note(row))
    return [*notes, *dict.fromkeys(f"{note.removesuffix('.')}." for note in cut)]


def left_out(board: Board) -> dict[str, list[Refusal]]:
    """Under each heading, what does not count."""
    parts = {"Refused": board.refused, "Not counted": board.passed_over}
    return {heading: each for heading, each in parts.items() if each}


def short_note(row: Row) -> str:
    """What fits in a row. The whole note then stands below the tables."""
    return safe_excerpt(row.note.partition(";")[0], 24)


def _titles(metrics: Sequence[Metric]) -> str:
    *others, last = (metric.title for metric in metrics)
    return f"{', '.join(others)} and {last}" if others else last


def _tested_on(track: Track) -> str:
    titles = _titles(track.deciding[: track.tested])
    return titles if track.tested == 1 else f"the first of {titles} in which they differ"


def _digits(table: Table, metric: Metric) -> int:
    """Enough that scores which decide the order do not look equal."""
    if metric not in (deciding := TRACKS[table.track].deciding):
        return metric.decimals
    scores = [row.scores for row in table.rows if metric.key in row.scores and not row.reference]
    # A later metric decides only where the earlier ones are equal.
    before, ties = [each.key for each in deciding[: deciding.index(metric)]], defaultdict(set)
    for each in scores:
        ties[tuple(map(each.get, before))].add(each[metric.key])
    return next(
        (
            digits
            for digits in range(metric.decimals, _MOST_DIGITS)
            if all(len({f"{v:.{digits}f}" for v in tied}) == len(tied) for tied in ties.values())
        ),
        metric.decimals,
    )


def _score(metric: str, digits: int, leads: bool, row: Row) -> Cell:
    if (value := row.scores.get(metric)) is None:
        return Cell("")
    bounds = [f"{bound:.{min(digits, 5)}f}" for bound in row.intervals.get(metric, ())]
    interval = f"[{', '.join(bounds)}]" if bounds else ""
    mark = MARK if metric in row.worse_than_mean else ""
    if leads and row.rank_bought:
        mark = BOUGHT
    return Cell(f"{value:.{digits}f}", value, interval, mark)


def _mean_place(row: Row) -> Cell:
    return Cell(f"{row.mean_place:.2f}" if row.mean_place else "", row.mean_place)
