import importlib.util
import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from codwoe_kit import load_gold, score
from codwoe_kit.files.items.columns import VectorColumn
from codwoe_kit.scoring import ranking
from codwoe_kit.tracks import METRICS
from tests.support import SHARED, exact_places, read, write


def result(predicted, gold):
    return score({"v": predicted}, {"v": gold}, metrics=METRICS).results[0]


def test_a_case_worked_by_hand():
    gold = [[1, 0], [0, 1], [0, 1], [-1, 0]]
    predicted = [[2, 0], [0, 1], [3, 1], [0, 0]]
    found = result(predicted, gold)
    # Item 1 is alone in front; 2 ties with its twin; 3 is behind item 1; 4 ties with everything.
    assert found.per_item["rnk"].tolist() == [1 / 4, 2 / 4, 3 / 4, 4 / 4]
    assert found.per_item["rnk_strict"].tolist() == [0, 0, 1 / 4, 0]
    assert found.per_item["precision_at_1"].tolist() == [1, 1 / 2, 0, 1 / 4]
    assert found.per_item["MSE"].tolist() == [1 / 2, 0, 9 / 2, 1 / 2]
    assert found.per_item["cos"] == pytest.approx([1, 1, 1 / math.sqrt(10), 0])
    assert found.means["rnk"] == 0.625
    assert found.means["precision_at_10"] == 1


def test_precision_at_10_is_the_chance_of_surviving_a_tie():
    gold = [[1, 0.1]] * 8 + [[1, 1]] * 5
    assert result([[1, 0]] * 13, gold).per_item["precision_at_10"][-1] == 2 / 5


def test_perfect_zero_and_constant_predictions():
    gold = np.random.default_rng(0).normal(size=(50, 8))
    assert result(gold, gold).means["rnk"] == pytest.approx(1 / 50)
    assert result(np.zeros_like(gold), gold).means["rnk"] == 1
    assert result(np.ones_like(gold), gold).means["rnk"] == pytest.approx(51 / 100)


@st.composite
def lattices(draw):
    shape = draw(st.tuples(st.integers(1, 14), st.integers(2, 4)))
    return [draw(arrays(int, shape, elements=st.integers(-3, 3), fill=st.nothing())) for _ in "pg"]


@pytest.mark.parametrize("dense_share", [0, 1], ids=["whole blocks", "single pairs"])
@given(case=lattices(), scale=st.sampled_from([1, 0.1, 333.3, 1e-200]))
def test_ties_are_those_of_exact_arithmetic_at_any_scale(dense_share, case, scale):
    predicted, gold = case
    better, tied = exact_places(predicted.tolist(), gold.tolist())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ranking, "_DENSE_SHARE", dense_share)
        patch.setattr(ranking, "_SLAB", 5)
        found = result(predicted * scale, gold).per_item
    assert found["rnk"] * len(gold) == pytest.approx(better + tied)
    assert found["rnk_strict"] * len(gold) == pytest.approx(better)


def test_near_ties_that_float32_cannot_see():
    random = np.random.default_rng(1)
    gold = np.repeat(random.normal(size=(300, 64)), 2, axis=0)
    gold[::2] += random.normal(size=(300, 64)) * 1e-8
    predicted = gold + random.normal(size=gold.shape)
    cosines = predicted @ (gold / np.linalg.norm(gold, axis=1, keepdims=True)).T
    expected = (cosines >= cosines.diagonal()[:, None]).mean(axis=1)
    assert result(predicted, gold).per_item["rnk"] == pytest.approx(expected, abs=1e-12)


def test_ranks_among_thousands_with_many_copies_and_on_several_threads():
    random = np.random.default_rng(2)
    words = 2 + random.normal(size=(5000, 6))
    own = np.concatenate([np.arange(4000), random.zipf(1.3, 1000) % 5000])
    predicted = 2 + random.normal(size=(5000, 6))
    cosines = predicted @ (words / np.linalg.norm(words, axis=1, keepdims=True)).T
    as_near = cosines >= cosines[np.arange(5000), own][:, None]
    expected = as_near @ np.bincount(own, minlength=5000).astype(np.float32)
    assert np.array_equal(np.rint(result(predicted, words[own]).per_item["rnk"] * 5000), expected)


def tied_case(seed, count=700):
    random = np.random.default_rng(seed)
    words = 3 + random.normal(size=(count // 3, 48))
    words[0] = 0
    gold = words[random.integers(len(words), size=count)].astype(np.float32).astype(float)
    predicted = gold + random.normal(size=gold.shape) * random.choice([0, 1, 5], (count, 1))
    predicted[random.random(count) < 0.05] = 0
    return predicted, gold


@given(seed=st.integers(0, 99), rows=st.integers(1, 64))
def test_row_order_and_block_size_change_nothing(seed, rows):
    predicted, gold = tied_case(seed, 90)
    order = np.random.default_rng(seed).permutation(len(gold))
    expected = result(predicted, gold).means
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ranking, "BLOCK", rows)
        patch.setattr(ranking, "_SLAB", 1 + seed % 30)
        assert result(predicted[order], gold[order]).means == pytest.approx(expected, abs=1e-12)


def test_prepared_gold_is_reused_and_inputs_are_left_alone():
    predicted, truth = tied_case(0)
    before = predicted.copy(), truth.copy()
    gold = load_gold({"sgns": truth}, language="ar")
    first = score({"sgns": predicted}, gold)
    assert score({"sgns": truth}, gold)["MSE_ar_sgns"] == 0
    assert score({"sgns": predicted}, gold) == first
    assert np.array_equal([predicted, truth], before)


@pytest.fixture(scope="module")
def oracle():
    path = SHARED / "tools" / "plain_scorer.py"
    if not path.exists():
        pytest.skip("the reference scorer is not beside this checkout")
    spec = importlib.util.spec_from_file_location("plain_scorer", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.mark.parametrize("seed", range(3))
def test_equals_the_reference_scorer_on_ties(oracle, seed):
    predicted, gold = tied_case(seed)
    found = result(predicted, gold).means
    del found["rnk_strict"], found["L2"], found["rnk_centred"]
    assert found == pytest.approx(oracle.metrics(predicted, gold), abs=1e-9)


@pytest.mark.parametrize("language", ["en", "es", "fr", "it", "ru"])
def test_equals_the_reference_scorer_on_codwoe_trial(oracle, language):
    folder = SHARED / "data" / "codwoe_trial"
    gold = read(folder / f"{language}.trial.complete.json")
    random = np.random.default_rng(0)
    upload = [
        {"id": row["id"]}
        | {k: random.normal(np.array(v) / 8).tolist() for k, v in row.items() if type(v) is list}
        for row in reversed(gold)
    ]
    found = score(write("upload.json", upload), folder)
    assert dict(found) == pytest.approx(oracle.score(upload, gold), abs=1e-9)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64, np.int8])
def test_a_matrix_is_taken_whole_and_scores_as_its_items_do(dtype, monkeypatch):
    predicted, truth = (np.asfortranarray(each, dtype) for each in tied_case(0, 90))
    rows = [
        [{"id": f"und.{n}", "v": v} for n, v in enumerate(m.tolist(), 1)]
        for m in (predicted, truth)
    ]
    expected = score(*rows)
    added, add = [], VectorColumn.add
    monkeypatch.setattr(VectorColumn, "add", lambda *args: added.append(args) or add(*args))
    found = score({"V": predicted}, {"v": truth})
    assert (found, found.signature) == (expected, expected.signature)
    assert not [value for _, _, value in added if value is not None]


def test_gold_and_scores_go_to_another_process_and_back():
    predicted, truth = tied_case(0, 90)
    scores = score({"v": predicted}, gold := load_gold({"v": truth}))
    truth[:] = 0  # the gold has its own copy
    assert score({"v": predicted}, pickle.loads(pickle.dumps(gold))) == scores
    assert pickle.loads(pickle.dumps(scores)).results[0].means == scores.results[0].means
