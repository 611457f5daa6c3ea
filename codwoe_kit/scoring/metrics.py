"""The metrics. Each is one declaration: a value for every item, whose mean is the score."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from codwoe_kit.errors import InputError, listed, shown
from codwoe_kit.scoring.ranking import Floats


@dataclass(frozen=True, eq=False)
class Comparison:
    """How each prediction lies to the gold: all that a metric is computed from."""

    squared_error: Floats
    cosine: Floats
    better: Floats
    """Gold items whose cosine with the prediction is greater than its own target's."""
    tied: Floats
    """Gold items whose cosine is equal, the target included."""


@dataclass(frozen=True)
class Metric:
    key: str
    title: str
    lower_is_better: bool
    per_item: Callable[[Comparison], Floats]
    default: bool = True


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
    )
}


def choose_metrics(keys: Iterable[str] | None) -> list[Metric]:
    if keys is None:
        return [metric for metric in METRICS.values() if metric.default]
    chosen = list(dict.fromkeys(keys))
    for key in chosen:
        if key not in METRICS:
            raise InputError(f"unknown metric '{shown(key)}'; choose from {listed(METRICS)}")
    return [METRICS[key] for key in chosen]
