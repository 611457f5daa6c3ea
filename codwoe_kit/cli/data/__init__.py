"""Build a task, audit one, or prepare its parts."""

import argparse

from codwoe_kit.cli.data import audit, build, mapping, vectors
from codwoe_kit.cli.options import add_commands


def configure(parser: argparse.ArgumentParser) -> None:
    add_commands(parser, {"build": build, "audit": audit, "vectors": vectors, "map": mapping})
