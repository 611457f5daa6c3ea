"""Report a task's leaks and oddities."""

import argparse
import json
from dataclasses import asdict

from codwoe_kit.cli import options
from codwoe_kit.errors import listed, safe_excerpt
from codwoe_kit.tracks.common.tasks import find_task


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "task",
        metavar="TASK",
        type=options.path,
        help="a built task, or a folder of official files",
    )
    options.add_task_choice(parser)
    options.add_json(parser)


def execute(args: argparse.Namespace) -> None:
    from tabulate import tabulate

    from codwoe_kit.building.audit import audit_task

    audit = audit_task(find_task(args.task, args.lang, args.track))
    if args.json:
        print(json.dumps(asdict(audit), indent=1))
        return
    rows = {"items": {split: f"{count:,}" for split, count in audit.items.items()}}
    for each in sorted(audit.findings, key=lambda each: each.check.startswith("step")):
        row = rows.setdefault(safe_excerpt(each.check), {})
        row[each.split] = f"{each.count:,} ({each.share:.1%})" if each.count else "0"
        if each.count and not each.check.startswith("step"):
            row["for example"] = listed(each.examples)
    columns = [*audit.items, "for example"]
    table = [[check, *(row.get(column, "") for column in columns)] for check, row in rows.items()]
    align = ["left", *["right"] * len(audit.items), "left"]
    print(tabulate(table, ["", *columns], disable_numparse=True, colalign=align))
    for note in audit.notes:
        print(f"note: {note}")
