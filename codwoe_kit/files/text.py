"""Opens text files, plain or gzipped."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from codwoe_kit.errors import InputError
from codwoe_kit.files import limits


def kind_of(path: Path) -> str:
    """The suffix that tells the format: ".txt" for a.TXT.gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextmanager
def open_text(path: Path, newline: str | None = None, *, advice: str = "") -> Iterator[TextIO]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", newline=newline) as stream:
            yield stream
    except UnicodeDecodeError as error:
        advice = advice or "save it as UTF-8 (in Excel: CSV UTF-8, or xlsx)"
        raise InputError(f"{path}: not UTF-8 text; {advice}") from error
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(f"{path}: not a gzip file, or a damaged one") from error


def read_lines(path: Path, newline: str | None = None, *, advice: str = "") -> Iterator[str]:
    """One at a time, and none past the limit, which a small gzipped file could go far beyond."""
    with open_text(path, newline, advice=advice) as stream:
        for number, line in enumerate(iter(lambda: stream.readline(limits.LINE + 1), ""), 1):
            if len(line) > limits.LINE:
                raise InputError(
                    f"{path}: line {number} is longer than the limit of {limits.LINE:,} characters"
                    + f"; {advice}" * bool(advice)
                )
            yield line
