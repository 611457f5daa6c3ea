"""Writes tasks as one competition bundle for Codabench, and their test inputs beside that."""

import io
import shutil
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from codwoe_kit.files.items.writing import dump_entries
from codwoe_kit.files.output.atomic import naming_full_disk
from codwoe_kit.files.output.ownership import NEW_FILE, all_or_nothing
from codwoe_kit.hosting.competition import PAGES, Competition, describe
from codwoe_kit.hosting.program import ON_PLATFORM
from codwoe_kit.hosting.subtasks import Subtask
from codwoe_kit.hosting.wheel import WHEEL, wheel_files
from codwoe_kit.leaderboard.text_tables import Cell, Heading, TextTable, escape_markdown
from codwoe_kit.scoring.report import score_rows
from codwoe_kit.scoring.results import Result, Scores
from codwoe_kit.shipped import PACKAGE, shipped
from codwoe_kit.tracks.common.gold import Gold
from codwoe_kit.tracks.common.scoring import score, score_checked
from codwoe_kit.tracks.common.uploads import Submission

_PAGES = Path(__file__).with_name("pages")
_PROGRAM = ["*.py", "arabic/*.py", "files/**/*.py", "scoring/**/*.py", "tracks/**/*.py"]
_PROGRAM += ["hosting/__init__.py", "hosting/program.py"]

_Members = Mapping[str, "str | Path | Callable[[IO[bytes]], None] | _Members"]
"""A zip's files: each as text, a file to copy, a function that writes it, or a further zip."""


def test_inputs_beside(bundle: Path) -> Path:
    """Codabench shows every phase's files from the first day, so these are attached later."""
    return bundle.with_name(f"{bundle.stem}.test-inputs.zip")


def write_bundle(
    subtasks: Sequence[Subtask],
    competition: Competition,
    out: Path,
    baselines: Sequence[tuple[str, Path]],
) -> None:
    """`baselines` are names, each with its predictions for a dev split."""
    logo = competition.logo or _PAGES / "logo.png"
    logo_name = f"logo{logo.suffix.lower()}"
    samples = {f"{each.folder}predictions.json": each.sample for each in subtasks}
    loader = PackageLoader(__package__, "pages")
    texts = Environment(loader=loader, undefined=StrictUndefined, keep_trailing_newline=True)
    texts.trim_blocks, texts.filters["text"] = True, escape_markdown
    texts.globals.update(competition=competition, subtasks=subtasks, several=len(subtasks) > 1)
    texts.globals.update(tracks=list(dict.fromkeys(each.track for each in subtasks)), wheel=WHEEL)
    texts.globals.update(dev_scores=_dev_scores(subtasks, baselines))

    def page(name: str) -> str:
        return texts.get_template(name).render()

    description = describe(competition, subtasks, logo_name)
    bundle: _Members = {
        "competition.yaml": yaml.safe_dump(description, sort_keys=False),
        logo_name: logo,
        "pages/terms.md": competition.terms or page("terms.md"),
        **{f"pages/{name}.md": page(f"{name}.md") for name in map(str.lower, PAGES)},
        "scoring_program.zip": dict(program_files()),
        "practice/public_data.zip": {k: v for s in subtasks for k, v in s.public_files().items()},
        "practice/starting_kit.zip": {
            "README.md": page("starting_kit.md"),
            **{name: page(f"{name}.jinja") for name in ("make_upload.py", "score_dev.py")},
            "sample_upload.zip": {name: partial(dump_entries, s) for name, s in samples.items()},
            WHEEL: wheel_files(),
        },
        "practice/reference_data.zip": {
            f"{s.folder}gold.json": s.secret_file(s.dev) for s in subtasks
        },
        "test/reference_data.zip": {
            f"{s.folder}gold.json": s.secret_file(s.test) for s in subtasks
        },
    }
    questions = {
        f"{each.folder}test.json": partial(dump_entries, each.test.only(each.track.public))
        for each in subtasks
    }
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


def _dev_scores(subtasks: Sequence[Subtask], baselines: Sequence[tuple[str, Path]]) -> list[str]:
    """As Markdown tables: the baselines', and the sample upload's."""
    places = (f"{each.test.part}/dev.json" for each in subtasks)  # their folders name them
    gold = Gold(replace(s.dev, source=place) for s, place in zip(subtasks, places, strict=True))
    samples = [replace(s.sample, subtask=s.test.subtask) for s in subtasks]
    results: dict[str, list[Result]] = defaultdict(list)
    for name, path in baselines:
        results[name] += score(path, gold, metrics=ON_PLATFORM).results
    results["sample upload"] += score_checked(Submission(samples, ()), gold, ON_PLATFORM).results
    scores = {name: Scores(each, "", ()) for name, each in results.items()}
    tables = []
    for _, rows in score_rows(scores, "system"):
        cells = [list(map(Cell, row.values())) for row in rows]
        tables.append(TextTable(list(map(Heading, rows[0])), cells).as_markdown())
    return tables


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
