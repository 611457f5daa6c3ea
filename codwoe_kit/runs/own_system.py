"""A participant's own system: the system.py beside a recipe. It runs only where a user names it."""

import hashlib
import importlib.util
import itertools
import os
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any

from codwoe_kit.errors import InputError, safe_excerpt
from codwoe_kit.files.items.entries import Entries
from codwoe_kit.files.teams import SYSTEM
from codwoe_kit.runs.files_read import code_files, users_files, watching
from codwoe_kit.systems import Predictor

_IMPORTS = itertools.count()


@dataclass(frozen=True)
class _NoSettings:
    pass


class OwnSystem:
    """The file is imported as a package, so `from . import helpers` finds the files beside it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        path = self.folder / SYSTEM
        if not path.is_file():
            raise InputError(f"{folder}: holds no {SYSTEM}")
        code = b"\0".join(file.read_bytes() for file in sorted(self.folder.glob("*.py")))
        self.name = f"{SYSTEM}:{hashlib.sha256(code).hexdigest()[:12]}"
        """Changes with the code. It alone identifies the code of a model of format 1."""
        self._opened: set[str] = set()
        self._models: set[Path] = set()
        self._working_folder = Path.cwd()
        package = f"codwoe_team_{next(_IMPORTS)}"
        spec = importlib.util.spec_from_file_location(
            package, path, submodule_search_locations=[str(self.folder)]
        )
        assert spec
        self._module = sys.modules[package] = importlib.util.module_from_spec(spec)
        with self._reporting():  # not through the loader, whose cache can miss a quick edit
            exec(compile(path.read_bytes(), path, "exec"), vars(self._module))
        self.Settings: type[Any] = getattr(self._module, "Settings", _NoSettings)
        for name in ("train", "load"):
            if not callable(getattr(self._module, name, None)):
                raise InputError(f"{path}: defines no function '{name}'")
        if not is_dataclass(self.Settings) or not all(
            type(field.default) in (bool, int, float, str, tuple) for field in fields(self.Settings)
        ):
            raise InputError(
                f"{path}: Settings must be a dataclass whose fields all have a default "
                "that is a bool, int, float, str or tuple"
            )

    def files(self) -> list[str]:
        """Its code and what that has read so far, outside its model, by paths from its folder."""
        read = users_files(self._opened, self.folder)
        paths = {*code_files(self.folder), *read}
        paths = {path for path in paths if not any(map(path.is_relative_to, self._models))}
        return sorted(Path(os.path.relpath(path, self.folder)).as_posix() for path in paths)

    def train(self, train: Entries, dev: Entries | None, settings: Any, folder: Path) -> None:
        self._models.add(folder := folder.resolve())
        with self._reporting():
            self._module.train(train, dev, settings, folder)

    def load(self, folder: Path, settings: Any, dimensions_or_candidates: Any) -> Predictor:
        self._models.add(folder := folder.resolve())
        with self._reporting():
            own: Predictor = self._module.load(folder, settings, dimensions_or_candidates)

        def predictor(*questions: Any) -> Mapping[str, Any]:
            with self._reporting():
                return own(*questions)

        return predictor

    @contextmanager
    def _as_script(self) -> Iterator[None]:
        """With a command line and a working folder of its own."""
        before = sys.argv, sys.dont_write_bytecode
        sys.argv, sys.dont_write_bytecode = [str(self.folder / SYSTEM)], True
        try:
            with chdir(self._working_folder), watching(self._opened):
                yield
                self._working_folder = Path.cwd()
        finally:
            sys.argv, sys.dont_write_bytecode = before

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """A fault in the participant's code, with their own lines and none of the kit's."""
        try:
            with self._as_script():
                yield
        except InputError:
            raise
        except (Exception, SystemExit) as error:
            lines = [
                f"{frame.filename}, line {frame.lineno}: {frame.line}"
                for frame in traceback.extract_tb(error.__traceback__)
                if Path(frame.filename).is_relative_to(self.folder)
            ]
            cause = f"{type(error).__name__}: {safe_excerpt(error, 500)}"
            if isinstance(error, ModuleNotFoundError) and any(
                (self.folder / f"{error.name}{end}").exists() for end in ("", ".py")
            ):
                cause += f"; import your own files as `from . import {error.name}`"
            if isinstance(error, SystemExit):
                cause = f"it ended the program, with sys.exit({safe_excerpt(error, 500)})"
            raise InputError(f"{self.folder / SYSTEM} failed:", *lines[-10:], cause) from error
