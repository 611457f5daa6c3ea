"""The shared loop and the transformer, trained for real at a tiny size."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from filelock import FileLock
from hypothesis import given
from hypothesis import strategies as st

from codwoe_kit import check_format, score
from codwoe_kit.runs.recipes import load_recipe
from codwoe_kit.systems.parts.transformer_network import Layer, Network
from codwoe_kit.training.batching import TokenInputs, sorted_batches
from codwoe_kit.training.dropout import Dropout
from codwoe_kit.training.hardware import pick_device, pick_precision
from codwoe_kit.training.inference import predicting
from codwoe_kit.training.linear import Linear
from codwoe_kit.training.loop import predict
from tests.support import TINY, in_two_processes, only, read, write


@pytest.fixture
def train(codwoe, toy_task):
    def call(out, *more, task=toy_task):
        return codwoe("train", "transformer", "--task", task, "--out", out, *TINY, *more)

    return call


def weights(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("*.weights.safetensors")}


def test_a_layer_computes_what_torchs_encoder_layer_does():
    torch.manual_seed(0)
    ours, theirs = Layer(12, 4, 0.0), torch.nn.TransformerEncoderLayer(12, 4, 24, 0.0)
    names = {"attention_in.": "self_attn.in_proj_", "attention_out.": "self_attn.out_proj."}
    names |= {"widen.": "linear1.", "narrow.": "linear2."}
    names |= {"attention_norm.": "norm1.", "output_norm.": "norm2."}
    state = ours.state_dict()
    theirs.load_state_dict(
        {new + end: state[old + end] for old, new in names.items() for end in ("weight", "bias")}
    )
    x, mask = torch.randn(2, 5, 12), torch.zeros(2, 5)
    mask[0, 3:] = -torch.inf
    expected = theirs(x.transpose(0, 1), src_key_padding_mask=mask).transpose(0, 1)
    torch.testing.assert_close(ours(x, mask[:, None, None]), expected)


@pytest.mark.parametrize("p", [0.1, 0.3, 0.9])
def test_dropout_drops_its_share_at_every_position_and_keeps_the_mean(p):
    torch.manual_seed(0)
    out = Dropout(p)(torch.ones(50_001, 4))
    assert (out == 0).float().mean(0).tolist() == pytest.approx([p] * 4, abs=0.01)
    assert out.max().item() == pytest.approx(1 / (1 - p))


def test_a_prediction_does_not_depend_on_its_batch():
    network = Network(9, 10, layers=2, heads=4, dropout=0.3, length=8)
    glosses = [[1, 5, 2], [1, 6, 7, 8, 5, 2], [1, 2]]
    alone = np.concatenate([predict(network, TokenInputs([g]), {"t": 10})["t"] for g in glosses])
    assert alone.shape == (3, 10)
    assert predict(network, TokenInputs(glosses), {"t": 10})["t"] == pytest.approx(alone, abs=1e-4)


@pytest.mark.parametrize("bias", [True, False])
@pytest.mark.parametrize("shape", [(7,), (0, 7), (5, 7), (3, 5, 7)])
@pytest.mark.parametrize("capability", ["AVX512", "AVX2"])
def test_predicting_changes_no_product(shape, bias, capability, monkeypatch):
    """The oneDNN path is taken, and so tested, whatever this processor has."""
    if not torch.backends.mkldnn.is_available():
        pytest.skip("this torch has no oneDNN")
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: capability)
    real, calls = torch.ops.mkldnn._linear_pointwise, []
    monkeypatch.setattr(
        torch.ops.mkldnn, "_linear_pointwise", lambda *a: calls.append(a) or real(*a)
    )
    layer, x = torch.nn.Linear(7, 4, bias), torch.randn(*shape, 2)[..., 0]
    with predicting():
        found = layer(x)
    torch.testing.assert_close(found, layer(x))
    assert len(calls) == (capability == "AVX512")


@given(st.lists(st.integers(1, 30), min_size=1), st.integers(1, 90), st.integers(0, 9))
def test_batches_hold_every_item_once_within_their_budget(lengths, tokens, seed):
    lengths = np.array(lengths)
    batches = sorted_batches(lengths, tokens, np.random.default_rng(seed))
    assert sorted(np.concatenate(batches)) == list(range(len(lengths)))
    assert all(len(rows) == 1 or len(rows) * lengths[rows].max() <= tokens for rows in batches)
    spans = sorted((lengths[rows].min(), lengths[rows].max()) for rows in batches)
    assert all(one[1] <= two[0] for one, two in pairwise(spans))


def test_cuda_comes_before_mps_and_mps_before_the_cpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    for cuda, mps, expected in [(True, True, "cuda"), (False, True, "mps"), (False, False, "cpu")]:
        monkeypatch.setattr(torch.cuda, "is_available", lambda cuda=cuda: cuda)
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda mps=mps: mps)
        assert pick_device().type == expected
    for major, expected in [(9, "bf16"), (7, "fp16"), (6, "fp32")]:
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _, m=major: (m, 0))
        assert pick_precision(torch.device("cuda")) == expected


@pytest.mark.parametrize(
    ("device", "precision"),
    [("cpu", "fp32"), ("cpu", "bf16"), ("cuda", "auto"), ("cuda", "fp16"), ("mps", "auto")],
)
def test_it_learns_and_logs_the_real_scorers_dev_scores(toy_task, device, precision):
    if device != "cpu" and pick_device().type != device:
        pytest.skip(f"no {device} device")
    hardware = ["--set", f"device={device}", "--set", f"precision={precision}"]
    for args in (
        ["train", "transformer", "--task", toy_task, "--out", "m", *TINY, *hardware],
        ["predict", "m", "--input", toy_task / "dev.json", "--out", "p.json", "--device", "cpu"],
    ):  # in processes of their own, since accelerate ties a process to one device
        subprocess.run([sys.executable, "-m", "codwoe_kit", *args], check=True)
    scores, history = score("p.json", toy_task / "dev.json"), read("m/sgns.history.json")
    kept = history["epochs"][history["kept_epoch"] - 1]
    assert scores["rnk_ar_sgns"] < 0.15
    assert scores["MSE_ar_sgns"] == pytest.approx(kept["MSE"], rel=1e-4)
    assert kept["rnk"] == min(epoch["rnk"] for epoch in history["epochs"])
    assert {path.suffix for path in Path("m").glob("[!.]*")} == {".json", ".safetensors"}


def test_early_stopping_keeps_the_best_epoch_not_the_last(train, codwoe, toy_task):
    write("task/train.json", read(toy_task / "train.json"))
    dev = read(toy_task / "dev.json")  # with opposite targets, learning only makes dev worse
    write("task/dev.json", [row | {"sgns": [-x for x in row["sgns"]]} for row in dev])
    settings = ["--set", "epochs=30", "--set", "patience=2", "--set", "keep=MSE"]
    assert "stopping early" in train("m", "--target", "sgns", *settings, task="task").err
    history = read("m/sgns.history.json")
    assert len(history["epochs"]) == history["kept_epoch"] + 2 < 30
    codwoe("predict", "m", "--input", "task/dev.json", "--out", "p.json")
    best = min(epoch["MSE"] for epoch in history["epochs"])
    assert score("p.json", "task/dev.json")["MSE_ar_sgns"] == pytest.approx(best, rel=1e-5)


def test_the_seed_decides_the_weights(train):
    train("a"), train("b"), train("c", "--set", "seed=1")
    assert weights("a") == weights("b") != weights("c")


def test_a_killed_training_resumes_to_the_same_weights(train, codwoe, toy_task):
    longer = ["--set", "epochs=12", "--set", "patience=0"]
    command = ["train", "transformer", "--task", toy_task, "--out", "killed", *TINY, *longer]
    with subprocess.Popen([sys.executable, "-m", "codwoe_kit", *command]) as process:
        while process.poll() is None and not any(Path().glob("killed/*/electra.checkpoint.*")):
            time.sleep(0.005)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    refused = codwoe("predict", "killed", "--input", toy_task / "test.json", "--out", "p.json")
    assert "unfinished" in refused.err

    resumed = train("killed", *longer).err
    assert "electra: resuming after epoch" in resumed
    assert "sgns" not in resumed
    train("whole", *longer)
    assert weights("killed") == weights("whole") != {}
    assert sorted(os.listdir("killed")) == sorted(os.listdir("whole"))  # noqa: PTH208


@pytest.mark.parametrize("machines", [1, 2])
def test_two_processes_train_the_model_that_one_does(train, toy_task, machines):
    exact = ["--set", "dropout=0", "--set", "epochs=2", "--target", "sgns"]
    command = ["run", "transformer", "--task", toy_task, "--out", "two", "--json", *TINY, *exact]
    printed = in_two_processes(*command, machines=machines)
    assert json.loads(printed)["split"] == "test"  # one report, not two
    train("one", *exact)
    one, two = (read(f"{folder}/sgns.history.json")["epochs"] for folder in ("one", "two/model"))
    for key in ("loss", "MSE"):
        assert [each[key] for each in two] == pytest.approx([each[key] for each in one], rel=1e-3)


def test_no_model_is_replaced_silently(train, toy_task):
    train("m")
    before = weights("m")
    assert "already trained" in train("m").err
    assert "differs in: seed" in train("m", "--set", "seed=1").err
    write("other/train.json", read(toy_task / "train.json")[1:])
    assert "differs in: data" in train("m", task="other").err
    with FileLock("m/.lock"):
        assert "another process" in train("m", "--overwrite").err
    assert weights("m") == before
    assert train("m", "--set", "seed=1", "--overwrite").status == 0
    assert weights("m") != before
    write("papers/draft.txt", "mine")
    assert "is not a model" in train("papers", "--overwrite").err
    assert Path("papers/draft.txt").exists()


def test_odd_glosses_still_give_a_valid_upload(train, codwoe):
    train("m")
    glosses = ["", None, "unheard of", "w1 " * 5000, "w2"]
    test = write("t.json", [{"id": f"ar.{n}", "gloss": g} for n, g in enumerate(glosses)])
    assert codwoe("predict", "m", "--input", test, "--out", "up.zip").status == 0
    assert check_format("up.zip", test).files[0].dimensions == {"sgns": 16, "electra": 10}
    assert "also an input" in codwoe("predict", "m", "--input", test, "--out", test).err
    ids = write("ids.json", only(read(test), "id"))
    assert "no 'gloss'" in codwoe("predict", "m", "--input", ids, "--out", "x.json").err


@pytest.mark.parametrize("name", ["model.json", "vocabulary.json", "sgns.weights.safetensors"])
def test_a_damaged_model_is_named(train, codwoe, toy_task, name):
    train("m", "--set", "epochs=1")
    write(f"m/{name}", Path("m", name).read_bytes()[:50])
    outcome = codwoe("predict", "m", "--input", toy_task / "test.json", "--out", "p.json")
    assert outcome.status == 1
    assert name in outcome.err


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("epoch=3", "unknown setting 'epoch'"),
        ("epochs=many", "must be a whole number"),
        ("epochs=0", "more than 0"),
        ("learning_rate=nan", "more than 0"),
        ("learning_rate=1e9", "diverged"),
        ("fold=perhaps", "true or false"),
        ("device=tpu", "no device 'tpu'"),
    ],
)
def test_a_bad_setting_is_explained_and_blocks_nothing(train, setting, cause):
    outcome = train("m", "--set", setting)
    assert outcome.status == 1
    assert cause in outcome.err
    assert train("m", "--set", "epochs=1").status == 0


def test_torchs_lack_of_memory_is_explained(train, monkeypatch):
    monkeypatch.setattr(Network, "forward", lambda *_: torch.empty(2**60, dtype=torch.int8))
    assert "error: out of memory; lower batch_tokens" in train("m").err


def test_the_paper_recipe_has_the_published_settings():
    paper = load_recipe("transformer-paper").settings
    assert (paper.layers, paper.heads, paper.dropout, paper.epochs) == (4, 4, 0.3, 200)
    assert (paper.learning_rate, paper.weight_decay, paper.batch_tokens) == (1e-4, 1e-6, 512)
    assert (paper.schedule, paper.embedding_boost, paper.fold) == ("constant", 1, False)
    assert load_recipe("transformer-paper", "clrd").settings.epochs == 300


def test_a_disk_without_room_for_a_checkpoint_is_refused_before_the_first_epoch(train, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10_000))
        outcome = train("m")
    assert "MB free, and this needs" in outcome.err
    assert "epoch" not in outcome.err
    assert train("m").status == 0


def test_the_quick_linear_layer_has_the_plain_ones_values_and_gradients(monkeypatch):
    monkeypatch.setattr("codwoe_kit.training.linear.has_wide_onednn", lambda: True)
    torch.manual_seed(0)
    layer, x = Linear(7, 5), torch.randn(3, 4, 7, requires_grad=True)
    found = []
    for training in (True, False):
        output = layer.train(training)(x)
        found.append(
            [output, *torch.autograd.grad(output.square().sum(), [x, *layer.parameters()])]
        )
    torch.testing.assert_close(*found)
