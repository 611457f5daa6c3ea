"""What a track declares. CONTRIBUTING.md has a whole example."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, Protocol

from codwoe_kit.files.items.entries import VECTORS, Entries
from codwoe_kit.files.items.unchecked import UncheckedItems
from codwoe_kit.scoring.metrics import Metric
from codwoe_kit.scoring.ranking import Floats


class Scorer(Protocol):
    """One target's gold, prepared once for any number of uploads."""

    def __call__(self, answers: Any, metrics: Sequence[Metric]) -> Mapping[str, Floats]:
        """Under each metric's key, a value or a row of counts for each item."""

    def clusters(self) -> Sequence[Hashable]:
        """A label for each item. Those with one label score alike, and are resampled together."""


@dataclass(frozen=True, kw_only=True)
class Wording:
    """The track's phrases for pages and messages. `tracks/vectors.py` shows their form."""

    task: str
    questions: str
    answers: str
    example: str
    refused: str
    reference: str
    reference_does: str
    caveat: str
    clusters: str = "items"


@dataclass(frozen=True, eq=False, kw_only=True)
class Track:
    name: str
    """That of its module."""
    subtask: str = "rd"
    """What `--track` and a recipe's sections call its tasks."""
    recognises: Callable[[Entries], bool] = lambda split: False
    """By the ids, `dimensions` or secret texts of a file, of which it may get the first item."""
    gold_fault: Callable[[Entries], str]
    """Why such a file cannot be its gold, as in "holds no vectors". Empty if it can."""
    also_scores: Sequence["Track"] = ()
    """Their answers may come beside its own, or instead."""

    public: Sequence[str]
    """The keys of a test item that participants get, and so the arguments of a predictor."""
    secret: Sequence[str]
    """The keys that scoring needs. Any other key of a test item goes to no one."""
    answer_key: str
    candidates: Callable[[Sequence[Entries]], list[str]] | None = None
    """If answers are chosen from one published list: makes it from a task's splits."""
    read_answers: Callable[[UncheckedItems, str, Mapping[str, int]], Any]
    """One target's answers in the file's order, given the gold's `dimensions`; or `InputError`."""

    metrics: Sequence[Metric]
    deciding: Sequence[Metric]
    """The first orders a board, and the others break its ties."""
    tested: int = 1
    """Two teams are told apart if they differ significantly on one of so many deciding metrics."""
    cross_check: Metric | None = None
    """Can stand in for the first deciding metric. Boards show it, and say if the lead changes."""
    scorer: Callable[[Entries, str], Scorer]
    signature: Callable[[Sequence[Entries]], list[str]]
    """Parts that identify how it scores, and the gold beyond its ids and vectors."""
    reference: Callable[[Entries, int], Mapping[str, Any]]
    """For each target, so many answers that need no look at the question, from a split's own."""
    best_guesses: Callable[[Any, Entries, str], list[list[str]]] = lambda answers, gold, target: [
        [str(answer)] for answer in answers
    ]
    """Each item's answer as a few texts, for a table of errors."""
    average: Callable[[Sequence[Any]], Any] | None = None
    """Joins several systems' answers for one target into an ensemble's."""
    wording: Wording

    def __post_init__(self) -> None:
        if both := {*self.public} & {*self.secret}:
            raise ValueError(f"the track '{self.name}' has {both} as both public and secret")

    def targets(self, dimensions: Mapping[str, int]) -> list[str]:
        """The keys that an upload may answer, in a task whose vectors have these lengths."""
        return list(dimensions) if self.answer_key == VECTORS else [self.answer_key]

    def questions(self, items: Entries) -> list[Any]:
        """A predictor's arguments."""
        texts = {key: [text or "" for text in each] for key, each in items.texts.items()}
        return [items.vectors if key == VECTORS else texts[key] for key in self.public]

    @property
    def default_metrics(self) -> list[Metric]:
        return [metric for metric in self.metrics if metric.default]

    @property
    def board_metrics(self) -> list[Metric]:
        first, *others = self.deciding
        shown = [first, self.cross_check or first, *others, *self.default_metrics]
        return list(dict.fromkeys(shown))

    def ranked_by(self, key: str | None) -> "Track":
        """With its cross-check in the first deciding metric's place, if that has this key."""
        if not self.cross_check or self.cross_check.key != key:
            return self
        first, *others = self.deciding
        return replace(self, deciding=[self.cross_check, *others], cross_check=first)

    @property
    def order(self) -> str:
        return ", then ".join(metric.title for metric in self.deciding)

    def __reduce__(self) -> tuple[Callable[[str], "Track"], tuple[str]]:
        return load_track, (self.name,)


def load_track(name: str) -> Track:
    track: Track = import_module(f"codwoe_kit.tracks.{name}").TRACK
    if track.name != name:
        raise ValueError(f"the track in tracks/{name}.py must have the name '{name}'")
    return track
