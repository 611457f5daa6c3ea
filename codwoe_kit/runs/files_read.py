"""Finds the files that a participant's system depends on."""

import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from codwoe_kit.shipped import PACKAGE

_OPENED_UNSEEN = {".py", ".so", ".safetensors", ".parquet", ".h5", ".onnx", ".model", ".bin"}
"""Code may be imported late, and compiled libraries open the others without telling Python."""
_OF_OTHER_FOLDERS = {"model.json", "index.json", "task.toml", "pyvenv.cfg", "conda-meta"}
_INSTALLED = {"site-packages", "dist-packages"}
_SYSTEM = [PACKAGE, *map(Path, ("/proc", "/sys", "/dev", "/etc", "/run"))]
_SYSTEM += map(Path, ("/usr/lib", "/usr/share/zoneinfo", "/usr/share/fonts"))
_SYSTEM += [Path(sysconfig.get_path("stdlib")).resolve()]

_watching: list[set[str]] = []


def code_files(folder: Path) -> Iterator[Path]:
    """At any depth, but not in the models, tasks and environments that the folder may hold."""
    for top, folders, files in os.walk(folder):
        if Path(top) != folder and _OF_OTHER_FOLDERS & {*files, *folders}:
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths = (Path(top, name) for name in sorted(files) if not name.startswith("."))
        yield from (path for path in paths if path.suffix in _OPENED_UNSEEN and path.is_file())


@contextmanager
def watching(opened: set[str]) -> Iterator[None]:
    """Collect the paths that Python opens for reading meanwhile, and the folders that it lists."""
    _install_hook()
    _watching.append(opened)
    try:
        yield
    finally:
        _watching.pop()


def users_files(opened: set[str], home: Path) -> Iterator[Path]:
    """Those that are not the installation's, the system's, or in a hidden cache outside `home`.

    In `home`, a file that was sought in vain counts too.
    """
    for path in (Path(name).resolve() for name in list(opened)):
        if path.parent.name == "__pycache__":
            with suppress(ValueError):
                path = Path(source_from_cache(str(path)))
        outside = () if path.is_relative_to(home) else Path(os.path.relpath(path, home)).parts
        hidden = any(part.startswith(".") and part != ".." for part in outside)
        installed = _INSTALLED & set(path.parts) or any(map(path.is_relative_to, _SYSTEM))
        there = path.is_file() or path.is_dir()
        if not hidden and not installed and (there or (not outside and path.suffix != ".py")):
            yield path


@cache
def _install_hook() -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if _watching and event in ("open", "sqlite3.connect", "os.listdir", "os.scandir"):
            written = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
            by_import = event == "os.listdir" and "importlib" in sys._getframe(1).f_code.co_filename
            if not (written or by_import) and isinstance(arguments[0], str | bytes | os.PathLike):
                _watching[-1].add(os.path.abspath(os.fsdecode(arguments[0])))  # noqa: PTH100

    sys.addaudithook(hook)
