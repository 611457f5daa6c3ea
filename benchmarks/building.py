"""`codwoe data build` on a made-up Arabic dictionary and ready vectors, at two sizes."""

import csv
from pathlib import Path

import numpy as np

from benchmarks.measuring import CODWOE, Command, Rows, Setup, peak_megabytes, seconds
from codwoe_kit.building.sgns import save_vectors
from codwoe_kit.files.word_vectors import WordVectors

SIZES = (58_000, 580_000)
LETTERS = list("بتثجحخدذرزسشصضطظعغفقكلمنه")


def write_case(folder: Path, entries: int, suffix: str) -> None:
    """Twice as many vectors as entries. Of the headwords, 30% have none and need the fallback."""
    random = np.random.default_rng(entries)
    known, unknown = (
        list(dict.fromkeys(map("".join, random.choice(LETTERS, (2 * entries, length)))))
        for length in (6, 7)
    )
    matrix = random.standard_normal((len(known), 300), np.float32).round(5)
    save_vectors(
        folder / f"vectors{suffix}", WordVectors({w: n for n, w in enumerate(known)}, matrix)
    )
    with (folder / "dictionary.csv").open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["word", "gloss", "pos"])
        for _ in range(entries):
            word = (known if random.random() < 0.7 else unknown)[random.integers(entries)]
            pool = known if random.random() < 0.95 else unknown
            gloss = [pool[n] for n in random.zipf(1.1, random.integers(3, 16)) % len(pool)]
            writer.writerow([word, " ".join([*gloss, *[word] * (random.random() < 0.2)]), "n"])


def run(setup: Setup) -> Rows:
    rows = []
    for entries, suffix in [(SIZES[0], ".txt"), *((size, ".bin") for size in SIZES)]:
        write_case(setup.scratch, entries, suffix)
        command: Command = [
            *(CODWOE, "data", "build", "--lang", "ar", "--stemmers", "simplemma"),
            *("--dictionary", setup.scratch / "dictionary.csv"),
            *("--vectors", setup.scratch / f"vectors{suffix}"),
            "--out",
        ]
        memory = peak_megabytes([*command, setup.scratch / f"first-{entries}{suffix}"])
        time = seconds([*command, setup.scratch / f"second-{entries}{suffix}"])
        rows.append(
            {
                "entries": f"{entries:,}",
                "vectors": suffix,
                "seconds": f"{time:.1f}",
                "peak MB": f"{memory:,.0f}",
            }
        )
    return rows
