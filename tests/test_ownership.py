"""The kit replaces only what it wrote for the same purpose, and only with a whole result."""

import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from codwoe_kit import check_format
from tests.support import items, only, read, write, write_leak_free_task, write_teams, write_zip

RUN = ("run", "mean-vectors", "--task", "t")
TRAIN = ("train", "mean-vectors", "--task", "t", "--out", "m")


@pytest.fixture(autouse=True)
def _task():
    write_leak_free_task("t")
    write("up.json", only(read("t/test.gold.json"), "id", "sgns"))


def snapshot(folder="."):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {str(path): path.read_bytes() for path in files if path.name != ".lock"}


OTHERS = ["t/test.gold.json", "t/train.json", "t/dev.json", "t/test.json", "up.json", "notes.txt"]
OTHERS += ["r/scores.json", "r/submission.zip", "r/model/model.json", "link.json", "mine.html"]
OTHERS += ["paper.txt"]
WRITERS = {
    "predict": "predict r/model --input t/test.json --out",
    "revdict": "revdict --do_pred --test_file t/test.json --save_dir r --pred_file",
    "score": "score r/predictions.json --gold t/test.gold.json --output_file",
    "report": "score r/predictions.json --gold t/test.gold.json --report",
}


@pytest.mark.parametrize("writer", WRITERS)
def test_no_command_replaces_a_file_of_another_kind(codwoe, writer):
    codwoe(*RUN, "--out", "r")
    write("notes.txt", "mine"), write("mine.html", "<p>mine")
    write("paper.txt", "rnk_ar_sgns: 0.1234\n")
    Path("link.json").symlink_to("t/train.json")
    before = snapshot()
    for other in OTHERS:
        outcome = codwoe(*WRITERS[writer].split(), Path(other).absolute())
        assert (other, outcome.status, other in outcome.err) == (other, 1, True)
    assert snapshot() == before
    for _ in range(2):
        assert codwoe(*WRITERS[writer].split(), Path("new").absolute()).status == 0


def test_predictions_never_become_a_participants_gold(codwoe):
    codwoe(*TRAIN)
    Path("t/test.gold.json").unlink()
    predict = "predict", "m", "--input", "t/test.json", "--out"
    assert "name of a task's file" in codwoe(*predict, "t/test.gold.json").err
    for name in ("t/test_predictions.json", "own/train.json", "own/dev.json", "p.zip", "p.zip"):
        assert codwoe(*predict, name).status == 0
    assert codwoe("score", "t/test_predictions.json", "--gold", "t").status == 1


@pytest.mark.parametrize(
    "line",
    [
        "predict m --input t/test.json --out q.npy",
        "predict m --input t/test.json --out q.json.gz",
        "score up.json --gold t --output_file q.csv",
        "score up.json --gold t --report q.pdf",
    ],
)
def test_no_file_gets_the_name_of_another_format(codwoe, line):
    codwoe(*TRAIN)
    assert "cannot be written as" in codwoe(*line.split()).err
    assert not list(Path().glob("q.*"))


def test_overwriting_a_model_removes_its_files_and_no_others(codwoe):
    codwoe(*TRAIN)
    write("m/notes.txt", "mine"), write("m/plots/loss.png", "mine")
    shutil.copytree("t", "m/task")
    mine = {
        name: data for name, data in snapshot("m").items() if "/task/" in name or data == b"mine"
    }
    assert codwoe("train", "uwb", "--task", "m/task", "--out", "m", "--overwrite").status == 0
    assert mine.items() <= snapshot("m").items()
    assert (read("m/model.json")["system"], Path("m/words.json").exists()) == ("uwb", False)


def test_a_new_model_replaces_no_file_of_the_users_that_has_its_name(codwoe):
    codwoe(*TRAIN)
    write("m/entries.json", "mine")
    again = "train", "uwb", "--task", "t", "--out", "m", "--overwrite"
    assert "m/entries.json: already exists" in codwoe(*again).err
    assert Path("m/entries.json").read_text() == "mine"
    assert read("m/model.json")["system"] == "mean-vectors"
    Path("m/entries.json").unlink()
    assert "already trained" in codwoe(*again).err
    assert read("m/model.json")["system"] == "uwb"


@pytest.mark.parametrize("broken", ["train", "load"])
def test_a_failed_overwrite_leaves_the_finished_run(codwoe, broken):
    codwoe(*RUN, "--out", "r", "--team", "us")
    write("s/system.py", f"def train(*_): pass\ndef load(*_): pass\ndef {broken}(*_): 1 / 0")
    before = snapshot()
    assert codwoe(*RUN, "--out", "r", "--overwrite", "--set", "vectors=mistyped").status == 1
    assert (
        codwoe("run", "s", "--task", "t", "--out", "r", "--team", "us", "--overwrite").status == 1
    )
    assert before.items() <= snapshot().items()
    assert "already trained" in codwoe(*RUN, "--out", "r").err


@pytest.mark.parametrize("name", ["predictions.json", "submission.zip", "scores.json"])
@pytest.mark.parametrize("after_a_run", [False, True])
def test_a_run_replaces_none_of_the_users_files(codwoe, name, after_a_run):
    if after_a_run:
        codwoe(*RUN, "--out", "mine")
    write(Path("mine", name), read("up.json"))
    before = snapshot()
    assert f"mine/{name}: already exists" in codwoe(*RUN, "--out", "mine", "--overwrite").err
    assert snapshot() == before


@pytest.mark.parametrize("after_a_run", [False, True])
def test_a_teams_own_upload_and_note_stay(codwoe, after_a_run):
    write("teams/us/recipe.toml", 'system = "uwb"')
    command = "submissions", "teams", "--task", "t"
    if after_a_run:
        codwoe(*command)
    codwoe(*TRAIN)
    codwoe("predict", "m", "--input", "t/test.json", "--out", "own.zip")
    own = write("teams/us/t/submission.zip", Path("own.zip").read_bytes())
    note = write("teams/us/t/note.txt", "our words")
    assert "submission.zip: already exists" in codwoe(*command).err
    assert own.read_bytes() == Path("own.zip").read_bytes()
    own.unlink()
    assert codwoe(*command).status == 0
    assert (own.exists(), note.read_text()) == (True, "our words")


def test_a_teams_upload_keeps_the_targets_of_its_earlier_runs(codwoe):
    codwoe(*RUN, "--team", "us", "--target", "sgns")
    for _ in range(2):
        outcome = codwoe("run", "uwb", "--task", "t", "--team", "us", "--target", "electra")
        assert "keeps sgns" in outcome.err
    (file,) = check_format("submissions/us/t/submission.zip", "t").files
    assert file.vectors["sgns"].tolist() == [
        r["sgns"] for r in read("runs/t/mean-vectors/predictions.json")
    ]
    assert file.vectors["electra"].tolist() == [
        r["electra"] for r in read("runs/t/uwb/predictions.json")
    ]
    note = Path("submissions/us/t/note.txt").read_text().splitlines()
    assert [line.partition(":")[0] for line in note] == ["electra", "sgns"]


@pytest.mark.parametrize(
    "line",
    [
        "mistyped.json --gold t",
        "up.json --gold t --vocabulary mistyped.txt",
        "up.json --gold mistyped",
        "up.json --gold t --by step",
    ],
)
def test_earlier_scores_stay_where_no_upload_was_refused(codwoe, line):
    codwoe("score", "up.json", "--gold", "t", "--output_file", "s.txt")
    before = snapshot()
    assert codwoe("score", *line.split(), "--output_file", "s.txt").status == 1
    assert snapshot() == before


BOARD = "leaderboard", "teams", "--gold", "gold.json", "--out", "out"


@pytest.mark.parametrize("fails", ["leaderboard.json", "leaderboard.tex", "leaderboard.csv"])
def test_a_boards_files_change_together_or_not_at_all(codwoe, monkeypatch, fails):
    write_teams(count=20)
    codwoe(*BOARD)
    before, rename, failed = snapshot("out"), os.replace, []

    def replace(source, path):
        if Path(path) == Path("out", fails).resolve() and not failed:
            failed.append(path)
            raise OSError(28, os.strerror(28))
        rename(source, path)

    monkeypatch.setattr(os, "replace", replace)
    assert codwoe(*BOARD, "--title", "new").status == 1
    assert snapshot("out") == before


def test_a_board_on_a_disk_that_fills_stays_as_it_was(codwoe):
    write_teams(count=20)
    for number in range(60):  # enough that the page is not the largest file
        write(f"teams/first/{number}.json", read("teams/first/run2.json"))
    codwoe(*BOARD, "--pick", "best")
    before = snapshot("out")
    room = len(before["out/leaderboard.html"]) + 100
    assert room < len(before["out/leaderboard.json"])
    done = subprocess.run(
        [sys.executable, "-B", "-m", "codwoe_kit", *BOARD, "--pick", "best", "--title", "new"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )
    assert "out/leaderboard.json: cannot be written" in done.stderr
    assert snapshot("out") == before


@pytest.mark.parametrize("after_a_board", [False, True])
def test_a_board_replaces_no_table_that_the_user_wrote_or_edited(codwoe, after_a_board):
    write_teams(count=20)
    if after_a_board:
        codwoe(*BOARD)
    write("out/leaderboard.tex", "my table")
    before = snapshot()
    assert "leaderboard.tex: already exists" in codwoe(*BOARD).err
    assert snapshot() == before


def test_an_empty_board_never_replaces_a_good_one(codwoe):
    write_teams(count=20)
    codwoe(*BOARD)
    before = snapshot("out")
    write("gold.json", items(first=500))
    assert "stays as it is" in codwoe(*BOARD).err
    assert snapshot("out") == before


def test_mapping_replaces_and_appends_to_no_file_of_the_users(codwoe, server):
    write("d.csv", "word,gloss\ne1,one\n,no word"), write("v.txt", "a 1 2")
    command = ["data", "map", "--english", "d.csv", "--dictionary", "d.csv", "--vectors", "v.txt"]
    command += [*server.args, "--out", "sheet.csv"]
    before = snapshot()
    assert "is not a translation cache" in codwoe(*command, "--cache", "t/train.json").err
    assert snapshot() == before
    write("sheet.rejected-arabic.csv", "mine")
    assert "rejected-arabic.csv: already exists" in codwoe(*command).err


def test_a_foreign_record_reaches_no_file_outside_its_folder(codwoe):
    codwoe(*TRAIN)
    Path("m/link").symlink_to("../t")
    names = ["../up.json", str(Path("up.json").resolve()), "link/dev.json"]
    record = read("m/.codwoe-outputs")
    record["files"] |= dict.fromkeys(names, record["files"]["model.json"])
    write("m/.codwoe-outputs", record)
    assert codwoe(*TRAIN, "--overwrite").status == 0
    assert Path("up.json").exists()
    assert Path("t/dev.json").exists()


def test_every_stored_file_has_the_usual_permissions(codwoe):
    from tests.lookup_support import write_index

    codwoe(*TRAIN)
    files = [*Path("m").glob("[!.]*"), *filter(Path.is_file, write_index(Path("i")).rglob("*"))]
    assert sum(path.suffix == ".safetensors" for path in files) == 3
    assert {path.stat().st_mode for path in files} == {Path("up.json").stat().st_mode}


def test_a_zip_that_the_user_made_is_not_taken_for_predictions(codwoe):
    codwoe(*TRAIN)
    write_zip("mine.zip", {"ar.predictions.json": read("up.json")})
    assert (
        "already exists"
        in codwoe("predict", "m", "--input", "t/test.json", "--out", "mine.zip").err
    )
