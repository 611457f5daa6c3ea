"""The scoring program and the Codabench bundle."""

import importlib
import io
import json
import os
import re
import signal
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
from tests.support import ROOT, items, only, read, write, write_leak_free_task


@pytest.fixture
def bundle(codwoe):
    """Unpacked into ./bundle; gives its competition.yaml."""
    write_leak_free_task("task")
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
    for part in ("public_data", "starting_kit"):
        zipfile.ZipFile(Path("bundle", bundle["phases"][0][part])).extractall("kit")
    zipfile.ZipFile("b.test-inputs.zip").extractall("kit")
    subprocess.run(
        [sys.executable, "make_upload.py", "train.json", split, "u.zip"], cwd="kit", check=True
    )
    assert check_format("kit/u.zip", Path("kit", split)).files[0].dimensions["sgns"] == 16
    assert (
        run_on_platform(
            bundle["tasks"][phase], "kit/u.zip" if phase else "kit/sample_upload.zip"
        ).returncode
        == 0
    )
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
            f"task/ar.{split}.json",
            [row | {"gloss": f"GLOSS{split}", "word": f"WORD{split}"} for row in rows],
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
    assert (b"GLOSSdev" in readable, b"GLOSStest" in readable) == (True, False)
    assert b"ar.47" not in unpacked(Path("bundle/practice/starting_kit.zip").read_bytes())
    assert b"GLOSStest" in unpacked(Path("b.test-inputs.zip").read_bytes())
    assert shown("test", unpacked(Path("b.test-inputs.zip").read_bytes())) == 0
    assert shown("test", unpacked(private.read_bytes())) == 20
    assert len(read("output/scores.json")) == 5  # totals only


@pytest.mark.parametrize("split", ["train", "dev"])
@pytest.mark.parametrize(
    "change", [{}, {"id": "ar.9999"}, {"id": "ar.0", "gloss": "x", "word": "y"}]
)
def test_one_test_item_in_a_public_file_is_refused(codwoe, split, change):
    task = write_leak_free_task("task")
    copy = read(task / "test.gold.json")[7] | change
    write(task / f"{split}.json", [*read(task / f"{split}.json"), copy])
    line = "bundle", "--task", "task", "--out", "b.zip"
    assert f"sgns vector also in {split} (1 test item, such as ar.348)" in codwoe(*line).err
    assert not list(Path().glob("*.zip"))
    assert codwoe(*line, "--allow-leaks").status == 0


def test_the_command_says_how_to_attach_the_test_inputs(codwoe):
    line = "--out", "b.zip", "--start", "2030-01-01", "--test-start", "2030-02-01"
    printed = codwoe("bundle", "--task", write_leak_free_task("task"), *line).out
    assert re.search(r"b\.test-inputs\.zip.*2030-02-01.*Phases > Test", printed, re.DOTALL)
    test_phase = yaml.safe_load(zipfile.ZipFile("b.zip").read("competition.yaml"))["phases"][1]
    assert not {"public_data", "starting_kit"} & set(test_phase)


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_a_killed_bundle_leaves_no_test_vectors(stop):
    task = write_leak_free_task("task")
    code = (
        "import os, zipfile; from codwoe_kit.cli import main; close = zipfile.ZipFile.close\n"
        "def die(self):\n"
        "    names = self.namelist(); close(self)\n"
        f"    if 'competition.yaml' in names: os.kill(os.getpid(), {stop.value})\n"
        f"zipfile.ZipFile.close = die; main(['bundle', '--task', '{task}', '--out', 'out/b.zip'])"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode in (-stop, 128 + stop)
    assert not list(Path("out").iterdir())


def test_a_task_in_any_accepted_form_gets_a_working_starting_kit(codwoe):
    task = write_leak_free_task("task")
    for split in ("train", "dev"):
        rows = [
            {key.upper(): value for key, value in row.items()}
            | {"SGNS": [row["sgns"]], "Tokens": [7] * (1 + n % 3)}
            for n, row in enumerate(read(task / f"{split}.json"))
        ]
        (task / f"{split}.json").unlink()
        write(task / f"{split}.jsonl", "\ufeff" + "\n".join(map(json.dumps, rows)))
    assert codwoe("bundle", "--task", task, "--out", "b.zip").status == 0
    zipfile.ZipFile("b.zip").extractall("bundle")
    for part in ("public_data", "starting_kit"):
        zipfile.ZipFile(f"bundle/practice/{part}.zip").extractall("kit")
    command = [sys.executable, "make_upload.py", "train.json", "dev.json", "u.zip"]
    subprocess.run(command, cwd="kit", check=True)
    assert score("kit/u.zip", task / "dev.jsonl")["rnk_ar_sgns"] >= 0.5
    assert '"Tokens":[7,7]' in Path("kit/train.json").read_text()


def test_each_score_of_the_detailed_results_stands_under_its_heading(browser):
    for language in ("en", "fr"):
        gold = [row | {"word": "w"} for row in items(prefix=f"{language}.", sgns=4)]
        write(f"in/ref/{language}.json", gold)
        write(f"in/res/{language}.json", [row | {"words": ["x", "w"]} for row in gold])
    subprocess.run([sys.executable, ROOT / "scorer/score.py", "in", "out"], check=True)
    page = browser.new_page()
    page.goto(Path("out/detailed_results.html").resolve().as_uri())
    shown = {}
    for table in page.locator("table").all():
        cells = dict(
            zip(*(table.locator(tag).all_text_contents() for tag in ("th", "td")), strict=True)
        )
        key = cells.pop("lang"), cells.pop("target")
        shown[key] = {title: float(text) for title, text in cells.items()}
    assert shown["fr", "sgns"]["cosine (+)"] == shown["fr", "words"]["median rank (-)"] == 1
    assert len(shown) == 4
    phone = browser.new_page(viewport={"width": 360, "height": 700}, is_mobile=True)
    phone.goto(page.url)
    assert phone.evaluate("[innerWidth, document.documentElement.scrollWidth]") == [360, 360]


def test_what_the_unpacker_does_not_check(bundle):
    named = [bundle["image"], bundle["terms"], *(page["file"] for page in bundle["pages"])]
    named += [
        task[key] for task in bundle["tasks"] for key in ("scoring_program", "reference_data")
    ]
    named += [bundle["phases"][0][key] for key in ("public_data", "starting_kit")]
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


def test_bad_dates_long_keys_and_an_existing_bundle(codwoe):
    line = ["bundle", "--task", write_leak_free_task("task"), "--out", "b.zip"]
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


def unpacked_by_codabench(bundle, monkeypatch):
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
    return unpacker.competition


def test_codabenchs_own_unpacker_accepts_it(bundle, monkeypatch):
    competition = unpacked_by_codabench(bundle, monkeypatch)
    assert competition["title"] == "عين: #1"
    assert [p["max_submissions_per_person"] for p in competition["phases"]] == [1000, 1]
