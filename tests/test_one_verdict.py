"""check-format, score, the bundled scorer and the leaderboard agree on every upload."""

import bz2
import gzip
import io
import json
import lzma
import subprocess
import sys
import tarfile
import warnings
import zipfile
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest

from codwoe_kit.cli import main
from tests.support import items, only, read, write
from tests.test_accepted import FORMS, TEXT, UPLOAD
from tests.test_refused import BAD_FILES, BAD_VECTORS, third

RANKED = [{"id": row["id"], "words": ["x", f"word{n}"][n % 2 :]} for n, row in enumerate(UPLOAD)]
BOTH = [row | ranked for row, ranked in zip(UPLOAD, RANKED, strict=True)]


def encoded(content):
    text = content if isinstance(content, str | bytes) else json.dumps(content)
    return text.encode() if isinstance(text, str) else text


def zipped(*members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        for name, content in members:
            with warnings.catch_warnings(action="ignore"):  # of a name that comes twice
                archive.writestr(name, encoded(content))
    return data.getvalue()


def tarred(name, content):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w:gz") as archive:
        member = tarfile.TarInfo(name)
        member.size = len(encoded(content))
        archive.addfile(member, io.BytesIO(encoded(content)))
    return data.getvalue()


SOUND = {
    **{name: ("a.json", content) for name, content in FORMS.items()},
    "words too": ("a.json", BOTH),
    "words on some items": ("a.json", [*BOTH[:3], *UPLOAD[3:]]),
    "too many words": ("a.json", third(BOTH, words=["x"] * 1001)),
    "vectors and words apart": ("a.zip", zipped(("v.json", UPLOAD), ("w.json", RANKED))),
    "words twice": ("a.zip", zipped(("v.json", BOTH), ("w.json", RANKED))),
    "lzma": ("a.zip", zipped(("a.json", UPLOAD), method=zipfile.ZIP_LZMA)),
    "bzip2": ("a.zip", zipped(("a.json", UPLOAD), method=zipfile.ZIP_BZIP2)),
    "a member twice": ("a.zip", zipped(("a.json", "["), ("a.json", UPLOAD))),
    "a member twice, spelled apart": ("a.zip", zipped(("a.json", "["), ("./a.json", UPLOAD))),
    "a member above the top": ("a.zip", zipped(("../a.json", UPLOAD))),
    "backslashes": ("a.zip", zipped(("t\\a.json", UPLOAD), ("__MACOSX\\t\\._a.json", "\0"))),
    "gzip in a zip": ("a.zip", zipped(("a.json.gz", gzip.compress(encoded(TEXT))))),
    "gzip": ("a.json.gz", gzip.compress(encoded(TEXT))),
    "bz2": ("a.json.bz2", bz2.compress(encoded(TEXT))),
    "xz": ("a.jsonl.xz", lzma.compress(encoded(TEXT))),
    "tar": ("a.tar.gz", tarred("top/a.json", UPLOAD)),
    "txt": ("a.txt", TEXT),
}
FAULTY = {
    **{f"{n} {cause}": ("a.json", third(sgns=v)) for n, (v, cause) in enumerate(BAD_VECTORS)},
    **{f"{n}: {cause}": ("a.json", content) for n, (content, cause) in enumerate(BAD_FILES)},
    "the bad one last": ("a.zip", zipped(("a.json", UPLOAD), ("a.json", "["))),
    "two of one target": ("a.zip", zipped(("a.json", UPLOAD), ("b.json", UPLOAD))),
    "a config beside it": ("a.zip", zipped(("a.json", UPLOAD), ("config.json", {"lr": 1}))),
    "a zip in a zip": ("a.zip", zipped(("b.zip", zipped(("a.json", UPLOAD))))),
    "gzip cut short": ("a.json.gz", gzip.compress(encoded(TEXT))[:-30]),
    "faulty words alone": ("a.json", third(RANKED, words="x")),
    "dev's": ("a.json", items(first=200)),
}
UPLOADS = SOUND | FAULTY | {"words alone": ("a.json", RANKED)}

PLATFORM = """
import sys, pathlib
sys.path[:0] = ["program"]
from codwoe_kit.hosting.program import main
for job in pathlib.Path("jobs").iterdir():
    main([str(job), str(job / "out")])
"""


@pytest.fixture(scope="module", params=["vectors and words", "vectors", "words"])
def edition(request, tmp_path_factory):
    """A task, and what its bundled scorer and its leaderboard made of every upload."""
    folder = tmp_path_factory.mktemp("edition")
    keys = ["id", "gloss"] + ["sgns", "electra"] * ("vectors" in request.param)
    keys += ["word"] * ("words" in request.param)
    with chdir(folder):
        for split, first in (("train", 100), ("dev", 200), ("test.gold", 1)):
            rows = items(seed=first - 1, first=first)
            rows = [
                r | {"word": f"word{first - 1 + n}", "gloss": r["id"]} for n, r in enumerate(rows)
            ]
            write(f"task/{split}.json", only(rows, *keys))
        write("task/test.json", only(rows, "id", "gloss"))
        run_platform()
        assert main(["leaderboard", "teams", "--gold", "task", "--out", "board"]) == 0
    return folder, request.param


def run_platform():
    """With numpy alone."""
    assert main(["bundle", "--task", "task", "--out", "b.zip"]) == 0
    zipfile.ZipFile("b.zip").extractall("bundle")
    zipfile.ZipFile("bundle/scoring_program.zip").extractall("program")
    zipfile.ZipFile("bundle/test/reference_data.zip").extractall("ref")
    for path in Path(np.__file__).parents[1].glob("numpy*"):
        Path("program", path.name).symlink_to(path)
    for number, (name, content) in enumerate(UPLOADS.values()):
        path, unpacked = write(f"teams/{number}/{name}", encoded(content)), f"jobs/{number}/res"
        if name.endswith(".zip"):
            zipfile.ZipFile(path).extractall(unpacked)
        elif ".tar" in name:
            with tarfile.open(path) as archive:
                archive.extractall(unpacked, filter="data")
        else:
            write(Path(unpacked, name.replace(".txt", ".json")), encoded(content))
        Path(f"jobs/{number}/ref").symlink_to("../../ref")
    subprocess.run([sys.executable, "-S", "-c", PLATFORM], check=True, capture_output=True)


@pytest.mark.parametrize("upload", UPLOADS)
def test_all_four_agree(codwoe, edition, upload):
    (folder, scored), number = edition, list(UPLOADS).index(upload)
    path, task = folder / f"teams/{number}/{UPLOADS[upload][0]}", folder / "task"
    outcome = codwoe("score", path, "--gold", task, "--json")
    scores = json.loads(outcome.out)["scores"] if outcome.status == 0 else {}
    assert "gold is at fault" not in outcome.err
    if upload == "words alone":
        assert bool(scores) == ("words" in scored)
    elif "vectors" in scored:
        assert bool(scores) == (upload in SOUND)

    for test in (task, task / "test.json", task / "test.gold.json"):
        assert codwoe("check-format", path, "--test", test).status == outcome.status
    platform = folder / f"jobs/{number}/out/scores.json"
    assert (read(platform) if platform.exists() else {}) == pytest.approx(scores, abs=1e-12)
    board = read(folder / "board/leaderboard.json")
    assert scores == {
        f"{metric}_ar_{each['target']}": value
        for each in board["uploads"]
        for metric, value in each["scores"].items()
        if each["team"] == str(number) and metric != "rnk_centred"
    }
    assert scores or str(number) in [
        each["team"] for each in board["refused"] + board.get("passed_over", [])
    ]
