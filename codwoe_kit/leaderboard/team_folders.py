"""Finds the teams' uploads in a folder, and accounts for all else that it holds."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from codwoe_kit.arabic.word_keys import visible
from codwoe_kit.errors import InputError, listed, safe_excerpt
from codwoe_kit.files import limits
from codwoe_kit.files.archives import COMPRESSIONS, format_suffix
from codwoe_kit.files.output.atomic import PARTIAL
from codwoe_kit.files.output.ownership import RECORD
from codwoe_kit.files.sources import SUFFIXES
from codwoe_kit.files.teams import NOTE, RECIPE, SYSTEM, UPLOAD, is_own_file, read_note
from codwoe_kit.leaderboard.scored_uploads import FoundUploads, Refusal

_LITTER = re.compile(
    rf"__MACOSX|__pycache__|\.DS_Store|\._.*|\.git.*|\.ipynb_checkpoints|Thumbs\.db"
    rf"|desktop\.ini|{re.escape(RECORD)}|{re.escape(PARTIAL)}.*"
)
_FORMAT = re.compile(r"(?:\.(?:[a-z]+|bz2))+$")
_ELSEWHERE = "seems to be another task's folder; if it is not, move its uploads out of it"
_UPLOADS = {*SUFFIXES, *COMPRESSIONS, ".zip", ".tar", ".7z", ".rar", ".npy", ".npz"}
_TEAMS_OWN = {NOTE, RECIPE, SYSTEM}
_COPY_OF_A_RUN = (UPLOAD, NOTE)


@dataclass(frozen=True)
class TeamFile:
    team: Path
    path: Path
    elsewhere: bool = False
    """In a subfolder that seems to be another task's."""
    home: str = ""
    """The task's subfolder, if all the team's files are in it."""

    @property
    def name(self) -> str:
        """Its path in the team's folder, or in `home`."""
        return safe_excerpt(self.path.relative_to(self.team / self.home).as_posix(), 255)

    @property
    def team_name(self) -> str:
        return _name_of(self.team)

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0

    @property
    def note(self) -> str:
        return read_note(self.team, self.path)

    def why_unused(self, refusal: str) -> str | None:
        if self.elsewhere:
            return "is no upload for this task"
        return None if {format_suffix(self.path), self.path.suffix.lower()} & _UPLOADS else refusal

    def on_disk(self) -> AbstractContextManager[Path]:
        if is_own_file(self.path, self.team):
            return nullcontext(self.path)
        raise InputError(
            "is not a file in the team's folder, but a link, a hidden folder or the like"
        )


def find_uploads(
    folder: Path, task: str | None, likely: Sequence[str], own: set[Path], *, ids_tell: bool
) -> FoundUploads:
    """With `task`, each team's subfolder of that name; else all but other tasks' subfolders.

    `own` are the leaderboard's own outputs, resolved. If `ids_tell`, no other task has the gold's
    ids, so every subfolder can be tried.
    """
    found = FoundUploads([], [], [])
    teams = []
    for path in _entries(folder):
        if path.resolve() in own:
            continue
        if not path.is_dir():
            found.passed_over.append(Refusal("", _name_of(path), "is in no team's folder"))
        elif path.name.startswith(".") and (path / "pyvenv.cfg").exists():
            found.passed_over.append(Refusal("", _name_of(path), "is no team's folder"))
        elif not any(each.parent == path.resolve() for each in own) or any(_files(path, own)):
            teams.append(path)
    other_tasks = set() if task else _other_tasks(teams, {*likely})
    for team in teams:
        name, files = _name_of(team), list[TeamFile]()
        for file in _files(team, own):
            if len(files) == limits.FILES:
                reason = f"only the first {limits.FILES:,} files of its folder are read"
                found.refused.append(Refusal(name, "", reason))
                break
            files.append(TeamFile(team, file, not _is_for(file, team, task, other_tasks)))
        tried = [each for each in files if not each.elsewhere or (ids_tell and not task)]
        untried = (each.path.relative_to(team).parts[0] for each in set(files) - set(tried))
        for top in sorted(set(untried)):
            reason = f"is outside {safe_excerpt(task)}/" if task else _ELSEWHERE
            found.passed_over.append(Refusal(name, safe_excerpt(top, 255), reason))
        if not files:
            found.passed_over.append(Refusal(name, "", "has no upload"))
        home = task or likely[0]
        at_home = all(team / home in each.path.parents for each in tried)
        found.files.extend(replace(each, home=home if at_home else "") for each in tried)
    if not found.files:
        others = sorted({each.name for team in teams for each in _entries(team) if each.is_dir()})
        hint = f"; --task can be {listed(others)}" if others else ""
        where = f"<team>/{safe_excerpt(task)}/" if task else "<team>/"
        raise InputError(f"{folder}: no upload in any {where}{hint}")
    return found


def natural_order(name: str) -> list[object]:
    """run2 before run10, whatever their formats. Text and numbers take turns in it."""
    parts = re.split(r"([0-9]{1,100})", _FORMAT.sub("", name.casefold()))
    return [int(part) if n % 2 else part for n, part in enumerate(parts)]


def _name_of(team: Path) -> str:
    return safe_excerpt(visible(team.name) or team.name, 255)


def _is_for(file: Path, team: Path, task: str | None, other_tasks: set[str]) -> bool:
    if task:
        return file.is_relative_to(team / task)
    top, *below = file.relative_to(team).parts
    return not below or top not in other_tasks


def _other_tasks(teams: list[Path], tasks: set[str]) -> set[str]:
    """The subfolders that stand beside these tasks', or that `codwoe run` copied an upload to."""
    return {
        each.name
        for team in teams
        for each in _entries(team)
        if each.is_dir()
        and (
            any((team / task).is_dir() for task in tasks)
            or all((each / name).is_file() for name in _COPY_OF_A_RUN)
        )
    } - tasks


def _entries(folder: Path) -> list[Path]:
    paths = (path for path in folder.iterdir() if not _LITTER.fullmatch(path.name))
    return sorted(paths, key=lambda path: (natural_order(path.name), path.name))


def _files(folder: Path, own: set[Path], depth: int = 0) -> Iterator[Path]:
    """A folder that is not entered, being hidden, a link or unreadable, counts as one file."""
    for path in _entries(folder):
        plain = path.is_dir() and not path.is_symlink() and not path.name.startswith(".")
        if plain and depth < limits.NESTING and os.access(path, os.R_OK | os.X_OK):
            yield from _files(path, own, depth + 1)
        elif path.name not in _TEAMS_OWN and Path(os.path.realpath(path)) not in own:
            yield path
