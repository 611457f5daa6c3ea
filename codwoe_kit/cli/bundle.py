"""Write a task as a competition, ready to upload to Codabench."""

import argparse
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from codwoe_kit.cli import options
from codwoe_kit.cli.parsing import Options
from codwoe_kit.errors import InputError, listed, log_note, plural
from codwoe_kit.files.output.atomic import check_new_file
from codwoe_kit.files.text import read_text
from codwoe_kit.hosting.competition import Competition
from codwoe_kit.tracks.common.tasks import Task, describe, find_task


def configure(add: Options) -> None:
    add.path("--task", "a built task, or official files", required=True)
    options.add_task_choice(add)
    add.path("--out BUNDLE.zip", required=True)
    add.text("--title", "(default: made from the task's name)")
    add.text("--start YYYY-MM-DD", "the practice phase's first day (default: today)", type=day)
    add.text("--test-start YYYY-MM-DD", "the test phase's first (default: 30 days later)", type=day)
    add.text("--end YYYY-MM-DD", "the test phase's last day (default: its seventh)", type=day)
    add.number("--test-uploads N", "scored ones for each team; more can probe the gold", default=1)
    add.switch("--allow-leaks", "publish train and dev even if they give test answers away")
    add.path("--terms FILE", "your terms, in Markdown")
    add.path("--logo FILE", "a PNG or JPEG")


def day(text: str) -> date:
    return date.fromisoformat(text)


def execute(args: argparse.Namespace) -> None:
    from codwoe_kit.hosting.bundle import test_inputs_beside, write_bundle

    if args.out.suffix.lower() != ".zip":
        args.usage_error("--out must end in .zip")
    if args.logo and args.logo.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        args.usage_error("--logo must be a PNG or JPEG")
    test_inputs = test_inputs_beside(args.out)
    check_new_file(args.out)
    check_new_file(test_inputs)
    terms = args.terms and read_text(args.terms)
    if args.terms and not terms.strip():
        raise InputError(f"{args.terms}: the file is empty")
    task = find_task(args.task, args.lang, args.track)
    start = args.start or datetime.now(UTC).date()
    test_start = args.test_start or start + timedelta(days=30)
    end = args.end or test_start + timedelta(days=6)
    title = args.title or f"Reverse dictionary: {task.name}"
    competition = Competition(title, start, test_start, end, args.test_uploads)
    if not args.allow_leaks:
        _refuse_leaks(task, args.task)
    write_bundle(task, competition, args.out, terms=terms, logo=args.logo)
    print(f"{args.out}: practice from {start}, test from {test_start} to {end} (UTC)")
    print("It holds the test gold: upload it to Codabench, and give it to no one else.")
    print(
        f"{test_inputs}: the test {task.track.wording.questions}.\n"
        "Teams can download whatever a phase holds, so attach it only on that phase's first day,\n"
        f"{test_start}: add it under Resources as a dataset of the type Public Data,\n"
        "then choose it under Edit > Phases > Test > Public Data, and save."
    )


def _refuse_leaks(task: Task, folder: Path) -> None:
    """A copied item always is one. So is all that a task was built to keep apart."""
    from codwoe_kit.building.audit import ENTRY, audit_task

    splits, leaks = describe(folder).get("splits"), []
    for each in audit_task(task).leaks_of_test():
        text = f"{each.check} ({plural(each.count, 'test item')}, such as {listed(each.examples)})"
        vector = " vector also in " in each.check
        if splits == "leak-free" or each.check.startswith(ENTRY) or (vector and splits != "random"):
            leaks.append(text)
        else:
            log_note(f"{text}")
    if leaks:
        raise InputError(
            f"{folder}: train or dev gives test answers away. Build it anew, or remove those "
            "items; --allow-leaks publishes it as it is:",
            *leaks,
        )
