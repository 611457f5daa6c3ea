"""Trains the official code for a time: official_budget.py CODE TRAIN DEV SECONDS OUT.

Its code runs unchanged. After each epoch its dev predictions go to OUT/<seconds>.npy, with the
clock stopped, until the next epoch would end past the time.
"""

import importlib
import sys
import time
from typing import Any

import numpy as np
import torch

code, train_file, dev_file, budget, out = sys.argv[1:]
sys.path[0] = code
revdict = importlib.import_module("revdict")
spent: list[float] = []
clock = [time.perf_counter()]
datasets: list[Any] = []
make_loader = revdict.data.get_dataloader


def remember(dataset: Any, **options: Any) -> Any:
    datasets.append(dataset)
    return make_loader(dataset, **options)


@torch.no_grad()
def after_epoch(model: Any, _: object) -> None:
    spent.append(time.perf_counter() - clock[0])
    dev = revdict.data.JSONDataset(dev_file, vocab=datasets[0].vocab, freeze_vocab=True)
    predicted: dict[str, torch.Tensor] = {}
    for batch in make_loader(dev, shuffle=False, batch_size=1024):
        predicted |= dict(zip(batch["id"], model.eval()(batch["gloss_tensor"]), strict=True))
    np.save(f"{out}/{sum(spent):.0f}.npy", torch.stack([predicted[i["id"]] for i in dev.items]))
    if sum(spent) + spent[-1] > float(budget):
        raise SystemExit
    model.train()
    clock[0] = time.perf_counter()


revdict.data.get_dataloader = remember
revdict.models.RevdictModel.save = after_epoch
flags = ["--do_train", "--train_file", train_file, "--target_arch", "sgns", "--max_len", "300"]
revdict.main(revdict.get_parser().parse_args(flags))
