"""Times whole commands, each in a new process."""

import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from tabulate import tabulate

CODWOE = Path(sys.executable).with_name("codwoe")

Command = Sequence[str | Path]
Rows = list[dict[str, str]]


@dataclass(frozen=True)
class Setup:
    official: Path
    task: Path
    scratch: Path


def print_table(rows: Rows) -> None:
    print(f"\n{tabulate(rows, 'keys', 'github', disable_numparse=True)}", flush=True)


def output(command: Command, folder: Path | None = None) -> str:
    done = subprocess.run(command, capture_output=True, text=True, cwd=folder)
    if done.returncode:
        raise SystemExit(f"failed: {' '.join(map(str, command))}\n{done.stderr}")
    return done.stdout


def seconds(command: Command, folder: Path | None = None) -> float:
    started = time.perf_counter()
    output(command, folder)
    return time.perf_counter() - started


def peak_megabytes(command: Command) -> float:
    """The largest sum of resident memory over the process and its children, sampled every 2 ms."""
    peak = 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children()]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.002)
    return peak / 1e6
