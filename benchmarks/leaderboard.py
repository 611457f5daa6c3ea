"""A board of 39 uploads beside 39 runs of the official scorer, and the bundle's scoring program."""

import shutil
import sys
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.measuring import CODWOE, Command, Rows, Setup, peak_megabytes, seconds
from benchmarks.scoring import write_case
from codwoe_kit.hosting.bundle import program_files

UPLOADS = 39
TEAMS = 13
ITEMS = 6410


def run(setup: Setup) -> Rows:
    folder, gold = setup.scratch, setup.scratch / "gold.json"
    uploads = [folder / f"teams/team{n % TEAMS}/run{n}.json" for n in range(UPLOADS)]
    write_case(folder, ITEMS, uploads)
    scorer: Command = [sys.executable, setup.official / "score.py", "--reference_files_dir", gold]
    official = sum(seconds([*scorer, upload], folder) for upload in uploads)
    board: Command = [
        CODWOE,
        "leaderboard",
        folder / "teams",
        "--gold",
        gold,
        "--out",
        folder / "out",
    ]

    # As on a platform: the bundle's files, and of the installed packages only numpy.
    for name, path in [*program_files(), ("ref/gold.json", gold), ("res/up.json", uploads[0])]:
        (folder / "platform" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, folder / "platform" / name)
    for path in Path(np.__file__).parents[1].glob("numpy*"):
        (folder / "platform" / path.name).symlink_to(path)
    program: Command = [
        sys.executable,
        "-S",
        folder / "platform/score.py",
        folder / "platform",
        folder / "out",
    ]

    rows = [{"job": f"official scorer, {UPLOADS} runs", "seconds": f"{official:.1f}"}]
    for job, command, runs in (
        ("codwoe leaderboard", board, UPLOADS),
        ("bundled scoring program, one upload", program, 1),
    ):
        memory = peak_megabytes(command)
        time = median(seconds(command) for _ in range(3))
        speed_up = f"{official / UPLOADS * runs / time:.1f}x"
        rows += [
            {"job": job, "seconds": f"{time:.1f}", "speed-up": speed_up, "peak MB": f"{memory:.0f}"}
        ]
    return rows
