"""Trains the baseline and the teams' systems on the benchmark tasks, and tabulates the results.

It resumes. Each model's timings are taken once and kept beside it.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from benchmarks.measuring import CODWOE, Command, print_table
from benchmarks.tasks import ENCODER, codwoe_data
from codwoe_kit.files.items.writing import write_entries
from codwoe_kit.files.output.atomic import write_json
from codwoe_kit.runs.prediction import load_trained
from codwoe_kit.runs.recipes import load_recipe
from codwoe_kit.tracks import DEFAULT_TRACK
from codwoe_kit.tracks.common.splits import read_questions
from codwoe_kit.tracks.common.tasks import find_task

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WORDNET = "/usr/share/wordnet"
FAIR = {"minutes": "30", "patience": "2"}

Plan = Mapping[tuple[str, str], Mapping[str, str]]
"""For each task and system, what differs from the recipe."""

TEAMS: Plan = {
    ("arabic", "uwb"): {},
    ("cross-lingual", "uwb"): {"english": "tasks/english"},
    ("cross-lingual", "transformer"): {},
    ("arabic", "transformer"): {},
    ("cross-lingual", "qamosy"): {"minutes": "30"},
    ("arabic", "qamosy"): {"minutes": "30"},
    ("arabic", "rosetta-stone"): {"encoder": f"{MINILM},{ENCODER}", **FAIR},
    ("cross-lingual", "rosetta-stone"): {
        "monolingual": "runs/arabic/rosetta-stone/model",
        "translate": "false",
    },
    ("cross-lingual", "abed"): {"synonyms": WORDNET, **FAIR},
    ("arabic", "abed"): {"epochs": "4", **FAIR},  # so that its rate has fallen when time is up
}


def call(command: Command) -> float:
    started = time.perf_counter()
    if subprocess.run(command, stdout=subprocess.DEVNULL).returncode:
        raise SystemExit(1)
    return time.perf_counter() - started


def measure(task: str, system: str, settings: Mapping[str, str]) -> Path:
    """Train and run one system, unless that is done."""
    folder, data = Path("runs", task, system), Path("tasks", task)
    if (folder / "timings.json").exists():
        return folder
    options = [system, "--task", str(data), *(f"--set={k}={v}" for k, v in settings.items())]
    resumed = (folder / "model").exists()
    training = call([CODWOE, "train", *options, "--out", folder / "model"])
    team = ["--team", system.replace("transformer", "baseline")]
    call([CODWOE, "run", *options, "--out", folder, *team])
    found = find_task(data)
    model = load_trained(folder / "model", load_recipe(system, found.subtask, settings))
    items = read_questions(found.test or found.train, DEFAULT_TRACK)
    started = time.perf_counter()
    model.predict(items)
    rate = len(items) / (time.perf_counter() - started)
    write_json(folder / "timings.json", {"training": None if resumed else training, "rate": rate})
    return folder


def rows(folder: Path) -> Iterator[dict[str, str]]:
    report, timings = (
        json.loads((folder / f"{n}.json").read_bytes()) for n in ("scores", "timings")
    )
    histories = [json.loads(p.read_bytes()) for p in sorted(folder.glob("model/*.history.json"))]
    for target in sorted({key.rpartition("_")[2] for key in report["scores"]}):
        yield {
            "task": folder.parent.name,
            "target": target,
            "system": folder.name,
            "rank": f"{report['scores'][f'rnk_ar_{target}']:.4f}",
            "MSE": f"{report['scores'][f'MSE_ar_{target}']:.5f}",
            "cosine": f"{report['scores'][f'cos_ar_{target}']:.4f}",
            "epochs kept/run": ", ".join(
                f"{h['kept_epoch']}/{len(h['epochs'])}" for h in histories
            ),
            "training, s": f"{timings['training']:.0f}" if timings["training"] else "resumed",
            "glosses/s": f"{timings['rate']:,.0f}",
            "note": report["note"],
        }


def time_uwb() -> dict[str, str]:
    """The whole command, on as many Arabic training glosses as KSAA's test set has items."""
    items = read_questions(find_task(Path("tasks/arabic")).train, DEFAULT_TRACK).take(range(6410))
    with tempfile.TemporaryDirectory() as scratch:
        glosses, out = Path(scratch, "glosses.json"), Path(scratch, "upload.json")
        write_entries(glosses, items)
        took = call([CODWOE, "predict", "runs/arabic/uwb/model", "--input", glosses, "--out", out])
    return {"job": "codwoe predict with uwb, 6,410 glosses", "seconds": f"{took:.1f}"}


def main() -> None:
    parser = argparse.ArgumentParser(prog="make benchmark-systems", description=__doc__)
    parser.add_argument("glove", type=Path, help="GloVe's vectors, for uwb's English dictionary")
    args = parser.parse_args()
    if not Path("tasks/english").exists() and not args.glove.is_file():
        parser.error("give GLOVE=FILE, such as glove.6B.50d.txt")
    english = ("--dictionary", WORDNET, "--lang", "en", "--vectors", args.glove)
    codwoe_data(Path("tasks/english"), "build", *english)
    table = [row for key, settings in TEAMS.items() for row in rows(measure(*key, settings))]
    table.sort(key=lambda row: (row["task"], row["target"], row["rank"]))
    print_table(table)
    print_table([time_uwb()])


if __name__ == "__main__":
    main()
