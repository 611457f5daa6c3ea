"""A participant's own system: the system.py beside a recipe. It runs only where a user names it."""

import hashlib
import importlib.util
import sys
import traceback
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any

from codwoe_kit.errors import InputError, shown
from codwoe_kit.files.columns import Vectors
from codwoe_kit.files.entries import Entries
from codwoe_kit.systems.interface import Predictor

FILE = "system.py"


@dataclass(frozen=True)
class _NoSettings:
    pass


class OwnSystem:
    """The file is imported as a package, so `from . import helpers` finds the files beside it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.resolve()
        path = self._folder / FILE
        if not path.is_file():
            raise InputError(f"{folder}: holds no {FILE}")
        code = b"\0".join(file.read_bytes() for file in sorted(self._folder.glob("*.py")))
        self.name = f"{FILE}:{hashlib.sha256(code).hexdigest()[:12]}"
        """Changes with the code, so that an old model is not taken for the new code's."""
        package = "codwoe_team_" + hashlib.sha256(bytes(path) + code).hexdigest()[:12]
        spec = importlib.util.spec_from_file_location(
            package, path, submodule_search_locations=[str(self._folder)]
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
            type(field.default) in (bool, int, float, str) for field in fields(self.Settings)
        ):
            raise InputError(
                f"{path}: Settings must be a dataclass whose fields all have a default "
                "that is a bool, int, float or str"
            )

    def train(self, train: Entries, dev: Entries | None, settings: Any, folder: Path) -> None:
        with self._reporting():
            self._module.train(train, dev, settings, folder)

    def load(self, folder: Path, settings: Any, dimensions: Mapping[str, int]) -> Predictor:
        with self._reporting():
            own: Predictor = self._module.load(folder, settings, dimensions)

        def predictor(glosses: Sequence[str]) -> Mapping[str, Vectors]:
            with self._reporting():
                return own(glosses)

        return predictor

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """A fault in the participant's code, with their own lines and none of the kit's."""
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            lines = [
                f"{frame.filename}, line {frame.lineno}: {frame.line}"
                for frame in traceback.extract_tb(error.__traceback__)
                if Path(frame.filename).is_relative_to(self._folder)
            ]
            cause = f"{type(error).__name__}: {shown(error, 500)}"
            raise InputError(f"{self._folder / FILE} failed:", *lines[-10:], cause) from error
