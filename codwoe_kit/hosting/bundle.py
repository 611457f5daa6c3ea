"""Writes a task as a competition bundle for Codabench, and its test inputs beside that."""

import io
import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import IO, Any

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from codwoe_kit.errors import InputError
from codwoe_kit.files.candidates import CANDIDATES_FILE, candidates_as_json, read_candidates
from codwoe_kit.files.items.entries import Entries
from codwoe_kit.files.items.writing import copy_items, dump_entries
from codwoe_kit.files.output.atomic import naming_full_disk
from codwoe_kit.files.output.ownership import NEW_FILE, all_or_nothing
from codwoe_kit.hosting.competition import PAGES, PHASES, Competition, describe
from codwoe_kit.shipped import PACKAGE, shipped
from codwoe_kit.tracks import scoring_tracks, track_of
from codwoe_kit.tracks.common.gold import Gold
from codwoe_kit.tracks.common.splits import read_split
from codwoe_kit.tracks.common.tasks import Task

_PAGES = Path(__file__).with_name("pages")
_PROGRAM = ["*.py", "arabic/*.py", "files/**/*.py", "scoring/*.py", "tracks/**/*.py"]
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
        raise InputError(f"{task.train.name}: a bundle needs dev and the test gold beside it")
    track = task.track
    train, dev, test = (read_split(s, (), track.public) for s in (task.train, task.dev, task.gold))
    _check_splits(train, dev, test)
    targets = track.targets(test.dimensions)
    secret = [key for each in scoring_tracks(test) for key in each.secret]
    reference = track.reference(train, len(dev))
    sample = dev.with_columns({target: reference[target] for target in targets})
    public: dict[str, Any] = {
        f"{name}.json": partial(copy_items, source, split)
        for name, source, split in (("train", task.train, train), ("dev", task.dev, dev))
    }
    if track.candidates:
        listed = read_candidates(task.candidates) or track.candidates([train, dev, test])
        public[CANDIDATES_FILE] = candidates_as_json(listed)
    logo_name = f"logo{logo.suffix.lower() if logo else '.png'}"
    description = describe(competition, track, task.language, targets, logo_name)
    loader = PackageLoader(__package__, "pages")
    texts = Environment(loader=loader, undefined=StrictUndefined, keep_trailing_newline=True)
    texts.globals.update(task=task, competition=competition, train=train, dev=dev, test=test)
    texts.globals.update(track=track, wording=track.wording, targets=targets)

    def page(name: str) -> str:
        return texts.get_template(name).render()

    bundle: _Members = {
        "competition.yaml": yaml.safe_dump(description, sort_keys=False),
        logo_name: logo or _PAGES / "logo.png",
        "pages/terms.md": terms or page("terms.md"),
        **{f"pages/{name}.md": page(f"{name}.md") for name in map(str.lower, PAGES)},
        "scoring_program.zip": dict(program_files()),
        "practice/public_data.zip": public,
        "practice/starting_kit.zip": {
            "README.md": page("starting_kit.md"),
            "make_upload.py": page("make_upload.py.jinja"),
            "sample_upload.zip": {"predictions.json": partial(dump_entries, sample)},
        },
        **{
            f"{phase}/reference_data.zip": {"gold.json": partial(dump_entries, split.only(secret))}
            for phase, split in zip(PHASES, (dev, test), strict=True)
        },
    }
    questions = {"test.json": partial(dump_entries, test.only(track.public))}
    zips = {out: bundle, test_inputs_beside(out): questions}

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
        alike = public.language == test.language and track_of(public) is track_of(test)
        if not alike or test.dimensions.items() - public.dimensions.items():
            raise InputError(
                f"{public.source} and {test.source}: their language, track or targets differ"
            )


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
