"""Checks a submission without scoring it, and writes one that has passed."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from codwoe_kit.errors import InputError, log
from codwoe_kit.files.items.entries import Entries, checked_entries, outline
from codwoe_kit.files.items.in_memory import Data, items_from_memory
from codwoe_kit.files.items.unchecked import UncheckedItems, read_unchecked
from codwoe_kit.files.sources import PathLike, Source, as_paths
from codwoe_kit.files.split_names import split_named
from codwoe_kit.tracks import scoring_tracks
from codwoe_kit.tracks.common.gold import Gold
from codwoe_kit.tracks.common.loading import Split
from codwoe_kit.tracks.common.splits import SECRET_TEXTS, peek_split
from codwoe_kit.tracks.common.subtasks import name_subtasks
from codwoe_kit.tracks.common.tasks import find_tests
from codwoe_kit.tracks.common.uploads import (
    Expected,
    Submission,
    check_upload,
    read_upload,
    upload_in_memory,
)

AnyTest = Gold | Data | Sequence[PathLike]


def check_format(submission: Data, test: AnyTest | None = None) -> Submission:
    """Return the submission as it is understood, or raise `InputError` with every cause.

    `test` is what it answers: a split, a file, the task's folder, or a list of such paths. The
    targets and their lengths come from that file, or from the gold or the training file beside it.
    """
    upload = read_upload(Path(submission)) if isinstance(submission, str | os.PathLike) else None
    expected = [] if _is_nothing(test) else _expected(test)
    upload = upload or upload_in_memory("the submission", submission, *(e.items for e in expected))
    alone = (each.items.source for each in expected if not each.tracks)
    notes = [f"only ids are checked: no training file lies beside {source}" for source in alone]
    return check_upload(replace(upload, notes=[*upload.notes, *notes]), expected)


def write_upload(predictions: Data, test: AnyTest, path: PathLike) -> Path:
    """Check the predictions as `check_format` does, then write the .zip or .json to upload."""
    from codwoe_kit.files.items.writing import PREDICTIONS, write_entries
    from codwoe_kit.files.output.ownership import all_or_nothing

    if _is_nothing(test) or not str(path).lower().endswith((".zip", ".json")):
        raise InputError("pass the predictions, the test split, and a name such as 'upload.zip'")
    out, submission = Path(path).expanduser(), check_format(predictions, test)
    if submission.files[1:] and out.suffix.lower() != ".zip":
        raise InputError(f"{out}: several files need a name that ends in .zip")
    for note in submission.notes:
        log.warning(f"note: {note}")
    with all_or_nothing() as outputs:
        write_entries(outputs.draft(out, PREDICTIONS), *submission.files)
    return out


def _is_nothing(test: object) -> bool:
    return test is None or (isinstance(test, list | tuple | str) and not test)


def _expected(test: AnyTest) -> list[Expected]:
    if isinstance(test, Gold):
        return test.expected()
    if isinstance(test, Split):
        files = [replace(test.outline, ids=test.ids, source=test.source)]
    elif isinstance(test, Entries):
        files = [test]
    elif paths := as_paths(test):
        files = [_outline_of(*pair) for path in paths for pair in find_tests(path)]
    else:
        files = [_with_checked_ids(items_from_memory("the test items", test, SECRET_TEXTS))]
    return [Expected(file, scoring_tracks(file)) for file in name_subtasks(files)]


def _outline_of(source: Source, example: Source) -> Entries:
    like = own = _with_checked_ids(read_unchecked(source, SECRET_TEXTS))
    if split_named(example.name) == "train":
        like = peek_split(example)
    elif example is not source:  # the gold, where every item may need a secret text
        like = outline(read_unchecked(example, SECRET_TEXTS))
    return replace(like, ids=own.ids, source=source.name)


def _with_checked_ids(items: UncheckedItems) -> Entries:
    return replace(outline(items), ids=checked_entries(items, {}).ids)
