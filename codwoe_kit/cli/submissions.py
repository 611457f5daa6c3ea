"""Run every team's system on a task, skipping those that are finished."""

import argparse
import logging
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from codwoe_kit.cli import options
from codwoe_kit.errors import InputError, collecting, listed, shown
from codwoe_kit.files.tasks import find_task
from codwoe_kit.files.teams import RECIPE
from codwoe_kit.launch import is_main_process

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "submissions",
        metavar="SUBMISSIONS",
        type=options.path,
        help="a folder with one folder for each team; any system.py in them is run",
    )
    options.add_task(parser)
    add("--team", action="append", default=[], help="run only this team; may be repeated")
    add("--out", type=options.path, metavar="DIR", help="for the models (default: runs/<task>)")
    options.add_settings(
        parser, "for every team that has this setting or, as TEAM.KEY=VALUE, for one team"
    )


def execute(args: argparse.Namespace) -> None:
    from codwoe_kit.systems.recipes import load_recipe
    from codwoe_kit.systems.runs import hand_in, is_finished, read_task, run

    task = find_task(args.task, args.lang, args.track)
    settings = dict(args.set)
    general = _settings_of("", settings)
    failures: dict[str, list[str]] = {team: [] for team in _teams(args, settings)}
    recipes = {}
    for team, problems in failures.items():
        with collecting(problems):
            folder = str((args.submissions / team).absolute())
            recipes[team] = load_recipe(folder, task.track, _settings_of(team, settings), general)
    unknown = set(general).difference(*(asdict(recipe.settings) for recipe in recipes.values()))
    if unknown and len(recipes) == len(failures):
        raise InputError(f"no team has the setting {listed(sorted(unknown))}")

    splits = read_task(task, args.target)
    for team, recipe in recipes.items():
        out = (args.out or Path("runs", task.name)) / team
        with collecting(failures[team]):
            if not args.overwrite and is_finished(recipe, splits, out):
                log.info(f"{team}: already finished")
            else:
                log.info(f"{team}: running")
                run(recipe, splits, out, overwrite=args.overwrite)
            if is_main_process():
                print(hand_in(out, args.submissions / team / task.name), flush=True)
        if failures[team]:
            log.info(f"{team}: failed: {failures[team][0]}")
    if failed := {team: problems for team, problems in failures.items() if problems}:
        reasons = (
            "\n    ".join([f"{shown(team)}: {first}", *rest])
            for team, (first, *rest) in failed.items()
        )
        raise InputError(
            "no upload was made for (--set TEAM.KEY=VALUE changes one team):", *reasons
        )


def _teams(args: argparse.Namespace, settings: Mapping[str, str]) -> list[str]:
    from codwoe_kit.systems.own import FILE

    found = {
        path.parent.name
        for name in (RECIPE, FILE)
        for path in args.submissions.glob(f"[!.]*/{name}")
    }
    if not found:
        raise InputError(f"{args.submissions}: no folder in it holds a {RECIPE} or a {FILE}")
    named = {*args.team, *(key.rpartition(".")[0] for key in settings if "." in key)}
    if unknown := named - found:
        raise InputError(f"no team {listed(sorted(unknown))}; choose from {listed(sorted(found))}")
    return list(dict.fromkeys(args.team)) or sorted(found)


def _settings_of(team: str, settings: Mapping[str, str]) -> dict[str, str]:
    parts = ((key.rpartition("."), value) for key, value in settings.items())
    return {key: value for (owner, _, key), value in parts if owner == team}
