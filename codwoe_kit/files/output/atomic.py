"""Writes files and folders whole or not at all, and reads the kit's own files back."""

import errno
import json
import os
import shutil
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from codwoe_kit.errors import InputError

PARTIAL = ".partial-"
"""Begins the name of a scratch folder."""

_NO_ROOM = [os.strerror(code) for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)]


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yields a path to make a file or a folder at; it becomes `path` only on success.

    For the kit's own folders and drafts. A path that the user named needs `all_or_nothing`.
    """
    if is_special(path):
        yield path
        return
    path = path.resolve()
    with naming_full_disk(path), scratch_beside(path) as scratch:
        yield (draft := scratch / path.name)
        finish_files([draft] if draft.is_file() else filter(Path.is_file, draft.rglob("*")))
        if draft.is_dir() and path.is_dir():  # Windows renames onto no folder, however empty
            path.rmdir()
        draft.replace(path)


def is_special(path: Path) -> bool:
    """/dev/null, a pipe or the like, which is written to as it is."""
    return path.exists() and not (path.is_file() or path.is_dir())


@contextmanager
def scratch_beside(path: Path) -> Iterator[Path]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with naming_full_disk(path):
        scratch = Path(tempfile.mkdtemp(prefix=_scratch_name(path), dir=path.parent))
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def finish_files(files: Iterable[Path]) -> None:
    """Flush them to the disk, with the usual permissions: safetensors makes its files private."""
    os.umask(umask := os.umask(0o077))
    for file in files:
        with suppress(OSError):  # some file systems have no permissions
            file.chmod(file.stat().st_mode | 0o666 & ~umask)
        with naming_full_disk(file), file.open("rb+") as stream:
            os.fsync(stream.fileno())


@contextmanager
def naming_full_disk(path: Path) -> Iterator[None]:
    """A failed write names no file, and libraries wrap it in errors of their own."""
    try:
        yield
    except Exception as error:
        if cause := next((cause for cause in _NO_ROOM if cause in str(error)), None):
            final = Path(*(part for part in path.parts if not part.startswith(PARTIAL)))
            raise InputError(f"{final}: cannot be written ({cause})") from error
        raise


def _scratch_name(path: Path) -> str:
    return f"{PARTIAL}{zlib.crc32(os.fsencode(path.name)):08x}-"


@contextmanager
def atomic_replace(folder: Path) -> Iterator[Path]:
    """`atomic_write`, for a folder that an interrupted run may have made already."""
    shutil.rmtree(folder, ignore_errors=True)
    with atomic_write(folder) as draft:
        yield draft


def remove_drafts(folder: Path, pattern: str = f"**/{PARTIAL}*") -> None:
    """Remove what `atomic_write` left in a folder when its process was killed."""
    for scratch in list(folder.glob(pattern)):
        shutil.rmtree(scratch, ignore_errors=True)


def remove_drafts_beside(path: Path) -> None:
    """Likewise for the drafts of one path, in a folder where other processes may be writing."""
    remove_drafts(path.parent, f"{_scratch_name(path)}*")


def write_text(path: Path, text: str) -> None:
    with atomic_write(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, indent=1) + "\n")


@contextmanager
def report_if_damaged(path: Path) -> Iterator[None]:
    """For a block that does nothing but unpack a file that the kit wrote."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        raise InputError(f"{path}: missing or damaged") from error


@contextmanager
def stored_json(path: Path) -> Iterator[Any]:
    with report_if_damaged(path):
        yield json.loads(path.read_bytes())


def check_writable(folder: Path) -> None:
    """Fail now, not after the work is done."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
            probe.write(bytes(4096))
    except OSError as error:
        raise InputError(f"{folder}: cannot be written to ({error.strerror})") from error


def check_room(folder: Path, size: int) -> None:
    if (free := shutil.disk_usage(folder).free) < size:
        raise InputError(
            f"{folder}: its disk has {free / 1e6:,.0f} MB free, and this needs {size / 1e6:,.0f} MB"
        )


def check_new_file(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path}: already exists; remove it or choose another --out")
    check_writable(path.resolve().parent)


def check_new_folder(folder: Path) -> None:
    if folder.is_dir() and not any(folder.iterdir()):
        check_writable(folder.resolve().parent)
    else:
        check_new_file(folder)
