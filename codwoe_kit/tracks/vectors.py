"""The reverse-dictionary track of KSAA-RD and CODWOE: from a gloss to its word's vector."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from codwoe_kit.errors import InputError
from codwoe_kit.files import limits
from codwoe_kit.files.items.columns import Vectors
from codwoe_kit.files.items.entries import VECTORS, Entries
from codwoe_kit.files.items.unchecked import UncheckedItems
from codwoe_kit.scoring.metrics import Metric
from codwoe_kit.scoring.nearest import SHOWN, nearest_among
from codwoe_kit.scoring.ranking import Directions, Floats, find_directions, rank_targets
from codwoe_kit.tracks import words
from codwoe_kit.tracks.common.interface import Track, Wording


@dataclass(frozen=True, eq=False)
class _Comparison:
    """How each prediction lies to the gold: all that a metric is computed from."""

    dimension: int
    squared_error: Floats
    cosine: Floats
    better: Floats
    """Gold items whose cosine with the prediction is greater than its own target's."""
    tied: Floats
    """Gold items whose cosine is equal, the target included."""
    centred_rank: Callable[[], Floats]
    """Costs as much as all the rest, so it is computed only on request."""

    def precision_at(self, k: int) -> Floats:
        """The expected value over all the ways to break ties."""
        return np.clip((k - self.better) / self.tied, 0, 1)


_SHARE = "The share of all gold vectors that, by cosine with the prediction, are"
# A rank of 0 is what the official scorer gives an upload of NaN.
RANK = Metric(
    "rnk",
    "rank",
    True,
    f"{_SHARE} at least as near as the right one",
    bounds=(1e-300, 100),
    item_title="rank",
)
MSE = Metric("MSE", "MSE", True, "Mean squared error", decimals=5)
COSINE = Metric(
    "cos",
    "cosine",
    False,
    "Mean cosine with the right vector",
    bounds=(-100, 100),
    item_title="cosine",
)
CENTRED_RANK = Metric(
    "rnk_centred",
    "centred rank",
    True,
    "Rank, once predictions and gold have each had their own mean taken away. Stretching or "
    "shifting the predictions does not change it",
    default=False,
    bounds=RANK.bounds,
)
L2 = Metric("L2", "L2", True, "Mean distance to the right vector", default=False)

_METRICS: dict[Metric, Callable[[_Comparison], Floats]] = {
    RANK: lambda c: (c.better + c.tied) / len(c.better),
    CENTRED_RANK: lambda c: c.centred_rank(),
    MSE: lambda c: c.squared_error,
    COSINE: lambda c: c.cosine,
    Metric("precision_at_1", "P@1", False, "How often the right vector is the nearest"): (
        lambda c: c.precision_at(1)
    ),
    Metric("precision_at_10", "P@10", False, "How often it is among the ten nearest"): (
        lambda c: c.precision_at(10)
    ),
    # The KSAA-RD paper's equation 1. Only on request: it gives all zeros a perfect score.
    Metric("rnk_strict", "strict rank", True, f"{_SHARE} nearer", default=False): (
        lambda c: c.better / len(c.better)
    ),
    L2: lambda c: np.sqrt(c.squared_error * c.dimension),
}


class _Scorer:
    def __init__(self, gold: Entries, target: str) -> None:
        self.truth = gold.vectors[target]
        self.directions = find_directions(self.truth)

    def __call__(self, answers: Vectors, metrics: Sequence[Metric]) -> dict[str, Floats]:
        count, dimension = self.truth.shape
        squared_error = np.empty(count)
        for start in range(0, count, 256):
            block = slice(start, start + 256)
            error = np.subtract(answers[block], self.truth[block], dtype=np.float64)
            squared_error[block] = np.einsum("ij,ij->i", error, error) / dimension
        placed = rank_targets(answers, self.directions)
        comparison = _Comparison(dimension, squared_error, *placed, partial(self._centred, answers))
        return {metric.key: _METRICS[metric](comparison) for metric in metrics}

    @cached_property
    def _centred_directions(self) -> Directions:
        return find_directions(_centre(self.truth))

    def _centred(self, answers: Vectors) -> Floats:
        _, better, tied = rank_targets(_centre(answers), self._centred_directions)
        return (better + tied) / len(better)

    def clusters(self) -> list[int]:
        """The senses of one word share a vector. Zero vectors are not one word."""
        alone = -1 - np.arange(len(self.truth))
        return list(np.where(self.truth.any(axis=1), self.directions.of_item, alone))


def _centre(vectors: Vectors) -> Floats:
    """By way of the first row, so that rounding leaves nothing of a constant."""
    centred: Floats = np.subtract(vectors, vectors[0], dtype=np.float64)
    centred -= centred.mean(axis=0)
    return centred


def _read_answers(items: UncheckedItems, target: str, wanted: Mapping[str, int]) -> Vectors:
    length = items.dimensions.get(target, wanted[target])
    problems = [
        f"{items.source}: '{target}' has the length of '{other}' ({size}); the targets look swapped"
        for other, size in wanted.items()
        if size == length != wanted[target] and items.dimensions.get(other) != size
    ]
    if problems := problems + items.vector_problems({target: wanted[target]}):
        raise InputError(*problems)
    return items.columns[target].vectors()


def nearest_headwords(
    answers: Vectors, gold: Entries, target: str, count: int = SHOWN
) -> list[list[str]]:
    """Ids stand in for the words of a gold that has none."""
    names = [word or name for word, name in zip(gold.headwords, gold.ids, strict=True)]
    truth = gold.vectors[target]
    rows = list({(name, truth[row].tobytes()): row for row, name in enumerate(names)}.values())
    return nearest_among(answers, [names[row] for row in rows], truth[rows], count)


def _mean_vector(known: Entries, count: int) -> dict[str, Vectors]:
    means = {target: each.mean(axis=0) for target, each in known.vectors.items()}
    return {target: np.broadcast_to(mean, (count, len(mean))) for target, mean in means.items()}


TRACK = Track(
    name="vectors",
    gold_fault=lambda gold: "" if gold.vectors else "holds no vectors",
    also_scores=[words.TRACK],
    public=["gloss"],
    secret=[VECTORS],
    answer_key=VECTORS,
    read_answers=_read_answers,
    metrics=list(_METRICS),
    deciding=[RANK, MSE, COSINE],
    cross_check=CENTRED_RANK,
    scorer=_Scorer,
    signature=lambda gold: [words.TIES],
    reference=_mean_vector,
    best_guesses=nearest_headwords,
    average=lambda answers: sum(answers) / len(answers),
    wording=Wording(
        task="Given a definition (a gloss), predict the vector of the word that it defines.",
        questions="glosses",
        answers="target vectors",
        example="[0.12, -0.03, ...]",
        refused="a vector has the wrong length or holds anything but numbers within "
        f"{limits.MAGNITUDE:,} of zero",
        reference="mean vector",
        reference_does="predicts the gold's mean for every item",
        caveat="A rank of 0.5 is chance. Stretching predictions buys rank at the cost of MSE.",
        clusters="words, each with all its senses",
    ),
)
