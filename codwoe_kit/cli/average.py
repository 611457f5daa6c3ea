"""Join several uploads for the same items into one, an ensemble."""

import argparse
from collections import defaultdict
from pathlib import Path
from typing import Any

from codwoe_kit.cli.parsing import Options
from codwoe_kit.errors import InputError, listed, log_note, plural
from codwoe_kit.files.items.entries import Entries
from codwoe_kit.files.items.writing import PREDICTIONS, write_entries
from codwoe_kit.files.output.ownership import all_or_nothing, check_output
from codwoe_kit.tracks import DEFAULT_TRACK, TRACKS
from codwoe_kit.tracks.common.checking import check_format


def configure(add: Options) -> None:
    add.path("uploads UPLOAD", "files, zips, or the folders of runs", nargs="+")
    add.path("--out UPLOAD", "a .json file, or the .zip that platforms accept", required=True)


def execute(args: argparse.Namespace) -> None:
    if len(args.uploads) < 2:
        args.usage_error("give two or more uploads")
    check_output(args.out, PREDICTIONS, args.uploads)
    groups: dict[tuple[str, ...], list[Entries]] = defaultdict(list)
    answered: dict[Path, set[tuple[str, ...]]] = defaultdict(set)
    for upload in args.uploads:
        submission = check_format(upload)
        for note in submission.notes:
            log_note(note)
        for file in submission.files:
            groups[ids := tuple(sorted(file.ids))].append(file)
            answered[upload].add(ids)
    if others := [each for each in answered if answered[each] != answered[args.uploads[0]]]:
        raise InputError(f"{args.uploads[0]} and {listed(others)}: they answer different items")
    if len(groups) > 1 and args.out.suffix.lower() != ".zip":
        args.usage_error("several languages or subtasks need an --out that ends in .zip")
    averages = [_average(files, len(args.uploads)) for files in groups.values()]
    with all_or_nothing() as outputs:
        write_entries(outputs.draft(args.out, PREDICTIONS), *averages)
    print(f"{args.out}: the average of {plural(len(args.uploads), 'upload')}")


def _average(files: list[Entries], uploads: int) -> Entries:
    answers: dict[str, list[Any]] = defaultdict(list)
    ordered = [file.take(sorted(range(len(file)), key=file.ids.__getitem__)) for file in files]
    for key, column in (pair for file in ordered for pair in file.columns.items()):
        answers[key].append(column)
    tracks, columns = {track.answer_key: track for track in TRACKS.values()}, {}
    for key, each in answers.items():
        if len({file.dimensions[key] for file in files if key in file.vectors}) > 1:
            raise InputError(f"{listed(f.source for f in files)}: their '{key}' differ in length")
        if not (average := (track := tracks.get(key, DEFAULT_TRACK)).average):
            raise InputError(f"{files[0].source}: {track.wording.answers} cannot be averaged")
        if len(each) < uploads:
            log_note(f"'{key}' is in only {len(each)} of the uploads, and is their average")
        columns[key] = average(each)
    return ordered[0].with_columns(columns)
