"""Say how a submission is understood, or everything that is wrong with it."""

import argparse
import json
import logging

from codwoe_kit.cli import options
from codwoe_kit.errors import InputError, plural, safe_excerpt
from codwoe_kit.tracks.common.checking import check_format

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=options.path, help="file, folder or zip")
    parser.add_argument(
        "--test",
        type=options.path,
        metavar="TEST_FILE",
        help="the task's folder or its test file, to check the ids and the targets",
    )
    options.add_json(parser)


def execute(args: argparse.Namespace) -> None:
    try:
        submission = check_format(args.file, args.test)
    except InputError as error:
        if args.json:
            print(json.dumps({"ok": False, "problems": error.problems}, indent=1))
        raise
    for note in submission.notes:
        log.info(f"note: {note}")
    if args.json:
        files = [
            {"file": f.source, "language": f.language, "items": len(f), "targets": f.dimensions}
            | {key: max(map(len, lists)) for key, lists in f.lists.items()}
            for f in submission.files
        ]
        print(json.dumps({"ok": True, "files": files, "notes": submission.notes}, indent=1))
        return
    for file in submission.files:
        print(f"{file.source}: no problems found")
        print(f"  {plural(len(file), 'item')}, language '{file.language}'")
        for target, length in file.dimensions.items():
            print(f"  {safe_excerpt(target)}: {plural(length, 'number')} each")
        for target, lists in file.lists.items():
            print(f"  {target}: up to {max(map(len, lists)):,} each")
        for target in file.texts:
            print(f"  {target}: one text each")
    if not args.test:
        log.info("note: add --test TEST_FILE to check the ids against the test items")
