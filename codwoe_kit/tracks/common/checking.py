"""Checks a submission without scoring it, and writes one that has passed."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from codwoe_kit.errors import InputError, log
from codwoe_kit.files.items.columns import Vectors
from codwoe_kit.files.items.entries import Entries, checked_entries, outline
from codwoe_kit.files.items.in_memory import Data, items_from_memory
from codwoe_kit.files.items.unchecked import UncheckedItems, read_unchecked
from codwoe_kit.files.sources import PathLike, Source, as_path, as_paths
from codwoe_kit.files.split_names import split_named
from codwoe_kit.scoring.ranking import Floats, dots, to_unit
from codwoe_kit.tracks import scoring_tracks
from codwoe_kit.tracks.common.gold import Gold
from codwoe_kit.tracks.common.loading import Split
from codwoe_kit.tracks.common.matching import Expected
from codwoe_kit.tracks.common.run_folders import is_run, predictions_in
from codwoe_kit.tracks.common.splits import SECRET_TEXTS, peek_split, read_split
from codwoe_kit.tracks.common.subtasks import name_subtasks
from codwoe_kit.tracks.common.tasks import find_tests
from codwoe_kit.tracks.common.uploads import Submission, check_upload, read_upload
from codwoe_kit.tracks.common.uploads_in_memory import upload_in_memory

AnyTest = Gold | Data | Sequence[PathLike]

_DEV_SIGMAS, _FEWEST = 6, 30
"""From so many items on, chance goes that many standard errors above zero once in a million."""


def check_format(submission: Data, test: AnyTest | None = None) -> Submission:
    """Return the submission as it is understood, or raise `InputError` with every cause.

    `test` is what it answers: a split, a file, the task's folder, or a list of such paths. The
    targets and their lengths come from that file, or from the gold or the training file beside it.
    """
    is_file = isinstance(submission, str | os.PathLike) and not is_run(submission)
    upload = read_upload(Path(submission)) if is_file else None
    expected = [] if _is_nothing(test) else _expected(test)
    asked = [each.items for each in expected]
    if is_run(submission):
        upload = read_upload(predictions_in(Path(submission), asked))
    upload = upload or upload_in_memory("the submission", submission, *asked)
    alone = (each.items.source for each in expected if not each.tracks)
    notes = [f"only ids are checked: no training file lies beside {source}" for source in alone]
    checked = check_upload(replace(upload, notes=[*upload.notes, *notes]), expected)
    if isinstance(test, Split) and test.dev and not upload.has_ids:
        _check_not_for_dev(checked.files[0], read_split(test.dev, ()))
    return checked


def write_upload(predictions: Data, test: AnyTest, path: PathLike) -> Path:
    """Check the predictions as `check_format` does, then write the .zip or .json to upload."""
    from codwoe_kit.files.items.writing import PREDICTIONS, write_entries
    from codwoe_kit.files.output.ownership import all_or_nothing

    is_split = isinstance(test, Entries | Gold) or as_paths(test)
    if (
        not is_split
        or isinstance(predictions, Split)
        or not str(path).lower().endswith((".zip", ".json"))
    ):
        raise InputError(
            "pass the predictions, load_split(task, 'test'), and a name such as 'upload.zip'"
        )
    out, submission = as_path(path, "path"), check_format(predictions, test)
    if submission.files[1:] and out.suffix.lower() != ".zip":
        raise InputError(f"{out}: several files need a name that ends in .zip")
    for note in submission.notes:
        log.warning(f"note: {note}")
    with all_or_nothing() as outputs:
        write_entries(outputs.draft(out, PREDICTIONS), *submission.files)
    return out


def _check_not_for_dev(answers: Entries, dev: Entries) -> None:
    """Dev often has as many items as test. Answers to test know nothing of dev's, row for row."""
    if not _FEWEST <= len(answers) == len(dev):
        return
    for target in answers.vectors.keys() & dev.vectors.keys():
        ours, right = (_directions(each.vectors[target]) for each in (answers, dev))
        products = dots(ours, right)
        if products.mean() > _DEV_SIGMAS * products.std() / len(products) ** 0.5 + 1e-9:
            raise InputError(
                f"{answers.source}: its rows fit dev's vectors, so they seem to answer dev; "
                "predict from the test split's glosses"
            )


def _directions(vectors: Vectors) -> Floats:
    """Centred last, so that unrelated rows have a mean product of zero."""
    units: Floats = to_unit(vectors - vectors.mean(axis=0, dtype=np.float64))
    units -= units.mean(axis=0)
    return units


def _is_nothing(test: object) -> bool:
    return test is None or (isinstance(test, list | tuple | str) and not test)


def _expected(test: AnyTest) -> list[Expected]:
    if isinstance(test, Gold):
        return test.expected()
    if isinstance(test, Split):
        texts = {**test.outline.texts, **test.only(["gloss"]).texts}
        files = [replace(test.outline, ids=test.ids, source=test.source, texts=texts)]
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
