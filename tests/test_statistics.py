"""The intervals and tests, against scipy and by simulation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from scipy import stats

from codwoe_kit import load_gold
from codwoe_kit.scoring.metrics import mean
from codwoe_kit.scoring.statistics import bootstrap, holm, intervals, letters, paired_p_values
from codwoe_kit.tracks.words import median_rank


def test_intervals_agree_with_scipys():
    values = np.random.default_rng(0).exponential(size=(2, 400))
    ours = intervals(bootstrap(values, [mean] * 2, np.arange(400), resamples=20_000))
    theirs = stats.bootstrap([values], np.mean, axis=1, method="percentile", rng=1)
    assert pytest.approx(np.array(theirs.confidence_interval), abs=0.004) == ours.T


def test_p_values_agree_with_scipys():
    values = np.random.default_rng(0).random((3, 30)) + np.array([[0], [0.1], [0.3]])
    p = paired_p_values(values, np.arange(30))
    for one, two in [(0, 1), (0, 2), (2, 1)]:
        assert p[one, two] == pytest.approx(stats.ttest_rel(values[one], values[two]).pvalue)


def test_equal_systems_are_alike_and_a_constant_lead_is_not():
    p = paired_p_values(np.array([[1.0, 2, 3], [1, 2, 3], [2, 3, 4]]), np.arange(3))
    assert (p[0, 1], p[0, 2]) == (1, 0)


def test_holm_by_hand():
    p = np.array([[1, 0.01, 0.04], [0.01, 1, 0.03], [0.04, 0.03, 1]])
    assert holm(p)[np.triu_indices(3, 1)] == pytest.approx([0.03, 0.06, 0.06])


def senses(random, rows):
    """Values of mean 0.5 for 300 words, whose senses score alike."""
    word = np.repeat(np.arange(300), np.resize([1, 1, 2, 4], 300))
    return 0.8 * random.random((rows, 300))[:, word] + 0.2 * random.random((rows, len(word))), word


def test_coverage_is_95_percent_where_resampling_single_items_falls_short():
    values, word = senses(np.random.default_rng(0), 2000)
    coverage = {}
    for name, units in (("words", word), ("items", np.arange(len(word)))):
        low, high = intervals(bootstrap(values, [mean] * len(values), units)).T
        coverage[name] = np.mean((low <= 0.5) & (high >= 0.5))
    print(coverage)
    assert 0.935 < coverage["words"] < 0.965
    assert coverage["items"] < 0.85


def test_equal_teams_are_told_apart_on_at_most_5_percent_of_boards():
    random = np.random.default_rng(0)
    rate = np.mean([holm(paired_p_values(*senses(random, 6))).min() < 0.05 for _ in range(2000)])
    print(rate)
    assert 0.025 < rate <= 0.05


@given(arrays(bool, (7, 7)))
def test_two_teams_share_a_letter_exactly_if_they_are_alike(noise):
    alike = noise & noise.T | np.eye(7, dtype=bool)
    groups = [set(each) for each in letters(alike)]
    assert [[bool(one & two) for two in groups] for one in groups] == alike.tolist()


def test_a_cluster_is_a_word_but_zero_vectors_are_not_one():
    gold = load_gold({"v": [[1, 0], [0, 0], [1, 0], [0, 0], [0, 1]]}, language="ar")
    assert gold.resampling_clusters("ar", "v").tolist() == [0, 1, 0, 2, 3]


def test_any_aggregation_is_resampled_as_the_mean_is():
    values, word = senses(np.random.default_rng(0), 1)
    quick, general = bootstrap([values[0]] * 2, [mean, np.average], word, resamples=50)
    assert general == pytest.approx(quick, abs=1e-12)


def test_the_interval_of_a_median_agrees_with_scipys():
    values = np.random.default_rng(0).exponential(size=401)
    ours = intervals(bootstrap([values], [median_rank], np.arange(401), resamples=5000))[0]
    theirs = stats.bootstrap([values], np.median, method="percentile", rng=1)
    assert ours == pytest.approx(np.array(theirs.confidence_interval), abs=0.02)


def test_equal_medians_are_seldom_told_apart_and_unequal_ones_are():
    random = np.random.default_rng(0)
    ranks = np.floor(random.exponential(30, (41, 300)))
    ranks[-1] *= 3
    p = paired_p_values(list(ranks), np.arange(300), median_rank)
    rate = np.mean(p[:-1, :-1][np.triu_indices(40, 1)] < 0.05)
    print(rate)
    assert rate < 0.08
    assert p[-1, :-1].max() < 0.001
