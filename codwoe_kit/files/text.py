"""Opens text files: UTF-8, or UTF-16 as Excel and PowerShell save it."""

import io
import json
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, TextIO, cast

from codwoe_kit.errors import InputError
from codwoe_kit.files import limits
from codwoe_kit.files.archives import binary_format, open_bytes


def encoding_of(stream: IO[bytes], name: str, wanted: str = "text") -> str:
    head = cast(io.BufferedReader, stream).peek(8)[:8]
    if found := binary_format(head):
        raise InputError(f"{name}: not {wanted}, but {found}")
    return json.detect_encoding(head)


@contextmanager
def open_text(path: Path, newline: str | None = None, errors: str = "strict") -> Iterator[TextIO]:
    try:
        with open_bytes(path) as stream:
            yield io.TextIOWrapper(stream, encoding_of(stream, str(path)), errors, newline)
    except UnicodeError as error:
        raise InputError(
            f"{path}: not UTF-8 text; save it as UTF-8 (in Excel: CSV UTF-8, or xlsx)"
        ) from error


def read_text(path: Path) -> str:
    with open_text(path) as stream:
        return stream.read()


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from error


def read_lines(path: Path, newline: str | None = None, errors: str = "strict") -> Iterator[str]:
    """One at a time, and none past the limit, which a small gzipped file could go far beyond."""
    with open_text(path, newline, errors) as stream:
        for number, line in enumerate(iter(lambda: stream.readline(limits.LINE + 1), ""), 1):
            if len(line) > limits.LINE:
                raise InputError(
                    f"{path}: line {number} is longer than the limit of {limits.LINE:,} characters"
                )
            yield line
