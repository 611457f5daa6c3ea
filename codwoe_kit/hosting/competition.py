"""Describes a competition as Codabench's `competition.yaml` does."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from codwoe_kit.errors import InputError
from codwoe_kit.hosting.subtasks import Subtask

IMAGE = "codalab/codalab-legacy:py312"
PAGES = ("Overview", "Data", "Evaluation")
PHASES = ("practice", "test")

_LONGEST_KEY = 36
_LONGEST_TITLE = 256


@dataclass(frozen=True)
class Competition:
    title: str
    start: date
    test_start: date
    end: date
    """The last day of the test phase."""
    test_uploads: int = 1
    """Above 1, a team can delete an earlier upload to regain it, and so upload without limit."""
    terms: str | None = None
    logo: Path | None = None

    def __post_init__(self) -> None:
        if not self.start < self.test_start <= self.end:
            raise InputError(
                f"the dates are out of order: --start {self.start}, "
                f"--test-start {self.test_start}, --end {self.end}"
            )
        if not 0 < len(self.title.strip()) <= _LONGEST_TITLE:
            raise InputError(f"the title must have 1 to {_LONGEST_TITLE} characters")


def describe(competition: Competition, subtasks: Sequence[Subtask], logo: str) -> dict[str, Any]:
    practice = {
        "description": "Scored on the dev split, whose answers are public. It does not count.",
        "start": f"{competition.start} 00:00:00",
        "end": f"{competition.test_start - timedelta(days=1)} 23:59:59",
        "max_submissions": 1000,
        "max_submissions_per_day": 50,
        **{part: f"practice/{part}.zip" for part in ("public_data", "starting_kit")},
    }
    test = {
        "description": "Scored on the test split. A refused upload does not use up a try.",
        "start": f"{competition.test_start} 00:00:00",
        "end": f"{competition.end} 23:59:59",
        "max_submissions": competition.test_uploads,
        "max_submissions_per_day": competition.test_uploads,
        "hide_score_output": True,
        "hide_output": False,  # it would hide the logs too, and with them the reason for a refusal
    }
    return {
        "version": 2,
        "title": competition.title,
        "description": " ".join(dict.fromkeys(each.track.wording.task for each in subtasks)),
        "image": logo,
        "terms": "pages/terms.md",
        "docker_image": IMAGE,
        "registration_auto_approve": False,  # or one team probes the gold from many accounts
        "enable_detailed_results": True,
        "show_detailed_results_in_leaderboard": False,
        "make_programs_available": False,
        "make_input_data_available": False,
        "can_participants_make_submissions_public": False,
        "pages": [{"title": title, "file": f"pages/{title.lower()}.md"} for title in PAGES],
        "tasks": [
            {
                "index": index,
                "name": name.title(),
                "description": f"The {name} phase's items.",
                "scoring_program": "scoring_program.zip",
                "reference_data": f"{name}/reference_data.zip",
            }
            for index, name in enumerate(PHASES)
        ],
        "phases": [
            {"index": index, "name": name.title(), "tasks": [index], "execution_time_limit": 600}
            | settings
            for index, (name, settings) in enumerate(zip(PHASES, (practice, test), strict=True))
        ],
        "leaderboards": [
            {
                "title": "Results",
                "key": "results",
                "hidden": True,
                "submission_rule": "Force_Last",
                "primary_index": 0,
                "columns": _columns(subtasks),
            }
        ],
    }


def _columns(subtasks: Sequence[Subtask]) -> list[dict[str, Any]]:
    columns: list[dict[str, Any]] = []
    for subtask in subtasks:
        track, part, targets = subtask.track, subtask.test.part, subtask.targets
        every = dict.fromkeys([*track.deciding, *track.default_metrics])
        metrics = [m for m in every if not m.needs_model and not track.left_out(subtask.test, [m])]
        own = [
            {
                "title": f"{metric.title} ({track.key_ending(part, target).replace('_', ' ', 1)})",
                "key": f"{metric.key}_{track.key_ending(part, target)}",
                "sorting": "asc" if metric.lower_is_better else "desc",
            }
            for metric in metrics
            for target in targets
        ]
        if len(targets) > 1:  # a first column that an upload of any one target fills
            first, start = track.deciding[0], len(columns) + 1
            title = f"best {first.title} {part if subtasks[1:] else ''}".strip()
            best = own[0] | {"title": title, "key": title.replace(" ", "_")}
            best["computation"] = "min" if first.lower_is_better else "max"
            indexes = [str(start + n) for n in range(len(targets))]
            columns.append(best | {"computation_indexes": indexes})
        columns += own
    if long := [c["key"] for c in columns if max(len(c["key"]), len(c["title"])) > _LONGEST_KEY]:
        raise InputError(
            f"Codabench allows {_LONGEST_KEY} characters in a score's key, which '{long[-1]}' "
            "exceeds; give the target, or a subtask's folder, a shorter name"
        )
    return [column | {"index": index, "precision": 6} for index, column in enumerate(columns)]
