"""Describe the data in a table, as an overview paper does."""

import argparse

from codwoe_kit.cli import options
from codwoe_kit.cli.parsing import Options
from codwoe_kit.files.output.ownership import all_or_nothing


def configure(add: Options) -> None:
    add.path("tasks TASK", "built tasks, or folders of official files", nargs="+")
    options.add_task_choice(add)
    add.path("--out DIR", "also write data.tex, data.md and data.csv here")


def execute(args: argparse.Namespace) -> None:
    from codwoe_kit.building.data_statistics import data_table
    from codwoe_kit.leaderboard.paper import write_tables

    table = data_table(options.tasks_from(args.tasks, args))
    if args.out:
        with all_or_nothing() as outputs:
            write_tables({"data": [table]}, args.out, outputs)
    print(f"{table.as_text()}\n\n{table.caption}")
