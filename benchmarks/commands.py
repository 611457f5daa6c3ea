"""Every command on a small made-up dictionary and on one of KSAA's size, each timed once.

The words are English, so that a real encoder can read them. The ids say Arabic, since the
official code knows no other language. `score` and `leaderboard` have benchmarks of their own.
"""

import os
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import wordfreq

from benchmarks.measuring import CODWOE, Command, Rows, Setup, output, seconds
from codwoe_kit.files.output.atomic import write_text
from codwoe_kit.files.spreadsheets import write_rows

SIZES = (1_000, 58_000)
ONE_EPOCH = "--set epochs=1 --set device=cpu"
COMMANDS = {
    "data vectors": "--corpus corpus.txt --min-count 1 --out vectors.bin",
    "data build": "--dictionary words.csv --lang ar --vectors vectors.bin --out task",
    "data audit": "task",
    "data map": "--english english.csv --dictionary words.csv --vectors vectors.bin "
    "--translations translations.csv --out sheet.xlsx",
    "bundle": "--task task --out bundle.zip",
    "train transformer": f"--task task --out models/sgns {ONE_EPOCH}",
    "predict": "models/sgns --input task/dev.json --out upload.json --device cpu",
    "revdict --do_pred": "--test_file task/dev.json --save_dir models --device cpu",
    "check-format": "upload.json",
    "run uwb": "--task task",
    "submissions": "teams --task task --out team-runs",
    "index": "--dictionary words.csv --lang en --out index --device cpu",
    "lookup": "'a small house' --index index --device cpu",
}
"""In this order, since each needs what the earlier ones wrote."""

_UNTRAINED = """import data, models
items = data.JSONDataset("{0}/task/train.json", maxlen=300)
items.save("{0}/train_dataset.pt")
models.RevdictModel(items.vocab, d_model=300).save("{0}/model.pt")"""


def write_case(folder: Path, count: int) -> None:
    """Glosses of 3 to 15 words with Zipf's frequencies. A tenth of the senses are to be mapped."""
    random = np.random.default_rng(count)
    words = [word for word in wordfreq.top_n_list("en", 2 * count) if word.isalpha()]
    senses = [
        [words[n], " ".join(words[m % len(words)] for m in random.zipf(1.1, size))]
        for n, size in zip(
            random.integers(len(words), size=count), random.integers(3, 16, count), strict=True
        )
    ]
    write_rows(folder / "words.csv", ["word", "gloss"], senses)
    write_rows(folder / "english.csv", ["word", "gloss"], senses[::10])
    write_rows(folder / "translations.csv", ["text", "translation"], ([w, w] for w, _ in senses))
    write_text(folder / "corpus.txt", "\n".join(map(" ".join, senses)))
    for team in ("uwb", "mean-vectors"):
        write_text(folder / "teams" / team / "recipe.toml", f'system = "{team}"')


def official(code: Path, folder: Path) -> Iterator[tuple[str, float]]:
    """Its model is untrained, which makes it no faster or slower."""
    os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"  # it stores its model as a pickle
    output([sys.executable, "-B", "-c", _UNTRAINED.format(folder.as_posix())], code)
    given = "--do_pred", "--test_file", "task/dev.json", "--target_arch", "sgns", "--save_dir", "."
    predicting = seconds([sys.executable, code / "revdict.py", *given], folder)
    del os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"]
    yield from dict.fromkeys(["predict", "revdict --do_pred"], predicting).items()
    checking: Command = [sys.executable, code / "revdict_entrypoint.py", "check-format"]
    yield "check-format", seconds([*checking, "upload.json"], folder)


def until_serving(folder: Path) -> float:
    started = time.perf_counter()
    command = CODWOE, "serve", "--index", folder / "index", "--port", "0", "--device", "cpu"
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        address = server.stdout and server.stdout.readline()
        took = time.perf_counter() - started
        server.terminate()
    if not address:
        raise SystemExit("the server did not start")
    return took


def run(setup: Setup) -> Rows:
    rows: dict[str, dict[str, str]] = {}
    for count in SIZES:
        write_case(folder := setup.scratch / "case", count)
        times = {
            name: seconds([CODWOE, *shlex.split(f"{name} {options}")], folder)
            for name, options in COMMANDS.items()
        }
        times["serve, until it listens"] = until_serving(folder)
        theirs = dict(official(setup.official, folder))
        for name, took in times.items():
            row = rows.setdefault(name, {"codwoe": name})
            row[f"{count:,} senses"] = f"{took:.2f}"
            row[f"official, {count:,}"] = (
                f"{theirs[name]:.2f} ({theirs[name] / took:.1f}x)" if name in theirs else ""
            )
        shutil.rmtree(folder)
    return list(rows.values())
