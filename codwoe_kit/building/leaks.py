"""Refuses tasks whose public files would give test answers away."""

from collections.abc import Sequence
from pathlib import Path

from codwoe_kit.building.audit import COPIES, Audit, audit_splits
from codwoe_kit.building.subtasks import find_overlaps, read_splits
from codwoe_kit.errors import InputError, listed, log_note, plural
from codwoe_kit.files.items.entries import VECTORS
from codwoe_kit.tracks.common.tasks import Task, describe


def refuse_leaks(tasks: Sequence[Task]) -> None:
    """Each task alone, and then all of them as one competition."""
    names = [str(Path(task.train.name).parent) for task in tasks]
    if len(set(names)) < len(names):  # official files keep several tasks in one folder
        names = [task.train.name for task in tasks]
    splits = [read_splits(task) for task in tasks]
    for name, task, own in zip(names, tasks, splits, strict=True):
        _refuse_own_leaks(name, task, audit_splits(task, own))
    leaks = [o for o in find_overlaps(names, tasks, splits) if o.split == "test" and o.count]
    if not leaks:
        return
    advice = "Build each further task with --split-like for every earlier one"
    if any(each.other_split == "test" for each in leaks):
        advice += ", and both tracks of one dictionary at once, with --track both"
    raise InputError(
        f"the tasks give each other's test answers away. {advice}; "
        "--allow-leaks publishes them as they are:",
        *(
            f"{each.task}: {each.kind} also in the {each.other_split} of {each.other_task} "
            f"({_such_as(each.count, each.examples)})"
            for each in leaks
        ),
    )


def _refuse_own_leaks(name: str, task: Task, audit: Audit) -> None:
    """A copied item always is one. So is all that a task was built to keep apart."""
    splits, leaks = describe(Path(task.train.path).parent).get("splits"), []
    for each in audit.leaks_of_test():
        text = f"{each.check} ({_such_as(each.count, each.examples)})"
        vector = " vector also in " in each.check and VECTORS in task.track.secret
        if (
            splits == "leak-free"
            or each.check.startswith(COPIES)
            or (vector and splits != "random")
        ):
            leaks.append(text)
        else:
            log_note(text)
    if leaks:
        raise InputError(
            f"{name}: train or dev gives test answers away. Build it anew, or remove those "
            "items; --allow-leaks publishes it as it is:",
            *leaks,
        )


def _such_as(count: int, ids: Sequence[str]) -> str:
    return f"{plural(count, 'test item')}, such as {listed(ids)}"
