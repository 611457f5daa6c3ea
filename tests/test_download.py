"""The leaderboard from Codabench's bulk_submissions.zip."""

import json
import zipfile
from pathlib import Path

import pytest

from codwoe_kit import score
from tests.support import items, write
from tests.test_one_verdict import zipped

GOLD, DEV = items(), items(first=100)


def name(number, user, phase, file="run.zip", colon="_"):
    """The minutes fall as the numbers rise, and the hour is not there."""
    return f"{number}_{user}_PhaseId{phase}_2027-04-02{colon}{59 - number % 60:02}-07_{file}"


def upload(seed, first=1, count=12):
    return zipped(("top/p.json", items(count, seed=seed, first=first)))


FILES = {
    name(7, "amal", 31): upload(0, first=100),
    name(8, "gone", 31): upload(1, first=100),
    name(9, "a_b_2", 31): upload(2, first=100),
    name(10, "a_b_2", 31): upload(0),  # test answers, sent to the practice phase
    name(99, "amal", 32, "z_final.zip"): upload(0),
    name(100, "amal", 32, "1_a_PhaseId31_2027-01-01_00-00_a.zip"): upload(3),
    name(101, "a_b_2", 32): upload(4),
    name(102, "a_b_2", 32): upload(5, count=11),
    name(103, "A_b_2", 32): upload(6),
    name(104, "broken", 32): b"not a zip",
}


@pytest.fixture
def board(codwoe):
    def call(files=FILES, *more, form="zip", gold=GOLD):
        if form == "folder":
            for file, content in files.items():
                write(f"bulk_submissions/{file}", content)
        else:
            top = "bulk_submissions/" if form == "zipped again" else ""
            members = ((top + file, content) for file, content in files.items())
            method = zipfile.ZIP_DEFLATED if top else zipfile.ZIP_STORED
            write("bulk_submissions.zip", zipped(*members, ("__MACOSX/._x", ""), method=method))
        given = "bulk_submissions" + ("" if form == "folder" else ".zip")
        return codwoe("leaderboard", given, "--gold", write("gold.json", gold), "--json", *more)

    return call


def counted(outcome):
    rows = json.loads(outcome.out)["tables"][0]["rows"]
    return {row["team"]: row for row in rows}


@pytest.mark.parametrize("form", ["zip", "folder", "zipped again"])
@pytest.mark.parametrize("colon", ["_", ":"])
def test_it_finds_the_teams_the_test_phase_and_each_last_upload(board, form, colon):
    outcome = board({k.replace("-02_", f"-02{colon}"): v for k, v in FILES.items()}, form=form)
    rows, found = counted(outcome), json.loads(outcome.out)
    assert {team: row["upload"][:4] for team, row in rows.items()} == {
        "amal": "100_",
        "a_b_2": "101_",
        "A_b_2": "103_",
    }
    expected = score(items(seed=3), GOLD)[f"rnk_ar_{rows['amal']['target']}"]
    assert rows["amal"]["scores"]["rnk"] == expected
    assert rows["a_b_2"]["remarks"] == ["the later 102_run.zip was refused"]
    assert [each["reason"] for each in found["refused"]] == [
        "102_run.zip/top/p.json: ids are missing (1 item: ar.12)",
        "104_run.zip: not a zip file, or a damaged one",
    ]
    assert [(each["team"], each["upload"]) for each in found["passed_over"]] == [
        ("amal", "99_z_final.zip"),
        ("gone", ""),
        ("", "phase 31"),
    ]
    assert found["title"] == "Results"


def test_the_gold_tells_the_phase_and_two_that_fit_need_a_choice(board):
    assert set(counted(board(gold=DEV))) == {"amal", "gone", "a_b_2"}
    later = FILES | {name(200, "late", 33): upload(0)}
    assert "choose one with --phase: 32, 33" in board(later).err
    assert list(counted(board(later, "--phase", 33))) == ["late"]
    assert "has no phase 5; choose from 31, 32, 33" in board(later, "--phase", 5).err
    assert "no phase answer" in board(gold=items(first=500)).err


def test_a_download_that_lacks_uploads_is_refused(board):
    for phase, status in ((32, 1), (31, 0)):
        lost = name(105, "lost", phase, colon=":")
        outcome = board(FILES | {"failed.txt": f"These failed:\n\n{lost} (HTTP 500)"})
        assert (outcome.status, lost in outcome.err) == (status, bool(status))
        assert Path("runs").exists() == (not status)
