"""Uses further cores: threads for numpy's work, and processes for Python's own."""

import mmap
import os
import pickle
import signal
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import pairwise
from threading import Lock
from typing import IO, Any, TypeVar, cast

from codwoe_kit.errors import InputError, log_note
from codwoe_kit.launch import follow_parent

_Outcome = TypeVar("_Outcome")

_MOST = 8
"""Each has a block of its own in memory."""
_turn = Lock()
"""The limit on numpy's threads is the whole process's, so calls take turns."""


def share_out(work: Callable[[int, int], None], most: int) -> None:
    """Call `work(worker, workers)` for each worker. Together they use the threads numpy would."""
    if most < 2 or not find_spec("threadpoolctl"):  # a platform's image has only numpy
        return work(0, 1)
    from threadpoolctl import ThreadpoolController

    with _turn:
        blas = ThreadpoolController().select(user_api="blas")
        threads = min((each["num_threads"] for each in blas.info()), default=1)
        workers = min(threads, most, _MOST)
        with blas.limit(limits=threads // workers), ThreadPoolExecutor(workers) as pool:
            list(pool.map(work, range(workers), [workers] * workers))
    return None


@contextmanager
def forked(work: Callable[[], _Outcome]) -> Iterator[Callable[[], _Outcome]]:
    """Start `work` in a process. Yields a function that waits for its result, or its refusal.

    For commands only: a library call must not fork a program whose threads it does not know.
    """

    def until_orphaned(parent: int = os.getpid()) -> None:
        while os.getppid() == parent:
            time.sleep(0.1)

    def wait() -> _Outcome:
        ended = os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
        if not ended or ended.si_status:
            log_note("a worker failed, perhaps for lack of memory; going on without it")
            return work()
        if isinstance(outcome := _take_over(shared), InputError):
            raise outcome
        return cast(_Outcome, outcome)

    with tempfile.TemporaryFile() as shared:
        held = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        if not (child := os.fork()):
            try:
                follow_parent(until_orphaned)
                signal.pthread_sigmask(signal.SIG_SETMASK, held)
                try:
                    _hand_over(work(), shared)
                except InputError as error:
                    _hand_over(error, shared)
                os._exit(0)
            finally:
                os._exit(1)
        try:
            signal.pthread_sigmask(signal.SIG_SETMASK, held)  # fork's hooks would swallow a signal
            yield wait
        finally:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)


def _hand_over(outcome: object, shared: IO[bytes]) -> None:
    """The matrices as they are, so that they need no copy; then the rest, and where it begins."""
    edges = [0]
    rest = pickle.dumps(
        outcome, 5, buffer_callback=lambda each: edges.append(edges[-1] + shared.write(each))
    )
    shared.write(pickle.dumps((edges, rest)) + edges[-1].to_bytes(8))
    shared.flush()


def _take_over(shared: IO[bytes]) -> Any:
    view = memoryview(mmap.mmap(shared.fileno(), 0, access=mmap.ACCESS_READ))
    edges, rest = pickle.loads(view[int.from_bytes(view[-8:]) :])
    return pickle.loads(rest, buffers=[view[start:end] for start, end in pairwise(edges)])
