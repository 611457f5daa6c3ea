import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from codwoe_kit import score
from codwoe_kit.systems.ranker.ridge import FOLDS, Ridge
from codwoe_kit.systems.ranker.space import smooth_rank
from codwoe_kit.training import loop
from tests.support import ODD_GLOSSES, read, settings, toy_splits, write


@pytest.fixture
def run(codwoe, encoders):
    def call(task, *args, recipe="ranker", out="run", **more):
        given = {"encoder": encoders[0], "device": "cpu", "precision": "fp32", "epochs": 6}
        given |= {"batch_size": 32, "learning_rate": 0.004} | more
        return codwoe("run", recipe, "--task", task, "--out", out, *settings(**given), *args)

    return call


def write_lopsided_task(folder="task", **changes):
    """Like real targets: far from the origin, with a few wide axes that no gloss foretells."""
    random = np.random.default_rng(1)
    for split, rows in toy_splits(sgns=16).items():
        for row in rows:
            wide = np.pad(random.normal(size=3), (0, 13)) * 12
            row |= {"sgns": (row["sgns"] + wide + 5).tolist(), "word": f"h{row['id']}"}
            row |= {key: change(row, split) for key, change in changes.items()}
        write(f"{folder}/{split}.json", rows)
    return folder


def scores(folder, part="scores"):
    report = read(f"{folder}/scores.json")[part]
    return {metric: report[f"{metric}_ar_sgns"] for metric in ("rnk", "cos", "MSE")}


def test_one_recipe_keeps_cosine_and_mse_and_the_other_trades_them_for_rank(run):
    task = write_lopsided_task()
    Path("task/test.json").unlink()
    assert run(task).status == run(task, recipe="ranker-rank-only", out="only").status == 0
    kept, only, constant = scores("run"), scores("only"), scores("run", "mean_vector")
    assert only["rnk"] < 0.6 * kept["rnk"] < 0.6 * 0.48
    assert only["cos"] < constant["cos"] < kept["cos"]
    assert only["MSE"] > constant["MSE"] > kept["MSE"]


def test_it_gives_up_just_the_cosine_that_a_rival_leaves_it(run):
    task = write_lopsided_task()
    Path("task/test.json").unlink()
    run(task)
    run(task, recipe="ranker-rank-only", out="only")
    kept, only = scores("run"), scores("only")
    mse, cosine = ((kept[key] + only[key]) / 2 for key in ("MSE", "cos"))
    assert run(task, out="matched", rival=f"SGNS:{mse}/{cosine}").status == 0
    matched = scores("matched")
    assert cosine < matched["cos"] < kept["cos"]
    assert matched["MSE"] < mse
    assert matched["rnk"] < kept["rnk"]
    assert "no price clears" in run(task, out="hopeless", rival="sgns:0/1").err
    for wrong in ("sgns:0.1", "electra:0.1/0.5", "sgns:1/0.5,sgns:2/0.5"):
        assert "setting 'rival' must be" in run(task, out="wrong", rival=wrong).err


def test_reloads_alone_and_answers_any_gloss(codwoe, run, encoders, toy_task):
    shutil.copytree(encoders[1], "mine")
    assert run(toy_task, encoder=f"mine,{encoders[2]}", precision="bf16").status == 0
    assert scores("run")["rnk"] < 0.15
    shutil.rmtree("mine")
    predict = ["predict", "run/model", "--input"]
    assert codwoe(*predict, toy_task / "test.json", "--out", "p.json").status == 0
    assert read("p.json") == read("run/predictions.json")
    odd = write("odd.json", [{"id": f"ar.{n}", "gloss": g} for n, g in enumerate(ODD_GLOSSES)])
    assert codwoe(*predict, odd, "--out", "odd.zip").status == 0
    assert codwoe("check-format", "odd.zip", "--test", odd).status == 0


@pytest.mark.parametrize("words", [True, False])
def test_the_mixer_never_sees_an_estimate_made_from_its_own_word(run, words):
    """Every item is there twice, and no gloss tells anything, so only a leak could beat chance."""
    random = np.random.default_rng(0)
    rows = [
        {"gloss": " ".join(f"w{n}" for n in random.choice(20, 6)), "sgns": vector.tolist()}
        | ({"word": f"h{n}"} if words else {})
        for n, vector in enumerate(random.normal(size=(150, 16)))
    ]
    for split, part in (("train", rows[:120] * 2), ("dev", rows[120:])):
        write(f"task/{split}.json", [row | {"id": f"ar.{n}"} for n, row in enumerate(part)])
    assert run("task", recipe="ranker-rank-only").status == 0
    assert read("run/model/sgns.history.json")["epochs"][-1]["loss"] > 0.2


def test_fallback_items_do_not_mislead_it(run):
    def step(row, split):
        return "gloss" if split == "train" and int(row["id"][3:]) % 2 else "word"

    def misleading(row, split):
        return row["sgns"][:: -1 if step(row, split) == "gloss" else 1]

    outcome = run(write_lopsided_task(step=step, sgns=misleading), recipe="ranker-rank-only")
    assert "training on 150 items" in outcome.err
    assert (
        run(write_lopsided_task(sgns=misleading), recipe="ranker-rank-only", out="blind").status
        == 0
    )
    assert scores("run")["rnk"] < 0.8 * scores("blind")["rnk"]


def test_a_cache_serves_only_the_same_texts_and_weights(run, toy_task, encoders):
    def encodes(task, kind):
        shutil.copytree(encoders[kind], "mine", dirs_exist_ok=True)
        return "encoding" in run(task, "--overwrite", encoder="mine", cache="c", epochs=1).err

    assert [encodes(toy_task, kind) for kind in (0, 0, 1)] == [True, False, True]
    assert encodes(write_lopsided_task(), 0)


def test_trains_without_dev_and_on_three_items(run, toy_task):
    write("task/train.json", read(toy_task / "train.json")[:3])
    write("task/test.json", read(toy_task / "test.gold.json"))
    outcome = run("task")
    assert outcome.status == 0, outcome.err


def test_resumes_without_encoding_again(run, toy_task, monkeypatch):
    assert run(toy_task, out="whole", epochs=2).status == 0
    real, calls = loop._epoch, []

    def epoch(*args):
        calls.append(args)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return real(*args)

    monkeypatch.setattr(loop, "_epoch", epoch)
    assert "encoding" in run(toy_task, epochs=2).err
    assert "encoding" not in run(toy_task, epochs=2).err
    assert len(calls) == 5
    assert read("run/predictions.json") == read("whole/predictions.json")


@given(st.integers(0, 99), st.integers(-1, FOLDS - 1), st.sampled_from([1, 0.15]))
def test_ridge_from_sums_equals_ridge_from_rows(seed, without, weight):
    torch.manual_seed(seed)
    x, y = torch.randn(30, 4), torch.randn(30, 2)
    folds, unusual = torch.randint(FOLDS, (30,)), torch.rand(30) < 0.4
    weighted = x * (torch.where(unusual, weight, 1.0) * (folds != without))[:, None]
    expected = torch.linalg.solve(weighted.T @ x + 2 * torch.eye(4), weighted.T @ y)
    found = Ridge(x, {"t": y}, folds, unusual).solve("t", 2, weight, without)
    torch.testing.assert_close(found, expected)


@given(st.integers(0, 99))
def test_a_hard_smooth_rank_is_the_scorers(seed):
    torch.manual_seed(seed)
    guesses, units = torch.nn.functional.normalize(torch.randn(2, 40, 5).double(), dim=2)
    exact = score({"t": guesses.numpy()}, {"t": units.numpy()}).results[0].per_item["rnk"]
    np.testing.assert_allclose(smooth_rank(guesses, units, 1e-9), exact - 0.5 / 40, atol=1e-9)
