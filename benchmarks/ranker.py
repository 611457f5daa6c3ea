"""Sets our ranker against the best other system on dev: three seeds, an ablation and a plot.

Run `make benchmark-systems` first. One training goes through the command and is timed. The
rest reuse its encoded texts, and one mixer serves both recipes, which differ only in its `care`.
"""

import json
import re
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from matplotlib.figure import Figure

from benchmarks.measuring import CODWOE, Rows, print_table
from benchmarks.systems import TEAMS, call
from codwoe_kit import score
from codwoe_kit.files.columns import Vectors
from codwoe_kit.files.output import write_json
from codwoe_kit.files.tasks import Task, find_task
from codwoe_kit.systems import ranker
from codwoe_kit.systems.ranker.estimates import Evidence
from codwoe_kit.systems.ranker.fitting import fit_estimates, mixer_vectors
from codwoe_kit.systems.ranker.mixer import Mixer
from codwoe_kit.systems.ranker.space import Space
from codwoe_kit.systems.ranker.trading import choose_care, mix, train_mixer
from codwoe_kit.systems.runs import read_training

TASKS = ("cross-lingual", "arabic")
RECIPES = ("ranker", "ranker-rank-only")
SHOWN = ("rnk", "MSE", "cos")
MARKS = {"ranker": "C0o", "ranker-rank-only": "C1D", "transformer": "C2s", "qamosy": "C3^"}
MARKS |= {"rosetta-stone": "C4v", "abed": "C5P"}
CACHE = "runs/encoded"
SEEDS = (0, 1, 2)
CARES = np.linspace(0, 1, 11)
ABLATIONS = {
    "all": "^$",
    "without the second encoder's regression": "encoder 2",
    "without word pieces": "pieces",
    "without neighbours": "neighbours",
    "without the regressions that play down fallback items": "#1",
}
"""What the names of the estimates that each leaves out contain."""


@dataclass(frozen=True, eq=False)
class Trial:
    """One seed's estimates for one target."""

    target: str
    vectors: Vectors
    dev_vectors: Vectors
    settings: ranker.Settings
    space: Space
    held_out: Evidence
    on_dev: Evidence

    def learn(self, left_out: str = "^$") -> Mixer:
        evidence, vectors = without(self.held_out, left_out), {self.target: self.vectors}
        with tempfile.TemporaryDirectory() as scratch:
            return train_mixer(self.space, evidence, vectors, self.settings, Path(scratch, "c"))[0]

    def judge(self, predicted: Vectors) -> dict[str, float]:
        return score({"dev": predicted}, {"dev": self.dev_vectors}).results[0].means

    def at(self, mixer: Mixer, care: float) -> dict[str, float]:
        mixer.care.fill_(care)
        return self.judge(mix(mixer, self.on_dev))

    def ablate(self) -> dict[str, float]:
        """Dev ranks, with no care for cosine."""
        predicted = {
            name: mix(self.learn(left_out), without(self.on_dev, left_out))
            for name, left_out in ABLATIONS.items()
        }
        mean = torch.stack(list(self.on_dev.estimates.values())).mean(0)
        plain = {
            "mean, whitened": mean * self.space.whitening(0.3),
            "mean": mean + self.space.centre,
        }
        for name, each in plain.items():
            predicted[f"no mixer: the estimates' {name}"] = (each @ self.space.axes.T).numpy()
        return {name: self.judge(each)["rnk"] for name, each in predicted.items()}


def without(evidence: Evidence, pattern: str) -> Evidence:
    parts = vars(evidence).values()
    return Evidence(*({k: v for k, v in p.items() if not re.search(pattern, k)} for p in parts))


def trials(task: Task) -> Iterator[Trial]:
    train, dev = read_training(task.train, task.dev)
    assert dev
    settings = ranker.Settings(cache=CACHE)
    with tempfile.TemporaryDirectory() as scratch:
        texts = ranker.encode_task(train, dev, settings, Path(scratch))
    for seed in SEEDS:
        lessons, held_out = fit_estimates(train, dev, *texts, seed)
        for target, on_dev in lessons.evidence(texts[2], list(held_out)).items():
            vectors = mixer_vectors(train, dev, target), dev.vectors[target]
            seeded, space = replace(settings, seed=seed), lessons.space(target)
            yield Trial(target, *vectors, seeded, space, held_out[target], on_dev)


def rivals(task: str, target: str) -> dict[str, dict[str, float]]:
    """The dev scores that each system trained on the task recorded for what it kept."""
    found = {}
    for name in (name for on, name in TEAMS if on == task):
        model = Path("runs", task, name, "model")
        if (path := model / "ensemble.json").exists():
            saved = json.loads(path.read_bytes())
            tried, chosen = saved["dev"][target], saved["chosen"][target]
            found[name] = next(each for each in tried if each["members"] == chosen)
        for part, suffix in ((target, ""), ("network", f"_{target}")):
            if (path := model / f"{part}.history.json").exists():
                saved = json.loads(path.read_bytes())
                kept = saved["epochs"][saved["kept_epoch"] - 1]
                found[name] = {key: kept[key + suffix] for key in SHOWN}
    return found


def study(task: str) -> dict[str, Any]:
    """For each target: the rivals' scores, ours for each seed, a curve and the ablation."""
    found: dict[str, Any] = {}
    for trial in trials(find_task(Path("tasks", task))):
        mixer, mean = trial.learn(), trial.vectors.mean(0)
        choose_care(mixer, trial.on_dev, trial.dev_vectors, mean, trial.settings.kept)
        cares = float(mixer.care), 0
        if trial.target not in found:
            found[trial.target] = {name: [] for name in RECIPES} | {
                "rivals": rivals(task, trial.target),
                "curve": [trial.at(mixer, care) for care in CARES],
                "ablation": trial.ablate(),
            }
        for name, care in zip(RECIPES, cares, strict=True):
            found[trial.target][name].append(trial.at(mixer, care))
    return found


def comparison(title: str, report: Mapping[str, Any]) -> Iterator[dict[str, str]]:
    rival, best = min(report["rivals"].items(), key=lambda item: item[1]["rnk"])
    for name, seeds in {rival: [best], **{name: report[name] for name in RECIPES}}.items():
        mean = {key: np.mean([each[key] for each in seeds]) for key in SHOWN}
        ranks = [each["rnk"] for each in seeds]
        ours = name in RECIPES
        yield {
            "task, target": title,
            "system": name,
            "rank": f"{mean['rnk']:.4f}" + f" ({min(ranks):.4f} to {max(ranks):.4f})" * ours,
            "share": f"{mean['rnk'] / best['rnk']:.3f}",
            "MSE": f"{mean['MSE']:.5f}",
            "cosine": f"{mean['cos']:.4f}",
        }


def plot(reports: Mapping[str, Any], path: Path) -> None:
    figure = Figure(figsize=(9, 6.5), layout="constrained")
    for n, (title, report) in enumerate(reports.items(), 1):
        axes = figure.add_subplot(2, (len(reports) + 1) // 2, n, title=title)
        axes.plot(*([each[key] for each in report["curve"]] for key in ("rnk", "cos")), c="grey")
        points = {name: report[name][0] for name in RECIPES} | report["rivals"]
        for name, scores in points.items():
            axes.plot(scores["rnk"], scores["cos"], MARKS[name], label=name)
        axes.set(xlabel="dev rank (lower is better)", ylabel="cosine")
        axes.grid(alpha=0.3)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    figure.savefig(path, dpi=90)


def main() -> None:
    timed: Rows = []
    reports: dict[str, Any] = {}
    for task in TASKS:
        folder = Path("runs", task, "ranker-study")
        if not (folder / "model").exists():
            options = ["--task", f"tasks/{task}", "--set", f"cache={CACHE}"]
            took = call([CODWOE, "train", "ranker", *options, "--out", folder / "model"])
            timed.append({"task": task, "training, s": f"{took:.0f}"})
        if not (path := folder / "study.json").exists():
            write_json(path, study(task))
        reports |= {f"{task}, {t}": each for t, each in json.loads(path.read_bytes()).items()}
    print_table(timed)
    print_table([row for each in reports.items() for row in comparison(*each)])
    names = next(iter(reports.values()))["ablation"]
    print_table(
        [{"": n} | {t: f"{r['ablation'][n]:.4f}" for t, r in reports.items()} for n in names]
    )
    plot(reports, Path("runs/ranker.png"))


if __name__ == "__main__":
    main()
