"""The definition models, through the commands."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import torch

from codwoe_kit import InputError, load_split, score
from codwoe_kit.runs.prediction import load_model
from codwoe_kit.systems.defmod_retrieval.reranking import best_drafts
from codwoe_kit.systems.parts.gloss_decoder import GlossDecoder
from codwoe_kit.systems.parts.token_vocabulary import BEGIN, END, FIRST_WORD
from codwoe_kit.tracks.definitions import MODEL_VARIABLE
from tests.support import ROOT, only, read, settings, write, write_codwoe_folder

SMALL = {"device": "cpu", "precision": "fp32", "batch_tokens": 256, "width": 32, "epochs": 12}
OWN = {
    "defmod-transformer": SMALL | {"layers": 1, "learning_rate": 0.005, "epochs": 20},
    "defmod-retrieval": SMALL,
}


@pytest.fixture(autouse=True)
def _data():
    write_codwoe_folder("data")


@pytest.mark.parametrize("system", OWN)
def test_a_system_beats_the_best_constant(codwoe, system):
    command = ["run", system, "--task", "data", "--out", "run", "--json", *settings(**OWN[system])]
    outcome = codwoe(*command)
    assert outcome.status == 0, outcome.err
    report = json.loads(outcome.out)
    assert report["scores"] == score("run/submission.zip", "data")
    assert report["scores"]["BLEU_sense_en"] > 1.5 * report["mean_vector"]["BLEU_sense_en"]
    assert report["scores"]["gloss_rank_en"] < 0.3 < report["mean_vector"]["gloss_rank_en"]
    assert "already trained" in codwoe(*command).err

    glosses = [row["gloss"] for row in read("run/predictions.json")]
    model, test = load_model("run"), load_split("data", "test", track="defmod")
    assert model.predict(test)["gloss"] == model.predict(test.vectors)["gloss"] == glosses
    assert model.predict(test.take([7]))["gloss"] == [glosses[7]]
    with pytest.raises(InputError, match="the model needs 'sgns', of 8 numbers"):
        model.predict({"sgns": np.ones((2, 5)), "char": np.ones((2, 3))})
    assert codwoe("predict", "run", "--input", "data/en.dev.json", "--out", "dev.json").status == 0
    assert read("dev.json") == read("run/dev.predictions.json")


def test_the_official_flags(codwoe):
    small = settings(**OWN["defmod-transformer"])
    files = ["--train_file", "data/en.train.json", "--dev_file", "data/en.dev.json"]
    predict = ["--do_pred", "--test_file", "data/en.test.defmod.json"]
    outcome = codwoe("defmod", "--do_train", *files, *predict, "--summary_logdir", "logs", *small)
    assert outcome.status == 0, outcome.err
    greedy = read("defmod-baseline-preds.json")
    assert Path("models/defmod-baseline/sgns/model.json").is_file()
    assert score(greedy, "data")["BLEU_sense_en"] > 0.2
    assert codwoe("defmod", *predict, "--beam", 4).status == 0
    assert score("defmod-baseline-preds.json", "data")["BLEU_sense_en"] > 0.2
    assert codwoe("defmod", *predict, "--source_arch", "char").status == 1


def test_a_system_on_the_other_tracks_task_is_refused_before_it_trains(codwoe, toy_task):
    outcome = codwoe("run", "defmod-retrieval", "--task", toy_task, "--out", "run")
    assert (outcome.status, "--track defmod" in outcome.err, Path("run").exists()) == (1, 1, 0)


def test_the_guides_own_system_enters(codwoe):
    guide = (ROOT / "docs/definitions.md").read_text("utf-8")
    (code,) = [part for part in guide.split("```") if "def train(" in part]
    write("mine/system.py", code.removeprefix("python"))
    outcome = codwoe("run", "mine", "--task", "data", "--team", "mine", "--json")
    assert json.loads(outcome.out)["scores"]["gloss_rank_en"] < 0.3, outcome.err
    board = json.loads(codwoe("leaderboard", "submissions", "--gold", "data", "--json").out)
    assert [row["team"] for row in board["tables"][0]["rows"]] == ["mine", "best constant"]


def decoder(words, length):
    torch.manual_seed(0)
    network = GlossDecoder(
        FIRST_WORD + words, 5, width=8, layers=2, heads=2, dropout=0, length=length
    )
    return network.eval().requires_grad_(False), 3 * torch.randn(12, 5)


def mean_log_probability(network, vector, gloss):
    return -network.losses(torch.tensor([[BEGIN, *gloss]]), vector[None]).mean().item()


def test_greedy_decoding_takes_the_likeliest_word_without_a_cache():
    network, vectors = decoder(4, 9)
    for vector, found in zip(vectors, network.decode(vectors, 1), strict=True):
        gloss, choices = [], [END, *range(FIRST_WORD, FIRST_WORD + 4)]
        while len(gloss) < 7 and END not in gloss:
            gloss += [
                max(choices, key=lambda w: mean_log_probability(network, vector, [*gloss, w]))
            ]
        assert found == gloss


def test_a_beam_that_holds_every_gloss_finds_the_best():
    network, vectors = decoder(2, 5)
    words = [FIRST_WORD, FIRST_WORD + 1]
    every = [[*start, END] for n in range(3) for start in product(words, repeat=n)]
    every += map(list, product(words, repeat=3))
    for vector, found in zip(vectors, network.decode(vectors, 32), strict=True):
        best = max(every, key=lambda gloss: mean_log_probability(network, vector, gloss))
        assert [token for token in found if token] == best


def test_retrieval_copes_with_a_poor_train(codwoe):
    rows = only(read("data/en.train.json")[:3], "id", "sgns", "char")
    write(
        "data/en.train.json", [r | {"gloss": g} for r, g in zip(rows, ["", "(", "a"], strict=True)]
    )
    outcome = codwoe("run", "defmod-retrieval", "--task", "data", *settings(**SMALL, length=5))
    assert outcome.status == 0, outcome.err
    assert {row["gloss"] for row in read("runs/data-defmod/defmod-retrieval/predictions.json")} == {
        "a"
    }


def test_reranking_keeps_the_draft_with_the_best_moverscore(codwoe, monkeypatch, tiny_mover_model):
    command = ["run", "defmod-retrieval-mbr", "--task", "data", "--json", *settings(**SMALL)]
    refusal = codwoe(*command)
    assert ("'rerank' needs MoverScore" in refusal.err, "epoch" in refusal.err) == (True, False)
    monkeypatch.setenv(MODEL_VARIABLE, str(tiny_mover_model))
    assert json.loads(codwoe(*command).out)["scores"]["gloss_rank_en"] < 0.3
    drafts, retrieved = [["w9", "a w1 w2", "w1"], ["w9", "w1"]], [["a w1 w2", "a w1 w3"], ["w9"]]
    assert best_drafts(drafts, retrieved) == ["a w1 w2", "w9"]
