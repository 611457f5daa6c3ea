"""Rank the teams' uploads, or a table of scores, and write the results in five formats."""

import argparse
import logging
from pathlib import Path
from typing import TYPE_CHECKING

from codwoe_kit.cli import options
from codwoe_kit.errors import InputError, shown
from codwoe_kit.files.output import check_writable, refuse_overwriting
from codwoe_kit.files.tasks import find_task
from codwoe_kit.scoring.gold import load_gold, read_gold

if TYPE_CHECKING:
    from codwoe_kit.leaderboard.field import Field

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "submissions",
        metavar="SUBMISSIONS",
        type=options.path,
        help="a folder with one folder for each team, or a CSV of scores",
    )
    add("--gold", type=options.path, help="a gold file, or a folder that holds it")
    add("--out", type=options.path, metavar="DIR", help="(default: runs/<task>/leaderboard)")
    add("--task", metavar="NAME", help="the subfolder of each team that holds its uploads")
    options.add_task_choice(parser)
    add("--rule", choices=("ksaa", "codwoe"), default="ksaa", help="(default: ksaa)")
    add("--pick", choices=("last", "best"), default="last", help="ksaa's upload (default: last)")
    add("--resample", choices=("words", "items"), default="words", help="(default: words)")
    add("--target", help="the target of a CSV whose columns do not name it")
    add("--title", help="(default: the task's name)")
    options.add_json(parser)


def execute(args: argparse.Namespace) -> None:
    from codwoe_kit.leaderboard.board import make_board
    from codwoe_kit.leaderboard.exports import read_scores
    from codwoe_kit.leaderboard.rendering import as_json, as_text, write_board

    if not args.submissions.exists():
        raise InputError(f"{args.submissions}: no such file or folder")
    if args.submissions.is_dir() != bool(args.gold):
        args.usage_error("a folder of uploads needs --gold, and a table of scores takes none")
    if args.gold:
        name, source = _score_folder(args)
    else:
        name, source = args.submissions.stem, read_scores(args.submissions, args.target)
    out = _out(args, name)
    refuse_overwriting(out / "leaderboard.csv", args.submissions)
    title = shown(args.title or name, 255)
    board = make_board(source, title=title, rule=args.rule, pick=args.pick, resample=args.resample)
    write_board(board, out)
    print(as_json(board) if args.json else as_text(board))
    log.info(f"\nWrote {out / 'leaderboard.html'}, and .json, .csv, .md and .tex beside it")


def _out(args: argparse.Namespace, name: str) -> Path:
    out: Path = args.out or Path("runs", name, "leaderboard")
    return out


def _score_folder(args: argparse.Namespace) -> tuple[str, "Field"]:
    from codwoe_kit.leaderboard.uploads import find_uploads, score_uploads

    if args.lang or args.track:
        task = find_task(args.gold, args.lang, args.track)
        if task.gold is None:
            raise InputError(f"{args.gold}: holds no test gold for this task")
        name, gold = task.name, read_gold([task.gold])
    else:
        folder = args.gold.resolve() if args.gold.is_dir() else args.gold.resolve().parent
        name, gold = folder.name, load_gold(args.gold)
    out = _out(args, args.task or name)
    uploads = find_uploads(args.submissions, args.task, name, skip=out)
    check_writable(out)
    return args.task or name, score_uploads(args.submissions, uploads, gold)
