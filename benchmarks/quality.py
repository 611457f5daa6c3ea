"""How soon the baseline has the best dev rank that the official code reaches in 20 minutes."""

import json
import sys
from pathlib import Path

import numpy as np

from benchmarks.measuring import CODWOE, Rows, Setup, output, seconds
from codwoe_kit import load_gold, score

BUDGET = 20 * 60


def run(setup: Setup) -> Rows:
    """Ours is the whole command, with one more epoch each time until it is as good."""
    files = setup.task / "train.json", setup.task / "dev.json"
    script = Path(__file__).with_name("official_budget.py")
    output([sys.executable, script, setup.official, *files, str(BUDGET), "."], setup.scratch)
    gold = load_gold(files[1])
    ranks = {
        int(path.stem): score({"sgns": np.load(path)}, gold)["rnk_ar_sgns"]
        for path in setup.scratch.glob("*.npy")
    }
    took = min(ranks, key=ranks.__getitem__)
    found = [
        (f"official, epoch {n}", float(each), ranks[each])
        for n, each in enumerate(sorted(ranks), 1)
    ]
    for epochs in range(1, 6):
        model = setup.scratch / f"model-{epochs}"
        given = (
            "--task",
            setup.task,
            "--out",
            model,
            "--set",
            f"epochs={epochs}",
            "--set",
            "device=cpu",
        )
        ours = seconds([CODWOE, "train", "transformer", *given])
        history = json.loads((model / "sgns.history.json").read_bytes())["epochs"]
        found.append((f"transformer, epochs={epochs}", ours, min(e["rnk"] for e in history)))
        if found[-1][2] <= ranks[took]:
            break
    return [
        {"code": name, "seconds": f"{each:.0f}", "dev rank": f"{rank:.4f}"}
        | {"sooner": f"{took / each:.1f}x" * (rank <= ranks[took])}
        for name, each, rank in found
    ]
