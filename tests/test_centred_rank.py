"""A rank that cannot be bought, and the sentence that says who leads."""

import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from codwoe_kit import score
from tests.support import exact_places, read, write


def centred(predicted, gold):
    return score({"v": predicted}, {"v": gold}, metrics=["rnk_centred"])["rnk_centred_und_v"]


@given(st.integers(0, 999), st.sampled_from([1, 50, 0.03]), st.sampled_from([0, 7.5]))
def test_it_is_exact_and_no_stretch_or_shift_moves_it(seed, stretch, shift):
    random = np.random.default_rng(seed)
    predicted, gold = random.integers(-40, 40, size=(2, 16, 3))
    gold[1] = gold[0]
    exact = exact_places(*((16 * each - each.sum(0)).tolist() for each in (predicted, gold)))
    moved = (predicted - predicted.mean(0)) * stretch + shift
    assert centred(moved, gold) == pytest.approx(exact.sum(0).mean() / 16)


def test_a_constant_gains_nothing():
    gold = np.random.default_rng(0).normal(size=(77, 5))
    assert centred(np.tile(gold.mean(0) / 3, (77, 1)), gold) == 1


@pytest.fixture
def table(codwoe):
    """`stretched` knows less than `honest`, and has the better rank."""
    random = np.random.default_rng(0)
    truth = 3 + random.normal(size=(300, 20))

    def rows(vectors):
        return [{"id": f"ar.{n}", "sgns": each} for n, each in enumerate(vectors.tolist())]

    def guess(noise, stretch):
        return rows(3 + stretch * (random.normal(truth, noise) - 3) / 30)

    write("gold.json", rows(truth))
    for team, each in {"honest": (2, 1), "twin": (2, 1), "stretched": (3, 50)}.items():
        write(f"teams/{team}/a.json", guess(*each))

    def call(*more, given=("teams", "--gold", "gold.json")):
        outcome = codwoe("leaderboard", *given, "--out", f"out{len(given)}", "--json", *more)
        (table,) = json.loads(outcome.out)["tables"]
        return [row["team"] for row in table["rows"]], table["summary"]

    return call


def test_the_board_says_when_it_would_change_the_winner_and_can_be_ordered_by_it(table):
    teams, summary = table()
    by_centred, other = table("--rank-by", "rnk_centred")
    assert (teams[0], by_centred[2]) == ("stretched", "stretched")
    assert summary == (
        "stretched leads on rank, and the difference from every other team is significant "
        f"(p < 0.001). Ordered by centred rank, {by_centred[0]} would lead instead."
    )
    assert other.startswith(
        f"{by_centred[0]} leads on centred rank, but the difference from {by_centred[1]} is not "
    )
    assert other.endswith("Ordered by rank, stretched would lead instead.")
    again, summary = table("--rank-by", "rnk_centred", given=["out3/leaderboard.csv"])
    assert again == by_centred[:3]
    assert "A table of scores cannot tell" in summary


def test_a_table_without_it_cannot_be_ordered_by_it(codwoe):
    outcome = codwoe("leaderboard", write("s.csv", "team,rank\na,.3\n"), "--rank-by", "rnk_centred")
    assert "gives no rnk_centred" in outcome.err


def test_a_stretched_copy_is_level_with_its_original_and_the_board_says_so(table):
    rows = read("teams/honest/a.json")
    copy = [row | {"sgns": [3 + 50 * (n - 3) for n in row["sgns"]]} for row in rows]
    write("teams/stretched/a.json", copy)
    shutil.rmtree("teams/twin")
    assert table()[1].endswith("On centred rank, it is level with honest.")
