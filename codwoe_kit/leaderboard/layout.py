"""The columns, cells and notes that every rendering for people shows."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from codwoe_kit.errors import in_words, safe_excerpt
from codwoe_kit.leaderboard.board import Board, Row, Table
from codwoe_kit.leaderboard.scored_uploads import Refusal
from codwoe_kit.leaderboard.text_tables import BOUGHT, MARK, Cell, Heading, TextTable
from codwoe_kit.scoring.metrics import Metric
from codwoe_kit.scoring.statistics import ALPHA, RESAMPLES
from codwoe_kit.tracks import DEFAULT_TRACK
from codwoe_kit.tracks.common.interface import Track

_MOST_DIGITS = 12


@dataclass(frozen=True)
class Column:
    heading: Heading
    cell: Callable[[Row], Cell]
    minor: bool = False
    """Left out where room is short."""


def columns_of(table: Table) -> list[Column]:
    """Only those that some row fills."""
    track = table.rules
    first, *scores = (
        Column(
            Heading(metric.title, True, metric.lower_is_better),
            partial(_score, metric.key, _digits(table, metric), metric == track.deciding[0]),
            minor=metric not in (*track.deciding, track.cross_check),
        )
        for metric in track.board_metrics
    )
    columns = [
        Column(Heading("#", True), lambda row: Cell(str(row.place or ""), row.place)),
        Column(Heading("team"), lambda row: Cell(row.team)),
        Column(Heading("mean place", True, True), _mean_place),
        first,
        Column(Heading("group"), lambda row: Cell(" ".join(row.groups))),
        Column(Heading("target"), lambda row: Cell(row.target if table.overall else "")),
        *scores,
        Column(Heading("upload"), lambda row: Cell(row.upload), minor=True),
        Column(Heading("note"), lambda row: Cell(short_note(row))),
    ]
    return columns[:2] + [c for c in columns[2:] if any(c.cell(row).text for row in table.rows)]


def text_table(
    table: Table, columns: Sequence[Column], with_intervals: Sequence[Metric] = ()
) -> TextTable:
    """Text has room for only some intervals: by default, those of the deciding metrics."""
    titles = {metric.title for metric in with_intervals or table.rules.deciding}

    def cell(column: Column, row: Row) -> Cell:
        whole = column.cell(row)
        return whole if column.heading.title in titles else replace(whole, bounds=())

    rows = [[cell(column, row) for column in columns] for row in table.rows]
    ruled = [number for number, row in enumerate(table.rows) if row.reference]
    return TextTable([column.heading for column in columns], rows, ruled=ruled)


def remarks_of(table: Table) -> list[str]:
    return [f"{row.team}: {remark}" for row in table.rows for remark in row.remarks]


def key_of(table: Table) -> list[str]:
    """What the letters and marks in this table mean."""
    track, rows = table.rules, table.rows
    later = _titles(track.held_to_reference or track.deciding).replace(" and ", " or ")
    worse = f"{later} is worse than that of the {track.wording.reference} row"
    tested = _titles(track.deciding[: track.tested]).replace(" and ", " or ")
    letters = f"Teams that share a group letter cannot be told apart on {tested}."
    notes = [letters] if table.p_values else []
    if any(row.worse_than_mean for row in rows):
        notes.append(f"{MARK} means that this {worse}.")
    if any(row.rank_bought for row in rows):
        notes.append(f"{BOUGHT} means that the score is from an upload whose own {worse}.")
    return notes


def notes_of(board: Board, *, latex: bool = False) -> list[str]:
    """LaTeX gets no reference's answer, which may be in a script that its font lacks."""
    first, *others = board.tracks or [DEFAULT_TRACK]
    rule_of = {table.track: table.rule for table in board.tables}
    first_rule = rule_of.get(first.name, board.rule)
    notes = [_rule_in_words(first, first_rule, board.pick)]
    for track in others:
        if (rule := rule_of[track.name]) == first_rule:
            notes += [f"For {track.wording.answers}, the metrics are {_titles(track.deciding)}."]
        else:
            notes[0] += f" For {track.wording.answers}, the rule differs. "
            notes[0] += _rule_in_words(track, rule, board.pick)
    if any(table.overall for table in board.tables):
        notes += ["Overall, each team stands with its better target."]
    rows = [row for table in board.tables for row in table.rows]
    notes += dict.fromkeys(note for table in board.tables for note in key_of(table))
    if any(row.reference for row in rows):
        unit = first.wording.clusters if board.resample == "words" else "items"
        notes += [
            f"Ranges are {1 - ALPHA:.0%} bootstrap intervals ({RESAMPLES:,} resamples of {unit}). "
            f"Differences get paired t-tests at the {ALPHA:.0%} level, with Holm's correction.",
            *(f"The {t.wording.reference} row {t.wording.reference_does}." for t in board.tracks),
        ]
    notes += [track.wording.caveat for track in board.tracks]
    rows = [row for row in rows if not (latex and row.reference)]
    cut = (f"{row.team}: {row.note}" for row in rows if row.note != short_note(row))
    return [*notes, *dict.fromkeys(f"{note.removesuffix('.')}." for note in cut)]


def _rule_in_words(track: Track, rule: str, pick: str) -> str:
    if rule == "ksaa":
        return (
            f"Teams are ordered by {replace(track, rule=rule).order}, on their {pick} accepted "
            "upload for each target. "
            "Scores are compared unrounded, and equal ones share a place."
        )
    if len(track.deciding) == 1:
        return f"Teams are ordered by their best {track.deciding[0].title}."
    return (
        "An upload's place on a metric is the number of uploads at least as good. Teams are "
        f"ordered by the mean of their best places on {_titles(track.deciding)}, and shown "
        "with their best score on each."
    )


def left_out(board: Board) -> dict[str, list[Refusal]]:
    """Under each heading, what does not count."""
    parts = {"Refused": board.refused, "Not counted": board.passed_over}
    return {heading: each for heading, each in parts.items() if each}


def short_note(row: Row) -> str:
    """What fits in a row. The whole note then stands below the tables."""
    return safe_excerpt(row.note.partition(";")[0], 24)


def _titles(metrics: Sequence[Metric]) -> str:
    return in_words([metric.title for metric in metrics])


def _digits(table: Table, metric: Metric) -> int:
    """Enough that scores which decide the order do not look equal."""
    if metric not in (deciding := table.rules.deciding):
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
    mark = BOUGHT if leads and row.rank_bought else MARK if metric in row.worse_than_mean else ""
    detail = f"place {row.places[metric]}" if metric in row.places else ""
    if detail and row.upload != row.uploads[metric]:
        detail += f", {row.uploads[metric]}"
    bounds = row.intervals.get(metric, ())
    return Cell(f"{value:.{digits}f}", value, bounds, min(digits, 5), mark, detail)


def _mean_place(row: Row) -> Cell:
    return Cell(f"{row.mean_place:.2f}" if row.mean_place else "", row.mean_place)
