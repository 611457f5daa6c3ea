"""Scoring and training at CODWOE's size: WordNet's glosses, with made-up vectors of 256 numbers."""

import json
import os
import sys
from pathlib import Path
from statistics import median
from unittest.mock import patch

import numpy as np
import torch

from benchmarks.measuring import CODWOE, Command, Rows, Setup, output, peak_megabytes, seconds
from codwoe_kit import load_split
from codwoe_kit.files.items.entries import Entries
from codwoe_kit.files.items.writing import write_entries
from codwoe_kit.tracks.definitions import MODEL_VARIABLE
from codwoe_kit.training.hardware import pick_precision

TEST_ITEMS, TRAIN_ITEMS = 6200, 43_608


def like_codwoe(split: Entries, name: str, count: int) -> Entries:
    random, chosen = np.random.default_rng(0), split.take(range(count))
    vectors = {
        key: random.normal(size=(count, 256)).astype(np.float32)
        for key in ("sgns", "char", "electra")
    }
    ids = [f"en.{name}.{n + 1}" for n in range(count)]
    return Entries("en", ids, vectors, chosen.only(["word", "pos", "gloss"]).texts)


def scoring(setup: Setup) -> Rows:
    """Every answer is another real gloss, so hardly two are equal."""
    gold = like_codwoe(load_split(setup.task, "dev"), "defmod", TEST_ITEMS)
    reference, teams = setup.scratch / "reference", setup.scratch / "teams"
    write_entries(reference / "en.test.defmod.complete.json", gold)
    others = load_split(setup.task, "train").glosses

    def add_upload(number: int) -> Path:
        glosses = others[number * TEST_ITEMS : (number + 1) * TEST_ITEMS]
        path = teams / f"team{number}" / "upload.json"
        write_entries(path, Entries("en", gold.ids, texts={"gloss": glosses}))
        return path

    flags: Command = [add_upload(0), "--reference_files_dir", reference, "--output_file"]
    files = [setup.scratch / name for name in ("official.txt", "ours.txt", "bleu.txt")]
    official = seconds([sys.executable, setup.official / "score.py", *flags, files[0]])
    times = {"official": official, "codwoe score": seconds([CODWOE, "score", *flags, files[1]])}
    memory = {"codwoe score": peak_megabytes([CODWOE, "score", *flags, files[1]])}
    with patch.dict(os.environ, {MODEL_VARIABLE: "none"}):
        command: Command = [CODWOE, "score", *flags, files[2]]
        times["without MoverScore"] = median(seconds(command) for _ in range(5))
        memory["without MoverScore"] = peak_megabytes(command)
    board: Command = [
        CODWOE,
        "leaderboard",
        teams,
        "--gold",
        reference,
        "--out",
        setup.scratch / "board",
    ]
    times["a board of one upload"] = seconds(board)
    for number in (1, 2):
        add_upload(number)
    times["each further upload"] = (seconds(board) - times["a board of one upload"]) / 2
    theirs, ours = (dict(map(_key_and_value, f.read_text().splitlines())) for f in files[:2])
    for key, value in theirs.items():
        print(f"{key}: {value:.10f}, and ours differs by {abs(value - ours[key]):.1e}")
    return [
        {"what": name, "seconds": f"{each:.2f}", "speed-up": f"{official / each:.1f}x"}
        | {"MB": f"{memory[name]:,.0f}" if name in memory else ""}
        for name, each in times.items()
    ]


def _key_and_value(line: str) -> tuple[str, float]:
    key, _, value = line.partition(":")
    return key, float(value)


def training(setup: Setup) -> Rows:
    """Items per second. The official code shuffles, and is timed for one minute."""
    train, dev = (setup.scratch / f"en.{name}.json" for name in ("train", "dev"))
    write_entries(train, like_codwoe(load_split(setup.task, "train"), "train", TRAIN_ITEMS))
    write_entries(dev, like_codwoe(load_split(setup.task, "dev"), "dev", 10))
    timer = Path(__file__).with_name("official_minute.py")
    printed = output([sys.executable, timer, setup.official, train, dev], setup.scratch)
    rates = {("official", "fp32"): float(printed.split()[-1])}
    runs = [("defmod-transformer-paper", "fp32"), ("defmod-transformer", "fp32")]
    runs += [("defmod-transformer", pick_precision(torch.device("cpu")))]
    for recipe, precision in dict.fromkeys(runs):
        models = setup.scratch / f"{recipe}-{precision}"
        flags: Command = [
            "--do_train",
            "--train_file",
            train,
            "--save_dir",
            models,
            "--recipe",
            recipe,
        ]
        settings = ["--device", "cpu", "--set", "epochs=1", "--set", f"precision={precision}"]
        output([CODWOE, "defmod", *flags, *settings])
        history = json.loads((models / "sgns" / "sgns.history.json").read_bytes())
        rates[recipe, precision] = TRAIN_ITEMS / history["epochs"][0]["seconds"]
    return [
        {"code": name, "precision": precision, "items per second": f"{each:,.0f}"}
        | {"speed-up": f"{each / rates['official', 'fp32']:.1f}x"}
        for (name, precision), each in rates.items()
    ]
