"""Reads large files with the upload in a second process, since parsing holds the GIL.

For commands only: a library call must not fork a program whose threads it does not know.
"""

import os
import pickle
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from codwoe_kit.errors import InputError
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
                pickle.dump(read_upload(path), shared, protocol=5)
                shared.flush()
                os._exit(0)
            finally:
                os._exit(1)

        def result() -> Upload:
            ended = os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
            if not ended or ended.si_status:  # it failed: meet its error here
                return read_upload(path)
            shared.seek(0)
            upload: Upload = pickle.load(shared)
            return upload

        try:
            yield result
        finally:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
