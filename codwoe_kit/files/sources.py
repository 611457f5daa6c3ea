"""Finds the JSON files in whatever was handed in: a file, a folder or an archive."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path, PurePath
from typing import IO, Any

from codwoe_kit.errors import InputError, listed, safe_excerpt, safe_path
from codwoe_kit.files import archives, limits
from codwoe_kit.files.archives import COMPRESSIONS, Member, Opener, opener_of

PathLike = str | os.PathLike[str]

SUFFIXES = {".json", ".jsonl", ".ndjson"}

_CODALABS_OWN = "metadata"


@dataclass(frozen=True)
class Source:
    """One JSON file, on disk or inside an archive."""

    name: str
    """What messages call it."""
    path: PurePath
    size: int
    opener: Opener
    upload: bool = False
    """Someone else's file, which the limits on bytes and numbers apply to."""

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with archives.read_errors(self.name), archives.decompress(self.path, self.opener) as stream:
            yield stream


def find_upload(path: Path) -> tuple[list[Source], list[str]]:
    """Its JSON files, and notes on its other files. A zip gives what its unpacked folder does."""
    found, notes = _find(path, links=False)
    sources, room = [], limits.BYTES
    for source in found:
        size = source.size
        if source.path.suffix.lower() in COMPRESSIONS and size <= room:
            with archives.read_errors(source.name):
                size = archives.unpacked_size(source.path, source.opener, room)
        if (room := room - size) < 0:
            raise archives.too_large(safe_path(path))
        sources.append(replace(source, size=size, upload=True))
    return sources, notes


def find_sources(path: Path) -> list[Source]:
    return _find(path, links=True)[0]


def one_source(path: Path) -> Source:
    source, *others = find_sources(path)
    if others:
        names = listed(each.path.name for each in (source, *others))
        raise InputError(f"{safe_path(path)}: holds several JSON files; name one ({names})")
    return source


def _find(path: Path, *, links: bool) -> tuple[list[Source], list[str]]:
    """Without `links`, no JSON file may be a link out of its folder."""
    with archives.read_errors(path):
        if path.is_dir():
            return _json_among(_in_folder(path, links), path)
        if archives.is_archive(path):
            return _json_among(archives.list_members(path), path)
        return [Source(safe_path(path), path, path.stat().st_size, opener_of(path))], []


def _in_folder(folder: Path, links: bool) -> list[Member]:
    paths = list(islice(folder.rglob("*"), limits.FILES + 1))
    if len(paths) > limits.FILES:
        raise limits.exceeded(folder, limits.FILES, "files")
    members = []
    for path in sorted(filter(Path.is_file, paths)):
        name = archives.unpacked_name(path.relative_to(folder).as_posix())
        if not links and _is_json(name) and not path.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{safe_path(path)}: is a link to a file outside the upload")
        members.append(Member(name, path.stat().st_size, opener_of(path)))
    return members


def _is_json(path: PurePath) -> bool:
    return archives.format_suffix(path) in SUFFIXES and not archives.is_leftover(path)


def _json_among(members: list[Member], container: Path) -> tuple[list[Source], list[str]]:
    name = safe_path(container)
    last = {each.path: each for each in members}  # as when a platform unpacks it
    wanted = {
        path
        for path in filter(_is_json, last)
        if path.suffix.lower() not in COMPRESSIONS or path.with_suffix("") not in last
    }
    if not wanted:
        raise InputError(f"{name}: holds no .json file (found: {listed(sorted(last))})")
    sources = [
        Source(safe_path(container / path), container / path, last[path].size, last[path].opener)
        for path in sorted(wanted)
    ]
    counts = Counter(each.path for each in members)
    notes = [
        f"{name}: holds {safe_excerpt(path, 200)} {counts[path]} times; the last one is read"
        for path in sorted(wanted)
        if counts[path] > 1
    ]
    others = (path for path in last if path not in wanted and not archives.is_leftover(path))
    if unread := sorted(path for path in others if path.name != _CODALABS_OWN):
        notes.append(f"{name}: only its .json files are read, not {listed(unread)}")
    return sources, notes


def as_path(given: object, name: str) -> Path:
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"{name}: pass a str or a Path, not {type(given).__name__}")
    return Path(os.path.expanduser(given))  # noqa: PTH111  (pathlib's raises on ~unknown)


def as_paths(given: Any) -> list[Path]:
    """Of one path or a list of them. Empty for anything else."""
    some = given if isinstance(given, list | tuple) else [given]
    are_paths = all(isinstance(each, str | os.PathLike) for each in some)
    return list(dict.fromkeys(map(Path, some))) if are_paths else []
