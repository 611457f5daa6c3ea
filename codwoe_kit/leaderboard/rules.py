"""The two ranking rules. Both compare the unrounded scores of a track's deciding metrics."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from statistics import mean
from typing import Any

from codwoe_kit.leaderboard.scored_uploads import TeamScore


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
        """The entry that counts for the first deciding metric, if there is one."""
        first = next(iter(self.entries.values()))
        return self.entries.get(first.track.deciding[0].key, first)

    @property
    def mean_place(self) -> float | None:
        complete = len(self.places) == len(self.lead.track.deciding)
        return mean(self.places.values()) if complete else None


def ksaa(entries: Iterable[TeamScore], *, best: bool) -> list[Standing]:
    """By each deciding metric in turn, on each team's last entry or else its best."""
    picked = [min(own, key=_merit) if best else own[-1] for own in _by_team(entries).values()]
    picked.sort(key=lambda entry: (_merit(entry), entry.team))
    places = _shared_places([_merit(entry) for entry in picked])
    return [
        Standing(
            place if each.track.deciding[0].key in each.scores else None,
            each.team,
            dict.fromkeys(each.scores, each),
        )
        for place, each in zip(places, picked, strict=True)
    ]


def codwoe(places: Mapping[TeamScore, Mapping[str, int]]) -> list[Standing]:
    """By the mean of a team's best `codwoe_places`."""
    standings = []
    for team, own in _by_team(places).items():
        counted = {
            metric.key: min(having, key=partial(TeamScore.cost, metric=metric))
            for metric in own[0].track.metrics
            if (having := [entry for entry in own if metric.key in entry.scores])
        }
        best = {key: places[each][key] for key, each in counted.items() if key in places[each]}
        standings.append(Standing(None, team, counted, best))
    standings.sort(key=lambda each: (each.mean_place or math.inf, each.team))
    final = _shared_places([each.mean_place for each in standings])
    return [
        replace(each, place=place if each.mean_place else None)
        for place, each in zip(final, standings, strict=True)
    ]


def codwoe_places(entries: Sequence[TeamScore]) -> dict[TeamScore, dict[str, int]]:
    """An entry's place on a metric is the number of entries at least as good."""
    costs = {m: sorted(entry.cost(m) for entry in entries) for m in entries[0].track.deciding}
    return {
        e: {m.key: bisect_right(costs[m], e.cost(m)) for m in costs if m.key in e.scores}
        for e in entries
    }


def _merit(entry: TeamScore) -> tuple[float, ...]:
    return tuple(map(entry.cost, entry.track.deciding))


def _by_team(entries: Iterable[TeamScore]) -> dict[str, list[TeamScore]]:
    teams = defaultdict(list)
    for entry in entries:
        teams[entry.team].append(entry)
    return teams


def _shared_places(sorted_keys: Sequence[Any]) -> list[int]:
    """1, 1, 3: equals share a place."""
    first: dict[Any, int] = {}
    return [first.setdefault(key, place) for place, key in enumerate(sorted_keys, 1)]
