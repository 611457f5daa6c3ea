"""Checks a submission without scoring it."""

from dataclasses import replace
from pathlib import Path

from codwoe_kit.errors import InputError
from codwoe_kit.files.items.entries import read_entries
from codwoe_kit.files.items.unchecked import peek_items
from codwoe_kit.files.sources import Source
from codwoe_kit.files.split_names import split_named
from codwoe_kit.files.submissions import Expected, Submission, check_upload, read_upload
from codwoe_kit.files.tasks import find_tests
from codwoe_kit.scoring.gold import PathLike

_HEADWORDS = ("word", "arword")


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
    for items, example in find_tests(Path(test)):
        language, wanted = _expected(items, example)
        if language in expected:
            raise InputError(f"{test}: holds two test files for '{language}'; name one")
        expected[language] = wanted
        if wanted.dimensions is None:
            notes.append(f"only ids are checked: no training file lies beside {items.name}")
    return check_upload(replace(upload, notes=notes), expected)


def _expected(items: Source, example: Source) -> tuple[str, Expected]:
    entries = read_entries(items, _HEADWORDS, vectors=False)
    first, split = peek_items(example), split_named(items.name)
    dimensions, words = first.dimensions(), any(key in first.keys for key in _HEADWORDS)
    if not dimensions and not words:
        return entries.language, Expected(entries.ids, None, split=split)
    if (
        words and split_named(example.name) != "train"
    ):  # the gold itself, where every item needs one
        gold = entries if example is items else read_entries(example, _HEADWORDS, vectors=False)
        words = all(gold.headwords)
    return entries.language, Expected(entries.ids, dimensions, words, split)
