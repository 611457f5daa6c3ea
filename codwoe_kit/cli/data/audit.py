"""Report the leaks and oddities of a task, and the leaks between several."""

import argparse
import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING

from codwoe_kit.cli import options
from codwoe_kit.cli.parsing import Options
from codwoe_kit.errors import listed, safe_excerpt
from codwoe_kit.scoring.report import plain_table
from codwoe_kit.tracks.common.tasks import find_tasks

if TYPE_CHECKING:
    from codwoe_kit.building.audit import Audit, Finding
    from codwoe_kit.building.subtasks import Overlap

_EXAMPLES = "for example"


def configure(add: Options) -> None:
    add.path("tasks TASK", "a built task, or a folder of official files", nargs="+")
    options.add_task_choice(add)
    options.add_json(add)


def execute(args: argparse.Namespace) -> None:
    from codwoe_kit.building.audit import audit_splits
    from codwoe_kit.building.subtasks import find_overlaps, read_splits

    if len({folder.resolve() for folder in args.tasks}) < len(args.tasks):
        args.usage_error("a task is given twice")
    found = {folder: find_tasks(folder, args.lang, args.track) for folder in args.tasks}
    tasks = [task for own in found.values() for task in own]
    names = [t.name if own[1:] else str(folder) for folder, own in found.items() for t in own]
    splits = [read_splits(task) for task in tasks]
    audits = dict(zip(names, map(audit_splits, tasks, splits), strict=True))
    if len(tasks) == 1:
        (audit,) = audits.values()
        print(json.dumps(asdict(audit), indent=1) if args.json else _within(audit))
        return
    overlaps = find_overlaps(names, tasks, splits)
    if args.json:
        within = {name: asdict(audit) for name, audit in audits.items()}
        print(json.dumps({"tasks": within, "between": list(map(asdict, overlaps))}, indent=1))
        return
    for name, audit in audits.items():
        print(f"{name}\n{_within(audit)}\n")
    print(_between(overlaps))


def _within(audit: "Audit") -> str:
    rows = {"items": {split: f"{count:,}" for split, count in audit.items.items()}}
    for each in sorted(audit.findings, key=lambda each: each.check.startswith("step")):
        row = rows.setdefault(safe_excerpt(each.check), {})
        row[each.split] = _count(each)
        if each.count and not each.check.startswith("step"):
            row[_EXAMPLES] = listed(each.examples)
    return "\n".join([_table(rows, list(audit.items)), *(f"note: {n}" for n in audit.notes)])


def _between(overlaps: Sequence["Overlap"]) -> str:
    rows: dict[str, dict[str, str]] = {}
    for each in overlaps:
        if each.count:
            check = f"{each.task}: {each.kind} also in the {each.other_split} of {each.other_task}"
            row = rows.setdefault(check, {})
            row |= {each.split: _count(each), _EXAMPLES: listed(each.examples)}
    if not rows:
        return "Between the tasks: no headword, gloss or vector of a dev or test is given away."
    return (
        f"Between the tasks\n{_table(rows, ['dev', 'test'])}\n"
        "note: build each further task with --split-like for every earlier one"
    )


def _count(found: "Finding | Overlap") -> str:
    return f"{found.count:,} ({found.share:.1%})" if found.count else "0"


def _table(rows: dict[str, dict[str, str]], splits: Sequence[str]) -> str:
    blank = dict.fromkeys([*splits, _EXAMPLES], "")
    table = [{"": check} | blank | row for check, row in rows.items()]
    return plain_table(table, labels=("", _EXAMPLES))
