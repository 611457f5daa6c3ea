"""Items per second over the first epoch of the starter task, on the CPU, without dev scoring."""

import json
import sys
from pathlib import Path

import torch

from benchmarks.measuring import CODWOE, Rows, Setup, output
from codwoe_kit.training.hardware import pick_precision


def run(setup: Setup) -> Rows:
    train = setup.task / "train.json"
    count = len(json.loads(train.read_bytes()))
    timer = Path(__file__).with_name("official_epoch.py")
    printed = output([sys.executable, timer, setup.official, train], setup.scratch)
    times = {("official", "fp32"): float(printed.split()[-1])}
    for recipe in ("transformer-paper", "transformer"):
        for precision in dict.fromkeys(["fp32", pick_precision(torch.device("cpu"))]):
            model = setup.scratch / f"{recipe}-{precision}"
            settings = ["epochs=1", "device=cpu", f"precision={precision}"]
            options = [part for setting in settings for part in ("--set", setting)]
            output([CODWOE, "train", recipe, "--task", train, "--out", model, *options])
            history = json.loads((model / "sgns.history.json").read_bytes())
            times[recipe, precision] = history["epochs"][0]["seconds"]
    return [
        {
            "code": name,
            "precision": precision,
            "items per second": f"{count / each:,.0f}",
            "speed-up": f"{times['official', 'fp32'] / each:.1f}x",
        }
        for (name, precision), each in times.items()
    ]
