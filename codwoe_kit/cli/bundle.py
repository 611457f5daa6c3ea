"""Write tasks as one competition, ready to upload to Codabench."""

import argparse
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from codwoe_kit.cli import options
from codwoe_kit.cli.parsing import Options, path
from codwoe_kit.errors import InputError, safe_excerpt
from codwoe_kit.files.output.atomic import check_new_file
from codwoe_kit.files.text import read_text
from codwoe_kit.hosting.competition import Competition
from codwoe_kit.hosting.subtasks import read_subtasks
from codwoe_kit.tracks.common.run_folders import DEV_PREDICTIONS, is_run

_TITLES = {frozenset(["rd"]): "Reverse dictionary", frozenset(["defmod"]): "Definition modelling"}


def configure(add: Options) -> None:
    add.many("--task", "a built task or official files; one for each", type=path, required=True)
    options.add_task_choice(add)
    add.path("--out BUNDLE.zip", required=True)
    add.text("--title", "(default: made from the task's name)")
    add.text("--start YYYY-MM-DD", "the practice phase's first day (default: today)", type=day)
    add.text("--test-start YYYY-MM-DD", "the test phase's first (default: 30 days later)", type=day)
    add.text("--end YYYY-MM-DD", "the test phase's last day (default: its seventh)", type=day)
    add.number("--test-uploads N", "scored ones for each team; more can probe the gold", default=1)
    add.switch("--allow-leaks", "publish train and dev even if they give test answers away")
    add.many(
        "--baseline RUN", "a run's folder or dev predictions, to publish its scores", type=path
    )
    add.path("--terms FILE", "your terms, in Markdown")
    add.path("--logo FILE", "a PNG or JPEG")


def day(text: str) -> date:
    return date.fromisoformat(text)


def execute(args: argparse.Namespace) -> None:
    from codwoe_kit.building.leaks import refuse_leaks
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
    tasks = options.tasks_from(args.task, args)
    baselines = list(map(_dev_predictions, args.baseline))
    start = args.start or datetime.now(UTC).date()
    test_start = args.test_start or start + timedelta(days=30)
    end = args.end or test_start + timedelta(days=6)
    kinds = {task.track.subtask for task in tasks}
    title = args.title or safe_excerpt(
        f"{_TITLES.get(frozenset(kinds), 'Dictionary tasks')}: {', '.join(t.name for t in tasks)}",
        250,
    )
    competition = Competition(title, start, test_start, end, args.test_uploads, terms, args.logo)
    subtasks = read_subtasks(tasks)
    if not args.allow_leaks:
        refuse_leaks(tasks)
    write_bundle(subtasks, competition, args.out, baselines)
    print(f"{args.out}: practice from {start}, test from {test_start} to {end} (UTC)")
    for each in subtasks if tasks[1:] else ():
        print(f"  {each.task.name} is the subtask {each.test.part}")
    print("It holds the test gold: upload it to Codabench, and give it to no one else.")
    print(
        f"{test_inputs}: the test items, without their answers.\n"
        "Teams can download whatever a phase holds, so attach it only on that phase's first day,\n"
        f"{test_start}: add it under Resources as a dataset of the type Public Data,\n"
        "then choose it under Edit > Phases > Test > Public Data, and save."
    )


def _dev_predictions(given: Path) -> tuple[str, Path]:
    """A baseline's name, and its file."""
    if not is_run(given):
        return safe_excerpt(given.name.partition(".")[0]), given
    if not (given / DEV_PREDICTIONS).is_file():
        raise InputError(f"{given}: has no {DEV_PREDICTIONS}; repeat its `codwoe run` to add them")
    return safe_excerpt(given.resolve().name), given / DEV_PREDICTIONS
