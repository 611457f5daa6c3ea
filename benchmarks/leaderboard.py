"""A board from a download of 100 uploads, and the bundle's program, beside the official scorer."""

import shutil
import sys
import zipfile
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.measuring import CODWOE, Command, Rows, Setup, peak_megabytes, seconds
from benchmarks.scoring import write_case
from codwoe_kit.hosting.bundle import program_files

UPLOADS = 100
DISTINCT = 10
TEAMS = 25
ITEMS = 6410


def write_download(folder: Path, uploads: list[Path]) -> Path:
    """As Codabench hands it back. The kit reads and scores every copy of an upload anew."""
    for upload in uploads:
        with zipfile.ZipFile(upload.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(upload, upload.name)
    with zipfile.ZipFile(path := folder / "bulk_submissions.zip", "w") as download:
        for n in range(UPLOADS):
            name = f"{n + 1}_team{n % TEAMS}_PhaseId2_2027-04-02_12-30_run.zip"
            download.write(uploads[n % DISTINCT].with_suffix(".zip"), name)
    return path


def run(setup: Setup) -> Rows:
    folder, gold = setup.scratch, setup.scratch / "gold.json"
    uploads = [folder / f"run{n}.json" for n in range(DISTINCT)]
    write_case(folder, ITEMS, uploads)
    download = write_download(folder, uploads)
    scorer: Command = [sys.executable, setup.official / "score.py", "--reference_files_dir", gold]
    official = median(seconds([*scorer, upload], folder) for upload in uploads)
    board: Command = [CODWOE, "leaderboard", download, "--gold", gold, "--out", folder / "out"]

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

    rows = [{"job": "official scorer, one upload", "seconds": f"{official:.1f}"}]
    for job, command, runs in (
        (f"codwoe leaderboard, {UPLOADS} uploads", board, UPLOADS),
        ("bundled scoring program, one upload", program, 1),
    ):
        memory = peak_megabytes(command)
        time = median(seconds(command) for _ in range(3))
        speed_up = f"{official * runs / time:.1f}x"
        rows += [
            {"job": job, "seconds": f"{time:.1f}", "speed-up": speed_up, "peak MB": f"{memory:.0f}"}
        ]
    return rows
