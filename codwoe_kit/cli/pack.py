"""Put the uploads for several subtasks or targets into one zip."""

import argparse

from codwoe_kit.cli.parsing import Options
from codwoe_kit.errors import log_note, plural
from codwoe_kit.files.items.writing import PREDICTIONS, write_entries
from codwoe_kit.files.output.ownership import all_or_nothing, check_output
from codwoe_kit.tracks.common.run_folders import is_run, predictions_in
from codwoe_kit.tracks.common.uploads import Upload, check_upload, read_upload


def configure(add: Options) -> None:
    add.path("uploads UPLOAD", "files, zips, or the folders of runs", nargs="+")
    add.path("--out UPLOAD.zip", required=True)


def execute(args: argparse.Namespace) -> None:
    if args.out.suffix.lower() != ".zip":
        args.usage_error("--out must end in .zip")
    check_output(args.out, PREDICTIONS, args.uploads)
    uploads = [
        read_upload(predictions_in(p) if is_run(p) else p) for p in dict.fromkeys(args.uploads)
    ]
    whole = Upload(
        [file for upload in uploads for file in upload.files],
        [problem for upload in uploads for problem in upload.unreadable],
        [note for upload in uploads for note in upload.notes],
    )
    submission = check_upload(whole)
    for note in submission.notes:
        log_note(note)
    with all_or_nothing() as outputs:
        write_entries(outputs.draft(args.out, PREDICTIONS), *submission.files)
    print(f"{args.out}: {plural(len(submission.files), 'file')}")
