"""Shares blocks of work among threads, since numpy spreads only its products over the cores."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from threading import Lock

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
