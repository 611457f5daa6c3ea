"""Run every team's system on a task, skipping those that are finished."""

import argparse
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from codwoe_kit.cli import options
from codwoe_kit.cli.parsing import Options
from codwoe_kit.errors import InputError, collecting, listed, log, log_note, safe_excerpt
from codwoe_kit.files.teams import RECIPE, SYSTEM
from codwoe_kit.launch import is_main_process
from codwoe_kit.runs.task_data import read_task
from codwoe_kit.runs.team_runs import TeamRun
from codwoe_kit.tracks.common.tasks import find_task


def configure(add: Options) -> None:
    add.path("submissions SUBMISSIONS", "holds each team's folder; any system.py there is run")
    options.add_task(add)
    add.many("--team", "run only this team; may be repeated")
    add.path("--out DIR", "for the models (default: runs/<task>)")
    options.add_settings(add, "for every team that has it or, as TEAM.KEY=VALUE, for one team")


def execute(args: argparse.Namespace) -> None:
    task = find_task(args.task, args.lang, args.track)
    general = _settings_of("", args.set)
    runs = [
        TeamRun(
            args.submissions / team,
            task,
            args.target,
            (args.out or Path("runs", task.name)) / team,
            _settings_of(team, args.set),
            general,
            args.overwrite,
        )
        for team in _teams(args, args.set)
    ]
    if unknown := _unknown_settings(runs, general):
        raise InputError(f"no team has the setting {listed(sorted(unknown))}")

    splits = read_task(task, args.target)
    failures: dict[str, list[str]] = {each.team: [] for each in runs}
    for each in runs:
        with collecting(failures[each.team]):
            upload = each.finish(splits)
            if is_main_process():
                print(upload, flush=True)
        if failures[each.team]:
            log.info(f"{each.team}: failed: {failures[each.team][0]}")
    if failed := {team: problems for team, problems in failures.items() if problems}:
        reasons = (
            "\n    ".join([f"{safe_excerpt(team)}: {first}", *rest])
            for team, (first, *rest) in failed.items()
        )
        raise InputError("no upload for (--set TEAM.KEY=VALUE changes one team):", *reasons)


def _unknown_settings(runs: Sequence[TeamRun], general: Iterable[str]) -> set[str]:
    unknown = set(general)
    for each in runs:
        try:
            unknown -= each.setting_names() if unknown else set()
        except InputError:  # it may have any setting, and its turn will report the fault
            return set()
    return unknown


def _teams(args: argparse.Namespace, settings: Mapping[str, str]) -> list[str]:
    files = (path for name in (RECIPE, SYSTEM) for path in args.submissions.glob(f"[!.]*/{name}"))
    found = {path.parent.name for path in files}
    if not found:
        raise InputError(f"{args.submissions}: no folder in it holds a {RECIPE} or a {SYSTEM}")
    named = {*args.team, *(key.rpartition(".")[0] for key in settings if "." in key)}
    if unknown := named - found:
        raise InputError(f"no team {listed(sorted(unknown))}; choose from {listed(sorted(found))}")
    folders = {path.name for path in args.submissions.glob("[!.]*") if path.is_dir()}
    if not args.team and folders - found:
        log_note(f"no {RECIPE} or {SYSTEM} to run for {listed(sorted(folders - found), 50)}")
    return list(dict.fromkeys(args.team)) or sorted(found)


def _settings_of(team: str, settings: Mapping[str, str]) -> dict[str, str]:
    parts = ((key.rpartition("."), value) for key, value in settings.items())
    return {key: value for (owner, _, key), value in parts if owner == team}
