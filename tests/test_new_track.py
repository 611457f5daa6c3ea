"""A track is one module: put into a copy of the kit, it works in every command."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
import yaml

from codwoe_kit.shipped import PACKAGE
from tests.support import ROOT, only, read, write
from tests.test_hosting import run_on_platform, unpacked, zipped

# Unlike the kit's own tracks, it publishes vectors, takes a text, and has no mean for a score.
SPELLING = '''
"""From a word's vector to its spelling."""

import numpy as np

from codwoe_kit.errors import InputError
from codwoe_kit.files.digests import value_digest
from codwoe_kit.files.items.entries import VECTORS
from codwoe_kit.scoring.metrics import Metric
from codwoe_kit.tracks.common.interface import Track, Wording


def share(counts):
    return float(counts[:, 0].sum() / counts[:, 1].sum())


LETTERS = Metric("letters", "letters", False, "The share of letters in place", aggregate=share)


class Scorer:
    def __init__(self, gold, target):
        self.right = gold.texts["spelling"]

    def __call__(self, answers, metrics):
        pairs = zip(answers, self.right)
        counts = [(sum(map(str.__eq__, ours, right)), len(right)) for ours, right in pairs]
        return {"letters": np.array(counts, float)}

    def clusters(self):
        return self.right


def read_answers(items, target, dimensions):
    if None in items.texts[target]:
        raise InputError(f"{items.source}: every item needs a text under 'spelling'")
    return items.texts[target]


TRACK = Track(
    name="spelling",
    subtask="spelling",
    recognises=lambda split: ".spelling." in split.ids[0],
    gold_fault=lambda gold: "" if all(gold.texts["spelling"]) else "lacks a 'spelling'",
    public=[VECTORS],
    secret=["spelling"],
    answer_key="spelling",
    read_answers=read_answers,
    metrics=[LETTERS],
    deciding=[LETTERS],
    scorer=Scorer,
    signature=lambda gold: [value_digest([sorted(zip(g.ids, g.texts["spelling"])) for g in gold])],
    reference=lambda known, count: {"spelling": ["eeee"] * count},
    wording=Wording(
        task="Given a word's vector, spell the word.",
        questions="vectors",
        answers="spellings",
        example='"canoe"',
        refused="a spelling is not text",
        reference="all e",
        reference_does="answers eeee for every item",
        caveat="Long words count for more.",
    ),
)
'''

SYSTEM = """
from dataclasses import dataclass

@dataclass
class Settings:
    predicts = "spelling"

def train(train, dev, settings, folder):
    (folder / "letters").write_text(str(max(map(len, train.texts["spelling"])) - 2))

def load(folder, settings, dimensions):
    most = int((folder / "letters").read_text())
    spell = lambda row: "".join(chr(int(n)) for n in row[:most] if n)
    return lambda vectors: {"spelling": [spell(row) for row in vectors["sgns"]]}
"""


def kit(*args):
    """`python -m` looks in the working folder first, which holds the copy."""
    command = [sys.executable, "-m", "codwoe_kit", *map(str, args)]
    return subprocess.run(command, capture_output=True, text=True)


def write_task():
    random = np.random.default_rng(0)
    for first, split in enumerate(("train", "dev", "test.gold")):
        words = [random.integers(97, 123, random.integers(6, 10)).tolist() for _ in range(40)]
        rows = [
            {"id": f"en.spelling.{100 * first + n}", "sgns": word + [0] * (9 - len(word))}
            | {"spelling": "".join(map(chr, word)), "gloss": f"GLOSS{split}{n}"}
            for n, word in enumerate(words)
        ]
        write(f"task/{split}.json", rows)
    write("task/test.json", only(rows, "id", "sgns"))
    return rows


def test_a_track_in_one_module_works_in_every_command():
    for folder in (PACKAGE, ROOT / "scorer", ROOT / "baselines"):
        shutil.copytree(folder, folder.name)
    write("codwoe_kit/tracks/spelling.py", SPELLING)
    gold = write_task()
    write("mine/system.py", SYSTEM)
    done = kit("run", "mine", "--task", "task", "--track", "spelling", "--team", "mine")
    assert re.search(r"all e +en +spelling +40 +0\.0", done.stdout), done.stderr
    assert "is of the track 'spelling'" in kit("run", "mean-vectors", "--task", "task").stderr

    right = only(gold, "id", "spelling")
    uploads = {
        "mine": read("runs/task/mine/predictions.json"),
        "right": right[::-1],
        "initials": [row | {"spelling": row["spelling"][0]} for row in right],
        "short": right[1:],
        "numbers": [row | {"spelling": 7} for row in right],
        "vectors": only(gold, "id", "sgns"),
    }
    for team in uploads.keys() - {"mine"}:
        write(f"submissions/{team}/a.json", uploads[team])
    assert kit("leaderboard", "submissions", "--gold", "task", "--out", "board").returncode == 0
    assert kit("bundle", "--task", "task", "--out", "b.zip").returncode == 0
    zipfile.ZipFile("b.zip").extractall("bundle")
    competition = yaml.safe_load(Path("bundle/competition.yaml").read_bytes())
    (table,) = read("board/leaderboard.json")["tables"]
    rows = {row["team"]: row for row in table["rows"]}

    lengths = np.array([len(row["spelling"]) for row in gold])
    expected = {"right": lengths.sum(), "mine": lengths.clip(max=7).sum(), "initials": 40}
    shown = b""
    for team, upload in uploads.items():
        path = zipped(upload)
        scored = kit("score", path, "--gold", "task", "--json")
        platform = run_on_platform(competition["tasks"][1], path)
        checked = [kit("check-format", path, *test) for test in (["--test", "task/test.json"], [])]
        assert {scored.returncode, platform.returncode, checked[0].returncode} == {
            team not in expected
        }
        assert checked[1].returncode == (team in ("numbers", "vectors"))
        assert (team in rows) == (team in expected)
        if team in expected:
            scores = {"letters_en_spelling": expected[team] / lengths.sum()}
            assert json.loads(scored.stdout)["scores"] == read("output/scores.json") == scores
            assert rows[team]["scores"] == {"letters": scores["letters_en_spelling"]}
        shown += platform.stderr.encode() + b"".join(map(Path.read_bytes, Path("output").iterdir()))
    assert read("runs/task/mine/scores.json")["scores"] == pytest.approx(
        {"letters_en_spelling": rows["mine"]["scores"]["letters"]}
    )
    assert [(team, *row["groups"]) for team, row in rows.items()] == [
        *(("right", "a"), ("mine", "b"), ("initials", "c"), ("all e",))
    ]
    low, high = rows["mine"]["intervals"]["letters"]
    assert low < rows["mine"]["scores"]["letters"] < high < 1
    assert [column["key"] for column in competition["leaderboards"][0]["columns"]] == list(scores)

    private = Path("bundle", competition["tasks"][1]["reference_data"])
    files = [*Path("bundle").rglob("*"), *Path("board").iterdir(), Path("b.test-inputs.zip")]
    shown += b"".join(unpacked(f.read_bytes()) for f in files if f.is_file() and f != private)
    assert all(row["spelling"].encode() in unpacked(private.read_bytes()) for row in gold)
    assert not any(row["spelling"].encode() in shown for row in gold)
    assert (b"GLOSSdev" in shown, b"GLOSStest" in shown) == (True, False)
    assert json.loads(zipfile.ZipFile("b.test-inputs.zip").read("test.json")) == read(
        "task/test.json"
    )


def test_the_contributors_guide_shows_that_very_track():
    assert SPELLING.strip() in (ROOT / "CONTRIBUTING.md").read_text("utf-8")


def test_a_copied_item_is_a_leak_even_without_headwords_or_vectors():
    shutil.copytree(PACKAGE, PACKAGE.name)
    write("codwoe_kit/tracks/spelling.py", SPELLING.replace("[VECTORS]", '["gloss"]'))
    gold = write_task()
    for split in ("train", "dev", "test.gold"):
        write(f"task/{split}.json", only(read(f"task/{split}.json"), "id", "gloss", "spelling"))
    write("task/test.json", only(gold, "id", "gloss"))
    copy = only(gold, "gloss", "spelling")[0] | {"id": "en.spelling.999"}
    write("task/train.json", [*read("task/train.json"), copy])
    refusal = kit("bundle", "--task", "task", "--out", "b.zip").stderr
    assert "question and answer also in train (1 test item, such as en.spelling.200)" in refusal
