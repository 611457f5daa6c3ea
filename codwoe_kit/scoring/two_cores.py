"""Reads large files with the upload in a second process, since parsing holds the GIL.

For commands only: a library call must not fork a program whose threads it does not know.
"""

import mmap
import os
import pickle
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, cast

from codwoe_kit.errors import InputError
from codwoe_kit.files.columns import Column
from codwoe_kit.files.submissions import Submission, Upload, check_upload, read_upload
from codwoe_kit.files.tasks import find_gold
from codwoe_kit.launch import cores_to_fork_on
from codwoe_kit.scoring.gold import Gold, load_gold
from codwoe_kit.scoring.scores import read_both

_WORTHWHILE_BYTES = 2**23


def read_files(submission: Path, gold: Path) -> tuple[Submission, Gold]:
    """The same results and refusals as `read_both`."""
    if submission.is_fifo() or not _worthwhile(gold):
        return read_both(submission, gold)
    with _reading(submission) as upload:
        prepared = load_gold(gold)
        prepared.prepare()
        return check_upload(upload(), prepared.expected()), prepared


def _worthwhile(gold: Path) -> bool:
    """Of several gold files, only the upload can tell which to read."""
    if cores_to_fork_on() > 1:
        with suppress(InputError):
            sources = find_gold(gold)
            return len(sources) == 1 and sources[0].size >= _WORTHWHILE_BYTES
    return False


@contextmanager
def _reading(path: Path) -> Iterator[Callable[[], Upload]]:
    with os.fdopen(os.memfd_create("upload"), "w+b") as shared:
        if not (child := os.fork()):
            try:
                _hand_over(read_upload(path), shared)
                os._exit(0)
            finally:
                os._exit(1)

        def result() -> Upload:
            ended = os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
            if not ended or ended.si_status:  # it failed: meet its error here
                return read_upload(path)
            return _take_over(shared)

        try:
            yield result
        finally:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)


def _hand_over(upload: Upload, shared: IO[bytes]) -> None:
    """The numbers as they are, so that the other side needs no copy; then the rest, pickled."""
    for column in _columns(upload):
        shared.write(column.numbers)
        column.numbers = bytearray()
    start = shared.tell()
    pickle.dump(upload, shared)
    shared.write(start.to_bytes(8))
    shared.flush()


def _take_over(shared: IO[bytes]) -> Upload:
    view = memoryview(mmap.mmap(shared.fileno(), 0, access=mmap.ACCESS_READ))
    upload: Upload = pickle.loads(view[int.from_bytes(view[-8:]) :])
    for column in _columns(upload):
        size = 8 * sum(column.lengths)
        column.numbers, view = cast(bytearray, view[:size]), view[size:]
    return upload


def _columns(upload: Upload) -> list[Column]:
    return [column for table in upload.tables for column in table.columns.values()]
