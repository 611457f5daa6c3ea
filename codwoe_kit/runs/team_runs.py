"""One team's turn in `codwoe submissions`.

A team with code of its own gets a process of its own. What that code does to modules, to the
data or to the process itself then reaches no other team.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from multiprocessing import get_context, parent_process
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeVar, cast

from codwoe_kit.errors import InputError, log
from codwoe_kit.files.teams import UPLOAD
from codwoe_kit.launch import follow_parent, is_main_process, start_logging
from codwoe_kit.runs.pipeline import copy_to_team, is_finished, run
from codwoe_kit.runs.recipes import Recipe, has_own_code, load_recipe
from codwoe_kit.runs.task_data import TaskData, read_task
from codwoe_kit.runs.team_copy import TeamCopy
from codwoe_kit.tracks.common.tasks import Task

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class TeamRun:
    folder: Path
    task: Task
    targets: Sequence[str]
    out: Path
    settings: Mapping[str, str]
    offered: Mapping[str, str]
    """Settings that apply only if the team's system has them."""
    overwrite: bool

    @property
    def team(self) -> str:
        return self.folder.name

    def setting_names(self) -> set[str]:
        own_code = has_own_code(self.folder)
        return _in_own_process(self._setting_names) if own_code else self._setting_names()

    def finish(self, splits: TaskData) -> Path:
        """Run the system unless that is done, and hand in its upload."""
        TeamCopy(self.folder / self.task.name, self.out).check()
        return _in_own_process(self._finish) if has_own_code(self.folder) else self._finish(splits)

    def _recipe(self) -> Recipe:
        return load_recipe(
            str(self.folder.absolute()), self.task.subtask, self.settings, self.offered
        )

    def _setting_names(self) -> set[str]:
        return set(asdict(self._recipe().settings))

    def _finish(self, splits: TaskData | None = None) -> Path:
        recipe, team_folder = self._recipe(), self.folder / self.task.name
        splits = splits or read_task(self.task, self.targets)
        if self.overwrite or not is_finished(recipe, splits, self.out):
            log.info(f"{self.team}: running")
            run(recipe, splits, self.out, overwrite=self.overwrite, team_folder=team_folder)
        elif is_main_process():
            log.info(f"{self.team}: already finished")
            copy_to_team(self.out, team_folder)
        return team_folder / UPLOAD


def _in_own_process(work: Callable[[], _Result]) -> _Result:
    context = get_context("spawn")
    answers, answer = context.Pipe(duplex=False)
    process = context.Process(target=_answer, args=(work, answer))
    process.start()
    answer.close()
    try:
        outcome = answers.recv()
        process.join(10)
    except EOFError:
        process.join()
        outcome = InputError(f"its process ended early, with the status {process.exitcode}")
    finally:
        process.kill()
        answers.close()
    if isinstance(outcome, InputError):
        raise outcome
    return cast(_Result, outcome)


def _answer(work: Callable[[], Any], answer: "Connection[Any, Any]") -> None:
    if parent := parent_process():
        follow_parent(parent.join)
    start_logging()
    try:
        answer.send(work())
    except InputError as error:
        answer.send(error)
    except (OSError, MemoryError) as error:
        answer.send(InputError(str(error) or "out of memory"))
