"""The board: tables of standings with their statistics, ready to be rendered."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from codwoe_kit.leaderboard import rules
from codwoe_kit.leaderboard.field import Entry, Event, Field, Refusal
from codwoe_kit.leaderboard.rules import Standing
from codwoe_kit.scoring import statistics
from codwoe_kit.scoring.ranking import Rows

FORMAT_VERSION = 1

_ROUNDING = 1e-6
"""An upload of the mean vector itself, saved in float32, is not worse than it."""


@dataclass(frozen=True)
class Row:
    place: int | None
    team: str
    upload: str
    target: str
    scores: dict[str, float]
    intervals: dict[str, list[float]] = field(default_factory=dict)
    groups: list[str] = field(default_factory=list)
    worse_than_mean: list[str] = field(default_factory=list)
    places: dict[str, int] = field(default_factory=dict)
    mean_place: float | None = None
    reference: bool = False
    note: str = ""


@dataclass(frozen=True)
class Table:
    language: str
    target: str
    rows: list[Row]
    overall: bool = False
    p_values: list[list[float]] = field(default_factory=list)
    """Between the teams' ranks in the order of the rows, after Holm's correction."""

    @property
    def title(self) -> str:
        parts = self.language, "overall" if self.overall else self.target
        return " / ".join(filter(None, parts)) or "scores"


@dataclass(frozen=True)
class Scored:
    """Any accepted upload, whether it counts or not."""

    team: str
    upload: str
    language: str
    target: str
    scores: dict[str, float]
    places: dict[str, int]
    counts: bool


@dataclass(frozen=True)
class Board:
    title: str
    rule: str
    pick: str
    resample: str
    signature: str
    tables: list[Table]
    uploads: list[Scored]
    refused: list[Refusal]
    format_version: int = FORMAT_VERSION


def make_board(
    source: Field, *, title: str, rule: str = "ksaa", pick: str = "last", resample: str = "words"
) -> Board:
    tables, uploads = [], []
    for language in sorted({entry.event[0] for entry in source.entries}):
        own_tables = []
        rows_of: dict[Entry, Row] = {}
        for event in sorted(
            {entry.event for entry in source.entries if entry.event[0] == language}
        ):
            entries = [entry for entry in source.entries if entry.event == event]
            if rule == "ksaa":
                standings, places = rules.ksaa(entries, best=pick == "best"), {}
            else:
                places = rules.codwoe_places(entries)
                standings = rules.codwoe(places)
            own_tables.append(table := _table(event, standings, source, resample))
            rows_of |= {each.lead: row for each, row in zip(standings, table.rows, strict=False)}
            counted = {each.entries.get(metric) for each in standings for metric in rules.DECIDING}
            uploads += [
                Scored(e.team, e.upload, *event, {**e.scores}, places.get(e, {}), e in counted)
                for e in entries
            ]
        if rule == "ksaa" and len(own_tables) > 1:  # as in the paper: each team's better target
            best = rules.ksaa(rows_of, best=True)
            rows = [replace(rows_of[each.lead], place=each.place, groups=[]) for each in best]
            tables.append(Table(language, "", rows, overall=True))
        tables += own_tables
    pick = pick if rule == "ksaa" else "best"
    return Board(title, rule, pick, resample, source.signature, tables, uploads, source.refused)


def _table(event: Event, standings: Sequence[Standing], source: Field, resample: str) -> Table:
    reference = source.references.get(event)
    if reference is None:
        return Table(*event, [_row(standing) for standing in standings])
    units: Rows = source.units[event]
    if resample == "items":
        units = np.arange(len(units))
    everyone = [
        *standings,
        Standing(None, reference.team, dict.fromkeys(reference.scores, reference)),
    ]
    values = [entry.per_item[metric] for each in everyone for metric, entry in each.entries.items()]
    bounds = iter(statistics.intervals(np.array(values), units).tolist())
    ranks = np.array([each.lead.per_item["rnk"] for each in standings])
    p_values = statistics.holm(statistics.paired_p_values(ranks, units))
    groups = [*statistics.letters(p_values >= statistics.ALPHA), []]
    rows = [
        replace(
            _row(standing),
            intervals={metric: next(bounds) for metric in standing.entries},
            groups=letters,
            worse_than_mean=_worse(standing.lead, reference),
            reference=standing.lead is reference,
        )
        for standing, letters in zip(everyone, groups, strict=True)
    ]
    return Table(*event, rows, p_values=p_values.tolist())


def _row(standing: Standing) -> Row:
    used = [standing.entries[metric] for metric in rules.DECIDING if metric in standing.entries]
    return Row(
        standing.place,
        standing.team,
        ", ".join(dict.fromkeys(entry.upload for entry in used)),
        standing.lead.event[1],
        {metric: entry.scores[metric] for metric, entry in standing.entries.items()},
        places={**standing.places},
        mean_place=standing.mean_place,
        note=standing.lead.note,
    )


def _worse(entry: Entry, reference: Entry) -> list[str]:
    """Judged on the upload that earned the rank, so that a second one cannot hide its price."""
    worse = {
        "MSE": entry.scores["MSE"] > reference.scores["MSE"] * (1 + _ROUNDING),
        "cos": entry.scores["cos"] < reference.scores["cos"] - _ROUNDING,
    }
    return [metric for metric, holds in worse.items() if holds]
