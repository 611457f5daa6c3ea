"""Rank the teams' uploads, or a table of scores, and write the results in five formats."""

import argparse
from contextlib import suppress
from functools import partial
from pathlib import Path

from codwoe_kit.cli import options
from codwoe_kit.cli.parsing import Options, note_unused, path, whole_number
from codwoe_kit.errors import InputError, listed, log, log_note, safe_excerpt
from codwoe_kit.files.output.atomic import check_writable
from codwoe_kit.files.output.ownership import all_or_nothing, check_output
from codwoe_kit.files.sources import Source
from codwoe_kit.files.split_names import role_of
from codwoe_kit.leaderboard.platform_download import by_number, is_download, read_download
from codwoe_kit.leaderboard.score_tables import read_scores
from codwoe_kit.leaderboard.scored_uploads import ScoredUploads, one_name_for_each_team
from codwoe_kit.leaderboard.team_folders import find_uploads
from codwoe_kit.leaderboard.upload_order import in_order
from codwoe_kit.leaderboard.uploads import score_uploads
from codwoe_kit.tracks import DEFAULT_TRACK, TRACKS
from codwoe_kit.tracks.common.gold import Gold, blaming_gold, read_gold
from codwoe_kit.tracks.common.tasks import OWN_ID, find_gold, find_tasks

_CROSS_CHECKS = [track.cross_check.key for track in TRACKS.values() if track.cross_check]


def configure(add: Options) -> None:
    what = "Codabench's bulk_submissions.zip, a folder of teams' folders, or a table of scores"
    add.path("submissions SUBMISSIONS", what)
    add.many("--gold", "a gold file or a folder that holds it; one for each subtask", type=path)
    add.path("--out DIR", "(default: runs/<task>/leaderboard)")
    add.path("--paper DIR", "also write the tables for an overview paper here")
    add.text("--phase N", "Codabench's number for it (default: by the gold)", type=whole_number(0))
    add.text("--task NAME", "the subfolder of each team that holds its uploads")
    options.add_task_choice(add)
    add.choice("--rule", ("ksaa", "codwoe"), "(default: codwoe for defmod, else ksaa)")
    official = DEFAULT_TRACK.deciding[0].key
    add.choice("--rank-by", [official, *_CROSS_CHECKS], default=official)
    add.choice("--pick", ("last", "best"), "ksaa's upload", default="last")
    usual = "(default: its name, if numbered or if the times agree)"
    add.choice("--order", ("name", "time"), f"what tells a team's last file {usual}")
    add.choice("--resample", ("words", "items"), default="words")
    add.text("--target", "the target of a CSV whose columns do not name it")
    add.text("--sheet", "the sheet of a workbook of scores, where several fit")
    add.text("--title", "(default: the task's name)")
    options.add_json(add)


def execute(args: argparse.Namespace) -> None:
    from codwoe_kit.leaderboard import paper, rendering
    from codwoe_kit.leaderboard.standings import Method, make_board

    _check_usage(args)
    gold, names = _read_gold(args) if args.gold else (None, {"": args.submissions.stem})
    name = args.task or "+".join(dict.fromkeys(names.values()))
    out = args.out or Path("runs", name, "leaderboard")
    for file in rendering.board_files(out):
        check_output(file, rendering.LEADERBOARD, [args.submissions])
    if gold:
        source = _score(args, gold, list(names.values()), rendering.board_files(out))
    else:
        source = one_name_for_each_team(read_scores(args.submissions, args.target, args.sheet))
    scored = {key for entry in source.entries for key in entry.scores}
    if args.rank_by in _CROSS_CHECKS and scored and args.rank_by not in scored:
        raise InputError(f"{args.submissions}: gives no {args.rank_by} to order the teams by")
    method = Method(args.rule, args.pick, args.resample, args.rank_by)
    subtasks = names if len(set(names.values())) > 1 else {}
    board = make_board(source, method, safe_excerpt(_title(args, name, gold), 255), subtasks)
    if not board.tables and rendering.has_standings(out):
        raise InputError(
            f"no upload was accepted, so the leaderboard in {out} stays as it is:",
            *map(str, [*board.refused, *board.passed_over]),
        )
    with all_or_nothing() as outputs:
        rendering.write_board(board, out, outputs)
        if args.paper and board.tables:
            paper.write_tables(paper.result_tables(board, source), args.paper, outputs)
    print(rendering.as_json(board) if args.json else rendering.as_text(board))
    log.info(f"\nWrote {out / 'leaderboard.html'}, and .json, .csv, .md and .tex beside it")
    if args.paper and board.tables:
        log.info(f"Wrote the paper's tables to {args.paper}; preview.tex there shows them")


def _check_usage(args: argparse.Namespace) -> None:
    given: Path = args.submissions
    if not given.exists():
        raise InputError(f"{given}: no such file or folder")
    if not args.gold and (given.is_dir() or given.stem.startswith("bulk_submissions")):
        args.usage_error("uploads need --gold")
    if args.gold and not given.is_dir() and not is_download(given):
        raise InputError(
            f"{given}: is one file, but with --gold this takes Codabench's bulk_submissions.zip or "
            "a folder with one folder for each team. Score one upload with `codwoe score`, "
            "or leave out --gold for a table of scores"
        )
    if not args.gold:
        names = "task", "lang", "track", "resample", "order", "phase"
        note_unused(args, "for a table of scores", *names)
    else:
        note_unused(args, "with --gold, which names the targets", "target", "sheet")
        of_other_kind = ["task", "order"] if is_download(given) else ["phase"]
        note_unused(args, f"for {given}", *of_other_kind)
    if args.rule == "codwoe":
        note_unused(args, "by the codwoe rule", "pick")


def _read_gold(args: argparse.Namespace) -> tuple[Gold, dict[str, str]]:
    """Also the name of the task for each of its languages or subtasks."""
    sources: dict[Source, str] = {}
    for given in dict.fromkeys(args.gold):
        if args.lang or args.track:
            for task in find_tasks(given, args.lang, args.track):
                if (answers := task.gold or task.dev) is None:
                    raise InputError(f"{given}: holds no test gold for {task.name}")
                sources.setdefault(answers, task.name)
        else:
            folder = given.resolve() if given.is_dir() else given.resolve().parent
            with blaming_gold():
                sources |= dict.fromkeys(find_gold(given), folder.name)
    gold = read_gold(sources)
    return gold, dict(zip(gold.entries, sources.values(), strict=True))


def _title(args: argparse.Namespace, name: str, gold: Gold | None) -> str:
    """Only a task's folder has a name that means something to a visitor."""
    files = [Path(each.source) for each in gold.entries.values()] if gold else []
    if not args.task and not all("train" in map(role_of, f.parent.glob("*")) for f in files):
        name = "Results"
    if gold and all(map(Path.is_dir, args.gold)) and "dev" in map(role_of, files):
        log_note(f"scored on dev, since {listed(args.gold)} holds no test gold")
        name += " (dev)"
    return str(args.title or name.replace("+", " and "))


def _score(
    args: argparse.Namespace, gold: Gold, tasks: list[str], own: list[Path]
) -> ScoredUploads:
    if is_download(args.submissions):  # there, two accounts are two teams however they are spelt
        found = read_download(args.submissions, gold, args.phase)
        check_writable(own[0].parent)
        return score_uploads(found, gold, by_number)
    ids_tell = all(OWN_ID.fullmatch(each.ids[0]) for each in gold.entries.values())
    outputs = {file.resolve() for file in own}
    for folder in filter(Path.is_dir, args.gold):  # `run --team` names its subfolders after these
        with suppress(InputError):
            tasks += [task.name for task in find_tasks(folder, args.lang, args.track, quiet=True)]
    found = find_uploads(args.submissions, args.task, tasks, outputs, ids_tell=ids_tell)
    check_writable(own[0].parent)
    rules = {args.rule or tracks[0].rule for tracks in gold.tracks.values()}
    order = args.order if "ksaa" in rules and args.pick == "last" else "name"
    return one_name_for_each_team(score_uploads(found, gold, partial(in_order, order=order)))
