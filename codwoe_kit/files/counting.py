"""Tells from its punctuation that an upload holds too many values, far sooner than parsing does."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from codwoe_kit.errors import InputError
from codwoe_kit.files import limits
from codwoe_kit.files.sources import Source

_CHUNK = 2**18


def too_many_values(sources: Sequence[Source]) -> bool:
    """Gives up once the part seen is too sparse to matter; parsing counts again in any case."""
    size = sum(source.size for source in sources)
    if size < 2 * limits.NUMBERS:
        return False
    seen, values = 0, 0
    for chunk in _chunks(sources):
        text = np.frombuffer(chunk, np.uint8)
        commas, colons, opened = (int(np.count_nonzero(text == mark)) for mark in b",:[")
        # Each key has a colon, and one comma before it or its item; a list has one comma too few.
        seen, values = seen + len(chunk), values + commas - colons + opened
        if values > limits.NUMBERS:
            return True
        if values / seen < 0.9 * limits.NUMBERS / size:
            break
    return False


def _chunks(sources: Sequence[Source]) -> Iterator[bytes]:
    for source in sources:
        with suppress(InputError), source.open() as stream:
            while chunk := stream.read(_CHUNK):
                yield chunk
