"""Say how a submission is understood, or everything that is wrong with it."""

import argparse
import json

from codwoe_kit.cli import options
from codwoe_kit.cli.parsing import Options
from codwoe_kit.errors import InputError, log_note, plural, safe_excerpt
from codwoe_kit.tracks.common.uploads import check_format


def configure(add: Options) -> None:
    add.path("file FILE", "file, folder or zip")
    add.path("--test TEST_FILE", "the task's folder or its test file, to check ids and targets")
    options.add_json(add)


def execute(args: argparse.Namespace) -> None:
    try:
        submission = check_format(args.file, args.test)
    except InputError as error:
        if args.json:
            print(json.dumps({"ok": False, "problems": error.problems}, indent=1))
        raise
    for note in submission.notes:
        log_note(f"{note}")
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
        log_note("add --test TEST_FILE to check the ids against the test items")
