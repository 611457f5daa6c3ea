"""Every function of the Python API, in a warm process, on few items and on many."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from statistics import median
from timeit import repeat

import numpy as np
import pandas as pd
import torch
import wordfreq

from benchmarks.measuring import Rows, Setup
from benchmarks.scoring import TARGETS, write_case
from codwoe_kit import (
    check_format,
    load_gold,
    load_split,
    load_stemmer,
    load_vocabulary,
    normalise,
    score,
    write_upload,
)
from codwoe_kit.building.sgns import save_vectors
from codwoe_kit.files.word_vectors import WordVectors
from codwoe_kit.leaderboard.comparison import compare
from codwoe_kit.leaderboard.item_errors import error_table

SIZES = (200, 6410, 12_000)
WORDS_PER_ITEM = 10
"""In the vocabulary, and in the Arabic text."""


def calls(folder: Path, count: int) -> dict[str, Callable[[], object]]:
    upload, gold, vectors = folder / "upload.json", folder / "gold.json", folder / "vectors.txt"
    arrays, items = write_case(folder, count, [upload]), json.loads(upload.read_bytes())
    size, random = count * WORDS_PER_ITEM, np.random.default_rng(0)
    matrix = random.standard_normal((size, TARGETS["sgns"]), np.float32).round(5)
    save_vectors(vectors, WordVectors({f"لفظ{n}": n for n in range(size)}, matrix))
    prepared, vocabulary = load_gold(gold), load_vocabulary(vectors)
    prepared.prepare()
    common = wordfreq.top_n_list("ar", 100_000)
    tokens = [common[n % len(common)] for n in random.zipf(1.1, size)]
    (task := folder / "task").mkdir(exist_ok=True)
    for name in ("train.json", "test.json"):
        shutil.copy(gold, task / name)
    test = load_split(task, "test")
    tensors = {key: torch.tensor(each).bfloat16().requires_grad_() for key, each in arrays.items()}
    table = pd.DataFrame({"id": test.ids} | {key: list(each) for key, each in arrays.items()})
    return {
        "load_split": lambda: load_split(task, "train"),
        "load_gold": lambda: load_gold(gold),
        "check_format": lambda: check_format(upload),
        "score, two files": lambda: score(upload, gold),
        "score, a file": lambda: score(upload, prepared),
        "score, a list of items": lambda: score(items, prepared),
        "score, arrays": lambda: score(arrays, prepared),
        "score, bfloat16 tensors": lambda: score(tensors, prepared),
        "score, a DataFrame": lambda: score(table, prepared),
        "error_table": lambda: error_table(arrays, prepared),
        "compare, two systems": lambda: compare({"a": arrays, "b": tensors}, prepared),
        "write_upload": lambda: write_upload(arrays, test, folder / "upload.zip"),
        "load_vocabulary": lambda: load_vocabulary(vectors),
        "score, arrays and a vocabulary": lambda: score(arrays, prepared, vocabulary=vocabulary),
        "normalise": lambda: normalise(" ".join(tokens)),
        "load_stemmer and stem": lambda: load_stemmer("simplemma").stem(tokens),
    }


def run(setup: Setup) -> Rows:
    rows: dict[str, dict[str, str]] = {}
    for count in SIZES:
        for name, call in calls(setup.scratch, count).items():
            took = median(repeat(call, "import gc; gc.enable()", number=1, repeat=3))
            rows.setdefault(name, {"call": name})[f"{count:,} items"] = f"{took:.3f}"
    return list(rows.values())
