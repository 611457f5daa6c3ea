"""Two tasks of one language in one competition: one upload, one verdict, and keys of their own."""

import json
import zipfile
from pathlib import Path

import pytest
import yaml

from codwoe_kit import GoldError, InputError, check_format, score
from tests.support import items, only, read, write, write_zip
from tests.test_hosting import run_on_platform, unpacked_by_codabench


def write_task(folder, seed, first, prefix="", **more):
    for offset, split in enumerate(("train", "dev", "test.gold")):
        rows = items(20, seed=seed + offset, first=first + 100 * offset)
        rows = [row | {"gloss": f"g{seed} {row['id'][3:]}x"} | more for row in rows]
        write(f"{folder}/{prefix}{split}.json", rows)
    write(f"{folder}/{prefix}test.json", only(rows, "id", "gloss"))
    return only(items(20, seed=seed + 9, first=first + 200), "id", "sgns")


@pytest.fixture
def answers():
    """Their ids overlap, as those of official files do."""
    return write_task("one", 0, 1), write_task("two", 10, 5)


def test_each_subtask_scores_as_it_does_alone_under_its_own_key(answers):
    both = score(write_zip("up.zip", {"b.json": answers[0], "a.json": answers[1]}), ["one", "two"])
    alone = [score(each, task) for each, task in zip(answers, ("one", "two"), strict=True)]
    assert dict(both) == {
        key.replace("_ar_", f"_ar-{task}_"): value
        for task, scores in zip(("one", "two"), alone, strict=True)
        for key, value in scores.items()
    }
    assert [(r.language, r.part) for r in both.results] == [("ar", "ar-one"), ("ar", "ar-two")]
    assert score(answers[1], ["one", "two"]).notes == ["no file answers the subtask ar-one"]


def test_a_cross_lingual_subtask_is_named_by_its_kind():
    answers = write_task("ksaa", 0, 1, "ar."), write_task("ksaa", 10, 5, "ar.en.")
    upload = write_zip("up.zip", {"a.json": answers[0], "b.json": answers[1]})
    assert {result.part for result in score(upload, "ksaa").results} == {"ar-rd", "ar-clrd"}
    assert [file.part for file in check_format(upload, "ksaa").files] == ["ar-rd", "ar-clrd"]


def test_what_cannot_be_told_apart_is_refused(answers):
    write_task("same", 20, 1)
    with pytest.raises(GoldError, match="folders and ids of their own"):
        score(answers[0], ["one", "same"])
    far = write_task("far", 20, 1000)
    with pytest.raises(InputError, match="items of several subtasks; use one file for each"):
        score(answers[0] + far, ["one", "far"])


def test_all_agree_on_an_upload_for_two_subtasks(codwoe, answers):
    assert codwoe("bundle", "--task", "one", "--task", "two", "--out", "b.zip").status == 0
    zipfile.ZipFile("b.zip").extractall("bundle")
    competition = yaml.safe_load(Path("bundle/competition.yaml").read_bytes())
    one, two = answers
    uploads = {
        "both": {"a.json": one, "b.json": two},
        "second": {"a.json": two},
        "short": {"a.json": one, "b.json": two[1:]},
        "twice": {"a.json": one, "b.json": one},
    }
    for team, members in uploads.items():
        Path("teams", team).mkdir(parents=True)
        write_zip(f"teams/{team}/up.zip", members)
    gold = "--gold", "one", "--gold", "two"
    board = json.loads(codwoe("leaderboard", "teams", *gold, "--json").out)
    assert [(t["subtask"], t["language"], len(t["rows"])) for t in board["tables"]] == [
        ("one", "ar-one", 2),
        ("two", "ar-two", 3),
    ]
    assert board["passed_over"] == []
    for team in uploads:
        path, sound = f"teams/{team}/up.zip", team in ("both", "second")
        scored = codwoe("score", path, *gold, "--json")
        checked = codwoe("check-format", path, "--test", "one", "--test", "two/test.json")
        for old in Path("input/res").rglob("*.json"):
            old.unlink()
        platform = run_on_platform(competition["tasks"][1], path)
        assert {scored.status, checked.status, platform.returncode} == {not sound}
        assert sound != (team in [each["team"] for each in board["refused"]])
        if sound:
            scores = json.loads(scored.out)["scores"]
            assert read("output/scores.json") == pytest.approx(scores, abs=1e-12)
            assert set(scores) < {c["key"] for c in competition["leaderboards"][0]["columns"]}

    columns = competition["leaderboards"][0]["columns"]
    assert [
        [columns[int(index)]["key"] for index in column["computation_indexes"]]
        for column in columns
        if "computation" in column
    ] == [[f"rnk_ar-{task}_sgns", f"rnk_ar-{task}_electra"] for task in ("one", "two")]


def test_dev_answers_sent_to_test_are_each_held_against_their_own_subtask(answers):
    for task, first in (("a", 7000), ("b", 9000)):
        write_task(task, first, first)
    upload = {f"{task}.json": only(read(f"{task}/dev.json"), "id", "sgns") for task in "ab"}
    with pytest.raises(InputError) as refusal:
        score(write_zip("up.zip", upload), ["a", "b"])
    missing = [each for each in refusal.value.problems if "missing" in each]
    assert ["ar.7200" in missing[0], "ar.9200" in missing[1]] == [True, True]
    assert "two files" not in str(refusal.value)


def test_codabenchs_own_unpacker_accepts_two_subtasks(codwoe, answers, monkeypatch):
    codwoe("bundle", "--task", "one", "--task", "two", "--out", "b.zip")
    zipfile.ZipFile("b.zip").extractall("bundle")
    described = yaml.safe_load(Path("bundle/competition.yaml").read_bytes())
    (board,) = unpacked_by_codabench(described, monkeypatch)["leaderboards"]
    assert {"rnk_ar-one_sgns", "rnk_ar-two_electra"} < {each["key"] for each in board["columns"]}


def test_pack_keeps_files_of_one_name_apart(codwoe, answers):
    paths = [write(f"{n}/predictions.json", each) for n, each in enumerate(answers)]
    for _ in range(2):  # it may replace its own zip
        assert codwoe("pack", *paths, "--out", "up.zip").out == "up.zip: 2 files\n"
    assert len(score("up.zip", ["one", "two"]).results) == 2
    again = write("again.json", answers[0])
    assert "two files predict 'sgns'" in codwoe("pack", paths[0], again, "--out", "x.zip").err
    assert "already exists" in codwoe("pack", again, "--out", write_zip("mine.zip", {"a": ""})).err
