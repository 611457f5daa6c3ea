"""Train, predict and score, in one go."""

import argparse
import json
from itertools import count
from pathlib import Path
from shlex import quote

from codwoe_kit.cli import options
from codwoe_kit.cli.parsing import Options
from codwoe_kit.errors import log
from codwoe_kit.files.teams import UPLOAD
from codwoe_kit.runs.pipeline import run
from codwoe_kit.runs.recipes import find_task_and_recipe
from codwoe_kit.runs.task_data import read_task
from codwoe_kit.scoring.report import as_table


def configure(add: Options) -> None:
    options.add_training(add)
    add.path("--out DIR", "(default: runs/<task>/<system>)")
    add.text("--team", "also copy the finished upload to submissions/TEAM/<task>/", type=_team)
    options.add_candidates(add)
    options.add_json(add)
    options.add_vocabulary(add)


def execute(args: argparse.Namespace) -> None:
    task, recipe = find_task_and_recipe(args.system, args.task, args.lang, args.track, args.set)
    folder = args.out or Path("runs", task.name, recipe.name)
    team_folder = args.team and Path("submissions", args.team, task.name)
    if team_folder and team_folder.resolve() == folder.resolve():
        args.usage_error("--out is the folder that --team copies to; give only one of them")
    splits = read_task(task, args.target)
    result = run(
        recipe,
        splits,
        folder,
        overwrite=args.overwrite,
        vocabulary=options.vocabulary_from(args),
        candidates=options.candidates_from(args.words, task.language),
        team_folder=team_folder,
    )
    if result is None:
        return
    upload = (team_folder or folder) / UPLOAD
    if args.json:
        print(json.dumps(result.as_json() | {"upload": str(upload)}, indent=1))
        return
    reason = "" if task.gold else " (the test gold is not at hand)"
    if result.on_dev:
        print(f"\nScores on dev, the ones to tune on:\n\n{as_table({recipe.name: result.on_dev})}")
    print(f"\nScores on {result.split}{reason}:\n")
    wording, first = recipe.track.wording, recipe.track.deciding[0]
    print(as_table({recipe.name: result.scores, wording.reference: result.reference}))
    print(f"\nThe {wording.reference} row {wording.reference_does}.")
    for note in result.reference.notes:
        print(f"{wording.reference}: {note}")
    if result.note:
        print(f"{recipe.name}: {result.note}")
    print(f"\nUpload: {upload} (answers {splits.items.source})", flush=True)
    given = quote(str(args.task))
    where = f"--task {given}"
    where += "".join(f" --{key} {quote(v)}" for key in ("lang", "track") if (v := vars(args)[key]))
    trials = (Path("runs", task.name, f"mine{number or ''}") for number in count())
    trial = quote(str(next(path for path in trials if not path.exists())))
    advice = [
        "\nNext:",
        f"check it   codwoe check-format {quote(str(upload))} --test {given}",
        f"beat it    codwoe run {quote(args.system)} {where} --out {trial} --set KEY=VALUE",
    ]
    if task.dev:
        advice += [
            f"compare    codwoe compare {quote(str(folder))} {trial} --gold {quote(task.dev.name)}",
            "Choose settings by their scores on dev. Test is for the one system that you end with.",
        ]
    wins = f"{'Lower' if first.lower_is_better else 'Higher'} {first.title} wins."
    if recipe.track.rule != "ksaa":
        wins = f"Teams are ordered by {recipe.track.order}."
    advice += [f"{wins} {wording.caveat}", "The pages in docs/ list the settings."]
    log.info("\n  ".join(advice))


def _team(text: str) -> str:
    if text != Path(text).name or text in ("", ".."):
        raise argparse.ArgumentTypeError("expected the name of a folder, not a path")
    return text
