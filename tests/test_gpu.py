"""Every trained system on CUDA in mixed precision. `make gpu` runs these; they need no download."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from codwoe_kit import load_split
from codwoe_kit.runs.model_folder import open_model
from tests.lookup_support import SENSES, write_index
from tests.support import read, settings, write_codwoe_folder, write_seq2seq

DEVICE = "cuda"
pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")

OWN_SETTINGS = {
    "transformer": {"layers": 1},
    "qamosy": {"widths": "64,32"},
    "bert-linear": {"rank_weighted": True, "freeze_after": 10},
    **{name: {} for name in ("rosetta-stone", "abed", "bert-lstm", "ranker", "ranker-rank-only")},
}
GLOSSES = ["w1 w7 w12", "w3 w8", ""]


def train_and_open(recipe, task, **given):
    """In a process of its own, since accelerate ties a process to one device."""
    given |= {"device": DEVICE, "epochs": 15, "patience": 0, "batch_size": 32}
    command = ["run", recipe, "--task", task, "--out", "run", *settings(**given)]
    done = subprocess.run(
        [sys.executable, "-m", "codwoe_kit", *command], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert f"({DEVICE}" in done.stderr
    assert "fp32" not in done.stderr or recipe.startswith("ranker")  # its mixer needs float32
    models = [open_model(Path("run/model"), {"device": each}) for each in ("cpu", DEVICE)]
    return read("run/scores.json")["scores"], *models


@pytest.mark.parametrize("recipe", OWN_SETTINGS)
def test_vectors_are_learnt_and_agree_with_the_cpus(toy_task, encoders, recipe):
    given = OWN_SETTINGS[recipe] | ({} if recipe == "transformer" else {"encoder": encoders[0]})
    scores, cpu, gpu = train_and_open(recipe, toy_task, learning_rate=0.003, **given)
    assert scores["rnk_ar_sgns"] < 0.35
    found = [model.predictor(GLOSSES)["sgns"] for model in (cpu, gpu)]
    np.testing.assert_allclose(*found, atol=5e-3)


@pytest.mark.parametrize("recipe", ["t5", "mt5"])
def test_words_are_learnt_and_agree_with_the_cpus(word_task, recipe):
    encoder = write_seq2seq(Path("base"), recipe)
    scores, cpu, gpu = train_and_open(recipe, word_task, learning_rate=0.01, encoder=encoder)
    assert scores["acc_at_1_en_words"] > 0.6
    assert cpu.predictor(GLOSSES[:1], 1) == gpu.predictor(GLOSSES[:1], 1)


def test_an_index_built_on_the_cpu_answers_alike():
    pytest.importorskip("wordfreq", reason="needs the lookup extra")
    from codwoe_kit.lookup.index import Index

    folder = write_index(Path.cwd())
    cpu, gpu = (Index(folder, each).search(SENSES[0][2], 1)[0] for each in ("cpu", DEVICE))
    assert (gpu.word, gpu.score) == (cpu.word, pytest.approx(cpu.score, abs=0.5))


@pytest.mark.parametrize("recipe", ["defmod-transformer", "defmod-retrieval"])
def test_glosses_are_learnt_and_agree_with_the_cpus(recipe):
    task = write_codwoe_folder("data")
    scores, cpu, gpu = train_and_open(recipe, task, learning_rate=0.003, width=32)
    assert scores["gloss_rank_en"] < 0.45
    vectors = load_split(task, "dev").vectors
    found = [model.predictor(vectors)["gloss"] for model in (cpu, gpu)]
    assert np.mean(np.equal(*found)) > 0.9  # rounding may break a near tie either way


def test_moverscore_agrees_with_the_cpus(tiny_mover_model):
    pytest.importorskip("ot", reason="needs the moverscore extra")
    from codwoe_kit.training.mover_score import MoverScorer

    glosses, answers = ["a w1 kind of w2 .", "w3"], ["w4 w5s", ""]
    scorer = MoverScorer(str(tiny_mover_model), glosses)
    assert scorer.encoder.model.device.type == DEVICE
    on_gpu = scorer(answers)
    scorer.encoder.model.cpu()
    assert on_gpu == pytest.approx(MoverScorer(str(tiny_mover_model), glosses)(answers), abs=1e-4)
