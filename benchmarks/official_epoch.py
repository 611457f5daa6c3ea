"""Prints the seconds that the official training takes for one epoch: official_epoch.py CODE TRAIN.

Its code runs unchanged. The clock starts where its epochs do and stops at its first save.
"""

import importlib
import sys
import time

code, train_file = sys.argv[1:]
sys.path[0] = code
revdict = importlib.import_module("revdict")
started: list[float] = []


def start(epochs: int, **_: object) -> range:
    started.append(time.perf_counter())
    return range(epochs)


def stop(*_: object) -> None:
    print(time.perf_counter() - started[0])
    raise SystemExit


revdict.tqdm.trange = start
revdict.models.RevdictModel.save = stop
flags = ["--do_train", "--train_file", train_file, "--target_arch", "sgns", "--max_len", "300"]
revdict.main(revdict.get_parser().parse_args(flags))
