"""What a board is made from: every upload's scores, or the reason that it has none."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from codwoe_kit.arabic.word_keys import plain_letters, word_key
from codwoe_kit.scoring.metrics import Metric
from codwoe_kit.scoring.ranking import Floats, Rows
from codwoe_kit.tracks import TRACKS
from codwoe_kit.tracks.common.interface import Track


class BoardKey(NamedTuple):
    """What one table is about. A table of scores may name no language or no target."""

    language: str
    target: str
    track: str


@dataclass(frozen=True, eq=False)
class TeamScore:
    """One upload's scores for one language and target."""

    team: str
    upload: str
    key: BoardKey
    scores: Mapping[str, float]
    per_item: Mapping[str, Floats] = field(default_factory=dict)
    note: str = ""
    why_later: str = ""
    """How it is known to follow the team's earlier entries, as in "it has a later date"."""

    @property
    def track(self) -> Track:
        return TRACKS[self.key.track]

    def cost(self, metric: Metric) -> float:
        """A missing score never beats a real one."""
        return metric.cost(self.scores[metric.key]) if metric.key in self.scores else math.inf


@dataclass(frozen=True)
class Refusal:
    """Something that does not count. `team` or `upload` is empty where it has none."""

    team: str
    upload: str
    reason: str

    def __str__(self) -> str:
        return f"{'/'.join(filter(None, [self.team, self.upload]))}: {self.reason}"


@dataclass(frozen=True)
class ScoredUploads:
    entries: list[TeamScore]
    """Each team's, from its first upload to its last."""
    refused: list[Refusal]
    passed_over: list[Refusal]
    """Whatever else was handed in and is not used."""
    signature: str = ""
    references: Mapping[BoardKey, TeamScore] = field(default_factory=dict)
    """The scores of the track's do-nothing answers."""
    clusters: Mapping[BoardKey, Rows] = field(default_factory=dict)
    """For each gold item, the cluster that it is resampled in."""
    unscored: Sequence[str] = ()
    """The teams of a table's rows that hold no score."""


def one_name_for_each_team(source: ScoredUploads) -> ScoredUploads:
    """Spellings with one `word_key` are one team, under the spelling of its last entry."""
    spellings = [each.team for each in (*source.refused, *source.passed_over)]
    spellings += [entry.team for entry in source.entries]
    names = {word_key(name): plain_letters(name) for name in spellings}

    def name(spelling: str) -> str:
        return names[word_key(spelling)]

    joined = [
        Refusal(name(each), "", f"is also written '{plain_letters(each)}'; both count as one team")
        for each in dict.fromkeys(spellings)
        if plain_letters(each) != name(each)
    ]
    return replace(
        source,
        entries=[replace(each, team=name(each.team)) for each in source.entries],
        refused=[replace(each, team=name(each.team)) for each in source.refused],
        passed_over=[replace(each, team=name(each.team)) for each in source.passed_over] + joined,
        unscored=list(dict.fromkeys(map(name, source.unscored))),
    )
