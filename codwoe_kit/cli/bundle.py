"""Write a task as a competition, ready to upload to Codabench."""

import argparse
from datetime import UTC, date, datetime, timedelta

from codwoe_kit.cli import options
from codwoe_kit.errors import InputError
from codwoe_kit.files.output import check_new_file
from codwoe_kit.files.tasks import find_task
from codwoe_kit.files.text import open_text


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--task", type=options.path, required=True, help="a built task, or official files")
    options.add_task_choice(parser)
    add("--out", type=options.path, required=True, metavar="BUNDLE.zip")
    add("--title", help="(default: made from the task's name)")
    for flag, help in {
        "--start": "the practice phase's first day (default: today)",
        "--test-start": "the test phase's first day (default: 30 days later)",
        "--end": "the test phase's last day (default: its seventh)",
    }.items():
        add(flag, type=day, metavar="YYYY-MM-DD", help=help)
    add(
        "--test-uploads",
        type=options.whole_number(1),
        default=1,
        metavar="N",
        help="scored uploads for each team; more than 1 lets teams probe the gold (default: 1)",
    )
    add("--terms", type=options.path, metavar="FILE", help="your terms, in Markdown")
    add("--logo", type=options.path, metavar="FILE", help="a PNG or JPEG")


def day(text: str) -> date:
    return date.fromisoformat(text)


def execute(args: argparse.Namespace) -> None:
    from codwoe_kit.hosting.bundle import write_bundle
    from codwoe_kit.hosting.competition import Competition

    if args.out.suffix.lower() != ".zip":
        args.usage_error("--out must end in .zip")
    if args.logo and args.logo.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        args.usage_error("--logo must be a PNG or JPEG")
    check_new_file(args.out)
    terms = None
    if args.terms:
        with open_text(args.terms) as stream:
            if not (terms := stream.read()).strip():
                raise InputError(f"{args.terms}: the file is empty")
    task = find_task(args.task, args.lang, args.track)
    start = args.start or datetime.now(UTC).date()
    test_start = args.test_start or start + timedelta(days=30)
    end = args.end or test_start + timedelta(days=6)
    title = args.title or f"Reverse dictionary: {task.name}"
    competition = Competition(title, start, test_start, end, args.test_uploads)
    write_bundle(task, competition, args.out, terms=terms, logo=args.logo)
    print(f"{args.out}: practice from {start}, test from {test_start} to {end} (UTC)")
    print("It holds the test gold: upload it to Codabench, and give it to no one else.")
