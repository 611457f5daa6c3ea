"""The metrics. Each is one declaration: a value for every item, averaged into the score."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from codwoe_kit.errors import InputError, listed, safe_excerpt
from codwoe_kit.scoring.ranking import Floats


@dataclass(frozen=True, eq=False)
class Comparison:
    """How each prediction lies to the gold: all that a metric is computed from."""

    dimension: int
    squared_error: Floats
    cosine: Floats
    better: Floats
    """Gold items whose cosine with the prediction is greater than its own target's."""
    tied: Floats
    """Gold items whose cosine is equal, the target included."""


@dataclass(frozen=True, eq=False)
class Placing:
    """Where each item's own word came, from 0: all that a word metric is computed from."""

    rank: Floats
    absent: float
    """The rank that stands for a word that was not there at all."""
    common: Floats | None = None
    """1 where the word is among the commonest, else NaN, which no average counts."""


@dataclass(frozen=True)
class Metric:
    key: str
    title: str
    lower_is_better: bool
    per_item: Callable[[Any], Floats]
    default: bool = True
    median: bool = False
    """Whether the score is the median of the items' ranks, not the mean of their values."""


def _precision_at(k: int) -> Metric:
    """The expected value over all the ways to break ties."""
    return Metric(
        f"precision_at_{k}", f"P@{k}", False, lambda c: np.clip((k - c.better) / c.tied, 0, 1)
    )


METRICS = {
    metric.key: metric
    for metric in (
        Metric("rnk", "rank", True, lambda c: (c.better + c.tied) / len(c.better)),
        Metric("MSE", "MSE", True, lambda c: c.squared_error),
        Metric("cos", "cosine", False, lambda c: c.cosine),
        _precision_at(1),
        _precision_at(10),
        # The KSAA-RD paper's equation 1. Only on request: it gives all zeros a perfect score.
        Metric("rnk_strict", "strict rank", True, lambda c: c.better / len(c.better), False),
        Metric("L2", "L2", True, lambda c: np.sqrt(c.squared_error * c.dimension), False),
    )
}


def _accuracy_at(k: int) -> Metric:
    return Metric(f"acc_at_{k}", f"acc@{k}", False, lambda p: (p.rank < k).astype(float))


def _on_common_words(metric: Metric) -> Metric:
    return replace(
        metric, key=f"common_{metric.key}", per_item=lambda p: metric.per_item(p) * p.common
    )


WORD_METRICS = {
    metric.key: metric
    for metric in (
        Metric("median_rank", "median rank", True, lambda p: p.rank, median=True),
        *map(_accuracy_at, (1, 10, 100)),
    )
}
COMMON_METRICS = {metric.key: metric for metric in map(_on_common_words, WORD_METRICS.values())}
ALL_METRICS = METRICS | WORD_METRICS | COMMON_METRICS


def word_values(placing: Placing) -> dict[str, Floats]:
    metrics = WORD_METRICS | ({} if placing.common is None else COMMON_METRICS)
    return {key: metric.per_item(placing) for key, metric in metrics.items()}


def averages(per_item: Mapping[str, Floats], absent: float = np.inf) -> dict[str, float]:
    """Without the metrics that no item counts for. `absent` is a `Placing`'s."""
    counted = {key: values[~np.isnan(values)] for key, values in per_item.items()}
    return {
        key: _median_rank(values, absent) if ALL_METRICS[key].median else float(values.mean())
        for key, values in counted.items()
        if len(values)
    }


def _median_rank(ranks: Floats, absent: float) -> float:
    """`absent` is no rank, so it is never averaged with one."""
    return (
        absent if np.count_nonzero(ranks >= absent) * 2 >= len(ranks) else float(np.median(ranks))
    )


def choose_metrics(keys: Iterable[str] | None) -> list[Metric]:
    if keys is None:
        return [metric for metric in METRICS.values() if metric.default]
    chosen = list(dict.fromkeys(keys))
    for key in chosen:
        if key not in METRICS:
            raise InputError(f"unknown metric '{safe_excerpt(key)}'; choose from {listed(METRICS)}")
    return [METRICS[key] for key in chosen]
