"""Scores a folder of teams' uploads. They are only ever read as data."""

import logging
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path

from threadpoolctl import threadpool_limits

from codwoe_kit.errors import InputError, listed, shown
from codwoe_kit.files.sources import SUFFIXES
from codwoe_kit.files.teams import is_own_file, read_note
from codwoe_kit.launch import cores_to_fork_on
from codwoe_kit.leaderboard.field import Entry, Field, Refusal
from codwoe_kit.scoring.gold import Gold
from codwoe_kit.scoring.scores import Scores, read_both, score_checked, score_constant, signature

log = logging.getLogger(__name__)

REFERENCE = "mean vector"

_MAX_WORKERS = 4
_shared: list[Gold] = []
"""A worker's gold."""


def find_uploads(
    folder: Path, task: str | None, likely_task: str, *, skip: Path
) -> list[tuple[str, Path]]:
    """Each upload with its team, which is empty for a file in no team's folder.

    Without `task`, those directly in the teams' folders or, if there are none, `likely_task`'s.
    """
    teams = [
        path for path in _visible(folder) if path.is_dir() and path.resolve() != skip.resolve()
    ]
    direct, nested = (
        [(team.name, path) for team in teams for path in _files(team / name)]
        for name in ("", task or likely_task)
    )
    found, passed_over = (nested, direct) if task or not direct else (direct, nested)
    if not found:
        others = sorted({path.name for team in teams for path in _visible(team) if _files(path)})
        hint = f"; --task can be {listed(others)}" if others else ""
        where = f"<team>/{shown(task)}/" if task else "<team>/"
        raise InputError(f"{folder}: no JSON or zip upload in any {where}{hint}")
    if passed_over:
        names = listed((path.relative_to(folder) for _, path in passed_over), 3)
        log.info(f"note: not counted {'with' if task else 'without'} --task: {names}")
    return found + [("", path) for path in _files(folder)]


def score_uploads(folder: Path, uploads: Sequence[tuple[str, Path]], gold: Gold) -> Field:
    gold.require_vectors(gold.entries)
    gold.prepare()
    entries: list[Entry] = []
    refused = []
    jobs = [(folder / team if team else None, path) for team, path in uploads]
    for (team, path), outcome in zip(uploads, _outcomes(jobs, gold), strict=True):
        names = shown(team, 255), shown(path.name, 255)
        if isinstance(outcome, str):
            refused.append(Refusal(*names, outcome))
        else:
            entries += _entries(*names, outcome, read_note(folder / team, path))
    languages = {entry.event[0] for entry in entries} or set(gold.entries)
    references = {
        entry.event: entry
        for language in languages
        for entry in _entries(REFERENCE, "", score_constant(gold.entries[language], gold))
    }
    units = {event: gold.units(*event) for event in references}
    return Field(entries, refused, signature(gold, languages), references, units)


def _visible(folder: Path) -> list[Path]:
    """In natural order: run2 before run10."""

    def natural(path: Path) -> tuple[list[object], str]:
        parts = re.split(r"([0-9]+)", path.stem.casefold())
        return [int(part) if n % 2 else part for n, part in enumerate(parts)], path.name

    paths = (p for p in folder.iterdir() if not p.name.startswith(".") and p.name != "__MACOSX")
    return sorted(paths, key=natural)


def _files(folder: Path) -> list[Path]:
    paths = _visible(folder) if folder.is_dir() else []
    return [
        path for path in paths if path.suffix.lower() in {*SUFFIXES, ".zip"} and not path.is_dir()
    ]


def _entries(team: str, upload: str, scores: Scores, note: str = "") -> Iterator[Entry]:
    for result in scores.results:
        event = result.language, result.target
        yield Entry(team, upload, event, result.means, result.per_item, note)


def _outcomes(jobs: Sequence[tuple[Path | None, Path]], gold: Gold) -> list[Scores | str]:
    """On Linux in forked workers, which share the prepared gold and take one core each."""
    cores = cores_to_fork_on()
    large = sum(path.stat().st_size for _, path in jobs if path.exists()) > 2**24
    workers = min(cores, len(jobs), _MAX_WORKERS) if large else 1
    if workers == 1:
        return [_outcome(*job, gold) for job in jobs]
    with ProcessPoolExecutor(
        workers, get_context("fork"), _adopt, (gold, cores // workers)
    ) as pool:
        return list(pool.map(_work, jobs))


def _adopt(gold: Gold, threads: int) -> None:
    _shared.append(gold)
    threadpool_limits(threads)


def _work(job: tuple[Path | None, Path]) -> Scores | str:
    return _outcome(*job, _shared[0])


def _outcome(team: Path | None, path: Path, gold: Gold) -> Scores | str:
    """The scores, or a reason fit to publish: it names no folder of the organiser's."""
    if team is None:
        return "is in no team's folder"
    if not is_own_file(path, team):
        return "is not a file in the team's folder, but a link or the like"
    try:
        upload, _ = read_both(path, gold)
    except InputError as error:
        return "; ".join(error.problems).replace(shown(path, 500), shown(path.name, 255))
    files = [replace(file, ranked=None) for file in upload.files if file.vectors]
    if not files:
        return "holds only ranked words, and the board ranks vectors"
    return score_checked(replace(upload, files=files), gold)
