"""Report a task's leaks and oddities."""

import argparse
import json
from dataclasses import asdict

from codwoe_kit.cli import options
from codwoe_kit.cli.parsing import Options
from codwoe_kit.errors import listed, safe_excerpt
from codwoe_kit.scoring.report import plain_table
from codwoe_kit.tracks.common.tasks import find_task


def configure(add: Options) -> None:
    add.path("task TASK", "a built task, or a folder of official files")
    options.add_task_choice(add)
    options.add_json(add)


def execute(args: argparse.Namespace) -> None:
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
    blank = dict.fromkeys([*audit.items, "for example"], "")
    table = [{"": check} | blank | row for check, row in rows.items()]
    print(plain_table(table, labels=("", "for example")))
    for note in audit.notes:
        print(f"note: {note}")
