"""The board: tables of standings with their statistics, ready to be rendered."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

import numpy as np

from codwoe_kit.leaderboard import rules
from codwoe_kit.leaderboard.rules import Standing
from codwoe_kit.leaderboard.scored_uploads import BoardKey, Refusal, ScoredUploads, TeamScore
from codwoe_kit.scoring import statistics
from codwoe_kit.scoring.metrics import Metric
from codwoe_kit.scoring.ranking import Floats, Rows
from codwoe_kit.tracks import METRICS, TRACKS
from codwoe_kit.tracks.common.interface import Track

FORMAT_VERSION = 1

_ROUNDING = 1e-6
"""An upload of the reference itself, saved in float32, is not worse than it."""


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
    """The tie-breaking metrics on which it is worse than the reference."""
    places: dict[str, int] = field(default_factory=dict)
    mean_place: float | None = None
    reference: bool = False
    note: str = ""
    rank_bought: bool = False
    """So is the upload that leads, on a metric that is shown from another upload."""


@dataclass(frozen=True)
class Table:
    language: str
    target: str
    track: str
    rows: list[Row]
    overall: bool = False
    p_values: list[list[float]] = field(default_factory=list)
    """Between the teams in the order of the rows, after Holm's correction."""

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

    @property
    def tracks(self) -> list[Track]:
        return [TRACKS[name] for name in dict.fromkeys(table.track for table in self.tables)]


def make_board(source: ScoredUploads, *, title: str, rule: str, pick: str, resample: str) -> Board:
    tables, uploads = [], []
    superseded: list[tuple[Refusal, str]] = []
    unscored = set(source.unscored) - {entry.team for entry in source.entries}
    unplaced = [Row(None, team, "", "", {}, note="no scores") for team in sorted(unscored)]
    keys = sorted({each.key for each in source.entries}, key=_in_order_of_tracks)
    for (language, track), alike in groupby(keys, lambda key: (key.language, key.track)):
        own_tables = []
        rows_of: dict[TeamScore, Row] = {}
        for key in alike:
            entries = [entry for entry in source.entries if entry.key == key]
            if rule == "ksaa":
                standings, places = rules.ksaa(entries, best=pick == "best"), {}
                superseded += _superseded(entries, standings, last=pick == "last")
            else:
                standings = rules.codwoe(places := rules.codwoe_places(entries))
            own_tables.append(table := _table(key, standings, source, resample))
            rows_of |= dict(zip((each.lead for each in standings), table.rows, strict=False))
            counted = {s.entries.get(m.key) for s in standings for m in TRACKS[track].deciding}
            uploads += [
                Scored(e.team, e.upload, *key[:2], {**e.scores}, places.get(e, {}), e in counted)
                for e in entries
            ]
        if rule == "ksaa" and len(own_tables) > 1:
            best = rules.ksaa(rows_of, best=True)  # as in the paper: each team's better target
            rows = [replace(rows_of[each.lead], place=each.place, groups=[]) for each in best]
            tables.append(Table(language, "", track, rows, overall=True))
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


def _in_order_of_tracks(key: BoardKey) -> tuple[str, int, str]:
    return key.language, list(TRACKS).index(key.track), key.target


def _superseded(
    entries: Sequence[TeamScore], standings: Sequence[Standing], *, last: bool
) -> Iterator[tuple[Refusal, str]]:
    """Each entry that another of its team's counts in place of, and the table where it does."""
    counted = {standing.team: standing.lead for standing in standings}
    for entry in entries:
        if (other := counted[entry.team]) is not entry:
            reason = f"{other.upload} {other.why_later if last else 'scores at least as well'}"
            yield Refusal(entry.team, entry.upload, reason), " / ".join(filter(None, entry.key[:2]))


def _joined(superseded: Iterable[tuple[Refusal, str]]) -> list[Refusal]:
    tables = defaultdict(list)
    for each, title in superseded:
        tables[each].append(title)
    return [
        replace(each, reason=f"for {', '.join(titles)}, {each.reason}") if any(titles) else each
        for each, titles in tables.items()
    ]


def _table(key: BoardKey, standings: list[Standing], source: ScoredUploads, resample: str) -> Table:
    if (reference := source.references.get(key)) is None:
        return Table(*key, list(map(_row, standings)))
    clusters = source.clusters[key]
    if resample == "items":
        clusters = np.arange(len(clusters))
    counted = dict.fromkeys(reference.scores, reference)
    everyone = [*standings, Standing(None, reference.team, counted)]
    pairs = [pair for each in everyone for pair in each.entries.items()]
    values = [entry.per_item[metric] for metric, entry in pairs]
    aggregates = [METRICS[metric].aggregate for metric, _ in pairs]
    bounds = iter(statistics.intervals(statistics.bootstrap(values, aggregates, clusters)).tolist())
    p_values = statistics.holm(_p_values(standings, reference.track, clusters))
    groups = [*statistics.letters(p_values >= statistics.ALPHA), []]
    later = reference.track.deciding[1:]
    rows = [
        replace(
            _row(each),
            intervals={metric: next(bounds) for metric in each.entries},
            groups=letters,
            worse_than_mean=[m.key for m in later if _worse(each.entries[m.key], reference, m)],
            rank_bought=any(
                _worse(each.lead, reference, metric)
                for metric in later
                if each.entries[metric.key] is not each.lead
            ),
            reference=each.lead is reference,
        )
        for each, letters in zip(everyone, groups, strict=True)
    ]
    return Table(*key, rows, p_values=p_values.tolist())


def _p_values(standings: Sequence[Standing], track: Track, clusters: Rows) -> Floats:
    """For each pair, on the first tested metric that tells it apart."""
    p = np.ones((len(standings), len(standings)))
    for metric in reversed(track.deciding[: track.tested]):
        entries = [each.entries[metric.key] for each in standings]
        values = [entry.per_item[metric.key] for entry in entries]
        scores = np.array([entry.scores[metric.key] for entry in entries])
        found = statistics.paired_p_values(values, clusters, metric.aggregate)
        p = np.where(scores[:, None] == scores, p, found)
    return p


def _row(standing: Standing) -> Row:
    lead = standing.lead
    used = [standing.entries.get(metric.key, lead) for metric in lead.track.deciding]
    return Row(
        standing.place,
        standing.team,
        ", ".join(dict.fromkeys(entry.upload for entry in used)),
        lead.key.target,
        {metric: entry.scores[metric] for metric, entry in standing.entries.items()},
        places={**standing.places},
        mean_place=standing.mean_place,
        note=lead.note,
    )


def _worse(entry: TeamScore, reference: TeamScore, metric: Metric) -> bool:
    floor = reference.cost(metric)
    return entry.cost(metric) > floor + _ROUNDING * abs(floor)
