"""Writes a task as a competition bundle for Codabench, and its test inputs beside that."""

import io
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np
import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from codwoe_kit.errors import InputError
from codwoe_kit.files.items.entries import Entries, read_entries
from codwoe_kit.files.items.writing import copy_items, dump_entries
from codwoe_kit.files.output.atomic import naming_full_disk
from codwoe_kit.files.output.ownership import NEW_FILE, all_or_nothing
from codwoe_kit.files.tasks import Task
from codwoe_kit.hosting.competition import PAGES, PHASES, Competition, describe
from codwoe_kit.scoring.gold import Gold
from codwoe_kit.shipped import PACKAGE, shipped

_PAGES = Path(__file__).with_name("pages")
_PROGRAM = ["*.py", "arabic/*.py", "files/**/*.py", "scoring/*.py"]
_PROGRAM += ["hosting/__init__.py", "hosting/program.py"]

_Members = Mapping[str, "str | Path | Callable[[IO[bytes]], None] | _Members"]
"""A zip's files: each as text, a file to copy, a function that writes it, or a further zip."""


def test_inputs_beside(bundle: Path) -> Path:
    """Codabench shows every phase's files from the first day, so these are attached later."""
    return bundle.with_name(f"{bundle.stem}.test-inputs.zip")


def write_bundle(
    task: Task, competition: Competition, out: Path, *, terms: str | None, logo: Path | None
) -> None:
    if task.dev is None or task.gold is None:
        raise InputError(
            f"{task.train.name}: a bundle needs a dev file and the test gold beside it"
        )
    train, dev, test = (
        read_entries(each, ["gloss", "word", "arword"])
        for each in (task.train, task.dev, task.gold)
    )
    _check_splits(train, dev, test)
    logo_name = f"logo{logo.suffix.lower() if logo else '.png'}"
    description = describe(competition, task.language, test.vectors, logo_name)
    texts = Environment(
        loader=PackageLoader(__package__, "pages"),
        undefined=StrictUndefined,
        keep_trailing_newline=True,
    )
    texts.globals.update(task=task, competition=competition, train=train, dev=dev, test=test)

    def page(name: str) -> str:
        return texts.get_template(name).render()

    bundle: _Members = {
        "competition.yaml": yaml.safe_dump(description, sort_keys=False),
        logo_name: logo or _PAGES / "logo.png",
        "pages/terms.md": terms or page("terms.md"),
        **{f"pages/{name}.md": page(f"{name}.md") for name in map(str.lower, PAGES)},
        "scoring_program.zip": dict(program_files()),
        "practice/public_data.zip": {
            "train.json": partial(copy_items, task.train, train),
            "dev.json": partial(copy_items, task.dev, dev),
        },
        "practice/starting_kit.zip": {
            "README.md": page("starting_kit.md"),
            "make_upload.py": page("make_upload.py.jinja"),
            "sample_upload.zip": {"predictions.json": partial(dump_entries, _constant(train, dev))},
        },
        **{
            f"{phase}/reference_data.zip": {"gold.json": partial(dump_entries, _answers(split))}
            for phase, split in zip(PHASES, (dev, test), strict=True)
        },
    }
    glosses = replace(test, vectors={}, texts={"gloss": test.glosses})
    zips = {out: bundle, test_inputs_beside(out): {"test.json": partial(dump_entries, glosses)}}

    # The work is done in files without a name, of which a kill leaves nothing.
    with naming_full_disk(out.resolve()), ExitStack() as stack, all_or_nothing() as outputs:
        files = {path: stack.enter_context(tempfile.TemporaryFile(dir=out.parent)) for path in zips}
        for path, members in zips.items():
            _zip(members, files[path])
        for path, file in files.items():
            file.seek(0)
            with outputs.draft(path, NEW_FILE).open("wb") as draft:
                shutil.copyfileobj(file, draft)


def _check_splits(train: Entries, dev: Entries, test: Entries) -> None:
    for split in (dev, test):
        Gold([split])
    for public in (train, dev):
        if public.language != test.language or test.dimensions.items() - public.dimensions.items():
            raise InputError(f"{public.source} and {test.source}: their language or targets differ")


def _answers(split: Entries) -> Entries:
    """With the headwords, so that the platform scores ranked words as `codwoe score` does."""
    return replace(split, texts={"word": split.headwords} if all(split.headwords) else {})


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


def _zip(members: _Members, stream: IO[bytes]) -> None:
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            if isinstance(content, str):
                archive.writestr(name, content)
            elif isinstance(content, Path):
                archive.writestr(name, content.read_bytes())
            elif isinstance(content, Mapping):
                _zip(content, inner := io.BytesIO())
                archive.writestr(name, inner.getbuffer(), zipfile.ZIP_STORED)
            else:
                with archive.open(name, "w", force_zip64=True) as member:
                    content(member)
