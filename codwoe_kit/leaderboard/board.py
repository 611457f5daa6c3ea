"""The board, as leaderboard.json holds it and every other format shows it."""

from dataclasses import dataclass, field

from codwoe_kit.leaderboard.scored_uploads import Refusal
from codwoe_kit.tracks import TRACKS
from codwoe_kit.tracks.common.interface import Track

FORMAT_VERSION = 1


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
    uploads: dict[str, str] = field(default_factory=dict)
    """For each metric, the one that its score is from."""
    remarks: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Table:
    language: str
    target: str
    track: str
    ranked_by: str
    rows: list[Row]
    overall: bool = False
    p_values: list[list[float]] = field(default_factory=list)
    """Between the teams in the order of the rows, after Holm's correction."""
    summary: str = ""
    """Who leads, and whether that is significant."""
    subtask: str = ""
    """The name of its task's folder, if the board has several."""
    rule: str = "ksaa"
    left_out: list[str] = field(default_factory=list)
    """The keys of the track's metrics that no upload has a score on."""

    @property
    def rules(self) -> Track:
        return TRACKS[self.track].without(self.left_out).ranked_by(self.ranked_by)

    @property
    def title(self) -> str:
        part = f"{self.subtask} ({self.language})" if self.subtask else self.language
        parts = part, "overall" if self.overall else self.target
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
    """That of the first table."""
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
        """Each with the most metrics that any of its tables has."""
        fullest_last = sorted(self.tables, key=lambda table: -len(table.left_out))
        rules = {table.track: table.rules for table in [*self.tables, *fullest_last]}
        return list(rules.values())
