"""Put systems side by side, with their differences from the first, intervals and p-values."""

import argparse
import json
from collections.abc import Sequence
from os.path import commonpath
from pathlib import Path

from codwoe_kit.cli import options
from codwoe_kit.cli.parsing import Options, path
from codwoe_kit.errors import log_note
from codwoe_kit.tracks.common.gold import load_gold


def configure(add: Options) -> None:
    add.path("uploads UPLOAD", "files, zips, or the folders of runs", nargs="*")
    what = "a name, then that system's uploads from several seeds; may be repeated"
    add.many("--system NAME_AND_UPLOADS", what, nargs="+")
    add.many("--gold", "such as TASK/dev.json; one for each subtask", type=path, required=True)
    options.add_metrics(add, "(default: those that order a leaderboard, and centred rank)")
    form = add.one_of()
    options.add_json(form)
    form.switch("--latex", "print a table for a paper")


def execute(args: argparse.Namespace) -> None:
    from codwoe_kit.leaderboard.comparison import FORMAT_VERSION, compare

    named = [(name, [each]) for name, each in zip(_names(args.uploads), args.uploads, strict=True)]
    named += [(name, list(dict.fromkeys(map(path, runs)))) for name, *runs in args.system]
    if not named or not all(runs for _, runs in named):
        args.usage_error("give uploads, or --system with a name and that system's uploads")
    if len(dict(named)) < len(named):
        args.usage_error("a system is given twice")
    gold = load_gold(args.gold)
    comparison = compare(dict(named), gold, metrics=args.metrics)
    log_note(f"scored on {', '.join(each.source for each in gold.entries.values())}")
    for note in comparison.notes if args.json or args.latex else ():
        log_note(note)
    if args.json:
        about = {"format_version": FORMAT_VERSION, "signature": comparison.signature}
        print(json.dumps(about | {"rows": comparison.records()}, indent=1))
    else:
        print(comparison.to_latex().rstrip() if args.latex else comparison)


def _names(uploads: Sequence[Path]) -> list[str]:
    """Without the folders and the file name that they all share."""
    whole = [each.absolute() for each in uploads]
    if len(set(whole)) < 2 or len({each.anchor for each in whole}) > 1:
        return list(map(str, uploads))
    short = [each.relative_to(commonpath([w.parent for w in whole])) for each in whole]
    if len({each.name for each in short}) == 1 and all(each.parts[1:] for each in short):
        short = [each.parent for each in short]
    return [each.as_posix() for each in short]
