"""Rank the teams' uploads, or a table of scores, and write the results in five formats."""

import argparse
from pathlib import Path

from codwoe_kit.cli import options
from codwoe_kit.cli.parsing import Options, note_unused
from codwoe_kit.errors import InputError, log, log_note, safe_excerpt
from codwoe_kit.files.output.atomic import check_writable
from codwoe_kit.files.output.ownership import check_output
from codwoe_kit.files.split_names import split_named
from codwoe_kit.leaderboard.score_tables import read_scores
from codwoe_kit.leaderboard.scored_uploads import ScoredUploads, one_name_for_each_team
from codwoe_kit.leaderboard.team_folders import find_uploads
from codwoe_kit.leaderboard.uploads import score_uploads
from codwoe_kit.tracks.common.gold import load_gold, read_gold
from codwoe_kit.tracks.common.tasks import OWN_ID, find_task


def configure(add: Options) -> None:
    add.path("submissions SUBMISSIONS", "a folder with a folder for each team, or a CSV of scores")
    add.path("--gold", "a gold file, or a folder that holds it")
    add.path("--out DIR", "(default: runs/<task>/leaderboard)")
    add.text("--task NAME", "the subfolder of each team that holds its uploads")
    options.add_task_choice(add)
    add.choice("--rule", ("ksaa", "codwoe"), default="ksaa")
    add.choice("--pick", ("last", "best"), "ksaa's upload", default="last")
    usual = "(default: its name, if numbered or if the times agree)"
    add.choice("--order", ("name", "time"), f"what tells a team's last file {usual}")
    add.choice("--resample", ("words", "items"), default="words")
    add.text("--target", "the target of a CSV whose columns do not name it")
    add.text("--sheet", "the sheet of a workbook of scores, where several fit")
    add.text("--title", "(default: the task's name)")
    options.add_json(add)


def execute(args: argparse.Namespace) -> None:
    from codwoe_kit.leaderboard.board import make_board
    from codwoe_kit.leaderboard.rendering import as_json, as_text, has_standings, write_board

    _check_usage(args)
    if args.gold:
        name, source = _score_folder(args)
    else:
        name, source = args.submissions.stem, read_scores(args.submissions, args.target, args.sheet)
    out = _checked_out(args, name)
    title, source = safe_excerpt(args.title or name, 255), one_name_for_each_team(source)
    board = make_board(source, title=title, rule=args.rule, pick=args.pick, resample=args.resample)
    if not board.tables and has_standings(out):
        raise InputError(
            f"no upload was accepted, so the leaderboard in {out} stays as it is:",
            *map(str, [*board.refused, *board.passed_over]),
        )
    write_board(board, out)
    print(as_json(board) if args.json else as_text(board))
    log.info(f"\nWrote {out / 'leaderboard.html'}, and .json, .csv, .md and .tex beside it")


def _check_usage(args: argparse.Namespace) -> None:
    given: Path = args.submissions
    if not given.exists():
        raise InputError(f"{given}: no such file or folder")
    if given.is_dir() and not args.gold:
        args.usage_error("a folder of uploads needs --gold")
    if args.gold and not given.is_dir():
        raise InputError(
            f"{given}: is one file, but with --gold this takes a folder with one folder for each "
            "team. Unpack it so, score one upload with `codwoe score`, "
            "or leave out --gold for a table of scores"
        )
    if args.gold:
        note_unused(args, "with --gold, which names the targets", "target")
        note_unused(args, "for a folder of uploads", "sheet")
    else:
        names = "task", "lang", "track", "resample", "order"
        note_unused(args, "for a table of scores", *names)
    if args.rule == "codwoe":
        note_unused(args, "by the codwoe rule", "pick")


def _checked_out(args: argparse.Namespace, name: str) -> Path:
    from codwoe_kit.leaderboard.rendering import LEADERBOARD, board_files

    out: Path = args.out or Path("runs", name, "leaderboard")
    for path in board_files(out):
        check_output(path, LEADERBOARD, [args.submissions])
    return out


def _score_folder(args: argparse.Namespace) -> tuple[str, ScoredUploads]:
    from codwoe_kit.leaderboard.rendering import board_files

    if args.lang or args.track:
        task = find_task(args.gold, args.lang, args.track)
        if (answers := task.gold or task.dev) is None:
            raise InputError(f"{args.gold}: holds no test gold for this task")
        name, gold = task.name, read_gold([answers])
    else:
        folder = args.gold.resolve() if args.gold.is_dir() else args.gold.resolve().parent
        name, gold = folder.name, load_gold(args.gold)
    if args.gold.is_dir() and any(split_named(e.source) == "dev" for e in gold.entries.values()):
        log_note(f"scored on dev, since {args.gold} holds no test gold")
        args.title = args.title or f"{args.task or name} (dev)"
    out = _checked_out(args, args.task or name)
    own = {path.resolve() for path in board_files(out)}
    ids_tell = all(OWN_ID.fullmatch(each.ids[0]) for each in gold.entries.values())
    found = find_uploads(args.submissions, args.task, name, own, ids_tell=ids_tell)
    check_writable(out)
    order_counts = (args.rule, args.pick) == ("ksaa", "last")
    return args.task or name, score_uploads(found, gold, args.order if order_counts else "name")
