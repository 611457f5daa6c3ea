"""Bootstrap intervals and paired tests on per-item results.

Items come in clusters that are sampled together: the senses of one word share a vector, so their
errors are not independent, and treating them as such makes intervals too narrow.
"""

from collections.abc import Sequence
from itertools import combinations, compress
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from codwoe_kit.scoring.metrics import Aggregate, mean
from codwoe_kit.scoring.ranking import Floats, Rows

RESAMPLES = 2000
ALPHA = 0.05

PerItem = Sequence[Floats]
"""For each system or metric, the items' values."""

_BLOCK_CELLS = 2**21


class Difference(NamedTuple):
    """With its 95% interval, and its corrected p-value."""

    value: float
    low: float
    high: float
    p: float


def bootstrap(
    values: PerItem, aggregates: Sequence[Aggregate], clusters: Rows, resamples: int = RESAMPLES
) -> Floats:
    """For each of `values`, its aggregate over each resample. All get the same resamples."""
    # Means are one product of matrices, which is far quicker than aggregating each resample.
    means = np.array([aggregate is mean for aggregate in aggregates])
    sums = _cluster_sums([*compress(values, means), np.ones(len(clusters))], clusters)
    count, random = sums.shape[1], np.random.default_rng(0)
    scores, step = np.empty((len(values), resamples)), max(1, _BLOCK_CELLS // count)
    for start in range(0, resamples, step):
        draws = random.integers(count, size=(min(step, resamples - start), count))
        copies = np.array([np.bincount(row, minlength=count) for row in draws])
        totals = sums @ copies.T.astype(np.float64)
        scores[means, start : start + step] = totals[:-1] / totals[-1]
        for resample, each in enumerate(() if means.all() else copies, start):
            rows = np.arange(len(clusters)).repeat(each[clusters])
            for n in np.flatnonzero(~means).tolist():
                scores[n, resample] = aggregates[n](values[n][rows])
    return scores


def intervals(resampled: Floats) -> Floats:
    """The 95% percentile interval of each row of a `bootstrap`, as (low, high)."""
    return np.quantile(resampled, [ALPHA / 2, 1 - ALPHA / 2], axis=1).T


def paired_p_values(values: PerItem, clusters: Rows, aggregate: Aggregate = mean) -> Floats:
    """Two-sided paired t-tests between `values`, as a symmetric matrix.

    The standard error of a difference of means has a formula. Any other's is the bootstrap's.
    """
    count, p = int(clusters.max()) + 1, np.ones((len(values), len(values)))
    if aggregate is mean:
        samples, scale = _cluster_sums(values, clusters), np.sqrt(count)
        scores = samples.mean(axis=1)
    else:
        samples, scale = bootstrap(values, [aggregate] * len(values), clusters), 1
        scores = np.array(list(map(aggregate, values)))
    for row in range(len(values) if count > 1 else 0):
        errors = (samples[row + 1 :] - samples[row]).std(axis=1, ddof=1) / scale
        with np.errstate(divide="ignore", invalid="ignore"):
            t = (scores[row + 1 :] - scores[row]) / errors
        p[row, row + 1 :] = p[row + 1 :, row] = np.nan_to_num(2 * stdtr(count - 1, -abs(t)), nan=1)
    return p


def differences(
    systems: Sequence[PerItem], clusters: Rows, aggregate: Aggregate
) -> list[Difference]:
    """Of each further system's mean score from the first's. A system has values for each run.

    The bootstrap gives the variance that comes from the items, and the runs' scores that from the
    seed. Welch's t-test takes them together.
    """
    runs = [values for system in systems for values in system]
    ends = np.cumsum(list(map(len, systems)))[:-1]
    resampled = np.split(bootstrap(runs, [aggregate] * len(runs), clusters), ends)
    scores = np.split(np.array(list(map(aggregate, runs))), ends)
    found = []
    for own, samples in zip(scores[1:], resampled[1:], strict=True):
        of_items = (samples.mean(axis=0) - resampled[0].mean(axis=0)).var(ddof=1)
        parts = [(of_items, max(1, int(clusters.max())))]
        parts += [(s.var(ddof=1) / len(s), len(s) - 1) for s in (own, scores[0]) if len(s) > 1]
        value, variance = float(own.mean() - scores[0].mean()), sum(part for part, _ in parts)
        if variance < 1e-28:  # all that rounding leaves of equal runs
            found.append(
                Difference(value, value, value, float(abs(value) < 1e-14 or not clusters.any()))
            )
            continue
        freedom = 1 / sum((part / variance) ** 2 / degrees for part, degrees in parts)
        reach = float(np.sqrt(variance) * stdtrit(freedom, 1 - ALPHA / 2))
        p = 2 * stdtr(freedom, -abs(value) / np.sqrt(variance))
        found.append(Difference(value, value - reach, value + reach, p))
    corrected = _holm(np.array([each.p for each in found])).tolist()
    return [each._replace(p=p) for each, p in zip(found, corrected, strict=True)]


def holm(p: Floats) -> Floats:
    """Correct a symmetric matrix of p-values for testing all its pairs."""
    rows, columns = np.triu_indices(len(p), 1)
    adjusted = np.ones_like(p)
    adjusted[rows, columns] = adjusted[columns, rows] = _holm(p[rows, columns])
    return adjusted


def _holm(p: Floats) -> Floats:
    order, adjusted = np.argsort(p, kind="stable"), np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return adjusted.clip(max=1)


def letters(alike: NDArray[np.bool_]) -> list[list[str]]:
    """Letters for each row, such that two rows share one exactly if they are alike."""
    count = len(alike)
    shared = np.zeros_like(alike)
    groups: list[list[int]] = []
    for pair in [*combinations(range(count), 2), *((row, row) for row in range(count))]:
        if alike[pair] and not shared[pair]:
            group = set(pair)
            for row in range(count):
                group |= {row} if alike[row, list(group)].all() else set()
            shared[np.ix_(list(group), list(group))] = True
            groups.append(sorted(group))
    groups.sort()
    names = [ascii_lowercase[n % 26] + str(n // 26 or "") for n in range(len(groups))]
    return [[names[n] for n, group in enumerate(groups) if row in group] for row in range(count)]


def _cluster_sums(values: PerItem, clusters: Rows) -> Floats:
    return np.array([np.bincount(clusters, row) for row in values])
