"""Checks a submission without scoring it."""

from pathlib import Path

from codwoe_kit.errors import InputError
from codwoe_kit.files.entries import read_entries
from codwoe_kit.files.submissions import Expected, Submission, check_upload, read_upload
from codwoe_kit.files.tables import peek_table
from codwoe_kit.files.tasks import find_tests
from codwoe_kit.scoring.gold import PathLike


def check_format(submission: PathLike, test: PathLike | None = None) -> Submission:
    """Return the submission as it is understood, or raise `InputError` with every cause.

    `test` is the file that it answers, to check the ids; or the task's folder, whose
    training file gives the targets and their lengths too.
    """
    upload = read_upload(Path(submission))
    if test is None:
        return check_upload(upload)
    expected: dict[str, Expected] = {}
    for items, example in find_tests(Path(test)):
        entries = read_entries(items, vectors=False)
        if entries.language in expected:
            raise InputError(f"{test}: holds two test files for '{entries.language}'; name one")
        expected[entries.language] = Expected(entries.ids, peek_table(example).dimensions())
    return check_upload(upload, expected)
