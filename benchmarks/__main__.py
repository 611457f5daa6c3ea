"""Measures the kit beside a checkout of the official KSAA-RD kit. Use a quiet machine."""

import argparse
import compileall
import os
import platform
import tempfile
from pathlib import Path

from benchmarks import (
    api,
    baseline,
    building,
    commands,
    leaderboard,
    quality,
    refusals,
    scoring,
    training,
)
from benchmarks.measuring import Setup, print_table
from codwoe_kit.shipped import PACKAGE

BENCHMARKS = {
    "scoring": scoring.run,
    "commands": commands.run,
    "api": api.run,
    "refusals": refusals.run,
    "training": training.run,
    "quality": quality.run,
    "baseline": baseline.run,
    "building": building.run,
    "leaderboard": leaderboard.run,
}

parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
parser.add_argument("names", nargs="*", help=f"from {', '.join(BENCHMARKS)} (default: all)")
parser.add_argument(
    "--official", type=Path, required=True, help="github.com/Waadtss/ArReverseDictionary"
)
parser.add_argument("--task", type=Path, required=True, help="the starter task")
args = parser.parse_args()
if not (args.official / "code" / "score.py").is_file():
    parser.error("give OFFICIAL=PATH, a checkout of github.com/Waadtss/ArReverseDictionary")
if unknown := set(args.names) - set(BENCHMARKS):
    parser.error(f"no such benchmark: {', '.join(unknown)}")

compileall.compile_dir(PACKAGE, quiet=1)  # as pip has done for the official kit's libraries
print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
for name in args.names or BENCHMARKS:
    with tempfile.TemporaryDirectory() as scratch:
        setup = Setup(args.official.resolve() / "code", args.task.resolve(), Path(scratch))
        print(f"\n## {name}", flush=True)
        print_table(BENCHMARKS[name](setup))
