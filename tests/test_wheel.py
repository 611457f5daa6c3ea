"""The kit as a built wheel, installed away from the checkout."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

from tests.support import ROOT, TINY, read, write_leak_free_task


def test_a_wheel_runs_the_baseline_scores_ranks_and_bundles(toy_task):
    def python(*args):
        done = subprocess.run(
            [sys.executable, *map(str, args)],
            env=os.environ | {"PYTHONPATH": str(Path("site").resolve())},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    python("-m", "pip", "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", "dist", ROOT)
    (wheel,) = Path("dist").glob("*.whl")
    python("-m", "pip", "install", "--no-deps", "--no-index", "--target", "site", wheel)
    home = python("-c", "import codwoe_kit; print(codwoe_kit.__file__)")
    assert Path(home.strip()).is_relative_to(Path("site").resolve())

    files = [*(ROOT / "codwoe_kit").rglob("*.*"), *(ROOT / "baselines").iterdir()]
    wanted = {path.name for path in files if path.suffix != ".pyc"}
    assert wanted <= {Path(name).name for name in zipfile.ZipFile(wheel).namelist()}

    codwoe = "site/bin/codwoe"
    python(codwoe, "run", "transformer", "--task", toy_task, "--team", "ours", *TINY)
    assert "rank" in python(
        codwoe, "score", "runs/toy/transformer/submission.zip", "--gold", toy_task
    )
    python(codwoe, "leaderboard", "submissions", "--gold", toy_task, "--out", "board")
    assert "ours" in Path("board/leaderboard.html").read_text(encoding="utf-8")
    assert read("runs/toy/transformer/scores.json")["scores"]["rnk_ar_sgns"] < 0.3
    python(codwoe, "bundle", "--task", write_leak_free_task("task"), "--out", "bundle.zip")
    assert "scoring_program.zip" in zipfile.ZipFile("bundle.zip").namelist()

    lacking = "import sys; sys.modules['torch'] = None; sys.stderr = sys.stdout; "
    command = ["train", "transformer", "--task", str(toy_task), "--out", "m"]
    advice = python("-c", f"{lacking}from codwoe_kit.cli import main; main({command})")
    assert f"pip install 'codwoe-kit[train] @ {wheel.resolve().as_uri()}'" in advice
