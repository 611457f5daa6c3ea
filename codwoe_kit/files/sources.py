"""Finds the JSON files in whatever was handed in: a file, a folder or a zip."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path, PurePath, PurePosixPath
from typing import IO

from codwoe_kit.errors import InputError, listed, shown
from codwoe_kit.files import limits

SUFFIXES = {".json", ".jsonl", ".ndjson"}


@dataclass(frozen=True)
class Source:
    """One JSON file, on disk or inside a zip."""

    name: str
    """What messages call it."""
    path: PurePath
    size: int
    opener: Callable[[], AbstractContextManager[IO[bytes]]]
    upload: bool = False
    """Someone else's file, which the limits on bytes and numbers apply to."""

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self.opener() as stream:
                yield stream
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
            raise InputError(f"{self.name}: the zip is damaged; make it again") from error
        except OSError as error:
            raise InputError(f"{self.name}: cannot be read ({error.strerror})") from error


def find_upload(path: Path) -> list[Source]:
    sources = find_sources(path, links=False)
    if sum(source.size for source in sources) > limits.BYTES:
        raise too_large(shown(path, 500))
    return [replace(source, upload=True) for source in sources]


def too_large(name: str) -> InputError:
    return InputError(f"{name}: larger than the limit of {limits.BYTES // 2**30} GiB, unpacked")


def too_many_items(name: str) -> InputError:
    return InputError(f"{name}: holds more than the limit of {limits.ITEMS:,} items")


def too_many_numbers(name: str) -> InputError:
    return InputError(f"{name}: holds more than the limit of {limits.NUMBERS:,} numbers and words")


def _too_many_files(name: object) -> InputError:
    return InputError(f"{shown(name, 500)}: holds more than the limit of {limits.FILES:,} files")


def find_sources(path: Path, *, links: bool = True) -> list[Source]:
    """The JSON files at `path`. Without `links`, none may be a link out of its folder."""
    try:
        if path.is_dir():
            return _in_folder(path, links)
        if path.suffix.lower() == ".zip" or (path.is_file() and zipfile.is_zipfile(path)):
            return _in_zip(path)
        return [_on_disk(path)]
    except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError) as error:
        raise InputError(f"{shown(path, 500)}: not a zip file, or a damaged one") from error
    except OSError as error:
        raise InputError(f"{shown(path, 500)}: cannot be read ({error.strerror})") from error


def one_source(path: Path) -> Source:
    source, *others = find_sources(path)
    if others:
        names = listed(each.path.name for each in (source, *others))
        raise InputError(f"{shown(path, 500)}: holds several JSON files; name one ({names})")
    return source


def _on_disk(path: Path) -> Source:
    return Source(shown(path, 500), path, path.stat().st_size, lambda: path.open("rb"))


def _in_folder(folder: Path, links: bool) -> list[Source]:
    names = [path.relative_to(folder) for path in islice(folder.rglob("*"), limits.FILES + 1)]
    paths = [folder / name for name in _data_files(folder, names) if (folder / name).is_file()]
    for path in paths:
        if not links and not path.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{shown(path, 500)}: is a link to a file outside the upload")
    return _some(folder, [_on_disk(path) for path in paths], names)


class _Listing(io.FileIO):
    """zipfile reads the whole list of members at once, and then spends seconds on a long one."""

    def read(self, size: int | None = -1) -> bytes:
        if size and size > 1000 * limits.FILES + 2**16:
            raise _too_many_files(self.name)
        return super().read(size)


def _in_zip(path: Path) -> list[Source]:
    with _Listing(path) as stream, zipfile.ZipFile(stream) as archive:
        members = archive.infolist()
    names: list[PurePath] = [PurePosixPath(each.filename.replace("\\", "/")) for each in members]
    wanted = set(_data_files(path, names))
    sources = []
    for name, member in zip(names, members, strict=True):
        if name not in wanted or member.is_dir():
            continue
        label = f"{shown(path, 500)}/{shown(name, 200)}"
        if member.flag_bits & 1:
            raise InputError(f"{label}: is encrypted; zip it without a password")
        # Python unpacks the other methods without a bound on the memory that they take.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"{label}: unsupported compression; use plain zip (deflate)")
        sources.append(Source(label, name, member.file_size, partial(_unzip, path, member)))
    return _some(path, sources, names)


@contextmanager
def _unzip(path: Path, member: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    with zipfile.ZipFile(path) as archive, archive.open(member) as stream:
        yield stream


def _data_files(container: Path, names: list[PurePath] | list[Path]) -> list[PurePath]:
    if len(names) > limits.FILES:
        raise _too_many_files(container)
    return sorted(
        name
        for name in names
        if name.suffix.lower() in SUFFIXES
        and not any(part.startswith(".") or part == "__MACOSX" for part in name.parts)
    )


def _some(container: Path, found: list[Source], names: list[PurePath] | list[Path]) -> list[Source]:
    if not found:
        raise InputError(
            f"{shown(container, 500)}: holds no .json file (found: {listed(sorted(names))})"
        )
    return found
