"""Each definition model on a task's test, held against ours."""

import time
from pathlib import Path

import numpy as np

from benchmarks.measuring import CODWOE, Command, print_table, seconds
from codwoe_kit import load_gold, load_split
from codwoe_kit.files.manifests import MANIFEST
from codwoe_kit.leaderboard.comparison import compare
from codwoe_kit.runs.prediction import load_model
from codwoe_kit.scoring.ranking import to_unit
from codwoe_kit.tracks.definitions import MOVER_SCORE, SENSE_BLEU, TRACK

OURS, BASELINE = ("defmod-retrieval-mbr", "defmod-retrieval"), "defmod-transformer"


def nearest_glosses(task: Path) -> list[str]:
    """The strongest cheap rival: the gloss of train's nearest vector."""
    train, test = load_split(task, "train"), load_split(task, "test")
    centre = train.vectors["sgns"].mean(0)
    known, asked = (to_unit(split.vectors["sgns"] - centre) for split in (train, test))
    rows = [(block @ known.T).argmax(1) for block in np.array_split(asked, len(asked) // 500 + 1)]
    return [train.glosses[row] for row in np.concatenate(rows)]


def report(task: Path) -> None:
    """A model that is already trained is used again, and then has no time of its own."""
    test, dev, gold = load_split(task, "test"), load_split(task, "dev"), load_gold(task)
    answers, times = {}, []
    for system in (*OURS, BASELINE):
        folder = Path("runs", task.name, system, "model")
        command: Command = [CODWOE, "train", system, "--task", task, "--out", folder]
        spent = "" if (folder / MANIFEST).exists() else f"{seconds(command):.0f}"
        started = time.perf_counter()
        answers[system] = load_model(folder).predict(test)["gloss"]
        predicting = f"{time.perf_counter() - started:.0f}"
        times.append({"system": system, "seconds to train": spent, "to predict": predicting})
    answers[f"{BASELINE}, beam 4"] = load_model(folder, settings={"beam": 4}).predict(test)["gloss"]
    answers["nearest gloss"] = nearest_glosses(task)
    assert TRACK.best_constant
    for metric in (SENSE_BLEU, MOVER_SCORE):
        answers[f"constant for {metric.title}"] = [TRACK.best_constant(dev, metric)] * len(test)
    print_table(times)
    print(f"\n{task}", compare({k: {"gloss": v} for k, v in answers.items()}, gold), sep="\n")
    (truth,) = gold.entries.values()
    for row in range(5):
        print(f"\n{truth.headwords[row]}: {truth.glosses[row]}")
        print(*(f"  {name}: {each[row]}" for name, each in answers.items()), sep="\n")
