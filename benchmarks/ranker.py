"""Sets our ranker against the other systems on test, with an ablation and a plot on dev.

Run `make benchmark-systems` first. It resumes. One training goes through the command and is
timed; the others reuse its encoded texts.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from benchmarks.measuring import CODWOE, print_table
from benchmarks.ranker_rivals import as_published, dev_scores, on_one_encoder, test_results
from benchmarks.ranker_trials import CACHE, Trial, encode, trials
from benchmarks.systems import call
from codwoe_kit import score
from codwoe_kit.files.output.atomic import write_json
from codwoe_kit.runs.task_data import TaskData, read_task
from codwoe_kit.scoring.statistics import paired_p_values
from codwoe_kit.systems.ranker.tradeoff import mix
from codwoe_kit.tracks.common.tasks import find_task

TASKS = ("cross-lingual", "arabic")
SEEDS = (0, 1, 2)
MARKS = {"transformer": "C2s", "qamosy": "C3^", "rosetta-stone": "C4v", "abed": "C5P"}

Reports = dict[str, dict[str, Any]]
"""For each target."""


def compare(found: Iterable[Trial], folders: dict[str, Path], splits: TaskData) -> Reports:
    """The others' scores and ours for each seed. Only dev tells `ranker` its rival."""
    reports: Reports = {}
    others = {target: test_results(folders, splits, target) for target in splits.train.vectors}
    for trial in found:
        target, mixer = trial.target, trial.learn("ranker")
        if target not in reports:
            reports[target] = {
                "test": {name: result.means for name, result in others[target].items()},
                "dev": dev_scores(folders, target),
                "ours": defaultdict(list),
                "curve": list(trial.curve(mixer)),
            }
        rival = min(reports[target]["dev"].values(), key=lambda each: each["rnk"])
        best = min(others[target].values(), key=lambda result: result.means["rnk"])
        for name, predicted in {
            "ranker": trial.priced(mixer),
            "ranker, rival set": trial.priced(mixer, (rival["MSE"], rival["cos"])),
            "ranker-rank-only": mix(trial.learn("ranker-rank-only"), trial.on_test),
        }.items():
            ours = score({target: predicted}, splits.gold).results[0]
            units = splits.gold.resampling_clusters(ours.language, target)
            p = {
                f"p {key}": paired_p_values([r.per_item[key] for r in (ours, best)], units)
                for key in ("rnk", "MSE", "cos")
            }
            reports[target]["ours"][name].append(ours.means | {k: v[0, 1] for k, v in p.items()})
    return reports


def study(task: str) -> dict[str, Reports]:
    splits = read_task(find_task(Path("tasks", task)))
    train, dev = splits.train, splits.dev
    assert dev
    texts = encode(train, dev, splits.items)
    ablation: Reports = {}

    def seeded() -> Iterator[Trial]:
        for seed in SEEDS:
            for trial in trials(train, dev, texts, seed):
                if trial.target not in ablation:
                    ablation[trial.target] = trial.ablate()
                yield trial

    published = compare(seeded(), as_published(task), splits)
    unnamed = replace(train, texts={**train.texts, "word": [None] * len(train), "arword": []})
    for trial in trials(unnamed, dev, [texts[0], texts[1][:0], *texts[2:]], 0):
        ablation[trial.target]["without the headwords' estimators"] = trial.dev_rank()
    minilm = [replace(each, states=each.states[1:]) for each in texts]
    alike = compare(trials(train, dev, minilm, 0), on_one_encoder(task), splits)
    return {"published": published, "one encoder": alike, "ablation": ablation}


def comparison(title: str, report: Mapping[str, Any]) -> Iterator[dict[str, str]]:
    best = min(each["rnk"] for each in report["test"].values())
    others = sorted(report["test"].items(), key=lambda item: item[1]["rnk"])
    for name, seeds in ({name: [scores] for name, scores in others} | report["ours"]).items():
        mean = {key: np.mean([each[key] for each in seeds]) for key in seeds[0]}
        worst = [max(each[key] for each in seeds) for key in seeds[0] if key.startswith("p ")]
        yield {
            "task, target": title,
            "system": name,
            "rank": f"{mean['rnk']:.4f}",
            "seeds' range": f"{np.ptp([each['rnk'] for each in seeds]):.4f}" * (len(seeds) > 1),
            "share": f"{mean['rnk'] / best:.3f}",
            "MSE": f"{mean['MSE']:.5f}",
            "cosine": f"{mean['cos']:.4f}",
            "largest p: rank, MSE, cosine": ", ".join(f"{p:.2g}" for p in worst),
        }


def plot(reports: Mapping[str, Any], path: Path) -> None:
    figure = Figure(figsize=(9, 6.5), layout="constrained")
    for n, (title, report) in enumerate(reports.items(), 1):
        axes = figure.add_subplot(2, (len(reports) + 1) // 2, n, title=title)
        axes.plot(
            *([each[key] for each in report["curve"]] for key in ("rnk", "cos")),
            ".-",
            label="ranker",
        )
        for name, scores in report["dev"].items():
            axes.plot(scores["rnk"], scores["cos"], MARKS[name], label=name)
        axes.set(xlabel="dev rank (lower is better)", ylabel="cosine")
        axes.grid(alpha=0.3)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=4)
    figure.savefig(path, dpi=90)


def main() -> None:
    parts: dict[str, Reports] = defaultdict(dict)
    for task in TASKS:
        folder = Path("runs", task, "ranker-study")
        if not (folder / "model").exists():
            options = ["--task", f"tasks/{task}", "--set", f"cache={CACHE}"]
            took = call([CODWOE, "train", "ranker", *options, "--out", folder / "model"])
            print(f"{task}: codwoe train ranker took {took:.0f} s", flush=True)
    for task in TASKS:
        if not (path := Path("runs", task, "ranker-study", "study.json")).exists():
            write_json(path, study(task))
        for part, reports in json.loads(path.read_bytes()).items():
            parts[part] |= {f"{task}, {target}": each for target, each in reports.items()}
    for part in ("published", "one encoder"):
        print(f"On test, {part}:")
        print_table([row for each in parts[part].items() for row in comparison(*each)])
    ablation = parts["ablation"]
    names = next(iter(ablation.values()))
    print_table([{"": n} | {t: f"{ranks[n]:.4f}" for t, ranks in ablation.items()} for n in names])
    plot(parts["published"], Path("runs/ranker.png"))


if __name__ == "__main__":
    main()
