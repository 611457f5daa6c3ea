"""Writes a task as a competition bundle for Codabench."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from codwoe_kit.errors import InputError
from codwoe_kit.files.entries import Entries, read_entries
from codwoe_kit.files.output import whole
from codwoe_kit.files.sources import Source
from codwoe_kit.files.tasks import Task
from codwoe_kit.files.writing import write_entries
from codwoe_kit.hosting.competition import PAGES, PHASES, Competition, describe
from codwoe_kit.scoring.gold import Gold
from codwoe_kit.shipped import PACKAGE, shipped

_PAGES = Path(__file__).with_name("pages")
_PROGRAM = ["*.py", "arabic/*.py", "files/*.py", "scoring/*.py"]
_PROGRAM += ["hosting/__init__.py", "hosting/program.py"]


def write_bundle(
    task: Task, competition: Competition, out: Path, *, terms: str | None, logo: Path | None
) -> None:
    if task.dev is None or task.gold is None:
        raise InputError(
            f"{task.train.name}: a bundle needs a dev file and the test gold beside it"
        )
    train, dev, test = (read_entries(each, ["gloss"]) for each in (task.train, task.dev, task.gold))
    _check_splits(train, dev, test)
    logo_name = f"logo{logo.suffix.lower() if logo else '.png'}"
    description = describe(competition, task.language, test.vectors, logo_name)
    texts = Environment(
        loader=PackageLoader(__package__, "pages"),
        undefined=StrictUndefined,
        keep_trailing_newline=True,
    )
    texts.globals.update(task=task, competition=competition, train=train, dev=dev, test=test)

    with whole(out) as draft, tempfile.TemporaryDirectory(dir=draft.parent) as scratch:
        folder = Path(scratch)
        parts: dict[str, Path | Source | str] = {
            "competition.yaml": yaml.safe_dump(description, sort_keys=False),
            logo_name: logo or _PAGES / "logo.png",
            "pages/terms.md": terms or texts.get_template("terms.md").render(),
            "scoring_program.zip": _zip(folder / "program.zip", dict(program_files())),
        }
        for page in map(str.lower, PAGES):
            parts[f"pages/{page}.md"] = texts.get_template(f"{page}.md").render()

        public: dict[str, Path | Source] = {"train.json": task.train, "dev.json": task.dev}
        for phase, split in zip(PHASES, (dev, test), strict=True):
            # The reference holds no words, and the sample is made from the training split alone.
            write_entries(folder / "gold.json", replace(split, texts={}))
            write_entries(folder / "sample.zip", _constant(train, split))
            if split is test:
                write_entries(folder / "test.json", replace(test, vectors={}))
                public = {"test.json": folder / "test.json"}
            contents: dict[str, Mapping[str, Path | Source | str]] = {
                "reference_data": {"gold.json": folder / "gold.json"},
                "public_data": public,
                "starting_kit": {
                    "README.md": texts.get_template("starting_kit.md").render(phase=phase),
                    "make_upload.py": _PAGES / "make_upload.py",
                    "sample_upload.zip": folder / "sample.zip",
                },
            }
            for name, members in contents.items():
                parts[f"{phase}/{name}.zip"] = _zip(folder / f"{phase}-{name}.zip", members)
        _zip(draft, parts)


def _check_splits(train: Entries, dev: Entries, test: Entries) -> None:
    for split in (dev, test):
        Gold([split])
    for public in (train, dev):
        if public.language != test.language or test.dimensions.items() - public.dimensions.items():
            raise InputError(f"{public.source} and {test.source}: their language or targets differ")
        target, vectors = next(iter(test.vectors.items()))
        row_of = {name: row for row, name in enumerate(public.ids)}
        exposed = sum(
            name in row_of and np.array_equal(vector, public.vectors[target][row_of[name]])
            for name, vector in zip(test.ids, vectors, strict=True)
        )
        if exposed * 2 > len(test):
            raise InputError(f"{public.source}: holds the test gold, so it cannot be published")


def _constant(train: Entries, split: Entries) -> Entries:
    vectors = {
        target: np.tile(train.vectors[target].mean(axis=0).round(6), (len(split), 1))
        for target in split.vectors
    }
    return Entries(split.language, split.ids, vectors)


def program_files() -> Iterator[tuple[str, Path]]:
    for name in ("metadata", "score.py"):
        yield name, shipped("scorer") / name
    for path in sorted(path for pattern in _PROGRAM for path in PACKAGE.glob(pattern)):
        yield path.relative_to(PACKAGE.parent).as_posix(), path


def _zip(path: Path, members: Mapping[str, Path | Source | str]) -> Path:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            if isinstance(content, str):
                archive.writestr(name, content)
            elif isinstance(content, Path):
                archive.write(content, name, zipfile.ZIP_STORED if name.endswith(".zip") else None)
            else:
                with content.open() as source, archive.open(name, "w", force_zip64=True) as member:
                    shutil.copyfileobj(source, member)
    return path
