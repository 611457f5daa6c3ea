"""Checks a submission without scoring it."""

from dataclasses import replace
from pathlib import Path

from codwoe_kit.errors import InputError
from codwoe_kit.files.items.entries import checked_entries, outline
from codwoe_kit.files.items.unchecked import read_unchecked
from codwoe_kit.files.sources import PathLike
from codwoe_kit.files.split_names import split_named
from codwoe_kit.tracks import scoring_tracks
from codwoe_kit.tracks.common.splits import SECRET_TEXTS, peek_split
from codwoe_kit.tracks.common.tasks import find_tests
from codwoe_kit.tracks.common.uploads import Expected, Submission, check_upload, read_upload


def check_format(submission: PathLike, test: PathLike | None = None) -> Submission:
    """Return the submission as it is understood, or raise `InputError` with every cause.

    `test` is the task's folder, or the file that the submission answers. The targets and their
    lengths come from that file, or from the gold or the training file beside it.
    """
    upload = read_upload(Path(submission))
    if test is None:
        return check_upload(upload)
    expected: dict[str, Expected] = {}
    notes = list(upload.notes)
    for source, example in find_tests(Path(test)):
        items = read_unchecked(source, SECRET_TEXTS)
        ids, like = checked_entries(items, {}).ids, outline(items)
        if split_named(example.name) == "train":
            like = peek_split(example)
        elif example is not source:  # the gold, where every item may need a secret text
            like = outline(read_unchecked(example, SECRET_TEXTS))
        if items.language in expected:
            raise InputError(f"{test}: holds two test files for '{items.language}'; name one")
        expected[items.language] = Expected(ids, scoring_tracks(like), like.dimensions, source.name)
        if not expected[items.language].tracks:
            notes.append(f"only ids are checked: no training file lies beside {source.name}")
    return check_upload(replace(upload, notes=notes), expected)
