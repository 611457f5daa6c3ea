"""Build a task, audit one, or prepare its parts."""

from codwoe_kit.cli.data import audit, build, mapping, vectors
from codwoe_kit.cli.parsing import Options, add_commands


def configure(add: Options) -> None:
    add_commands(add.parser, {"build": build, "audit": audit, "vectors": vectors, "map": mapping})
