"""Measures the definition-modelling track. Use a quiet machine."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.definitions import speed, systems
from benchmarks.measuring import Setup, print_table
from benchmarks.tasks import codwoe_data

BESIDE_OFFICIAL = {"scoring": speed.scoring, "training": speed.training}

parser = argparse.ArgumentParser(prog="make benchmark-definitions", description=__doc__)
parser.add_argument("names", nargs="*", help="from scoring, training, systems (default: all)")
parser.add_argument("--official", type=Path, help="github.com/TimotheeMickus/codwoe")
parser.add_argument("--glove", type=Path, required=True, help="glove.6B.50d.txt")
parser.add_argument("--wordnet", type=Path, default="/usr/share/wordnet")
args = parser.parse_args()
names = args.names or [*BESIDE_OFFICIAL, "systems"]
if unknown := set(names) - {*BESIDE_OFFICIAL, "systems"}:
    parser.error(f"no such benchmark: {', '.join(unknown)}")
if BESIDE_OFFICIAL.keys() & names and not Path(args.official or "", "code/defmod.py").is_file():
    parser.error("give OFFICIAL=PATH, a checkout of github.com/TimotheeMickus/codwoe")

english, arabic = Path("tasks/wordnet-defmod"), Path("tasks/starter-defmod")
sources = "--dictionary", args.wordnet, "--lang", "en", "--vectors", args.glove
codwoe_data(english, "build", *sources, "--track", "defmod")
for name in names:
    print(f"\n## {name}", flush=True)
    if name == "systems":
        codwoe_data(arabic, "build", "starter", "--track", "defmod")
        for task in (english, arabic):
            systems.report(task)
        continue
    with tempfile.TemporaryDirectory() as scratch:
        setup = Setup(args.official.resolve() / "code", english.resolve(), Path(scratch))
        print_table(BESIDE_OFFICIAL[name](setup))
