"""What a board is made from: every upload's scores, or the reason that it has none."""

import math
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from codwoe_kit.arabic.word_keys import plain_letters, word_key
from codwoe_kit.scoring.metrics import Metric
from codwoe_kit.scoring.ranking import Floats, Rows
from codwoe_kit.tracks.common.interface import Track


class HandedIn(Protocol):
    """A file that may be an upload, in a team's folder or in a platform's download."""

    @property
    def team_name(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def size(self) -> int: ...
    @property
    def note(self) -> str: ...

    def why_unused(self, refusal: str) -> str | None:
        """For a file that is not accepted, but was never meant as an upload for this task."""

    def on_disk(self) -> AbstractContextManager[Path]: ...


class BoardKey(NamedTuple):
    """What one table is about. A table of scores may name no language or no target."""

    language: str
    """With the subtask, if several have this language."""
    target: str
    track: str


@dataclass(frozen=True, eq=False)
class TeamScore:
    """One upload's scores for one language and target."""

    team: str
    upload: str
    key: BoardKey
    track: Track
    scores: Mapping[str, float]
    per_item: Mapping[str, Floats] = field(default_factory=dict)
    note: str = ""
    why_later: str = ""
    """How it is known to follow the team's earlier entries, as in "it has a later date"."""
    remarks: Sequence[str] = ()
    """What the scorer passed over in it, and the team's later uploads that were refused."""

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
class FoundUploads:
    files: list[Any]
    """Each is `HandedIn`. A team's are in the order of their names."""
    refused: list[Refusal]
    passed_over: list[Refusal]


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
    labels: Mapping[str, Mapping[str, Sequence[str | None]]] = field(default_factory=dict)
    """For each language or subtask, what the gold says of each item: its `step` and `pos`."""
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
