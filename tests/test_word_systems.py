"""The systems of the two papers that find the word."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st
from safetensors.torch import load_file

from codwoe_kit.systems.bert import rank_weights
from codwoe_kit.systems.parts.beam_search import likeliest, make_trie
from codwoe_kit.training import loop
from tests.support import (
    NAMED,
    ODD_GLOSSES,
    in_two_processes,
    only,
    read,
    settings,
    write,
    write_seq2seq,
)

QUICK = {"device": "cpu", "precision": "fp32", "learning_rate": 0.005, "batch_size": 32}


@pytest.fixture(scope="module")
def seq2seq(tmp_path_factory):
    return {kind: write_seq2seq(tmp_path_factory.mktemp(kind), kind) for kind in ("t5", "mt5")}


@pytest.fixture
def run(codwoe, word_task):
    def call(recipe, *args, task=word_task, out="run", **more):
        outcome = codwoe("run", recipe, "--task", task, "--out", out, *settings(**more), *args)
        assert outcome.status == 0, outcome.err
        return read(f"{out}/scores.json")["scores"]

    return call


def answers_odd_glosses(codwoe):
    odd = write("odd.json", [{"id": f"en.{n}", "gloss": g} for n, g in enumerate(ODD_GLOSSES)])
    assert codwoe("predict", "run/model", "--input", odd, "--out", "odd.zip").status == 0
    return codwoe("check-format", "odd.zip", "--test", odd).status == 0


@pytest.mark.parametrize("recipe", ["bert-linear", "bert-lstm"])
def test_the_decoders_find_the_word(codwoe, run, word_task, encoders, recipe):
    vocabulary = "--vocabulary", word_task / "vectors.txt"
    more = {"epochs": 12, "rank_weighted": recipe == "bert-linear", "patience": 0}
    assert run(recipe, *vocabulary, encoder=encoders[1], **QUICK, **more)["acc_at_1_en_sgns"] > 0.5
    assert answers_odd_glosses(codwoe)
    first = write("first.json", read(word_task / "test.json")[:1] + read("odd.json")[2:3])
    codwoe("predict", "run/model", "--input", first, "--out", "padded.json")
    padded, alone = (read(name)[0]["sgns"] for name in ("padded.json", "run/predictions.json"))
    assert padded == pytest.approx(alone, abs=1e-4)


def test_a_frozen_encoder_stays_as_it_was_while_the_decoder_learns(run, encoders):
    def weights(out, **more):
        run(
            "bert-linear",
            out=out,
            encoder=encoders[0],
            keep="last",
            schedule="constant",
            **QUICK,
            **more,
        )
        files = "network.encoder/model.safetensors", "network.weights.safetensors"
        return [
            torch.cat([v.flatten() for v in load_file(f"{out}/model/{f}").values()]) for f in files
        ]

    one = weights("one", epochs=1)
    frozen, free = weights("frozen", epochs=2, freeze_after=1), weights("free", epochs=2)
    assert list(map(torch.equal, one, frozen)) == [True, False]
    assert list(map(torch.equal, one, free)) == [False, False]


def test_an_error_counts_by_its_rank_up_to_a_hundred():
    angles = torch.arange(200) / 100
    known = torch.stack([angles.cos(), angles.sin()], 1)
    weights = rank_weights(known[[0, 0, 0]], 3 * known[[0, 9, 150]], [known])
    assert weights.tolist() == pytest.approx([0.01, 0.1, 1])


def test_mean_vectors_averages_the_known_words_of_a_file_or_of_the_task(codwoe, run, word_task):
    vectors = write("v.txt", "".join(f"w{n} " + f"{n} " * 8 + "\n" for n in range(1, 10)))
    run("mean-vectors", vectors=vectors)
    vectors.unlink()
    write("in.json", [{"id": "en.1", "gloss": "W1, w4 unknown"}, {"id": "en.2", "gloss": "h0 h3"}])
    codwoe("predict", "run/model", "--input", "in.json", "--out", "p.json")
    assert [row["sgns"][0] for row in read("p.json")] == [2.5, 5]
    assert answers_odd_glosses(codwoe)
    run("mean-vectors", out="own")
    codwoe("predict", "own/model", "--input", "in.json", "--out", "p.json")
    known = {row["word"]: row["sgns"] for row in read(word_task / "dev.json")}
    assert read("p.json")[1]["sgns"] == pytest.approx(np.mean([known["h0"], known["h3"]], 0))


@pytest.mark.parametrize("kind", ["skip-gram", "fasttext"])
def test_mean_vectors_ranks_words_by_vectors_of_its_own(codwoe, run, kind):
    assert run("mean-vectors", learn=kind, dimension=16, epochs=300)["acc_at_10_en_words"] > 0.6
    assert answers_odd_glosses(codwoe)


@pytest.mark.parametrize("kind", ["t5", "mt5"])
def test_t5_ranks_each_of_the_tasks_words_once(codwoe, run, word_task, seq2seq, kind):
    task = Path(shutil.copytree(word_task, "task"))
    test = read(task / "test.json")
    write(task / "test.json", [*test, test[0] | {"id": "en.9999", "word": "Secret"}])
    scores = run(
        kind, task=task, encoder=seq2seq[kind], epochs=20, **QUICK | {"learning_rate": 0.01}
    )
    assert scores["acc_at_1_en_words"] > 0.8
    assert all(sorted(row["words"]) == sorted(NAMED) for row in read("run/predictions.json"))
    assert not any(b"Secret" in path.read_bytes() for path in Path("run/model").rglob("*.json"))
    listed = write("words.txt", "h1 k2\nzzz\nZZZ\nyyy\nh0\n")
    codwoe(
        "predict", "run/model", "--input", task / "test.json", "--out", "p.json", "--words", listed
    )
    first = read("p.json")[0]["words"]
    assert (first[0], sorted(first)) == ("h0", ["h0", "h1 k2", "yyy", "zzz"])
    assert answers_odd_glosses(codwoe)


@examples(max_examples=10)
@given(st.lists(st.lists(st.integers(7, 11), max_size=3), min_size=1, max_size=12))
@torch.no_grad()
def test_the_search_orders_words_as_scoring_each_in_full_does(seq2seq, spellings):
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(seq2seq["t5"]).eval()
    text, spellings = torch.tensor([[8, 9, 1]]), [[*each, 1] for each in spellings]
    costs = [float(model(text, labels=torch.tensor([s])).loss) * len(s) for s in spellings]
    found = likeliest(model, model.encoder(text)[0], make_trie(spellings), len(spellings))
    assert sorted(found) == list(range(len(spellings)))
    assert [costs[n] for n in found] == pytest.approx(sorted(costs), abs=1e-3)


def test_t5_resumes_to_the_same_lists(codwoe, run, word_task, seq2seq, monkeypatch):
    given = {"encoder": seq2seq["t5"], "epochs": 2, **QUICK}
    run("t5", out="whole", **given)
    real = loop._epoch

    def killed(*args):
        if args[-2]:
            raise KeyboardInterrupt
        return real(*args)

    with monkeypatch.context() as patch:
        patch.setattr(loop, "_epoch", killed)
        stopped = codwoe("run", "t5", "--task", word_task, "--out", "run", *settings(**given))
    assert stopped.status == 130
    run("t5", **given)
    assert read("run/predictions.json") == read("whole/predictions.json")


@pytest.mark.parametrize("recipe", ["t5", "bert-lstm"])
def test_two_processes_train_one_model(word_task, seq2seq, encoders, recipe):
    given = (
        {"encoder": seq2seq["t5"]}
        if recipe == "t5"
        else {"encoder": encoders[0], "freeze_after": 2}
    )
    command = "run", recipe, "--task", word_task, "--out", "run"
    assert in_two_processes(*command, *settings(epochs=3, **QUICK, **given)).count("Upload:") == 1
    epochs = read("run/model/network.history.json")["epochs"]
    assert epochs[-1]["loss"] < epochs[0]["loss"]


@pytest.mark.parametrize("recipe", ["t5", "mean-vectors"])
def test_a_task_without_words_is_refused_before_any_training(codwoe, word_task, recipe):
    for split in ("train", "dev"):
        write(f"task/{split}.json", only(read(word_task / f"{split}.json"), "id", "gloss", "sgns"))
    assert " a 'word'" in codwoe("run", recipe, "--task", "task").err


def test_a_task_of_words_alone_serves_only_systems_that_rank_words(codwoe, run, word_task, seq2seq):
    build = (
        "data",
        "build",
        "--dictionary",
        word_task / "train.json",
        "--lang",
        "hi",
        "--out",
        "task",
    )
    assert codwoe(*build).status == 2
    assert codwoe(*build, "--words-only", "--paper-splits").status == 0
    assert codwoe("data", "audit", "task").err == ""
    assert run("mt5", task="task", encoder=seq2seq["mt5"], epochs=1)["acc_at_100_hi_words"] == 1
    assert "holds no vectors" in codwoe("run", "transformer", "--task", "task").err


def test_without_test_gold_ranked_words_are_scored_on_dev(run, word_task):
    task = Path(shutil.copytree(word_task, "task"))
    write(task / "test.json", only(read(task / "test.json"), "id", "gloss"))
    assert run("mean-vectors", task=task, learn="skip-gram")["acc_at_100_en_words"] == 1
    assert read("run/scores.json")["split"] == "dev"
