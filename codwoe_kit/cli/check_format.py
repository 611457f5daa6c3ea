"""Say how a submission is understood, or everything that is wrong with it."""

import argparse
import json
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from codwoe_kit.arabic.word_keys import word_key
from codwoe_kit.cli import options
from codwoe_kit.cli.parsing import Options, path
from codwoe_kit.errors import InputError, log_note, plural, safe_excerpt
from codwoe_kit.files.candidates import CANDIDATES_FILE, read_candidates
from codwoe_kit.files.sources import one_source
from codwoe_kit.tracks.common.checking import check_format
from codwoe_kit.tracks.common.uploads import Submission


def configure(add: Options) -> None:
    add.path("file FILE", "file, folder or zip")
    add.many("--test TEST_FILE", "each subtask's folder or test file, to check the ids", type=path)
    options.add_json(add)


def execute(args: argparse.Namespace) -> None:
    try:
        submission = check_format(args.file, args.test)
    except InputError as error:
        if args.json:
            print(json.dumps({"ok": False, "problems": error.problems}, indent=1))
        raise
    for note in [*submission.notes, *_stray_guesses(submission, args.test)]:
        log_note(note)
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
        subtask = f", subtask '{file.part}'" if file.subtask else ""
        print(f"  {plural(len(file), 'item')}, language '{file.language}'{subtask}")
        for target, length in file.dimensions.items():
            print(f"  {safe_excerpt(target)}: {plural(length, 'number')} each")
        for target, lists in file.lists.items():
            print(f"  {target}: up to {max(map(len, lists)):,} each")
        for target in file.texts:
            print(f"  {target}: one text each")
    if not args.test:
        log_note("add --test TEST_FILE to check the ids against the test items")


def _stray_guesses(submission: Submission, tests: Sequence[Path]) -> Iterator[str]:
    """They are valid, but cannot be right."""
    folders = [test if test.is_dir() else test.parent for test in tests]
    lists = (source for folder in folders for source in folder.glob(CANDIDATES_FILE))
    known = {word_key(word) for path in lists for word in read_candidates(one_source(path))}
    for file in submission.files if known else ():
        key = cache(word_key)
        if hopeless := sum(known.isdisjoint(map(key, each)) for each in file.ranked or ()):
            yield f"{file.source}: no guess is in {CANDIDATES_FILE} for {plural(hopeless, 'item')}"
