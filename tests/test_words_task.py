"""A task of ranking words, from the dictionary to the platform and the leaderboard."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
import yaml

from codwoe_kit import InputError, score
from tests.support import only, read, write
from tests.test_hosting import run_on_platform, unpacked

BY_LETTERS = """
from dataclasses import dataclass

@dataclass
class Settings:
    predicts = "words"

def train(train, dev, settings, folder):
    pass

def load(folder, settings, candidates):
    ranked = lambda gloss: sorted(candidates, key=lambda word: word[1:] not in gloss.split())
    return lambda glosses: {"words": [ranked(gloss)[:10] for gloss in glosses]}
"""


@pytest.fixture
def task(codwoe):
    write("d.csv", "word,gloss\n" + "".join(f"ك{n},number {n}\n" for n in range(100, 400)))
    build = "--dictionary", "d.csv", "--lang", "ar", "--words-only", "--out", "task"
    assert codwoe("data", "build", *build).status == 0
    write("mine/system.py", BY_LETTERS)
    return Path("task")


def test_every_system_chooses_from_the_one_published_list(codwoe, task):
    assert read(task / "candidates.json") == [f"ك{n}" for n in range(100, 400)]
    outcome = codwoe("run", "mine", "--task", task, "--team", "mine", "--json")
    assert (json.loads(outcome.out)["scores"]["acc_at_1_ar_words"], outcome.err) == (1, "")
    codwoe("run", "mean-vectors", "--task", task, "--set", "learn=skip-gram")
    given = {
        word for row in read("runs/task/mean-vectors/predictions.json") for word in row["words"]
    }
    assert given & {row["word"] for row in read(task / "test.gold.json")}

    predict = "predict", "runs/task/mine/model", "--system", "mine", "--input", task / "test.json"
    codwoe(*predict, "--out", "p.json")
    assert read("p.json") == read("runs/task/mine/predictions.json")
    codwoe(*predict, "--out", "p.json", "--words", write("two.json", ["a", "b"]))
    assert read("p.json")[0]["words"] == ["a", "b"]


@pytest.mark.parametrize("stored_list", [True, False])
def test_its_bundle_scores_words_and_serves_a_participant(codwoe, task, stored_list):
    candidates = read(task / "candidates.json")
    if not stored_list:
        (task / "candidates.json").unlink()
    assert codwoe("bundle", "--task", task, "--out", "b.zip").status == 0
    zipfile.ZipFile("b.zip").extractall("bundle")
    competition = yaml.safe_load(Path("bundle/competition.yaml").read_bytes())
    for part in ("practice/public_data", "practice/starting_kit", "../b.test-inputs"):
        zipfile.ZipFile(f"bundle/{part}.zip").extractall("kit")
    assert read("kit/candidates.json") == candidates
    assert "ك".encode() not in unpacked(Path("b.test-inputs.zip").read_bytes())

    assert codwoe("run", "mine", "--task", "kit").status == 0
    assert run_on_platform(competition["tasks"][1], "runs/kit/mine/submission.zip").returncode == 0
    assert read("output/scores.json") == dict(score("runs/kit/mine/submission.zip", task))
    assert read("output/scores.json")["acc_at_1_ar_words"] == 1
    columns = competition["leaderboards"][0]["columns"]
    assert [column["key"] for column in columns] == list(read("output/scores.json"))
    assert [column["sorting"] for column in columns] == ["asc", "desc", "desc", "desc"]
    script = [sys.executable, "make_upload.py", "train.json", "test.json", "u.zip"]
    subprocess.run(script, cwd="kit", check=True)
    assert score("kit/u.zip", task)["acc_at_100_ar_words"] == 0


def lists(gold, ranks):
    return [
        {"id": row["id"], "words": ["x"] * rank + [row["word"]] * (rank < 100)}
        for row, rank in zip(gold, ranks, strict=True)
    ]


def test_the_board_has_intervals_and_tests_and_its_table_reads_back(codwoe):
    gold = [{"id": f"en.{n}", "word": f"w{n}"} for n in range(400)]
    random = np.random.default_rng(0)
    ranks = {"good": random.integers(0, 10, 400), "twin": random.integers(0, 10, 400)}
    ranks |= {"fair": random.integers(0, 60, 400)}
    ranks |= {"few": np.resize([0, 100, 100], 400), "none": np.full(400, 100)}
    for team, own in ranks.items():
        write(f"teams/{team}/a.json", lists(gold, own.tolist()))
    codwoe("leaderboard", "teams", "--gold", write("gold.json", gold), "--out", "out")
    (table,) = read("out/leaderboard.json")["tables"]
    rows = {row["team"]: row for row in table["rows"]}
    assert [row["groups"] for row in rows.values()] == [["a"], ["a"], ["b"], ["c"], ["d"], []]
    assert rows["few"]["scores"]["median_rank"] == rows["none"]["scores"]["median_rank"] == 1000
    low, high = rows["fair"]["intervals"]["median_rank"]
    assert 22 < low < np.median(ranks["fair"]) < high < 38
    assert rows["few"]["intervals"]["median_rank"] == [1000, 1000]

    codwoe("leaderboard", "out/leaderboard.csv", "--out", "again")
    (again,) = read("again/leaderboard.json")["tables"]
    assert only(again["rows"], "team", "scores") == only(table["rows"][:-1], "team", "scores")


def test_the_platforms_export_of_word_scores_is_ranked(codwoe):
    text = (
        "Rank,Username,T(7)-median rank (ar words),T(7)-acc@1 (ar words)\n1,a-3,2,.3\n2,b-4,2,.4\n"
    )
    outcome = codwoe("leaderboard", write("s.csv", text), "--json")
    (table,) = json.loads(outcome.out)["tables"]
    assert [(row["place"], row["team"]) for row in table["rows"]] == [(1, "b"), (2, "a")]


def test_metrics_choose_among_word_scores_too(codwoe):
    gold = [
        {"id": "en.1", "word": "a", "sgns": [1, 0]},
        {"id": "en.2", "word": "b", "sgns": [0, 1]},
    ]
    upload = [row | {"words": ["a"]} for row in gold]
    line = "score", write("up.json", upload), "--gold", write("gold.json", gold), "--json"
    for chosen, expected in {
        "acc_at_1": {"acc_at_1_en_words": 0.5},
        "ACC_at_10,cos": {"acc_at_10_en_words": 0.5, "cos_en_sgns": 1},
    }.items():
        assert json.loads(codwoe(*line, "--metrics", chosen).out)["scores"] == expected
    assert len(json.loads(codwoe(*line, "--metrics", "all").out)["scores"]) == 12
    assert score({"words": [["a"], ["a", "b"]]}, gold)["median_rank_en_words"] == 0.5
    with pytest.raises(InputError, match="no chosen metric scores ranked words"):
        score(only(upload, "id", "words"), gold, metrics=["rnk"])
