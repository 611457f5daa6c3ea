"""This process among others, without importing torch: its rank, its log and its signals."""

import logging
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

from codwoe_kit.errors import log

_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Terminated(BaseException):
    """Not a `SystemExit`, which a participant's code may raise and the kit then reports."""


def is_main_process() -> bool:
    """True unless a launcher (accelerate, torchrun, MPI) started this as a further process."""
    ranks = (os.environ.get(name) for name in ("RANK", "PMI_RANK", "OMPI_COMM_WORLD_RANK"))
    return next(filter(None, ranks), "0") == "0"


def cores_to_fork_on() -> int:
    """The usable cores on Linux, and 1 elsewhere, where forking is unsafe or missing."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1


def start_logging() -> None:
    log.handlers = [logging.StreamHandler(sys.stderr)]
    log.setLevel(logging.INFO if is_main_process() else logging.ERROR)
    log.propagate = False


@contextmanager
def exiting_on_signals() -> Iterator[None]:
    """Unwind on `kill` as on Ctrl+C, so that no draft and no worker is left behind."""

    def stop(number: int, _: object) -> NoReturn:
        raise Terminated(number)

    in_main = threading.current_thread() is threading.main_thread()
    ours = [each for each in _ENDINGS if in_main and signal.getsignal(each) == signal.SIG_DFL]
    for each in ours:
        signal.signal(each, stop)
    try:
        yield
    except Terminated as error:
        raise SystemExit(128 + error.args[0]) from None
    finally:
        for each in ours:
            signal.signal(each, signal.SIG_DFL)


def follow_parent(until_orphaned: Callable[[], object]) -> None:
    """In a worker process: leave signals to the parent, and end when it does, however it ends."""

    def watch() -> None:
        until_orphaned()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for each in _ENDINGS:
        if callable(signal.getsignal(each)):
            signal.signal(each, signal.SIG_DFL)
    threading.Thread(target=watch, daemon=True).start()
