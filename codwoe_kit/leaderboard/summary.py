"""The sentence above a table: who leads, and whether that is significant."""

import re
from collections.abc import Sequence

from codwoe_kit.errors import in_words
from codwoe_kit.leaderboard.rules import Standing
from codwoe_kit.scoring.metrics import Metric
from codwoe_kit.scoring.statistics import ALPHA

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufefc]")


def who_leads(standings: Sequence[Standing], p_values: Sequence[Sequence[float]]) -> str:
    leaders = [each for each in standings if each.place == 1]
    if not leaders:
        return "No team has all the scores that a place needs."
    leader, track = leaders[0], leaders[0].lead.track
    first = track.deciding[0]
    if len(standings) == 1:
        return f"{_names(leaders)} is the only team."
    by_places = leader.mean_place and track.deciding[1:]
    on = "mean place" if by_places else first.title if track.tested == 1 else ""
    start = f"{_names(leaders)} {'share the lead' if leaders[1:] else 'leads'}"
    start += f" on {on}" if on else ""
    if not p_values:
        return f"{start}. A table of scores cannot tell whether that is significant."
    rivals = list(zip(standings, p_values[0], strict=True))[len(leaders) :]
    tested = f" on {first.title}" if by_places and track.tested == 1 else ""
    better = [r for r, p in rivals if p < ALPHA and r.lead.cost(first) < leader.lead.cost(first)]
    if better:
        return f"{start}, but is significantly behind {_names(better)} on {first.title}."
    if alike := [rival for rival, p in rivals if p >= ALPHA]:
        p = _p(max(p for _, p in rivals))
        return f"{start}, but the difference from {_names(alike)}{tested} is not significant ({p})."
    if not rivals:
        return f"{start}."
    p = _p(max(p for _, p in rivals))
    return f"{start}, and the difference from every other team{tested} is significant ({p})."


def who_would_lead(actual: Sequence[Standing], checked: Sequence[Standing], metric: Metric) -> str:
    """Empty unless ordering by the metric changes the winner."""
    now, then = ([each for each in order if each.place == 1] for order in (actual, checked))
    if {each.team for each in now} == {each.team for each in then} or not then:
        return ""
    if any(e.place == 1 and e.lead.cost(metric) == then[0].lead.cost(metric) for e in actual):
        level = [each for each in then if each.team not in {leader.team for leader in now}]
        return f" On {metric.title}, it is level with {_names(level)}." if level else ""
    return f" Ordered by {metric.title}, {_names(then)} would lead instead."


def _names(standings: Sequence[Standing]) -> str:
    """A name in Arabic script is set apart, or it would change places with its neighbours."""
    teams = [each.team for each in standings]
    names = [f"\u2068{team}\u2069" if _RIGHT_TO_LEFT.search(team) else team for team in teams]
    return in_words(names if len(names) < 5 else [*names[:3], f"{len(names) - 3} others"])


def _p(value: float) -> str:
    return "p < 0.001" if value < 0.001 else f"p = {value:.2g}"
