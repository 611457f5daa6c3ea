"""The two commands of `make baseline`, in an empty folder."""

import json

from benchmarks.measuring import CODWOE, Rows, Setup, seconds


def run(setup: Setup) -> Rows:
    build = seconds([CODWOE, "data", "build", "starter", "--out", "starter"], setup.scratch)
    train = seconds(
        [CODWOE, "run", "transformer", "--task", "starter", "--team", "baseline"], setup.scratch
    )
    report = json.loads((setup.scratch / "runs/starter/transformer/scores.json").read_bytes())
    times = {"transformer": f"{build + train:.0f} ({build:.0f} to build the task)"}
    return [
        {"system": name, "seconds": times.get(name, "")}
        | {f"test {key}": f"{report[part][f'{key}_ar_sgns']:.4f}" for key in ("rnk", "MSE", "cos")}
        for name, part in (("transformer", "scores"), ("mean vector", "mean_vector"))
    ]
