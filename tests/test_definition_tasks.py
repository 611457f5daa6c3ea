"""Builds definition-modelling tasks, alone and beside a reverse dictionary."""

import json
import tomllib
from pathlib import Path

import numpy as np
import pytest

from tests.support import read, write

SOURCES = ["--dictionary", "words.csv", "--lang", "en", "--vectors", "vectors.txt"]


@pytest.fixture(autouse=True)
def _dictionary():
    """Words have two senses, some glosses use their word, and the last words have no vector."""
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("bcdfghklmpqrt"), 7)) for _ in range(220)]
    rows = [
        f"{word},{word if n % 5 == 0 else 'any'} {' '.join(random.choice(words[:200], 3))} x{n}"
        for n, word in enumerate(words * 2)
    ]
    write("words.csv", "\n".join(["word,gloss", *rows]))
    lines = (f"{word} {' '.join(map(str, random.normal(size=6)))}\n" for word in words[:200])
    write("vectors.txt", "".join(lines))


def build(codwoe, out, *options):
    return codwoe("data", "build", *SOURCES, "--out", out, *options)


def test_a_task_publishes_vectors_and_keeps_whole_glosses_secret(codwoe):
    assert build(codwoe, "task", "--track", "defmod").status == 0
    assert tomllib.loads(Path("task/task.toml").read_text())["track"] == "defmod"
    assert {tuple(row) for row in read("task/test.json")} == {("id", "sgns")}
    splits = [read(f"task/{name}.json") for name in ("train", "dev", "test.gold")]
    written = {tuple(line.split(",")) for line in Path("words.csv").read_text().splitlines()}
    assert {(row["word"], row["gloss"]) for split in splits for row in split} < written
    assert [len(split) for split in splits] == [312, 44, 44]
    assert Path("task/rejected.csv").read_text().count("would give the answer away") == 40
    findings = json.loads(codwoe("data", "audit", "task", "--json").out)["findings"]
    assert not [each for each in findings if " also in " in each["check"] and each["count"]]
    assert codwoe("bundle", "--task", "task", "--out", "b.zip").status == 0
    assert "BLEU" in codwoe("score", "task/test.gold.json", "--gold", "task").out


@pytest.mark.parametrize("seed", range(3))
def test_both_tracks_share_train_and_dev_but_no_test_item(codwoe, seed):
    assert build(codwoe, "ed", "--track", "both", "--seed", seed).status == 0

    def words(track, split):
        return {row["word"] for row in read(f"ed/ed-{track}/{split}.json")}

    assert words("rd", "dev") == words("defmod", "dev")
    assert words("rd", "train") > words("defmod", "train")
    parts = [words("rd", name) for name in ("train", "dev", "test.gold")]
    parts.append(words("defmod", "test.gold"))
    assert sum(map(len, parts)) == len(set().union(*parts)) == 220
    between = json.loads(codwoe("data", "audit", "ed", "--json").out)["between"]
    assert between
    assert not any(each["count"] for each in between)
    assert codwoe("bundle", "--task", "ed", "--out", "b.zip").status == 0


@pytest.mark.parametrize("tracks", [("rd", "defmod"), ("defmod", "rd")])
def test_one_track_after_the_other_cannot_be_secret_and_is_refused(codwoe, tracks):
    assert build(codwoe, "one", "--track", tracks[0]).status == 0
    outcome = build(codwoe, "two", "--track", tracks[1], "--split-like", "one")
    assert (outcome.status, "--track both" in outcome.err) == (1, True)
    assert build(codwoe, "two", "--track", tracks[1]).status == 0
    outcome = codwoe("bundle", "--task", "one", "--task", "two", "--out", "b.zip")
    assert (outcome.status, "--track both" in outcome.err) == (1, True)
