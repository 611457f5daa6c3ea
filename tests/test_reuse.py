"""A model is reused only if all that it read is unchanged, and one team's code reaches no other."""

import os
from pathlib import Path

import pytest

from tests.support import read, settings, write, write_leak_free_task

SYSTEM = """
import json
from dataclasses import dataclass
from pathlib import Path
from .lib import net
@dataclass
class Settings:
    table: str = ""
def train(train, dev, settings, folder):
    value = net.VALUE + int(Path(__file__).with_name("data.txt").read_text())
    value += int(Path("outside.txt").read_text())
    (folder / "value.json").write_text(json.dumps(value))
def load(folder, settings, dimensions):
    value = json.loads((folder / "value.json").read_text())
    value += int(Path(__file__).with_name("late.txt").read_text())
    return lambda glosses: {t: [[value] * n] * len(glosses) for t, n in dimensions.items()}
"""
CONSTANT = """
def train(train, dev, settings, folder):
    {}
def load(folder, settings, dimensions):
    return lambda glosses: {{t: [[VALUE] * n] * len(glosses) for t, n in dimensions.items()}}
"""
FILES = [
    "teams/s/lib/net.py",
    "teams/s/data.txt",
    "outside.txt",
    "teams/s/w.safetensors",
    "table.db",
]


@pytest.fixture(autouse=True)
def _files():
    write_leak_free_task("t")
    write("teams/s/system.py", SYSTEM)
    for name in [*FILES, "teams/s/late.txt"]:
        write(name, "VALUE = 1" if name.endswith(".py") else "1")


def edit(name):
    """Keeping its size and its time, as a quick edit or a restored backup does."""
    before = Path(name).stat()
    write(name, Path(name).read_text().replace("1", "2"))
    os.utime(name, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("name", FILES)
def test_an_own_system_is_trained_again_after_any_file_of_its_changes(codwoe, name):
    run = "run", "teams/s", "--task", "t", "--team", "s", "--set", "table=table.db"
    assert codwoe(*run).status == 0
    write("teams/s/README.md", "not read by it")
    assert "already trained" in codwoe(*run).err
    edit(name)
    assert "holds another model" in codwoe(*run).err
    assert codwoe(*run, "--overwrite").status == 0
    assert read("runs/t/s/predictions.json")[0]["sgns"][0] == 4 + (name in FILES[:3])


@pytest.mark.parametrize(
    "reading",
    [
        "[p.read_text() for p in Path('s/more').glob('*.txt')]",
        "with suppress(OSError): open('s/more/b.txt')",
    ],
)
def test_a_new_file_counts_only_if_the_system_would_read_it(codwoe, reading):
    top = "from pathlib import Path\nfrom contextlib import suppress\nVALUE = 1"
    write("s/system.py", top + CONSTANT.format(reading)), write("s/more/a.txt", "")
    run = "run", "s/system.py", "--task", "t"
    codwoe(*run)
    write("s/plot.py", "print(1)")
    assert "already trained" in codwoe(*run).err
    write("s/more/b.txt", "")
    assert "differs in: file more" in codwoe(*run).err


def test_prediction_refuses_changed_code_at_any_depth(codwoe):
    codwoe("train", "teams/s", "--task", "t", "--out", "m")
    edit("teams/s/lib/net.py")
    outcome = codwoe(
        "predict", "m", "--system", "teams/s", "--input", "t/test.json", "--out", "p.json"
    )
    assert "another version of its code" in outcome.err


def test_a_team_is_not_finished_if_its_prediction_would_read_another_file(codwoe):
    command = "submissions", "teams", "--task", "t"
    codwoe(*command)
    made = Path("runs/t/s/predictions.json").stat().st_mtime_ns
    codwoe(*command)
    assert Path("runs/t/s/predictions.json").stat().st_mtime_ns == made
    edit("teams/s/late.txt")
    assert codwoe(*command).status == 0
    assert read("runs/t/s/predictions.json")[0]["sgns"][0] == 5


def test_a_file_that_a_setting_names_is_part_of_the_model(codwoe):
    run = "run", "mean-vectors", "--task", "t", "--target", "sgns", "--set", "vectors=v.txt"
    write("v.txt", "g1" + " 1" * 16)
    codwoe(*run)
    assert "already trained" in codwoe(*run).err
    edit("v.txt")
    assert "differs in: the contents of 'vectors'" in codwoe(*run).err


def test_a_folder_that_a_setting_names_is_part_of_the_model(codwoe):
    from tests.support import write_encoder

    run = (
        "train",
        "abed",
        "--task",
        "t",
        "--out",
        "m",
        *settings(encoder="e", epochs=1, device="cpu"),
    )
    write_encoder("e", "bert")
    codwoe(*run)
    assert "already trained" in codwoe(*run).err
    write_encoder("e", "distilbert")
    assert "differs in: the contents of 'encoder'" in codwoe(*run).err


def test_a_corrected_headword_makes_another_model(codwoe):
    codwoe("run", "uwb", "--task", "t")
    first, *others = read("t/train.json")
    write("t/train.json", [first | {"word": "corrected"}, *others])
    assert "differs in: the items' words" in codwoe("run", "uwb", "--task", "t").err


@pytest.mark.parametrize(
    ("top", "body", "cause"),
    [
        ("import sys; sys.exit()", "pass", "it ended the program"),
        ("import os", "os._exit(0)", "its process ended early"),
        ("import argparse; argparse.ArgumentParser().parse_args()", "pass", ""),
        ("import os; os.chdir('teams')", "assert os.path.isdir('z'); os.chdir('z')", ""),
        ("import sys; sys.path.insert(0, 'teams/a'); import utils", "train.vectors.clear()", ""),
    ],
)
def test_one_teams_code_reaches_no_other_team(codwoe, top, body, cause):
    write("teams/a/system.py", f"VALUE = 1\n{top}" + CONSTANT.format(body))
    write("teams/a/utils.py", "VALUE = 1"), write("teams/z/utils.py", "VALUE = 2")
    own = "import sys; sys.path.insert(0, 'teams/z'); from utils import VALUE"
    write("teams/z/system.py", own + CONSTANT.format("pass"))
    outcome = codwoe("submissions", "teams", "--task", "t", "--team", "a", "--team", "z")
    assert (outcome.status, cause in outcome.err) == (bool(cause), True)
    assert Path("teams/a/t/submission.zip").exists() == (not cause)
    assert Path("teams/z/t/submission.zip").exists()
    assert read("runs/t/z/predictions.json")[0]["sgns"][0] == 2
