"""Build a task."""

import argparse

from codwoe_kit.cli import options


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    build = actions.add_parser("build", help="Build a task folder.")
    build.add_argument("preset", choices=["starter"], help="the built-in Arabic task")
    build.add_argument("--out", type=options.path, required=True, metavar="TASK")
    build.add_argument("--seed", type=_seed, default=0, help="for vectors and splits (default: 0)")


def execute(args: argparse.Namespace) -> None:
    from codwoe_kit.building.starter import build_starter

    sizes = build_starter(args.out, seed=args.seed)
    print(f"{args.out}: " + ", ".join(f"{size:,} {split}" for split, size in sizes.items()))


def _seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**32:
        raise argparse.ArgumentTypeError("expected a whole number from 0 to 4294967295")
    return int(text)
