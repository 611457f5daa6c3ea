"""Build a task, audit or describe one, or prepare its parts."""

from codwoe_kit.cli.data import audit, build, mapping, stats, vectors
from codwoe_kit.cli.parsing import Options, add_commands


def configure(add: Options) -> None:
    commands = {"build": build, "audit": audit, "stats": stats, "vectors": vectors, "map": mapping}
    add_commands(add.parser, commands)
