"""Prints the items per second of the official training: official_minute.py CODE TRAIN DEV.

Its code runs unchanged. The clock starts after its first batch, and stops a minute later.
"""

import importlib
import sys
import time

code, train_file, dev_file = sys.argv[1:]
sys.path[0] = code
defmod = importlib.import_module("defmod")
batches: list[tuple[float, int]] = []


def update(_: object, items: int) -> None:
    batches.append((time.perf_counter(), items))
    if (seconds := batches[-1][0] - batches[0][0]) > 60:
        print(sum(items for _, items in batches[1:]) / seconds)
        raise SystemExit


defmod.tqdm.tqdm.update = update
flags = ["--do_train", "--train_file", train_file, "--dev_file", dev_file]
defmod.main(defmod.get_parser().parse_args(flags))
