"""Every team, upload, row, file and option is used, or named with the reason that it was not."""

import gzip
import html
import json
import os
import signal
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest

from codwoe_kit.launch import cores_to_fork_on
from tests.support import SHARED, items, only, read, write, write_leak_free_task, write_zip

GOLD = items(30, sgns=6)


def guess(noise):
    random = np.random.default_rng(0)
    return [row | {"sgns": random.normal(row["sgns"], noise).tolist()} for row in GOLD]


@pytest.fixture
def board(codwoe):
    """Gives the board, having checked that the terminal and the page name what does not count."""
    write("t/gold.json", GOLD)
    write("teams/rival/a.json", guess(1))

    def call(*args, out="out"):
        outcome = codwoe("leaderboard", *(args or ["teams", "--gold", "t"]), "--out", out)
        assert outcome.status == 0, outcome.err
        result = read(f"{out}/leaderboard.json")
        page = html.unescape(Path(out, "leaderboard.html").read_text())
        left_out = result["refused"] + result.get("passed_over", [])
        assert all(
            text in page and text in outcome.out for each in left_out for text in each.values()
        )
        result["left out"] = {f"{e['team']}/{e['upload']}": e["reason"] for e in left_out}
        result["rows"] = {row["team"]: row for table in result["tables"] for row in table["rows"]}
        return result | {"text": outcome.out}

    return call


@pytest.mark.parametrize(
    "name", ["us/submission/pred.json", "us/a/b/c.JSON", "us/pred.txt", "us/pred", ".us/p.json"]
)
def test_an_upload_counts_wherever_it_lies_in_its_teams_folder(board, name):
    write(Path("teams", name), guess(0))
    assert board()["rows"][name.partition("/")[0]]["place"] == 1


def test_a_compressed_upload_counts(board):
    write("teams/us/pred.json.gz", gzip.compress(json.dumps(guess(0)).encode()))
    assert board()["rows"]["us"]["place"] == 1


@pytest.mark.parametrize("out", ["teams/us", "teams/us/board", "teams/board", "teams"])
def test_the_board_may_be_written_among_the_teams(board, out):
    write("teams/us/a.json", guess(0))
    for _ in range(2):
        result = board(out=out)
        assert (list(result["rows"]), result["left out"]) == (["us", "rival", "mean vector"], {})


def test_teams_and_files_that_do_not_count_are_named(board):
    Path("teams/idle").mkdir()
    write("teams/packed/a.7z", b"7z\xbc\xaf\x27\x1c"), write("teams/table/a.csv", "id,sgns")
    write("teams/rival/paper.pdf", "%PDF"), write("teams/rival/code/a.py", "pass")
    write_zip(
        write("teams/odd/a.zip", ""),
        {"a.json": [r | {"elektra": [1, 2]} for r in GOLD], "b.txt": ""},
    )
    text = board()["text"]
    for part in ("idle: has no upload", "a 7z archive", "table/a.csv", "code/a.py, paper.pdf"):
        assert part in text
    assert "'elektra' is ignored" in text
    assert "not b.txt" in text


def test_one_stray_file_hides_no_upload_in_the_tasks_subfolders(board):
    write("teams/a/t/up.json", guess(0)), write("teams/b/t/up.json", guess(2))
    write("teams/b/config.json", {"lr": 1})
    write("teams/a/other/up.json", guess(3)), write("teams/c/other/up.json", guess(3))
    result = board()
    assert list(result["rows"]) == ["a", "rival", "b", "mean vector"]
    assert (result["rows"]["a"]["upload"], result["rows"]["b"]["upload"]) == (
        "up.json",
        "t/up.json",
    )
    assert set(result["left out"]) == {"b/config.json", "a/other", "c/other"}
    assert "rival/a.json" in board("teams", "--gold", "t", "--task", "t")["left out"]


def test_where_ids_tell_the_task_no_folders_name_does(board):
    def renamed(rows, task="123456789"):
        return [row | {"id": f"ar.{task}{n:06}"} for n, row in enumerate(rows)]

    write("t/gold.json", renamed(GOLD)), write("teams/rival/a.json", renamed(guess(1)))
    write("teams/rival/t/a.json", renamed(guess(1))), write("teams/us/v2/a.json", renamed(GOLD))
    write("teams/rival/v2/a.json", renamed(GOLD, "987654321"))
    result = board()
    assert (result["rows"]["us"]["place"], result["refused"]) == (1, [])
    assert result["left out"]["rival/v2/a.json"] == "is no upload for this task"


def test_a_boards_own_csv_gives_the_same_places(board):
    write("teams/us/a.json", guess(0))
    board()
    assert list(board("out/leaderboard.csv", out="again")["rows"]) == ["us", "rival"]


def test_a_number_that_is_a_setting_does_not_order_uploads(board, codwoe):
    uploads_in_turn("bert_768.json", "bert_256.json")
    assert "bert_256.json is the newer file" in codwoe("leaderboard", "teams", "--gold", "t").err


def test_the_gold_is_no_teams_upload(board):
    write("teams/organisers/task/gold.json", GOLD)
    result = board("teams", "--gold", "teams/organisers/task")
    assert list(result["rows"]) == ["rival", "mean vector"]
    assert result["left out"] == {"organisers/gold.json": "is the gold"}


def uploads_in_turn(*names):
    for age, name in enumerate(names):
        os.utime(write(Path("teams/us", name), guess(age)), (10**9 + age,) * 2)


def test_where_names_and_times_disagree_the_organiser_chooses(board, codwoe):
    uploads_in_turn("submission_v1.json", "submission_final.json")
    outcome = codwoe("leaderboard", "teams", "--gold", "t", "--out", "out")
    assert (outcome.status, Path("out/leaderboard.json").exists()) == (1, False)
    assert "submission_final.json is the newer file" in outcome.err
    for order, counts in (("time", "submission_final.json"), ("name", "submission_v1.json")):
        result = board("teams", "--gold", "t", "--order", order)
        assert result["rows"]["us"]["upload"] == counts
        assert [counts in reason for reason in result["left out"].values()] == [True]
    assert board("teams", "--gold", "t", "--pick", "best")["rows"]["us"]["place"] == 1


@pytest.mark.parametrize(
    ("names", "last", "guessed"),
    [
        (["run10.json", "run2.json"], "run10.json", False),
        (["2027-02-01.json", "2027-01-31.json"], "2027-02-01.json", False),
        (["a.json", "b.json"], "b.json", True),
    ],
)
def test_every_earlier_upload_is_listed_and_a_guess_is_called_one(board, names, last, guessed):
    uploads_in_turn(*names)
    result = board()
    assert result["rows"]["us"]["upload"] == last
    ((name, reason),) = result["left out"].items()
    assert (name.removeprefix("us/") in names, last in reason, "guess" in reason) == (
        True,
        True,
        guessed,
    )


def test_two_spellings_of_a_team_are_one_team(board):
    write("teams/\u00c9quipe/1.json", guess(0)), write("teams/E\u0301QUIPE/2.json", guess(3))
    result = board()
    assert list(result["rows"]) == ["rival", "\u00c9QUIPE", "mean vector"]
    assert "both count as one team" in result["text"]


def test_the_codwoe_rule_marks_no_score_that_beats_the_mean_vector(board):
    write("teams/us/1.json", [row | {"sgns": [9 * x for x in row["sgns"]]} for row in GOLD])
    write("teams/us/2.json", guess(0.7))
    result = board("teams", "--gold", "t", "--rule", "codwoe")
    us, mean = result["rows"]["us"], result["rows"]["mean vector"]
    assert us["scores"]["MSE"] < mean["scores"]["MSE"]
    assert (us["worse_than_mean"], us["rank_bought"]) == ([], True)
    assert "†0.0333" in result["text"]


def test_a_run_and_a_board_have_one_mean_vector(codwoe, board):
    task = write_leak_free_task("task")
    codwoe("run", "uwb", "--task", task, "--team", "us", "--target", "sgns")
    shown = board("submissions", "--gold", task)["rows"]["mean vector"]["scores"]
    assert read("runs/task/uwb/scores.json")["mean_vector"] == {
        f"{metric}_ar_sgns": value for metric, value in shown.items() if metric != "rnk_centred"
    }


CODABENCH = "Username,T(7)-rank (ar sgns)\nus-2-912,0.2\nrival-905,0.3\nus-2-88,0.4"
TABLES = {
    "Codabench's numbers": CODABENCH.replace("us-2", "us"),
    "CodaLab's numbers": "submission_pk,User,b'AR rank'\n12,us,.2 (1)\n3,rival,.3\n9,us,.4",
    "CodaLab's users without a team": "User,Team Name,rank\nx,us,.4\nrival,,.3\ny,us,.2",
    "month names": "team,date,rank\nus,2 Apr 2027,.2\nrival,1 Apr 2027,.3\nus,4 Mar 2027,.4",
    "day first": "team,Submitted,rank\nus,01/04/2027,.2\nrival,13/03/2027,.3\nus,04/03/2027,.4",
    "month first": "team,date,rank\nus,4/1/27 1:00 PM,.2\nrival,3/13/27,.3\nus,3/4/27 9:00 AM,.4",
    "either": "team,date,rank\nus,02.02.2027,.2\nrival,01.02.2027,.3\nus,01.01.2027,.4",
    "Excel's days": "team,date,rank\nus,46480.5,.2\nrival,46470,.3\nus,46450.25,.4",
    "time zones": "team,date,rank\nus,2027-01-02 1:00Z,.2\nrival,2027,.3\nus,2027-01-02 3:00+03,.4",
    "places": "Rank,Team,AR rank,MSE rank,Overall rank\n1,us,.2,2,1st\n2,rival,.3,1,2nd",
    "two spellings": "team,rank\nUS\u200e,.4\nrival,.3\nus,.2",
    "one date missing": "team,date,rank\nus,2027-01-02,.2\nrival,,.3\nus,2027-01-01,.4",
    "Arabic digits": "team;rank\nus;٠٫٢\nrival;0,3",
    "percentages": "team,rank\nus,20%\nrival,30%",
}


@pytest.mark.parametrize("name", TABLES)
def test_a_table_as_it_is_saved_has_the_right_winner(board, name):
    (table,) = board(write("s.csv", TABLES[name]), "--target", "sgns")["tables"]
    assert [(row["team"], row["scores"]) for row in table["rows"]] == [
        ("us", {"rnk": 0.2}),
        ("rival", {"rnk": 0.3}),
    ]
    assert (table["language"] in ("", "ar"), table["target"]) == (True, "sgns")


def test_a_zipped_export_is_read(board):
    assert board(write_zip("results.zip", {"Test(7).csv": CODABENCH}))["rows"]["us-2"]["place"] == 1


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (
            "team,date,rank\nus,01/02/2027,.2\nus,02/01/2027,.4",
            "may have the day or the month first",
        ),
        ("team,date,rank\nus,13/02/2027,.2\nus,02/13/2027,.4", "some dates have the day first"),
        ("team,date,rank\nus,soon,.2", "cannot tell when 'soon' is"),
        ("team,rank,mse\nus,2,.1\nrival,1,.2", "holds places"),
        ("user,EN MSE,EN cos,EN rank\nus,1.0,2.0,1.5\nrival,2.0,1.0,1.5", "holds places"),
    ],
)
def test_an_ambiguous_table_is_refused_with_the_cause(codwoe, table, cause):
    assert cause in codwoe("leaderboard", write("s.csv", table)).err


@pytest.mark.parametrize("kind", ["submission_ranks", "final_rankings"])
def test_codwoes_tables_of_places_are_not_taken_for_scores(codwoe, kind):
    if not (paths := list(SHARED.glob(f"data/codwoe_rankings/{kind}/*revdict*"))):
        pytest.skip("CODWOE's results are not beside this checkout")
    assert all("holds places" in codwoe("leaderboard", path).err for path in paths)


def test_rows_and_columns_that_do_not_count_are_named(board):
    result = board(write("s.csv", "team,rank,bleu\na,.3,1\nb,n/a,1\nc,.4,1\nd,25,1"))
    assert [(team, row["place"]) for team, row in result["rows"].items()] == [
        ("a", 1),
        ("c", 2),
        ("b", None),
    ]
    assert set(result["left out"]) == {"b/row 3", "d/row 5", "/columns bleu"}


def test_ranks_show_the_decimals_that_order_them(board):
    text = board(write("s.csv", "team,rank,mse\na,0.250001,0.9\nb,0.250004,0.1"))["text"]
    assert ("0.250001" in text, "0.250004" in text) == (True, True)


@pytest.mark.parametrize(
    "line",
    [
        "data build --dictionary d --lang a --lang b --words-only --out x",
        "bundle --task t --title a --title b --out x.zip",
        "score up.json --gold g --report a --report b",
        "leaderboard teams --gold t --out a --out=b",
        "lookup pet --index x --pos a --pos b",
    ],
)
def test_an_option_that_takes_one_value_refuses_two(codwoe, line):
    outcome = codwoe(*line.split())
    assert outcome.status == 2
    assert "takes one value, but was given a and b" in outcome.err


def test_options_that_have_no_effect_are_named(codwoe):
    task = write_leak_free_task("task")
    outcome = codwoe(
        "run", "uwb", "--task", task, "--set", "seed=1", "--set", "seed=2", "--common", 5
    )
    assert "--set seed is given again" in outcome.err
    assert "--common is not used without --vocabulary" in outcome.err
    assert read("runs/task/uwb/model/model.json")["settings"]["seed"] == 2


@pytest.mark.parametrize("test", ["test_rd.json", "Test Set.jsonl"])
def test_a_test_file_named_unlike_the_others_is_answered(codwoe, test):
    task = write_leak_free_task("task")
    (task / "test.gold.json").unlink()
    (task / "test.json").rename(task / test)
    write(task / "test_wsd.json", [{"id": "ar.1", "context": "x"}]), write(task / "eval.json", "[]")
    outcome = codwoe("run", "uwb", "--task", task)
    assert f"(answers task/{test})" in outcome.out
    assert "passed over, as no split of a task: eval.json, test_wsd.json" in outcome.err


def test_a_participants_folder_scores_dev(codwoe):
    task = write_leak_free_task("task")
    answers = write("test.json", only(read(task / "test.gold.json"), "id", "sgns"))
    (task / "test.gold.json").unlink()
    outcome = codwoe(
        "score", write_zip("dev.zip", {"a.json": read(task / "dev.json")}), "--gold", task
    )
    assert (outcome.status, "scored on task/dev.json" in outcome.err) == (0, True)
    assert "only the test gold can score" in codwoe("score", answers, "--gold", task).err


def test_a_zip_given_as_the_teams_folder_is_explained(codwoe):
    outcome = codwoe(
        "leaderboard", write_zip("x.zip", {"a.json": GOLD}), "--gold", write("g.json", GOLD)
    )
    assert "Unpack a zip of teams' folders first" in outcome.err


@pytest.mark.skipif(cores_to_fork_on() < 2, reason="workers need two cores")
@pytest.mark.parametrize(
    ("victim", "stop"),
    [("parent", signal.SIGTERM), ("parent", signal.SIGKILL), ("worker", signal.SIGKILL)],
)
def test_a_killed_process_leaves_no_worker_and_no_traceback(victim, stop):
    gold = write("gold.json", items(600, sgns=500))
    for number in range(24):
        Path(f"teams/{number}").mkdir(parents=True)
        Path(f"teams/{number}/a.json").hardlink_to(gold)
    command = [sys.executable, "-m", "codwoe_kit", "leaderboard", "teams", "--gold", gold, "--json"]
    with Path("out").open("w") as out, Path("err").open("w") as err:
        parent = psutil.Popen(command, stdout=out, stderr=err)
    while len(workers := parent.children()) < 2:
        assert parent.poll() is None
        time.sleep(0.001)
    (parent if victim == "parent" else workers[0]).send_signal(stop)
    parent.wait(60)
    _, alive = psutil.wait_procs(workers, timeout=3)
    running = [each for each in alive if each.status() != psutil.STATUS_ZOMBIE]
    for each in running:
        each.kill()
    assert not running
    assert "Traceback" not in Path("err").read_text()
    if victim == "worker":
        assert len(read("out")["uploads"]) == 24
