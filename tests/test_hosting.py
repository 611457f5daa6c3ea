"""The scoring program and the Codabench bundle."""

import importlib
import io
import os
import subprocess
import sys
import zipfile
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import pytest
import yaml

from codwoe_kit import check_format, score
from tests.support import ROOT, items, only, read, write


@pytest.fixture
def bundle(codwoe, toy_task):
    """Unpacked into ./bundle; gives its competition.yaml."""
    for name in ("train", "dev", "test", "test.gold"):
        extra = {"word": "SECRETWORD"} if name == "test.gold" else {}
        write(f"task/{name}.json", [row | extra for row in read(toy_task / f"{name}.json")])
    assert codwoe("bundle", "--task", "task", "--out", "b.zip", "--title", "عين: #1").status == 0
    zipfile.ZipFile("b.zip").extractall("bundle")
    return yaml.safe_load(Path("bundle/competition.yaml").read_bytes())


def run_on_platform(task, upload):
    """By its `metadata` command, with numpy alone. PLATFORM_PYTHON names the image's own Python."""
    for name, archive in {
        "program": task["scoring_program"],
        "input/ref": task["reference_data"],
    }.items():
        zipfile.ZipFile(Path("bundle", archive)).extractall(name)
    zipfile.ZipFile(upload).extractall("input/res/top")
    write("input/metadata", "x: y")
    Path("output").mkdir(exist_ok=True)
    python = [os.environ["PLATFORM_PYTHON"]] if "PLATFORM_PYTHON" in os.environ else []
    for path in Path(np.__file__).parents[1].glob("numpy*") if not python else ():
        if not Path("program", path.name).exists():
            Path("program", path.name).symlink_to(path)
    command = yaml.safe_load(Path("program/metadata").read_bytes())["command"].replace("$", "")
    assert command.split()[0] == "python3"
    arguments = [*(python or [sys.executable, "-S"]), *command.split()[1:]]
    return subprocess.run(arguments, capture_output=True, text=True)


def zipped(rows):
    with zipfile.ZipFile("up.zip", "w") as archive:
        archive.write(write("up.json", rows))
    return "up.zip"


def guesses():
    return items(50, first=341, sgns=16, electra=10)


def test_the_bundled_program_scores_as_the_command_does(bundle, codwoe):
    done = run_on_platform(bundle["tasks"][1], zipped(guesses()))
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    expected = score("up.zip", "task")
    assert read("output/scores.json") == pytest.approx(dict(expected), abs=1e-12)
    codwoe("score", "up.zip", "--gold", "task", "--output_file", "s.txt")
    assert Path("output/scores.txt").read_text() == Path("s.txt").read_text()
    assert expected.signature in Path("output/detailed_results.html").read_text()
    columns = bundle["leaderboards"][0]["columns"]
    assert {column["key"] for column in columns[1:]} == set(expected)

    done = run_on_platform(bundle["tasks"][1], zipped(guesses()[1:]))
    assert done.returncode == 1
    assert "ids are missing (1 item: ar.341)" in done.stderr
    assert not list(Path("output").iterdir())


def test_the_program_runs_from_a_checkout():
    write("in/res/a.json", items(seed=1)), write("in/ref/anything.json", items())
    subprocess.run([sys.executable, ROOT / "scorer/score.py", "in", "out"], check=True)
    assert read("out/scores.json") == pytest.approx(dict(score("in/res", "in/ref")))


@pytest.mark.parametrize(("phase", "split"), [(0, "dev.json"), (1, "test.json")])
def test_the_starting_kit_gives_valid_uploads(bundle, phase, split):
    for each in bundle["phases"][: phase + 1]:
        for part in ("public_data", "starting_kit"):
            zipfile.ZipFile(Path("bundle", each[part])).extractall("kit")
    subprocess.run(
        [sys.executable, "make_upload.py", "train.json", split, "u.zip"], cwd="kit", check=True
    )
    assert check_format("kit/u.zip", Path("kit", split)).files[0].dimensions["sgns"] == 16
    assert run_on_platform(bundle["tasks"][phase], "kit/sample_upload.zip").returncode == 0
    assert read("output/scores.json")["rnk_ar_sgns"] >= 0.5


def unpacked(data):
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return data
    archive = zipfile.ZipFile(io.BytesIO(data))
    return b"".join(unpacked(archive.read(name)) for name in archive.namelist())


def test_no_test_gold_reaches_a_participant(codwoe):
    for split, first in (("train", 1), ("dev", 21), ("test", 41)):  # here the test file is the gold
        rows = items(20, seed=first, first=first, sgns=30)
        write(
            f"task/ar.{split}.json", [row | {"gloss": "g", "word": f"WORD{split}"} for row in rows]
        )
    codwoe("bundle", "--task", "task", "--out", "b.zip")
    zipfile.ZipFile("b.zip").extractall("bundle")
    task = yaml.safe_load(Path("bundle/competition.yaml").read_bytes())["tasks"][1]
    private = Path("bundle", task["reference_data"])
    streams = [run_on_platform(task, zipped(items(20, first=41, sgns=size))) for size in (29, 30)]
    files = [
        path for path in [*Path("bundle").rglob("*"), *Path("output").iterdir()] if path.is_file()
    ]
    readable = b"".join(unpacked(path.read_bytes()) for path in files if path != private)
    readable += "".join(done.stdout + done.stderr for done in streams).encode()
    readable = readable.replace(b" ", b"")

    def shown(split, text):
        rows = read(f"task/ar.{split}.json")
        return sum(f"{row['sgns'][0]},{row['sgns'][1]}".encode() in text for row in rows)

    assert (shown("dev", readable), b"WORDdev" in readable) == (20, True)  # so the search works
    assert (shown("test", readable), b"WORDtest" in readable) == (0, False)
    assert shown("test", unpacked(private.read_bytes())) == 20
    assert len(read("output/scores.json")) == 5  # totals only


def test_gold_that_is_also_public_is_refused(codwoe, toy_task):
    for name, source in {"train": "train", "dev": "test.gold", "test": "test.gold"}.items():
        write(f"task/{name}.json", read(toy_task / f"{source}.json"))
    assert "holds the test gold" in codwoe("bundle", "--task", "task", "--out", "b.zip").err
    assert not Path("b.zip").exists()


def test_what_the_unpacker_does_not_check(bundle):
    named = [bundle["image"], bundle["terms"], *(page["file"] for page in bundle["pages"])]
    named += [
        task[key] for task in bundle["tasks"] for key in ("scoring_program", "reference_data")
    ]
    named += [phase[key] for phase in bundle["phases"] for key in ("public_data", "starting_kit")]
    assert all(Path("bundle", name).stat().st_size for name in named)
    (board,) = bundle["leaderboards"]
    assert (board["hidden"], board["submission_rule"]) == (True, "Force_Last")
    for index, column in enumerate(board["columns"]):
        assert max(len(column["key"]), len(column["title"])) <= 36
        assert (column["index"], column["precision"]) == (index, 6)
        assert (column["sorting"] == "desc") == column["key"].startswith(("cos", "precision"))
    test = bundle["phases"][1]
    assert (test["max_submissions"], test["hide_score_output"], test["hide_output"]) == (
        1,
        True,
        False,
    )
    assert bundle["docker_image"].endswith("py312")


def test_an_upload_of_one_target_fills_the_primary_column(bundle):
    run_on_platform(bundle["tasks"][1], zipped(only(guesses(), "id", "electra")))
    board = bundle["leaderboards"][0]
    primary = board["columns"][board["primary_index"]]
    keys = [board["columns"][int(index)]["key"] for index in primary["computation_indexes"]]
    assert (primary["computation"], keys) == ("min", ["rnk_ar_sgns", "rnk_ar_electra"])
    assert [key for key in keys if key in read("output/scores.json")] == ["rnk_ar_electra"]


def test_bad_dates_long_keys_and_an_existing_bundle(codwoe, toy_task):
    line = ["bundle", "--task", toy_task, "--out", "b.zip"]
    assert (
        "out of order" in codwoe(*line, "--start", "2030-02-01", "--test-start", "2030-01-01").err
    )
    write("b.zip", "mine")
    assert "already exists" in codwoe(*line).err
    for first, split in enumerate(("train", "dev", "test")):
        write(
            f"long/{split}.json", [r | {"gloss": "g"} for r in items(seed=first, **{"x" * 30: 2})]
        )
    assert "36 characters" in codwoe("bundle", "--task", "long", "--out", "c.zip").err


def test_codabenchs_own_unpacker_accepts_it(bundle, monkeypatch):
    if "CODABENCH" not in os.environ:
        pytest.skip("CODABENCH does not name a checkout of github.com/codalab/codabench")
    server = "django django.core.files django.test django.utils competitions.models datasets.models"
    server += " queues.models tasks.models utils.storage api.serializers.competitions"
    for name in [*server.split(), "api.serializers.leaderboards", "api.serializers.tasks"]:
        monkeypatch.setitem(sys.modules, name, MagicMock())
    sys.modules["django.utils"].timezone.now = lambda: datetime.now(UTC)
    monkeypatch.syspath_prepend(Path(os.environ["CODABENCH"], "src/apps"))
    unpacker = importlib.import_module("competitions.unpackers.v2").V2Unpacker(
        bundle, "bundle", SimpleNamespace(id=1)
    )
    unpacker.unpack()
    assert unpacker.competition["title"] == "عين: #1"
    assert [p["max_submissions_per_person"] for p in unpacker.competition["phases"]] == [1000, 1]
