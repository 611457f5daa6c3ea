"""Score a submission against the gold."""

import argparse
import json
from importlib import import_module
from itertools import chain
from pathlib import Path

from codwoe_kit.cli import options
from codwoe_kit.cli.parsing import Options, path
from codwoe_kit.errors import UploadError, listed, log_note, safe_path
from codwoe_kit.files.output.atomic import write_text
from codwoe_kit.files.output.ownership import all_or_nothing, check_output
from codwoe_kit.files.sources import SUFFIXES
from codwoe_kit.files.split_names import is_task_name, split_named
from codwoe_kit.scoring.report import as_json, as_table
from codwoe_kit.tracks import METRICS
from codwoe_kit.tracks.common.gold import LABELS, load_gold
from codwoe_kit.tracks.common.parallel_read import read_files
from codwoe_kit.tracks.common.run_folders import is_run, predictions_in
from codwoe_kit.tracks.common.score_files import SCORES_FILE, remove_scores, write_scores
from codwoe_kit.tracks.common.scoring import read_both, score_checked

_OFFICIAL_GOLD = Path("data")
_OFFICIAL_OUTPUT = Path("scores.txt")


def configure(add: Options) -> None:
    what, gold = add.one_of(required=True), add.one_of()
    what.path("submission SUBMISSION", "file, folder or zip", nargs="?")
    what.path("--submission_path", "the 2024 kit's name for it")
    gold.many("--gold", "a gold file or a folder that holds it; one for each subtask", type=path)
    gold.path("--reference_files_dir GOLD", "the official kits' --gold, which writes scores.txt")
    add.text("--output_file|--output-file FILE", "also write the scores to this file or folder")
    usual = f"(default: all but {listed(key for key, each in METRICS.items() if not each.default)})"
    options.add_metrics(add, usual)
    add.many("--by", "break the scores down by fallback step or part of speech", choices=LABELS)
    add.path("--report FILE", "write an HTML report on the errors; it shows the gold's words")
    add.path("--errors FILE.csv", "write each item's gloss, word, scores and guesses, worst first")
    options.add_json(add)
    options.add_vocabulary(add)


def execute(args: argparse.Namespace) -> None:
    submission = args.submission or args.submission_path
    gold = args.gold or [args.reference_files_dir or _OFFICIAL_GOLD]
    if gold[0] is _OFFICIAL_GOLD and not _OFFICIAL_GOLD.exists():
        args.usage_error("the following arguments are required: --gold")
    loaded = load_gold(gold) if is_run(submission) else None
    if loaded:
        submission = predictions_in(submission, loaded.entries.values())
    output = None if args.gold else _OFFICIAL_OUTPUT
    if args.output_file:
        output = path(args.output_file)
        if output.is_dir() or args.output_file.endswith("/"):
            output /= _OFFICIAL_OUTPUT
    inputs = [submission, *gold, *filter(None, [args.vocabulary])]
    if output:
        check_output(output, SCORES_FILE, chain(inputs, *map(_data_in, [submission, *gold])))
    if args.report or args.errors:
        from codwoe_kit.leaderboard.error_report import ERROR_REPORT, error_report
        from codwoe_kit.leaderboard.item_errors import ERROR_TABLE, find_errors, write_error_table

        for file, purpose in ((args.report, ERROR_REPORT), (args.errors, ERROR_TABLE)):
            if file:
                check_output(file, purpose, inputs)
        files = [file.resolve() for file in (output, args.report, args.errors) if file]
        if len(set(files)) < len(files):
            args.usage_error("--report, --errors and --output_file may not name one file")
    try:
        if loaded:
            checked, prepared = read_both(submission, loaded)
        else:
            checked, prepared = read_files(submission, gold, lambda: import_module("tabulate"))
    except UploadError:
        if output and all(each.exists() for each in inputs):
            remove_scores(output)
        raise
    vocabulary = options.vocabulary_from(args)
    scores = score_checked(checked, prepared, args.metrics, vocabulary)
    if args.json:
        report = json.dumps(as_json(scores, args.by), indent=1)
    else:
        report = as_table({"": scores}, args.by)
    for entries in prepared.entries.values() if all(map(Path.is_dir, gold)) else ():
        if split_named(entries.source) == "dev":
            log_note(f"scored on {entries.source}, since its folder holds no test gold")
    if is_task_name(submission) and not any(each.is_dir() or is_task_name(each) for each in gold):
        log_note(f"{submission} is named like a task's file and the gold is not; are they swapped?")
    for note in scores.notes:
        log_note(note)
    with all_or_nothing() as outputs:
        if output:
            write_scores(outputs.draft(output, SCORES_FILE), scores)
        if args.report or args.errors:
            usual = score_checked(checked, prepared, None, vocabulary) if args.metrics else scores
            found = list(find_errors(checked, prepared, usual, vocabulary))
        if args.errors:
            write_error_table(outputs.draft(args.errors, ERROR_TABLE), found)
        if args.report:
            page = error_report(safe_path(submission), checked, prepared, found, usual.signature)
            write_text(outputs.draft(args.report, ERROR_REPORT), page)
    print(report)


def _data_in(path: Path) -> list[Path]:
    return [file for file in path.rglob("*") if file.suffix.lower() in SUFFIXES]
