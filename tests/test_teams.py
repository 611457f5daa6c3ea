"""A participant's own system, and every team's folder run and ranked."""

import shutil
from pathlib import Path

import pytest

from tests.support import ROOT, read, settings, write

OWN = """
def train(train, dev, settings, folder):
    {train}
def load(folder, settings, dimensions):
    return lambda glosses: {predict}
"""
ONES = "{t: [[1] * n] * len(glosses) for t, n in dimensions.items()}"


def copy_team(name, to=None):
    folder = Path("submissions", to or name)
    folder.mkdir(parents=True)
    for path in filter(Path.is_file, (ROOT / "submissions" / name).iterdir()):
        shutil.copy(path, folder)
    return folder


def rows(codwoe, task):
    assert codwoe("leaderboard", "submissions", "--gold", task, "--out", "board").status == 0
    return {row["team"]: row for row in read("board/leaderboard.json")["tables"][1]["rows"]}


def test_the_template_runs_scores_and_is_ranked(codwoe, toy_task):
    mine = copy_team("template", "mine")
    run = ["run", mine, "--task", toy_task, "--team", "mine", "--set", "features=512"]
    assert codwoe(*run).status == 0
    assert rows(codwoe, toy_task)["mine"]["scores"]["rnk"] < 0.15

    predict = [
        "predict",
        "runs/toy/mine/model",
        "--input",
        toy_task / "test.json",
        "--out",
        "p.json",
    ]
    assert "name its folder with --system" in codwoe(*predict).err
    assert codwoe(*predict, "--system", mine).status == 0
    assert read("p.json") == read("runs/toy/mine/predictions.json")

    write(mine / "system.py", (mine / "system.py").read_text().replace("= 100", "= 101"))
    assert "another version of its code" in codwoe(*predict, "--system", mine).err
    assert "differs in: file system.py" in codwoe(*run).err
    assert codwoe(*run, "--overwrite").status == 0
    assert read("p.json") != read("runs/toy/mine/predictions.json")


def test_a_lone_system_file_may_import_its_neighbours(codwoe, toy_task):
    for team, value in (("a", 1), ("b", 2)):
        write(f"submissions/{team}/helper.py", f"VALUE = {value}")
        code = OWN.format(train="pass", predict=ONES.replace("[1]", "[helper.VALUE]"))
        write(f"submissions/{team}/system.py", "from . import helper" + code)
    assert codwoe("submissions", "submissions", "--task", toy_task).status == 0
    assert [read(f"runs/toy/{team}/predictions.json")[0]["sgns"][0] for team in "ab"] == [1, 2]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (OWN.format(train="1 / 0", predict=ONES), "line 3: 1 / 0\n  ZeroDivisionError"),
        (OWN.format(train="pass", predict="oops"), "NameError"),
        (OWN.format(train="pass", predict="[]"), "must return a dict with the keys sgns, electra"),
        (
            OWN.format(train="pass", predict=ONES.replace("* n", "* 2")),
            "expected 16 numbers (50 items",
        ),
        (OWN.format(train="pass", predict=ONES.replace("[1]", "[1e999]")), "'sgns' holds Infinity"),
        ("def train(:", "SyntaxError"),
        ("import no_such_thing", "No module named 'no_such_thing'"),
        ("def train(): pass", "defines no function 'load'"),
        (OWN.format(train="pass", predict=ONES) + "Settings = dict", "must be a dataclass"),
    ],
)
def test_a_fault_in_a_system_is_named(codwoe, toy_task, code, expected):
    write("mine/system.py", code)
    outcome = codwoe("run", "mine", "--task", toy_task)
    assert outcome.status == 1
    assert expected in outcome.err
    assert "codwoe_kit" not in outcome.err


def test_every_team_is_run_once_and_ranked_as_a_reimplementation(codwoe, toy_task, encoders):
    task = shutil.copytree(toy_task, Path("toy"))
    write(task / "train.json", [row | {"word": "x"} for row in read(task / "train.json")])
    teams = ["abed", "qamosy", "rosetta-stone", "uwb"]
    for team in teams:
        copy_team(team)
    command = ["submissions", "submissions", "--task", task]
    command += settings(encoder=encoders[0], epochs=1, device="cpu", widths=8)
    Path("empty").mkdir()

    outcome = codwoe(*command, "--set", "abed.encoder=empty")
    assert outcome.status == 1
    assert "abed: the model 'empty' cannot be loaded" in outcome.err
    assert outcome.out.split() == [f"submissions/{team}/toy/submission.zip" for team in teams[1:]]
    outcome = codwoe(*command)
    assert outcome.status == 0
    assert outcome.err.count("already finished") == 3

    notes = {team: row["note"] for team, row in rows(codwoe, task).items()}
    expected = dict.fromkeys(teams, "re-implementation; encoder bert")
    assert notes == expected | {"uwb": "re-implementation", "mean vector": ""}
    for suffix in ("html", "md", "csv", "tex"):  # two targets and the overall table
        text = Path(f"board/leaderboard.{suffix}").read_text()
        assert text.count("re-implementation") - text.count(": re-implementation;") == 12
        assert "re-implementation; encoder bert" in text

    write(task / "test.json", [row | {"gloss": "w1"} for row in read(task / "test.json")])
    assert "uwb: running" in codwoe(*command[:4], "--team", "uwb").err
    assert "no team has the setting epoch" in codwoe(*command, "--set", "epoch=1").err
    assert "no team abd" in codwoe(*command, "--set", "abd.epochs=1").err


def test_a_leaderboard_runs_no_code_and_reads_only_a_teams_own_notes(codwoe, toy_task):
    for team in ("code", "link", "broken", "markup"):
        write(f"submissions/{team}/toy/a.json", read(toy_task / "test.gold.json"))
    write("submissions/code/system.py", "open('ran', 'w')")
    write("submissions/code/recipe.toml", 'system = "system.py"\nnote = "two\\nlines"')
    Path("submissions/link/toy/note.txt").symlink_to(write("secret.txt", "SECRET").resolve())
    write("submissions/broken/recipe.toml", "note = " + "[" * 50_000)
    write("submissions/markup/toy/note.txt", "=<b>|" + "x" * 10**6)
    notes = {team: row["note"] for team, row in rows(codwoe, toy_task).items() if row["note"]}
    assert notes == {"code": "two lines", "markup": "=<b>|" + "x" * 295 + "..."}
    assert not Path("ran").exists()
    assert "<b>" not in Path("board/leaderboard.html").read_text()
    assert ",'=<b>|" in Path("board/leaderboard.csv").read_text()
