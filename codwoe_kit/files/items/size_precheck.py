"""Tells from its punctuation that an upload is past a limit, far sooner than parsing does."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from codwoe_kit.errors import InputError
from codwoe_kit.files import limits
from codwoe_kit.files.sources import Source

_CHUNK = 2**18

_Text = NDArray[np.uint8]


def holds_too_many_values(sources: Sequence[Source]) -> bool:
    def count(text: _Text) -> int:
        commas, colons, opened = (int(np.count_nonzero(text == mark)) for mark in b",:[")
        # Each key has a colon, and one comma before it or its item; a list has one comma too few.
        return commas - colons + opened

    return _exceeds(sources, count, limits.NUMBERS)


def holds_too_many_items(source: Source) -> bool:
    depth = 0

    def count(text: _Text) -> int:
        nonlocal depth
        steps = np.where(text[(text == ord("{")) | (text == ord("}"))] == ord("{"), 1, -1)
        depths = depth + np.cumsum(steps)
        depth += int(steps.sum())
        return int(np.count_nonzero((steps == 1) & (depths == 1)))

    return _exceeds([source], count, limits.ITEMS)


def _exceeds(sources: Sequence[Source], count: Callable[[_Text], int], limit: int) -> bool:
    """Gives up once the part seen is too sparse to matter; parsing counts again in any case."""
    size, seen, found = sum(source.size for source in sources), 0, 0
    if size < 2 * limit:  # as is a pipe, which can be read only once
        return False
    for chunk in _chunks(sources):
        seen, found = seen + len(chunk), found + count(np.frombuffer(chunk, np.uint8))
        if found > limit or found / seen < 0.9 * limit / size:
            break
    return found > limit


def _chunks(sources: Sequence[Source]) -> Iterator[bytes]:
    for source in sources:
        with suppress(InputError), source.open() as stream:
            while chunk := stream.read(_CHUNK):
                yield chunk
