"""Bootstrap intervals and paired tests on per-item results.

Items come in units that are sampled together: the senses of one word share a vector, so their
errors are not independent, and treating them as such makes intervals too narrow.
"""

from itertools import combinations
from string import ascii_lowercase

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr

from codwoe_kit.scoring.ranking import Floats, Rows

RESAMPLES = 2000
ALPHA = 0.05

_BLOCK_CELLS = 2**21


def intervals(values: Floats, unit_of: Rows, seed: int = 0, resamples: int = RESAMPLES) -> Floats:
    """The 95% percentile interval of the mean of each row of `values`, as (low, high)."""
    sums = _unit_sums(np.vstack([values, np.ones(values.shape[1])]), unit_of)
    count = sums.shape[1]
    random = np.random.default_rng(seed)
    step = max(1, _BLOCK_CELLS // count)
    means = []
    for start in range(0, resamples, step):
        draws = random.integers(count, size=(min(step, resamples - start), count))
        weights = np.array([np.bincount(row, minlength=count) for row in draws], np.float64)
        totals = sums @ weights.T
        means.append(totals[:-1] / totals[-1])
    return np.quantile(np.hstack(means), [ALPHA / 2, 1 - ALPHA / 2], axis=1).T


def paired_p_values(values: Floats, unit_of: Rows) -> Floats:
    """Two-sided paired t-tests between the rows of `values`, as a symmetric matrix."""
    sums = _unit_sums(values, unit_of)
    count = sums.shape[1]
    p = np.ones((len(sums), len(sums)))
    for row in range(len(sums) if count > 1 else 0):
        differences = sums[row + 1 :] - sums[row]
        with np.errstate(divide="ignore", invalid="ignore"):
            t = differences.mean(axis=1) / differences.std(axis=1, ddof=1) * np.sqrt(count)
        p[row, row + 1 :] = p[row + 1 :, row] = np.nan_to_num(2 * stdtr(count - 1, -abs(t)), nan=1)
    return p


def holm(p: Floats) -> Floats:
    """Correct a symmetric matrix of p-values for testing all its pairs."""
    rows, columns = np.triu_indices(len(p), 1)
    order = np.argsort(p[rows, columns], kind="stable")
    rows, columns = rows[order], columns[order]
    stepped = np.maximum.accumulate(p[rows, columns] * np.arange(len(order), 0, -1))
    adjusted = np.ones_like(p)
    adjusted[rows, columns] = adjusted[columns, rows] = np.minimum(stepped, 1)
    return adjusted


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
    return [
        [n for n, group in zip(names, groups, strict=True) if row in group] for row in range(count)
    ]


def _unit_sums(values: Floats, unit_of: Rows) -> Floats:
    return np.array([np.bincount(unit_of, row) for row in values])
