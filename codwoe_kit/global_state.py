"""Leaves a notebook's random numbers and library settings as they were."""

import random
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar

import numpy as np

_undoing: ContextVar[ExitStack | None] = ContextVar("undoing", default=None)


@contextmanager
def restoring_settings() -> Iterator[None]:
    """For a call from a user's Python. Its end runs what `undo_afterwards` was given meanwhile."""
    with ExitStack() as stack:
        stack.callback(_undoing.reset, _undoing.set(stack))
        yield


def undo_afterwards(undo: Callable[[], object]) -> None:
    """Outside `restoring_settings` the process is the kit's own, and the change stays."""
    if stack := _undoing.get():
        stack.callback(undo)


@contextmanager
def restoring_random_state() -> Iterator[None]:
    """Making a network draws its first weights, which would shift a seeded experiment."""
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())  # noqa: NPY002
        if torch := sys.modules.get("torch"):  # else no one has seeded it
            stack.callback(torch.set_rng_state, torch.get_rng_state())
        yield
