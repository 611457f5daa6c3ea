"""The two ranking rules. Both compare unrounded scores; a missing one never beats a real one."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from statistics import mean
from typing import Any

from codwoe_kit.leaderboard.scored_uploads import TeamScore
from codwoe_kit.scoring.metrics import ALL_METRICS, WORD_METRICS

DECIDING = ("rnk", "MSE", "cos")
DECIDING_WORDS = tuple(WORD_METRICS)
"""Ranked words have none of those, and go by these in turn under either rule."""
ALL_DECIDING = (*DECIDING, *DECIDING_WORDS)


@dataclass(frozen=True)
class Standing:
    place: int | None
    team: str
    entries: Mapping[str, TeamScore]
    """For each metric, the entry that counts."""
    places: Mapping[str, int] = field(default_factory=dict)
    """By the codwoe rule, the team's best place on each metric."""

    @property
    def lead(self) -> TeamScore:
        """The entry that counts for rank, if there is one."""
        return self.entries.get("rnk") or next(iter(self.entries.values()))

    @property
    def mean_place(self) -> float | None:
        return mean(self.places.values()) if len(self.places) == len(DECIDING) else None


def ksaa(entries: Iterable[TeamScore], *, best: bool) -> list[Standing]:
    """By rank, then MSE, then cosine, on each team's last entry or else its best."""
    picked = [min(own, key=_merit) if best else own[-1] for own in _by_team(entries).values()]
    picked.sort(key=lambda entry: (_merit(entry), entry.team))
    places = _shared_places([_merit(entry) for entry in picked])
    return [
        Standing(
            place if {"rnk", "median_rank"} & set(each.scores) else None,
            each.team,
            dict.fromkeys(each.scores, each),
        )
        for place, each in zip(places, picked, strict=True)
    ]


def codwoe(places: Mapping[TeamScore, Mapping[str, int]]) -> list[Standing]:
    """By the mean of a team's best `codwoe_places` on the three metrics."""
    standings = []
    for team, own in _by_team(places).items():
        counted = {
            metric: min(having, key=partial(_cost, metric=metric))
            for metric in ALL_METRICS
            if (having := [entry for entry in own if metric in entry.scores])
        }
        best = {metric: places[counted[metric]][metric] for metric in DECIDING if metric in counted}
        standings.append(Standing(None, team, counted, best))
    standings.sort(key=lambda each: (each.mean_place or math.inf, each.team))
    final = _shared_places([each.mean_place for each in standings])
    return [
        replace(each, place=place if each.mean_place else None)
        for place, each in zip(final, standings, strict=True)
    ]


def codwoe_places(entries: Sequence[TeamScore]) -> dict[TeamScore, dict[str, int]]:
    """An entry's place on a metric is the number of entries at least as good."""
    costs = {metric: sorted(_cost(entry, metric) for entry in entries) for metric in DECIDING}
    return {
        entry: {
            metric: bisect_right(costs[metric], _cost(entry, metric))
            for metric in DECIDING
            if metric in entry.scores
        }
        for entry in entries
    }


def _cost(entry: TeamScore, metric: str) -> float:
    if metric not in entry.scores:
        return math.inf
    return entry.scores[metric] * (1 if ALL_METRICS[metric].lower_is_better else -1)


def _merit(entry: TeamScore) -> tuple[float, ...]:
    return tuple(_cost(entry, metric) for metric in ALL_DECIDING)


def _by_team(entries: Iterable[TeamScore]) -> dict[str, list[TeamScore]]:
    teams = defaultdict(list)
    for entry in entries:
        teams[entry.team].append(entry)
    return teams


def _shared_places(sorted_keys: Sequence[Any]) -> list[int]:
    """1, 1, 3: equals share a place."""
    first: dict[Any, int] = {}
    return [first.setdefault(key, place) for place, key in enumerate(sorted_keys, 1)]
