"""The systems that the ranker is set against: as published, and all on one encoder."""

import json
import os
import shutil
from pathlib import Path

from benchmarks.measuring import CODWOE
from benchmarks.systems import MINILM, TEAMS, WORDNET, call
from codwoe_kit import Result, score
from codwoe_kit.files.output.atomic import atomic_write, write_json
from codwoe_kit.files.teams import UPLOAD
from codwoe_kit.runs.task_data import TaskData
from codwoe_kit.tracks.common.tasks import find_task

Scores = dict[str, float]

ONE_ENCODER: dict[tuple[str, str], dict[str, object]] = {
    ("cross-lingual", "qamosy"): {},
    ("arabic", "qamosy"): {},
    ("cross-lingual", "abed"): {"synonyms": WORDNET, "patience": 2, "epochs": 10},
    ("arabic", "abed"): {"epochs": 4, "patience": 2},
}


def as_published(task: str) -> dict[str, Path]:
    return {name: Path("runs", task, name) for on, name in TEAMS if on == task}


def on_one_encoder(task: str) -> dict[str, Path]:
    """Trained now if need be. The baseline and uwb have no encoder, and stay as they are."""
    folders = as_published(task)
    for name in ("qamosy", "abed", "rosetta-stone"):
        folder = folders[name] = Path("runs", task, "one-encoder", name)
        if (folder / UPLOAD).exists():
            continue
        if name == "rosetta-stone":
            test = find_task(Path("tasks", task)).test
            assert test
            options = ["--input", str(test.path), "--out", str(folder / UPLOAD)]
            call([CODWOE, "predict", _first_member(), *options])
        else:
            settings = {"encoder": MINILM, **ONE_ENCODER[task, name]}
            options = ["--task", f"tasks/{task}", *(f"--set={k}={v}" for k, v in settings.items())]
            call([CODWOE, "run", name, *options, "--out", folder])
    return folders


def test_results(folders: dict[str, Path], splits: TaskData, target: str) -> dict[str, Result]:
    scores = {name: score(folder / UPLOAD, splits.gold) for name, folder in folders.items()}
    return {name: r for name, each in scores.items() for r in each.results if r.target == target}


def dev_scores(folders: dict[str, Path], target: str) -> dict[str, Scores]:
    """What each system that was trained on the task recorded for what it kept."""
    found = {}
    for name, folder in folders.items():
        if (path := folder / "model/ensemble.json").exists():
            saved = json.loads(path.read_bytes())
            tried, chosen = saved["dev"][target], saved["chosen"][target]
            found[name] = next(each for each in tried if each["members"] == chosen)
        for part, suffix in ((target, ""), ("network", f"_{target}")):
            if (path := folder / f"model/{part}.history.json").exists():
                saved = json.loads(path.read_bytes())
                kept = saved["epochs"][saved["kept_epoch"] - 1]
                found[name] = {key: kept[key + suffix] for key in ("rnk", "MSE", "cos")}
    return found


def _first_member() -> Path:
    """The Arabic ensemble's first member is that encoder, trained alone."""
    folder = Path("runs/arabic/one-encoder/rosetta-stone/model")
    if not folder.exists():
        with atomic_write(folder) as draft:
            shutil.copytree("runs/arabic/rosetta-stone/model", draft, copy_function=os.link)
            saved = json.loads((draft / "ensemble.json").read_bytes())
            chosen = {target: ["member-1"] for target in saved["chosen"]}
            write_json(draft / "ensemble.json", saved | {"chosen": chosen})
    return folder
