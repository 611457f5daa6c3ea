"""This very kit as a wheel, so that participants can install the version that scores them."""

from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

from codwoe_kit.files.archives import is_leftover
from codwoe_kit.files.teams import RECIPE
from codwoe_kit.shipped import PACKAGE, shipped
from codwoe_kit.version import __version__

WHEEL = f"codwoe_kit-{__version__}-py3-none-any.whl"


def wheel_files() -> dict[str, str | Path]:
    metadata = f"Metadata-Version: 2.1\nName: codwoe-kit\nVersion: {__version__}\n"
    with suppress(PackageNotFoundError):  # for the dependencies
        fields = distribution("codwoe-kit").metadata
        for key in ("Requires-Python", "Requires-Dist", "Provides-Extra"):
            metadata += "".join(f"{key}: {value}\n" for value in fields.get_all(key, []))
    about = {
        "METADATA": metadata,
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": "[console_scripts]\ncodwoe = codwoe_kit.cli:main\n",
        "RECORD": "",
    }
    files: dict[str, str | Path] = {f"codwoe_kit/{name}": path for name, path in _sources()}
    files |= {f"codwoe_kit-{__version__}.dist-info/{name}": text for name, text in about.items()}
    record = "".join(f"{name},,\n" for name in files)
    return files | {f"codwoe_kit-{__version__}.dist-info/RECORD": record}


def _sources() -> Iterator[tuple[str, Path]]:
    """Of a checkout's submissions, only the recipes of the kit's own systems."""
    for path in sorted(PACKAGE.rglob("*")):
        if (
            path.is_file()
            and not is_leftover(name := path.relative_to(PACKAGE))
            and "__pycache__" not in name.parts
        ):
            yield name.as_posix(), path
    teams = (path.stem.replace("_", "-") for path in (PACKAGE / "systems").glob("*.py"))
    patterns = {"baselines": ["*.toml"], "scorer": ["metadata", "score.py"]}
    patterns["submissions"] = [f"{team}/{RECIPE}" for team in sorted(teams)]
    for folder, names in patterns.items():
        for path in (path for name in names for path in sorted(shipped(folder).glob(name))):
            yield f"{folder}/{path.relative_to(shipped(folder)).as_posix()}", path
