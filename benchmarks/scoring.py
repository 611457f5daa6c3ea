"""Cold `codwoe score` beside the official scorer."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.measuring import CODWOE, Command, Rows, Setup, peak_megabytes, seconds

SIZES = (200, 6410)
TARGETS = {"sgns": 300, "electra": 256}
LARGE = 64_100
"""Too many items for the official scorer, whose matrix alone would take 16 GB."""
REPEATS = 5


def write_case(folder: Path, count: int, uploads: Sequence[Path]) -> dict[str, np.ndarray]:
    """Like KSAA's test set: a common direction, shared vectors, and 17 digits for each number.

    Writes gold.json and the uploads, and returns the last one's vectors.
    """
    random = np.random.default_rng(count)
    word = random.integers(count * 8 // 5, size=count)
    common = {target: random.normal(0, 0.15, size) for target, size in TARGETS.items()}
    own = {t: random.normal(0, 0.2, (word.max() + 1, size))[word] for t, size in TARGETS.items()}
    texts = {"word": [f"لفظ{n}" for n in word], "gloss": ["شرح اللفظ"] * count}
    _write(folder / "gold.json", {t: (common[t] + own[t]).astype(np.float32) for t in own}, texts)
    for number, path in enumerate(uploads):
        predicted = {
            target: random.normal(common[target] + own[target] / (16 + number), 0.08).astype("f")
            for target in TARGETS
        }
        _write(path, predicted, {})
    return predicted


def _write(path: Path, vectors: dict[str, np.ndarray], texts: dict[str, list[str]]) -> None:
    columns = texts | {target: matrix.tolist() for target, matrix in vectors.items()}
    items = [
        {"id": f"ar.{row}", **dict(zip(columns, values, strict=True))}
        for row, values in enumerate(zip(*columns.values(), strict=True), 1)
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(items, ensure_ascii=False), "utf-8")


def read_scores(path: Path) -> dict[str, float]:
    pairs = (line.split(":") for line in path.read_text().splitlines())
    return {key: float(value) for key, value in pairs}


def run(setup: Setup) -> Rows:
    rows = []
    upload, gold = setup.scratch / "upload.json", setup.scratch / "gold.json"
    for count in SIZES:
        write_case(setup.scratch, count, [upload])
        programs: dict[str, Command] = {
            "official": [sys.executable, setup.official / "score.py"],
            "codwoe score": [CODWOE, "score"],
        }
        commands = {
            name: [
                *program,
                upload,
                "--reference_files_dir",
                gold,
                "--output_file",
                setup.scratch / name,
            ]
            for name, program in programs.items()
        }
        memory = {name: peak_megabytes(command) for name, command in commands.items()}
        times: dict[str, list[float]] = {name: [] for name in commands}
        for _ in range(REPEATS):
            for name, command in commands.items():
                times[name].append(seconds(command))
        theirs, ours = (read_scores(setup.scratch / name) for name in commands)
        gap = max(abs(ours[key] - theirs[key]) for key in theirs if "precision" not in key)
        if gap > 1e-4:
            raise SystemExit(f"the scorers disagree by {gap}")
        rows += [
            {
                "items": f"{count:,}",
                "scorer": name,
                "seconds": f"{median(each):.3f}",
                "range": f"{min(each):.2f}-{max(each):.2f}",
                "speed-up": f"{median(times['official']) / median(each):.1f}x",
                "peak MB": f"{memory[name]:.0f}",
                "largest score gap": f"{gap:.0e}" * (name == "codwoe score"),
            }
            for name, each in times.items()
        ]
    helping = median(seconds([CODWOE, "--help"]) for _ in range(REPEATS))
    write_case(setup.scratch, LARGE, [upload])
    ours_alone = commands["codwoe score"]
    large = {
        "seconds": f"{seconds(ours_alone):.1f}",
        "peak MB": f"{peak_megabytes(ours_alone):.0f}",
    }
    return [
        *rows,
        {"items": f"{LARGE:,}", "scorer": "codwoe score"} | large,
        {"scorer": "codwoe --help", "seconds": f"{helping:.3f}"},
    ]
