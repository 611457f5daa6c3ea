"""What a track declares. CONTRIBUTING.md has a whole example."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, Protocol

from codwoe_kit.errors import in_words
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
    borrows: Callable[[Entries], bool] = lambda split: False
    """Whether another track's split serves it too. Uploads with only its answers are then its."""
    gold_fault: Callable[[Entries], str]
    """Why such a file cannot be its gold, as in "holds no vectors". Empty if it can."""
    also_scores: Sequence["Track"] = ()
    """Their answers may come beside its own, or instead."""

    public: Sequence[str]
    """The keys of a test item that participants get, and so the arguments of a predictor."""
    secret: Sequence[str]
    """The keys that scoring needs. Any other key of a test item goes to no one."""
    answer_key: str
    keys_name_target: bool = True
    """If not, a score's key ends with the language, also beside another track's task."""
    candidates: Callable[[Sequence[Entries]], list[str]] | None = None
    """If answers are chosen from one published list: makes it from a task's splits."""
    read_answers: Callable[[UncheckedItems, str, Mapping[str, int]], Any]
    """One target's answers in the file's order, given the gold's `dimensions`; or `InputError`."""
    remark: Callable[[Any], str] = lambda answers: ""
    """On answers that are valid, but probably not as their author meant them."""

    metrics: Sequence[Metric]
    why_left_out: Callable[[Entries, Metric], str] = lambda gold, metric: ""
    """Why an `optional` metric cannot be computed here, for this gold. Empty if it can."""
    deciding: Sequence[Metric]
    rule: str = "ksaa"
    """By default. By ksaa, the first deciding metric orders a board; by codwoe, all alike."""
    tested: int = 1
    """Two teams are told apart if they differ significantly on one of so many deciding metrics."""
    cross_check: Metric | None = None
    """Can stand in for the first deciding metric. Boards show it, and say if the lead changes."""
    scorer: Callable[[Entries, str], Scorer]
    signature: Callable[[Sequence[Entries]], list[str]]
    """Parts that identify how it scores, and the gold beyond its ids and vectors."""
    reference: Callable[[Entries, int], Mapping[str, Any]]
    """For each target, so many answers that need no look at the question, from a split's own."""
    best_constant: Callable[[Entries, Metric], str] | None = None
    """The one answer that does best on a split. Boards then show that, chosen on train or dev."""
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

    def key_ending(self, part: str, target: str) -> str:
        """What follows the metric in a score's key."""
        return (
            f"{part}_{target}" if self.keys_name_target else part.removesuffix(f"-{self.subtask}")
        )

    def left_out(self, gold: Entries, metrics: Iterable[Metric]) -> dict[Metric, str]:
        """Those of the metrics that cannot be computed, with the reasons."""
        return {m: why for m in metrics if m.optional and (why := self.why_left_out(gold, m))}

    def without(self, keys: Collection[str]) -> "Track":
        """As if it had no such metrics."""
        metrics = [metric for metric in self.metrics if metric.key not in keys]
        deciding = [metric for metric in self.deciding if metric in metrics]
        check = self.cross_check if self.cross_check in metrics else None
        return (
            replace(self, metrics=metrics, deciding=deciding, cross_check=check) if keys else self
        )

    @property
    def default_metrics(self) -> list[Metric]:
        return [metric for metric in self.metrics if metric.default]

    @property
    def board_metrics(self) -> list[Metric]:
        first, *others = self.deciding
        shown = [first, self.cross_check or first, *others, *self.default_metrics]
        return list(dict.fromkeys(shown))

    def ranked_by(self, key: str | None) -> "Track":
        """With its cross-check in the first deciding metric's place, if that has this key.

        Where all the deciding metrics count alike, it takes the place of all.
        """
        if not self.cross_check or self.cross_check.key != key:
            return self
        first, *others = self.deciding
        deciding = [self.cross_check, *others] if self.rule == "ksaa" else [self.cross_check]
        return replace(self, deciding=deciding, cross_check=first)

    @property
    def held_to_reference(self) -> Sequence[Metric]:
        """Boards mark the scores on these that are worse than the reference's."""
        return self.deciding[1:] if self.rule == "ksaa" else self.deciding

    @property
    def order(self) -> str:
        titles = [metric.title for metric in self.deciding]
        if self.rule == "ksaa":
            return ", then ".join(titles)
        return f"their mean place on {in_words(titles)}"

    def __reduce__(self) -> tuple[Callable[[str], "Track"], tuple[str]]:
        return load_track, (self.name,)


def load_track(name: str) -> Track:
    track: Track = import_module(f"codwoe_kit.tracks.{name}").TRACK
    if track.name != name:
        raise ValueError(f"the track in tracks/{name}.py must have the name '{name}'")
    return track
