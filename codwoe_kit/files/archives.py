"""Opens compressed files, zips and tars. Every reader gets its bytes from here."""

import io
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from itertools import islice
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, Any, cast

from codwoe_kit.errors import InputError, listed, safe_excerpt, safe_path
from codwoe_kit.files import limits

Opener = Callable[[], AbstractContextManager[IO[bytes]]]

COMPRESSIONS = {".gz": "gzip", ".tgz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
"""The module for each, imported when it is needed: some Pythons are built without them."""

_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, NotImplementedError, OSError)
_ZIP_READS = {zipfile.ZIP_BZIP2: 64, zipfile.ZIP_LZMA: 4096}
"""zipfile unpacks all that it has read of these at once, so they are read in small pieces."""
_ZIP_METHODS = {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, *_ZIP_READS}
_SIGNATURES = {
    b"\x93NUMPY": "a NumPy array",
    **dict.fromkeys((b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05"), "a Python pickle"),
    b"PAR1": "a Parquet table",
    b"%PDF": "a PDF",
    b"\xd0\xcf\x11\xe0": "an Excel or Word file",
    b"PK\x03\x04": "a zip archive (unpack it)",
    b"7z\xbc\xaf": "a 7z archive (unpack it)",
    b"Rar!\x1a": "a RAR archive (unpack it)",
    b"\x28\xb5\x2f\xfd": "a Zstandard archive (unpack it)",
    b"\x1f\x8b": "a gzip archive (end its name in .gz)",
    b"\xfd7zXZ": "an xz archive (end its name in .xz)",
    **{b"BZh%d1AY" % level: "a bzip2 archive (end its name in .bz2)" for level in range(10)},
}


@dataclass(frozen=True)
class Member:
    """A file in an archive or a folder."""

    path: PurePath
    size: int
    opener: Opener


def opener_of(path: Path) -> Opener:
    return cast(Opener, partial(Path.open, path, "rb"))


def binary_format(head: bytes) -> str:
    """What a file that begins so is, if it is a common thing other than text."""
    return next((name for start, name in _SIGNATURES.items() if head.startswith(start)), "")


def format_suffix(path: PurePath) -> str:
    """The suffix that tells the format: ".txt" for a.TXT.gz."""
    suffix = path.suffix.lower()
    return PurePath(path.stem).suffix.lower() if suffix in COMPRESSIONS else suffix


def is_leftover(path: PurePath) -> bool:
    """Hidden, or one of the copies that macOS adds."""
    return any(part.startswith(".") or part == "__MACOSX" for part in path.parts)


def unpacked_name(name: str) -> PurePath:
    """Where unpacking puts a member, whichever system packed it."""
    parts = name.replace("\\", "/").split("/")
    return PurePosixPath(*(part for part in parts if part not in ("", ".", "..")))


def is_archive(path: Path) -> bool:
    zipped = path.suffix.lower() == ".zip" or (path.is_file() and zipfile.is_zipfile(path))
    return zipped or _is_tar(path)


def list_members(archive: Path) -> list[Member]:
    with read_errors(archive):
        return _in_tar(archive) if _is_tar(archive) else _in_zip(archive)


def only_member(path: Path) -> Member:
    """The file itself or, if it is an archive, the one file in it."""
    if not is_archive(path):
        return Member(path, 0, opener_of(path))
    members = [each for each in list_members(path) if not is_leftover(each.path)]
    if len(members) != 1:
        names = listed(each.path for each in members)
        raise InputError(f"{path}: an archive must hold one file; unpack it (it holds: {names})")
    return members[0]


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The contents of a file, be it plain, compressed or alone in an archive."""
    member = only_member(path)
    with read_errors(path), decompress(member.path, member.opener) as stream:
        yield stream


@contextmanager
def decompress(path: PurePath, opener: Opener) -> Iterator[IO[bytes]]:
    module = COMPRESSIONS.get(path.suffix.lower())
    unpack: Any = import_module(module).open if module else nullcontext
    with opener() as packed, unpack(packed) as stream:
        yield stream


def unpacked_size(path: PurePath, opener: Opener, most: int) -> int:
    """Of a compressed file, which does not state it. Counting stops just past `most`."""
    with decompress(path, opener) as stream:
        return stream.seek(most + 1)


@contextmanager
def read_errors(path: object) -> Iterator[None]:
    name = safe_path(path)
    try:
        yield
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and error.name in ("_bz2", "_lzma"):
            raise InputError(f"{name}: this Python lacks {error.name}; unpack it") from error
        if not isinstance(error, _DAMAGE) and type(error).__name__ != "LZMAError":
            raise
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{name}: cannot be read ({error.strerror})") from error
        raise InputError(f"{name}: damaged, or not the archive that its name says") from error


def too_large(name: str) -> InputError:
    return InputError(f"{name}: larger than the limit of {limits.BYTES // 2**30} GiB, unpacked")


class _ZipBytes(io.FileIO):
    piece: int | None = None
    """The most that one read returns."""

    def read(self, size: int | None = -1) -> bytes:
        if self.piece:
            return super().read(min(size or 0, self.piece))
        return super().read(size)


class _ZipListing(io.FileIO):
    """zipfile reads the whole list of members at once, and then spends seconds on a long one."""

    def read(self, size: int | None = -1) -> bytes:
        if size and size > 1000 * limits.FILES + 2**16:
            raise limits.exceeded(self.name, limits.FILES, "files")
        return super().read(size)


def _in_zip(path: Path) -> list[Member]:
    try:
        with _ZipListing(path) as stream, zipfile.ZipFile(stream) as archive:
            entries = archive.infolist()
    except (zipfile.BadZipFile, UnicodeDecodeError) as error:
        raise InputError(f"{safe_path(path)}: not a zip file, or a damaged one") from error
    if len(entries) > limits.FILES:
        raise limits.exceeded(path, limits.FILES, "files")
    for entry in entries:
        label = f"{safe_path(path)}/{safe_excerpt(entry.filename, 200)}"
        if entry.flag_bits & 1:
            raise InputError(f"{label}: is encrypted; zip it without a password")
        if entry.compress_type not in _ZIP_METHODS:
            raise InputError(f"{label}: unsupported compression; use plain zip (deflate)")
    return [
        Member(unpacked_name(entry.filename), entry.file_size, partial(_unzip, path, entry))
        for entry in entries
        if not entry.filename.endswith(("/", "\\"))
    ]


@contextmanager
def _unzip(path: Path, entry: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
    with _ZipBytes(path) as file, zipfile.ZipFile(file) as archive:
        try:
            stream = archive.open(entry)
        except UnicodeDecodeError as error:
            raise zipfile.BadZipFile from error
        file.piece = _ZIP_READS.get(entry.compress_type)
        with stream:
            yield stream


def _is_tar(path: Path) -> bool:
    return format_suffix(path) == ".tar" or path.suffix.lower() == ".tgz"


@contextmanager
def _open_tar(path: Path) -> Iterator[tarfile.TarFile]:
    with decompress(path, opener_of(path)) as file, tarfile.open(fileobj=file, mode="r:") as tar:
        yield tar


def _in_tar(path: Path) -> list[Member]:
    if path.suffix.lower() in COMPRESSIONS:
        size = unpacked_size(path, opener_of(path), limits.BYTES)
        if size > limits.BYTES:
            raise too_large(safe_path(path))
    with _open_tar(path) as archive:
        entries = list(islice(archive, limits.FILES + 1))
    if len(entries) > limits.FILES:
        raise limits.exceeded(path, limits.FILES, "files")
    # A compressed tar is unpacked from its start for each member.
    if sum(entry.offset for entry in entries) > 8 * limits.BYTES:
        raise InputError(f"{safe_path(path)}: too many large files for a tar; make it a zip")
    return [
        Member(unpacked_name(entry.name), entry.size, partial(_untar, path, entry))
        for entry in entries
        if entry.isfile()
    ]


@contextmanager
def _untar(path: Path, entry: tarfile.TarInfo) -> Iterator[IO[bytes]]:
    with _open_tar(path) as archive:
        stream = archive.extractfile(entry)
        assert stream
        yield stream
