"""Checks a submission without scoring it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from codwoe_kit.files.items.entries import checked_entries, outline
from codwoe_kit.files.items.unchecked import read_unchecked
from codwoe_kit.files.sources import PathLike, as_paths
from codwoe_kit.files.split_names import split_named
from codwoe_kit.tracks import scoring_tracks
from codwoe_kit.tracks.common.splits import SECRET_TEXTS, peek_split
from codwoe_kit.tracks.common.subtasks import name_subtasks
from codwoe_kit.tracks.common.tasks import find_tests
from codwoe_kit.tracks.common.uploads import Expected, Submission, check_upload, read_upload


def check_format(
    submission: PathLike, test: PathLike | Sequence[PathLike] | None = None
) -> Submission:
    """Return the submission as it is understood, or raise `InputError` with every cause.

    `test` is the task's folder or the file that the submission answers, or a list of those. The
    targets and their lengths come from that file, or from the gold or the training file beside it.
    """
    upload = read_upload(Path(submission))
    if not test:
        return check_upload(upload)
    files = []
    for source, example in (pair for path in as_paths(test) for pair in find_tests(path)):
        items = read_unchecked(source, SECRET_TEXTS)
        ids, like = checked_entries(items, {}).ids, outline(items)
        if split_named(example.name) == "train":
            like = peek_split(example)
        elif example is not source:  # the gold, where every item may need a secret text
            like = outline(read_unchecked(example, SECRET_TEXTS))
        files.append(replace(like, ids=ids, source=source.name))
    expected = [Expected(file, scoring_tracks(file)) for file in name_subtasks(files)]
    alone = (each.items.source for each in expected if not each.tracks)
    notes = [f"only ids are checked: no training file lies beside {source}" for source in alone]
    return check_upload(replace(upload, notes=[*upload.notes, *notes]), expected)
