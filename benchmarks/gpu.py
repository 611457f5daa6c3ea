"""The baseline's throughput at KSAA's size, beside the official batching, on made-up data.

Both train the kit's network. "Official batching" re-implements the official loop's choices:
shuffled batches of 512 tokens, float32, plain AdamW, and two values read back at each step.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from benchmarks.measuring import print_table
from codwoe_kit.files.items.entries import Entries
from codwoe_kit.runs.recipes import load_recipe
from codwoe_kit.systems import transformer
from codwoe_kit.systems.parts.token_vocabulary import TokenVocabulary
from codwoe_kit.systems.parts.transformer_network import Network
from codwoe_kit.training.hardware import pick_device, pick_precision

DIMENSION = 300
OFFICIAL_TOKENS = 512


def made_up(count: int) -> Entries:
    """Glosses of about ten words, with Zipf's frequencies."""
    random = np.random.default_rng(0)
    lengths = random.lognormal(2, 0.7, count).clip(1, 200).astype(int).tolist()
    glosses = [" ".join(f"w{n % 80_000}" for n in random.zipf(1.2, int(size))) for size in lengths]
    vectors = {"sgns": random.normal(size=(count, DIMENSION))}
    return Entries("ar", [f"ar.{n}" for n in range(count)], vectors, {"gloss": glosses})


def unsorted_batches(lengths: list[int]) -> Iterator[list[int]]:
    batch, tokens = list[int](), 0
    for row in np.random.default_rng(0).permutation(len(lengths)).tolist():
        if batch and tokens + lengths[row] > OFFICIAL_TOKENS:
            yield batch
            batch, tokens = [], 0
        batch.append(row)
        tokens += lengths[row]
    yield batch


def official_epoch(train: Entries, device: torch.device) -> float:
    vocabulary = TokenVocabulary([], fold=False).extended(train.glosses, 1)
    inputs, vectors = vocabulary.encode(train.glosses, 256), torch.tensor(train.vectors["sgns"])
    network = Network(len(vocabulary), DIMENSION, layers=4, heads=4, dropout=0.3, length=256)
    optimizer = torch.optim.AdamW(network.to(device).parameters(), 1e-4, weight_decay=1e-6)
    for _ in range(2):
        started = time.perf_counter()
        for rows in unsorted_batches(inputs.lengths.tolist()):
            optimizer.zero_grad()
            predicted = network(inputs.batch(np.array(rows)).to(device))
            right = vectors[rows].float().to(device)
            loss = torch.nn.functional.mse_loss(predicted, right)
            loss.backward()
            torch.cosine_similarity(predicted, right).mean().item()
            loss.item()
            optimizer.step()
    return time.perf_counter() - started


def our_epoch(train: Entries, device: torch.device, more: dict[str, str]) -> float:
    recipe = load_recipe("transformer", overrides={"epochs": "2", "device": str(device), **more})
    with tempfile.TemporaryDirectory() as scratch:
        transformer.train(train, None, recipe.settings, Path(scratch))
        history = json.loads(Path(scratch, "sgns.history.json").read_bytes())
    return float(history["epochs"][-1]["seconds"])


def main() -> None:
    parser = argparse.ArgumentParser(prog="make gpu", description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--items", type=int, default=45_200)
    args = parser.parse_args()
    if args.device == "cuda" and not torch.cuda.is_available():
        print("skipped: the benchmark needs a CUDA device")
        return
    device, train = pick_device(args.device), made_up(args.items)
    name = torch.cuda.get_device_name(device) if device.type == "cuda" else device.type
    print(f"{name}, {pick_precision(device)}, {args.items:,} items; the second epoch is timed")
    times = {"official batching": official_epoch(train, device)}
    times["transformer"] = our_epoch(train, device, {})
    times["transformer, batch_tokens=16384"] = our_epoch(train, device, {"batch_tokens": "16384"})
    print_table(
        [
            {"code": code, "items per second": f"{args.items / each:,.0f}"}
            | {"speed-up": f"{times['official batching'] / each:.1f}x"}
            for code, each in times.items()
        ]
    )


if __name__ == "__main__":
    main()
