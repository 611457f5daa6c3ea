"""A tiny sample of each version of each stored format. Never edit one: add another."""

import json
import math
import os
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from codwoe_kit import score
from codwoe_kit.lookup.index import Index
from codwoe_kit.runs.model_folder import open_model
from codwoe_kit.runs.pipeline import copy_to_team
from codwoe_kit.runs.task_data import read_task
from codwoe_kit.tracks.common.tasks import find_task
from codwoe_kit.training import loop
from codwoe_kit.translation.cache import Translator, translate_all
from tests.support import TINY, read, write, write_leak_free_task

STAMP = {"kit_version": "0.2.0", "format_version": 1}


def write_tensors(path, tensors):
    save_file({name: np.array(value, np.float32) for name, value in tensors.items()}, path)


def write_manifest(folder, system, settings):
    about = {"system": system, "settings": settings, "language": "en", "dimensions": {"sgns": 2}}
    write(f"{folder}/model.json", about | {"data": "0123456789ab", "finished": True} | STAMP)


def write_mean_vectors(folder):
    settings = {"vectors": "gone.txt", "learn": "", "dimension": 100, "epochs": 10, "seed": 0}
    write_manifest(folder, "mean-vectors", settings)
    write(f"{folder}/words.json", {"barks": 0, "purrs": 1})
    write_tensors(f"{folder}/vectors.safetensors", {"sgns": [[2, 0], [0, 2]]})
    return Path(folder)


def test_a_task():
    write(
        "task/task.toml", 'format_version = 1\nlanguage = "en"\ntrack = "rd"\n[targets]\nsgns = 2\n'
    )
    for n, split in enumerate(("train", "dev", "test.gold")):
        item = {"id": f"en.{n}", "word": "dog", "gloss": "barks", "pos": "n", "step": "word"}
        write(f"task/{split}.json", [item | {"sgns": [n, 1.0]}])
    write("task/test.json", [{"id": "en.2", "gloss": "barks"}])
    splits = read_task(find_task(Path("task")))
    assert (splits.train.headwords, splits.dev.vectors["sgns"].tolist()) == (["dog"], [[1, 1]])
    assert score([{"id": "en.2", "sgns": [2, 3]}], splits.gold)["MSE_en_sgns"] == 2


def test_a_transformer():
    settings = {"seed": 0, "epochs": 5, "patience": 3, "keep": "rnk", "batch_tokens": 1024}
    settings |= {"learning_rate": 3e-4, "schedule": "linear", "warmup": 0.2, "weight_decay": 0.01}
    settings |= {"device": "auto", "precision": "auto", "layers": 1, "heads": 2, "dropout": 0.2}
    settings |= {"minutes": 0.0, "batch_size": 0}
    settings |= {"max_tokens": 256, "fold": True, "min_count": 2, "embedding_boost": 100.0}
    write_manifest("model", "transformer", settings | {"start_simple": True, "start_from": ""})
    write("model/vocabulary.json", {"fold": True, "words": ["barks", "purrs"]})
    layer = {"attention_in": (6, 2), "attention_out": (2, 2), "widen": (4, 2), "narrow": (2, 4)}
    weights = {f"layers.0.{name}.weight": np.zeros(shape) for name, shape in layer.items()}
    weights |= {f"layers.0.{name}.bias": np.zeros(shape[0]) for name, shape in layer.items()}
    for norm in ("attention_norm", "output_norm"):
        weights |= {f"layers.0.{norm}.weight": [1, 1], f"layers.0.{norm}.bias": [0, 0]}
    weights["embedding.weight"] = [[0, 0], [9, 0], [9, 0], [9, 0], [9, 0], [0, 9]]
    weights |= {"output.weight": np.eye(2), "output.bias": [0, 0], "centre": [0, 5], "spread": 2}
    write_tensors("model/sgns.weights.safetensors", weights)
    # The norms make each token (1, -1), but "purrs" (-1, 1). Two marks are summed with them.
    predicted = open_model(Path("model")).predictor(["Barks!", "purrs purrs purrs"])["sgns"]
    np.testing.assert_allclose(predicted, [[6, 5], [0, 7]], atol=1e-3)


def test_a_model_of_word_vectors():
    predicted = open_model(write_mean_vectors("model")).predictor(["barks, purrs", "purrs"])
    assert predicted["sgns"].tolist() == [[1, 1], [0, 2]]


def test_an_index():
    write_mean_vectors("index/model")
    about = {"language": "en", "dictionary": "pets.csv", "models": {"model": "mean-vectors"}}
    write("index/index.json", about | STAMP)
    lexicon = {"words": ["dog", "cats"], "glosses": ["barks", "purrs"], "lemmas": ["dog", "cat"]}
    write("index/lexicon.json", lexicon | {"senses": [[0, 0, "n"], [1, 1, "n"]], "inflected": [1]})
    half = math.sqrt(0.5)
    vectors = {"glosses": [[half, -half], [-half, half]], "words": np.zeros((2, 2))}
    write_tensors(
        "index/vectors.safetensors", vectors | {"centre": [0.5, 0.5], "frequency": [5, 4]}
    )
    found = Index(Path("index")).search("it purrs")
    assert [(m.word, m.gloss, m.pos) for m in found] == [
        ("cats", "purrs", "n"),
        ("dog", "barks", "n"),
    ]


def test_a_runs_scores():
    scores = {"format_version": 1, "signature": "codwoe-kit:0.2.0", "scores": {"rnk_en_sgns": 0.5}}
    write(
        "run/scores.json", json.dumps(scores | {"split": "test", "mean_vector": {}, "note": "mine"})
    )
    write("run/submission.zip", "upload")
    assert copy_to_team(Path("run"), Path("team")).read_text() == "upload"
    assert Path("team/note.txt").read_text().strip() == "mine"


def test_a_translation_cache():
    record = {"translator": "libre:en-ar", "text": "cat", "translation": "قط"}
    cache = write("translations.jsonl", json.dumps(record) + "\n")
    translator = Translator("libre:en-ar", lambda texts: iter(["كلب"]))
    assert translate_all(["cat", "dog"], translator, cache) == {"cat": "قط", "dog": "كلب"}


def as_version_0_2_left_it():
    """No record of the outputs, and no inputs in a model's manifest."""
    for record in Path().rglob(".codwoe-outputs"):
        record.unlink()
    for pattern, key in {"model": "inputs", "scores": "read", "leaderboard": "passed_over"}.items():
        for path in Path().rglob(f"{pattern}.json"):
            write(path, {k: v for k, v in read(path).items() if k != key} | {"format_version": 1})


def test_the_folders_of_a_run_a_team_and_a_board_are_used_again(codwoe):
    run = "run", "uwb", "--task", write_leak_free_task("t"), "--team", "us"
    board = "leaderboard", "submissions", "--gold", "t"
    codwoe(*run), codwoe(*board)
    as_version_0_2_left_it()
    notes = write("runs/t/uwb/model/notes.txt", "mine")
    assert "already trained" in codwoe(*run).err
    assert codwoe(*board).status == 0

    as_version_0_2_left_it()
    first, *others = read("t/train.json")
    later = Path("runs/t/uwb/model/model.json").stat().st_mtime + 1
    os.utime(write("t/train.json", [first | {"word": "corrected"}, *others]), (later, later))
    assert "train.json (newer than it)" in codwoe(*run).err
    assert codwoe(*run, "--overwrite").status == 0
    assert "corrected" in read("runs/t/uwb/model/entries.json")["words"]
    assert notes.exists()


def test_an_unfinished_training_of_format_1_resumes(codwoe, toy_task, monkeypatch):
    command, epoch = ["train", "transformer", "--task", toy_task, *TINY, "--out"], loop._epoch

    def interrupted(*args):
        if args[-2] == 2:
            raise KeyboardInterrupt
        return epoch(*args)

    with monkeypatch.context() as patch:
        patch.setattr(loop, "_epoch", interrupted)
        codwoe(*command, "new")
    Path("new/training.unfinished").rename("old")
    as_version_0_2_left_it()
    assert "resuming after epoch 2" in codwoe(*command, "old").err
    codwoe(*command, "whole")
    assert len({Path(f"{m}/sgns.weights.safetensors").read_bytes() for m in ("old", "whole")}) == 1


def test_a_model_of_format_2():
    manifest = write_mean_vectors("model") / "model.json"
    inputs = {"the contents of 'vectors'": "0123456789ab"}
    write(manifest, read(manifest) | {"format_version": 2, "inputs": inputs})
    assert open_model(Path("model")).predictor(["purrs"])["sgns"].tolist() == [[0, 2]]
