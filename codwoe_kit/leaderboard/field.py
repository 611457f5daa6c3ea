"""What a board is made from: every upload's scores, or the reason that it has none."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from codwoe_kit.scoring.ranking import Floats, Rows

Event = tuple[str, str]
"""A language and a target. Either may be empty where a table of scores does not name it."""


@dataclass(frozen=True, eq=False)
class Entry:
    """One upload's scores for one language and target."""

    team: str
    upload: str
    event: Event
    scores: Mapping[str, float]
    per_item: Mapping[str, Floats] = field(default_factory=dict)
    note: str = ""


@dataclass(frozen=True)
class Refusal:
    team: str
    upload: str
    reason: str


@dataclass(frozen=True)
class Field:
    entries: list[Entry]
    """Each team's, from its first upload to its last."""
    refused: list[Refusal]
    signature: str = ""
    references: Mapping[Event, Entry] = field(default_factory=dict)
    """The constant predictor's scores."""
    units: Mapping[Event, Rows] = field(default_factory=dict)
    """For each gold item, the unit that it is resampled in."""
