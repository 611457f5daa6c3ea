"""The board: tables of standings with their statistics, ready to be rendered."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from codwoe_kit.files.ranked import WORDS
from codwoe_kit.leaderboard import rules
from codwoe_kit.leaderboard.rules import Standing
from codwoe_kit.leaderboard.scored_uploads import (
    BoardKey,
    Refusal,
    ScoredUploads,
    TeamScore,
    one_name_for_each_team,
)
from codwoe_kit.scoring import statistics
from codwoe_kit.scoring.ranking import Rows

FORMAT_VERSION = 1

_PRICES = ("MSE", "cos")
"""What rank can be bought with."""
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
    rank_bought: bool = False
    """The rank's upload is worse than the mean vector, on a score shown from another upload."""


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
    passed_over: list[Refusal]
    format_version: int = FORMAT_VERSION


def make_board(
    source: ScoredUploads,
    *,
    title: str,
    rule: str = "ksaa",
    pick: str = "last",
    resample: str = "words",
) -> Board:
    source = one_name_for_each_team(source)
    tables, uploads = [], []
    superseded: list[tuple[Refusal, str]] = []
    unscored = set(source.unscored) - {entry.team for entry in source.entries}
    unplaced = [Row(None, team, "", "", {}, note="no scores") for team in sorted(unscored)]
    for language in sorted({entry.event[0] for entry in source.entries}):
        own_tables = []
        rows_of: dict[TeamScore, Row] = {}
        for event in sorted(
            {entry.event for entry in source.entries if entry.event[0] == language}
        ):
            entries = [entry for entry in source.entries if entry.event == event]
            of_words = event[1] == WORDS
            if rule == "ksaa" or of_words:
                standings, places = rules.ksaa(entries, best=pick == "best" or rule != "ksaa"), {}
                superseded += _superseded(entries, standings, last=(rule, pick) == ("ksaa", "last"))
            else:
                places = rules.codwoe_places(entries)
                standings = rules.codwoe(places)
            own_tables.append(table := _table(event, standings, source, resample))
            if not of_words:
                rows_of |= dict(zip((each.lead for each in standings), table.rows, strict=False))
            counted = {each.entries.get(key) for each in standings for key in rules.ALL_DECIDING}
            uploads += [
                Scored(e.team, e.upload, *event, {**e.scores}, places.get(e, {}), e in counted)
                for e in entries
            ]
        if rule == "ksaa" and len({entry.event for entry in rows_of}) > 1:
            best = rules.ksaa(rows_of, best=True)  # as in the paper: each team's better target
            rows = [replace(rows_of[each.lead], place=each.place, groups=[]) for each in best]
            tables.append(Table(language, "", rows, overall=True))
        tables += own_tables
    return Board(
        title,
        rule,
        pick if rule == "ksaa" else "best",
        resample,
        source.signature,
        [replace(table, rows=table.rows + unplaced) for table in tables],
        uploads,
        source.refused,
        sorted(_joined(superseded) + source.passed_over, key=lambda each: not each.team),
    )


def _superseded(
    entries: Sequence[TeamScore], standings: Sequence[Standing], *, last: bool
) -> Iterator[tuple[Refusal, str]]:
    """Each entry that another of its team's counts in place of, and the table where it does."""
    counted = {standing.team: standing.lead for standing in standings}
    for entry in entries:
        if (other := counted[entry.team]) is not entry:
            reason = f"{other.upload} {other.why_later if last else 'scores at least as well'}"
            yield Refusal(entry.team, entry.upload, reason), " / ".join(filter(None, entry.event))


def _joined(superseded: Iterable[tuple[Refusal, str]]) -> list[Refusal]:
    tables = defaultdict(list)
    for each, title in superseded:
        tables[each].append(title)
    return [
        replace(each, reason=f"for {', '.join(titles)}, {each.reason}") if any(titles) else each
        for each, titles in tables.items()
    ]


def _table(
    event: BoardKey, standings: Sequence[Standing], source: ScoredUploads, resample: str
) -> Table:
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
            worse_than_mean=[m for m in _PRICES if _is_worse(standing.entries[m], reference, m)],
            rank_bought=any(
                _is_worse(standing.lead, reference, m)
                for m in _PRICES
                if standing.entries[m] is not standing.lead
            ),
            reference=standing.lead is reference,
        )
        for standing, letters in zip(everyone, groups, strict=True)
    ]
    return Table(*event, rows, p_values=p_values.tolist())


def _row(standing: Standing) -> Row:
    used = [standing.entries.get(metric, standing.lead) for metric in rules.DECIDING]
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


def _is_worse(entry: TeamScore, reference: TeamScore, metric: str) -> bool:
    if metric == "MSE":
        return entry.scores[metric] > reference.scores[metric] * (1 + _ROUNDING)
    return entry.scores[metric] < reference.scores[metric] - _ROUNDING
