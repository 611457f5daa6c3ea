"""Makes a board: each table's standings, with their intervals and tests."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from codwoe_kit.errors import in_words
from codwoe_kit.leaderboard import rules
from codwoe_kit.leaderboard.board import Board, Row, Scored, Table
from codwoe_kit.leaderboard.rules import Standing
from codwoe_kit.leaderboard.scored_uploads import BoardKey, Refusal, ScoredUploads, TeamScore
from codwoe_kit.leaderboard.summary import who_leads, who_would_lead
from codwoe_kit.scoring import statistics
from codwoe_kit.scoring.metrics import Metric
from codwoe_kit.scoring.ranking import Floats, Rows
from codwoe_kit.tracks import DEFAULT_TRACK, METRICS, TRACKS

_ROUNDING = 1e-6
"""An upload of the reference itself, saved in float32, is not worse than it."""


@dataclass(frozen=True)
class Method:
    rule: str | None = None
    """By default, each track's own."""
    pick: str = "last"
    resample: str = "words"
    rank_by: str | None = None
    """The key of a track's cross-check, to order its tables by."""


def make_board(
    source: ScoredUploads, chosen: Method, title: str, subtasks: Mapping[str, str]
) -> Board:
    """`subtasks` has a name for each language or subtask."""
    tables, uploads = [], []
    superseded: list[tuple[Refusal, str]] = []
    unscored = set(source.unscored) - {entry.team for entry in source.entries}
    unplaced = [Row(None, team, "", "", {}, note="no scores") for team in sorted(unscored)]
    keys = sorted({each.key for each in source.entries}, key=_in_order_of_tracks)
    for (_, name), group in groupby(keys, lambda key: (key.language, key.track)):
        alike, own_tables = list(group), []
        scored = {key for entry in source.entries if entry.key in alike for key in entry.scores}
        left_out = [m.key for m in TRACKS[name].metrics if m.optional and m.key not in scored]
        track = TRACKS[name].without(left_out).ranked_by(chosen.rank_by)
        method = replace(chosen, rule=chosen.rule or track.rule)
        rows_of: dict[TeamScore, Row] = {}
        for key in alike:
            entries = [replace(entry, track=track) for entry in source.entries if entry.key == key]
            standings = _standings(entries, method)
            places = rules.codwoe_places(entries) if method.rule == "codwoe" else {}
            if method.rule == "ksaa":
                superseded += _superseded(entries, standings, last=method.pick == "last")
            rows = _rows(standings, source, method)
            own_tables.append(_table(standings, rows, entries, source, method))
            rows_of |= dict(zip((each.lead for each in standings), rows, strict=False))
            counted = {each.entries.get(m.key) for each in standings for m in track.deciding}
            uploads += [
                Scored(e.team, e.upload, *key[:2], {**e.scores}, places.get(e, {}), e in counted)
                for e in entries
            ]
        if method.rule == "ksaa" and len(own_tables) > 1:  # as in the paper
            by_better_target = replace(method, pick="best")
            standings = _standings(list(rows_of), by_better_target)
            rows = [replace(rows_of[each.lead], place=each.place) for each in standings]
            overall = _table(standings, rows, list(rows_of), source, by_better_target)
            tables.append(replace(overall, target="", overall=True))
        tables += own_tables
    used = [table.rule for table in tables] or [chosen.rule or DEFAULT_TRACK.rule]
    return Board(
        title,
        used[0],
        chosen.pick if "ksaa" in used else "best",
        chosen.resample,
        source.signature,
        [replace(t, rows=t.rows + unplaced, subtask=subtasks.get(t.language, "")) for t in tables],
        uploads,
        source.refused,
        sorted(_joined(superseded) + source.passed_over, key=lambda each: not each.team),
    )


def clusters_of(key: BoardKey, source: ScoredUploads, resample: str) -> Rows:
    clusters = source.clusters[key]
    return np.arange(len(clusters)) if resample == "items" else clusters


def _standings(entries: Sequence[TeamScore], method: Method) -> list[Standing]:
    if method.rule == "ksaa":
        return rules.ksaa(entries, best=method.pick == "best")
    return rules.codwoe(rules.codwoe_places(entries))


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


def _rows(standings: list[Standing], source: ScoredUploads, method: Method) -> list[Row]:
    """With their intervals, and then the reference's."""
    key, track = standings[0].lead.key, standings[0].lead.track
    if (reference := source.references.get(key)) is None:
        return list(map(_row, standings))
    counted = dict.fromkeys(reference.scores, reference)
    everyone = [*standings, Standing(None, reference.team, counted)]
    pairs = [pair for each in everyone for pair in each.entries.items()]
    resampled = statistics.bootstrap(
        [entry.per_item[metric] for metric, entry in pairs],
        [METRICS[metric].aggregate for metric, _ in pairs],
        clusters_of(key, source, method.resample),
    )
    bounds, later = iter(statistics.intervals(resampled).tolist()), track.held_to_reference
    return [
        replace(
            _row(each),
            intervals={metric: next(bounds) for metric in each.entries},
            worse_than_mean=[m.key for m in later if _worse(each.entries[m.key], reference, m)],
            rank_bought=track.rule == "ksaa"
            and any(
                _worse(each.lead, reference, metric)
                for metric in later
                if each.entries[metric.key] is not each.lead
            ),
            reference=each.lead is reference,
        )
        for each in everyone
    ]


def _table(
    standings: list[Standing],
    rows: list[Row],
    entries: Sequence[TeamScore],
    source: ScoredUploads,
    method: Method,
) -> Table:
    """With its tests, and the sentence that sums it up."""
    key, track, p_values = standings[0].lead.key, standings[0].lead.track, []
    if key in source.references:
        p = statistics.holm(_p_values(standings, clusters_of(key, source, method.resample)))
        groups = [*statistics.letters(p >= statistics.ALPHA), []]
        rows = [replace(row, groups=letters) for row, letters in zip(rows, groups, strict=False)]
        p_values = p.tolist()
    summary = who_leads(standings, p_values)
    if (check := track.cross_check) and all(check.key in entry.scores for entry in entries):
        checked = [replace(entry, track=track.ranked_by(check.key)) for entry in entries]
        summary += who_would_lead(standings, _standings(checked, method), check)
    whole = TRACKS[track.name]
    left_out = [metric for metric in whole.metrics if metric not in track.metrics]
    if lacking := [metric.title for metric in left_out if metric in whole.deciding]:
        summary += f" Without {in_words(lacking)}, this is not the official order."
    table = Table(*key, track.deciding[0].key, rows, p_values=p_values, summary=summary)
    return replace(table, rule=method.rule or track.rule, left_out=[m.key for m in left_out])


def _p_values(standings: Sequence[Standing], clusters: Rows) -> Floats:
    """For each pair, the least on any tested metric, times the number of those."""
    track, p = standings[0].lead.track, []
    for metric in track.deciding[: track.tested]:
        values = [each.entries[metric.key].per_item[metric.key] for each in standings]
        p.append(statistics.paired_p_values(values, clusters, metric.aggregate))
    least: Floats = np.min(p, axis=0)
    return (least * len(p)).clip(max=1)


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
        uploads={metric: entry.upload for metric, entry in standing.entries.items()},
        remarks=list(dict.fromkeys(remark for entry in used for remark in entry.remarks)),
    )


def _worse(entry: TeamScore, reference: TeamScore, metric: Metric) -> bool:
    floor = reference.cost(metric)
    return entry.cost(metric) > floor + _ROUNDING * abs(floor)
