"""The one rule for writing: replace only what the kit wrote for the same purpose, and all at once.

A folder of outputs has a hidden record of them. A file that stands alone is known by its contents.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from codwoe_kit.errors import InputError
from codwoe_kit.files.digests import file_digest
from codwoe_kit.files.output import atomic
from codwoe_kit.files.split_names import is_task_name

FORMAT_VERSION = 1
RECORD = ".codwoe-outputs"

_FORMATS = {".json", ".jsonl", ".ndjson", ".zip", ".gz", ".bz2", ".xz", ".tar", ".tgz", ".7z"}
_FORMATS |= {".npy", ".npz", ".pt", ".pth", ".pkl", ".pickle", ".safetensors", ".bin", ".vec"}
_FORMATS |= {".csv", ".tsv", ".xls", ".xlsx", ".ods", ".parquet", ".h5", ".xml", ".toml"}
_FORMATS |= {".html", ".htm", ".pdf", ".png", ".docx", ".tex", ".py", ".ipynb"}

_Record = dict[str, list[str]]
"""For each file, by its path in the folder: its purpose's name and its digest."""


@dataclass(frozen=True)
class Purpose:
    name: str
    """What the file is, as in "is not a leaderboard as the kit left it". Records hold it."""
    recognise: Callable[[Path], bool] = lambda path: False
    """Whether the kit wrote a file that no record covers."""
    recorded: bool = False
    keep_edited: bool = True
    """Whether a recorded file becomes the user's once it is changed."""
    suffixes: tuple[str, ...] = ()
    """Where the user names the file: the formats that it can have."""


NEW_FILE = Purpose("a file that may be replaced")
"""For what is too costly to replace, or may have been worked on by hand since."""


def is_replaceable(path: Path, purpose: Purpose) -> bool:
    folder, name = _place(path)
    return _is_replaceable(path, purpose, _read_record(folder), name)


def _is_replaceable(path: Path, purpose: Purpose, record: _Record, name: str) -> bool:
    if not path.is_file():
        return not path.is_dir()
    if not path.stat().st_size:
        return True
    if name in record:
        recorded_for, digest = record[name]
        return recorded_for == purpose.name and (not digest or digest == file_digest(path))
    return all(each != purpose.name for each, _ in record.values()) and purpose.recognise(path)


def check_output(path: Path, purpose: Purpose, inputs: Iterable[Path] = ()) -> None:
    """Call it before the work too, so that a refusal wastes none."""
    if path.is_dir():
        raise InputError(f"{path}: is a folder; name a file")
    if path.is_file() and any(each.exists() and path.samefile(each) for each in inputs):
        raise InputError(f"{path}: is also an input; write to another file")
    if purpose.suffixes and path.suffix.lower() in _FORMATS - {*purpose.suffixes}:
        raise InputError(
            f"{path}: {purpose.name} cannot be written as {path.suffix}; "
            f"end the name in {' or '.join(purpose.suffixes)}"
        )
    if purpose.suffixes and (is_task_name(path) or is_task_name(path.resolve())):
        raise InputError(f"{path}: is the name of a task's file; write to another file")
    if not is_replaceable(path, purpose):
        raise _not_ours(path, purpose)


def _not_ours(path: Path, purpose: Purpose) -> InputError:
    return InputError(
        f"{path}: already exists, and is not {purpose.name} as the kit left it; "
        "move it away, or write elsewhere"
    )


def recorded_files(folder: Path, purpose: Purpose) -> list[Path]:
    record = _read_record(folder)
    return [folder / name for name, (each, _) in record.items() if each == purpose.name]


@dataclass(frozen=True)
class _Change:
    path: Path
    purpose: Purpose
    folder: Path | None
    new: Path | None
    """None removes the file."""


@dataclass
class Outputs:
    """A command's outputs. Make one with `all_or_nothing`."""

    _cleanup: ExitStack
    _changes: list[_Change] = field(default_factory=list)
    _first_renames: list[tuple[Path, Path]] = field(default_factory=list)

    def draft(self, path: Path, purpose: Purpose) -> Path:
        """Where to write what will become `path`."""
        if atomic.is_special(path):
            return path
        check_output(path, purpose)
        atomic.remove_drafts_beside(path.resolve())
        draft = self._cleanup.enter_context(atomic.scratch_beside(path.resolve())) / path.name
        self._changes.append(_Change(path, purpose, None, draft))
        return draft

    def replace_all(self, folder: Path, purpose: Purpose, new: Path, last: str) -> None:
        """The files under `new` take the place of this purpose's in `folder`.

        `last` is the file that makes the others count: the first to go and the last to come.
        """
        names = {path.relative_to(new) for path in new.rglob("*") if not _is_real_folder(path)}
        # A kill in the middle must not leave `new` looking whole, so `last` leaves it first.
        held = self._cleanup.enter_context(atomic.scratch_beside(folder / last)) / last
        self._first_renames.append((new / last, held))
        sources = {name: new / name for name in names} | {Path(last): held}
        old = (path.relative_to(folder) for path in recorded_files(folder, purpose))
        for name in sorted({*names, *old}, key=lambda name: (name == Path(last), name)):
            if name in names or (folder / name).is_file():
                self._changes.append(_Change(folder / name, purpose, folder, sources.get(name)))

    def _commit(self) -> None:
        """Every old file leaves before a new one comes, and an error puts them all back."""
        record_of = cache(_read_record)
        for change in self._changes:
            folder, name = _place(change.path, change.folder)
            if not _is_replaceable(change.path, change.purpose, record_of(folder), name):
                raise _not_ours(change.path, change.purpose)
        with ExitStack() as undo:

            def rename(source: Path, path: Path) -> None:
                path.parent.mkdir(parents=True, exist_ok=True)
                source.replace(path)
                undo.callback(path.replace, source)

            for source, path in self._first_renames:
                rename(source, path)
            moves = [*self._records(), *((each.new, _target(each)) for each in self._changes)]
            atomic.finish_files(new for new, _ in moves if new and not new.is_symlink())
            for _, path in reversed(moves) if len(moves) > 1 else ():
                if path.is_file() or path.is_symlink():
                    rename(
                        path, self._cleanup.enter_context(atomic.scratch_beside(path)) / path.name
                    )
            for new, path in moves:
                if new:
                    rename(new, path)
            undo.pop_all()

    def _records(self) -> Iterator[tuple[Path, Path]]:
        records: dict[Path, _Record] = {}
        for change in (each for each in self._changes if each.purpose.recorded):
            folder, name = _place(change.path, change.folder)
            if folder not in records:
                records[folder] = _read_record(folder)
            records[folder].pop(name, None)
            if change.new:
                digest = file_digest(change.new) if change.purpose.keep_edited else ""
                records[folder][name] = [change.purpose.name, digest]
        for folder, files in records.items():
            draft = self._cleanup.enter_context(atomic.scratch_beside(folder / RECORD)) / RECORD
            with atomic.naming_full_disk(folder):
                draft.write_text(json.dumps({"format_version": FORMAT_VERSION, "files": files}))
            yield draft, folder / RECORD


@contextmanager
def all_or_nothing() -> Iterator[Outputs]:
    """The outputs appear when the block ends, or none does."""
    with ExitStack() as cleanup:
        yield (outputs := Outputs(cleanup))
        outputs._commit()
    for change in outputs._changes:  # the folders that held nothing but a removed file
        if change.folder and not change.new:
            with suppress(OSError):
                for parent in change.path.relative_to(change.folder).parents[:-1]:
                    (change.folder / parent).rmdir()


def _is_real_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _target(change: _Change) -> Path:
    return Path(*_place(change.path, change.folder))


def _place(path: Path, folder: Path | None = None) -> tuple[Path, str]:
    if folder:
        return folder.resolve(), path.relative_to(folder).as_posix()
    return path.resolve().parent, path.resolve().name


def _read_record(folder: Path) -> _Record:
    """A damaged one covers nothing, and none covers a file outside its folder."""
    with suppress(OSError, ValueError, TypeError, KeyError, AttributeError, RecursionError):
        saved = json.loads((folder / RECORD).read_bytes())
        if saved["format_version"] == FORMAT_VERSION:
            return {
                name: [str(purpose), str(digest)]
                for name, (purpose, digest) in saved["files"].items()
                if not Path(name).is_absolute()
                and ".." not in Path(name).parts
                and (
                    "/" not in name
                    or (folder / name).parent.resolve().is_relative_to(folder.resolve())
                )
            }
    return {}
