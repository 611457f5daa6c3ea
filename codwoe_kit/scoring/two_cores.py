"""Reads large files with the gold in a second process, since parsing holds the GIL.

For commands only: a library call must not fork a program whose threads it does not know.
"""

import mmap
import os
import pickle
import signal
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from typing import IO

from codwoe_kit.errors import InputError
from codwoe_kit.files.submissions import Submission, check_upload, read_upload
from codwoe_kit.files.tasks import find_gold
from codwoe_kit.launch import cores_to_fork_on
from codwoe_kit.scoring.gold import Gold, load_gold
from codwoe_kit.scoring.scores import read_both

_WORTHWHILE_BYTES = 2**23


def read_files(
    submission: Path, gold: Path, meanwhile: Callable[[], object] = lambda: None
) -> tuple[Submission, Gold]:
    """The same results and refusals as `read_both`. `meanwhile` may fill the wait for the gold."""
    if not _worthwhile(gold):
        return read_both(submission, gold)
    with _reading(gold) as wait:
        upload = read_upload(submission)
        meanwhile()
        loaded = wait()
    checked = check_upload(upload, loaded.expected())
    loaded.prepare()
    return checked, loaded


def _worthwhile(gold: Path) -> bool:
    """Of several gold files, only the upload can tell which to read."""
    if cores_to_fork_on() > 1:
        with suppress(InputError):
            sources = find_gold(gold)
            return len(sources) == 1 and sources[0].size >= _WORTHWHILE_BYTES
    return False


@contextmanager
def _reading(path: Path) -> Iterator[Callable[[], Gold]]:
    with tempfile.TemporaryFile() as shared:
        if not (child := os.fork()):
            try:
                _hand_over(load_gold(path), shared)
                os._exit(0)
            finally:
                os._exit(1)

        def wait() -> Gold:
            ended = os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
            failed = not ended or ended.si_status
            return load_gold(path) if failed else _take_over(shared)  # to meet its error here

        try:
            yield wait
        finally:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)


def _hand_over(gold: Gold, shared: IO[bytes]) -> None:
    """The matrices as they are, so that they need no copy; then the rest, and where it begins."""
    edges = [0]
    rest = pickle.dumps(
        gold, 5, buffer_callback=lambda each: edges.append(edges[-1] + shared.write(each))
    )
    shared.write(pickle.dumps((edges, rest)) + edges[-1].to_bytes(8))
    shared.flush()


def _take_over(shared: IO[bytes]) -> Gold:
    view = memoryview(mmap.mmap(shared.fileno(), 0, access=mmap.ACCESS_READ))
    edges, rest = pickle.loads(view[int.from_bytes(view[-8:]) :])
    gold: Gold = pickle.loads(rest, buffers=[view[start:end] for start, end in pairwise(edges)])
    return gold
