import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from codwoe_kit import GoldError, score
from codwoe_kit.tracks.common import parallel_read
from tests.support import items, only, read, write

KEYS = {
    f"{metric}_ar_{target}"
    for metric in ("MSE", "cos", "rnk", "precision_at_1", "precision_at_10")
    for target in ("sgns", "electra")
}


@pytest.fixture(autouse=True)
def expected():
    return score(write("res/up.json", items(seed=1)), write("ref/gold.json", items()))


def test_people_get_a_table_and_a_signature(codwoe, expected):
    outcome = codwoe("score", "res/up.json", "--gold", "ref/gold.json")
    assert re.search(rf"ar +sgns +12 +{expected['rnk_ar_sgns']:.6f}", outcome.out)
    assert re.search(r"codwoe-kit:[\d.]+\|gold:\w{12}\|items:12\|ties:at-least", outcome.out)
    assert not Path("scores.txt").exists()


def test_programs_get_json(codwoe, expected):
    report = json.loads(codwoe("score", "res", "--gold", "ref", "--json").out)
    assert report == {"format_version": 1, "signature": expected.signature, "scores": expected}
    assert set(report["scores"]) == KEYS


def test_the_papers_rank_comes_on_request(codwoe):
    outcome = codwoe("score", "res", "--gold", "ref", "--json", "--metrics", "rnk,rnk_strict")
    scores = json.loads(outcome.out)["scores"]
    assert scores["rnk_ar_sgns"] - scores["rnk_strict_ar_sgns"] == pytest.approx(1 / 12)


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("res/up.json --reference_files_dir ref/gold.json", "scores.txt"),
        ("res/ --reference_files_dir ref/ --output_file res", "res/scores.txt"),
        (
            "--submission_path res/up.json --reference_files_dir ref --output_file a/b.txt",
            "a/b.txt",
        ),
        ("res --gold ref --output_file new/", "new/scores.txt"),
    ],
)
def test_the_official_command_lines(codwoe, expected, line, output):
    assert codwoe("score", *line.split()).status == 0
    lines = Path(output).read_text().splitlines()
    assert sorted(lines) == sorted(f"{key}: {expected[key]:.10f}" for key in KEYS)


@pytest.mark.parametrize("name", ["scores.txt", "scores.json"])
def test_a_refusal_removes_earlier_scores_but_no_other_file(codwoe, expected, name):
    codwoe("score", "res", "--gold", "ref", "--output_file", name)
    assert name == "scores.txt" or read(name) == expected
    for output in (name, write("notes.txt", "my notes")):
        assert codwoe(
            "score", write("bad.json", "["), "--gold", "ref", "--output_file", output
        ).status
    assert not Path(name).exists()
    assert Path("notes.txt").read_text() == "my notes"


@pytest.mark.parametrize("output", ["ref/gold.json", "res/up.json"])
def test_scores_never_replace_an_input(codwoe, output):
    before = read(output)
    assert "also an input" in codwoe("score", "res", "--gold", "ref", "--output_file", output).err
    assert read(output) == before


@pytest.mark.parametrize("line", ["", "score", "score res", "score res --gold ref --metrics x"])
def test_wrong_usage_exits_with_2(codwoe, line):
    assert codwoe(*line.split()).status == 2


def test_check_format_says_how_it_understood_the_file(codwoe):
    outcome = codwoe("check-format", "res/up.json")
    assert outcome.status == 0
    assert "12 items, language 'ar'" in outcome.out
    assert "sgns: 4 numbers each" in outcome.out


def test_check_format_against_the_test_file_or_the_task(codwoe):
    write("task/test.json", only(items(), "id"))
    assert "only ids are checked" in codwoe("check-format", "res", "--test", "task/test.json").err
    write("task/train.json", items(first=50, sgns=5))
    for test in ("task", "task/test.json"):
        assert "expected 5 numbers" in codwoe("check-format", "res", "--test", test).err
    outcome = codwoe("check-format", write("few.json", items(11)), "--test", "ref", "--json")
    assert outcome.status == 1
    assert json.loads(outcome.out)["problems"] == ["few.json: ids are missing (1 item: ar.12)"]


def without_extras(*args):
    blocked = dict.fromkeys(["torch", "accelerate", "gensim", "tqdm"])
    code = f"import sys; sys.modules |= {blocked}; import codwoe_kit.__main__"
    return subprocess.run([sys.executable, "-c", code, *args], capture_output=True, text=True)


def test_scoring_needs_no_extra_and_training_names_the_one_it_needs(toy_task):
    assert without_extras("score", "res", "--gold", "ref").returncode == 0
    for args, extra in [
        (("train", "transformer", "--task", toy_task), "train"),
        (("data", "build", "starter"), "build"),
    ]:
        done = without_extras(*args, "--out", "x")
        assert done.returncode == 1
        assert re.fullmatch(rf"error: .*pip install '\.\[{extra}\]'\n", done.stderr)


def test_large_files_give_the_same_scores_and_refusals_on_two_cores():
    gold = write("large.json", items(1500, sgns=700))
    assert gold.stat().st_size > 2**23
    upload = items(1500, seed=1, sgns=700)[::-1]
    done = without_extras("score", write("up.json", upload), "--gold", gold, "--json")
    assert done.stderr == ""  # a worker that fails leaves a note
    assert json.loads(done.stdout)["scores"] == pytest.approx(dict(score(upload, gold)), abs=1e-12)
    for path, cause in [(write("up.json", upload[1:]), "ar.1500"), ("none.json", "No such file")]:
        done = without_extras("score", path, "--gold", gold)
        assert (done.returncode, done.stderr.count("\n"), done.stdout) == (1, 1, "")
        assert cause in done.stderr


def test_the_second_process_hands_over_the_gold_or_its_refusal(monkeypatch):
    if sys.platform != "linux":
        pytest.skip("only Linux forks")
    parent, real, read_here = os.getpid(), parallel_read.load_gold, []

    def load_gold(path):
        read_here.append(path)  # a child's list is its own
        if os.getpid() != parent and path[0].name == "dies.json":
            os._exit(9)
        return real(path)

    monkeypatch.setattr(parallel_read, "load_gold", load_gold)
    monkeypatch.setattr(parallel_read, "_worthwhile", lambda gold: True)
    upload = Path("res/up.json")
    _, gold = parallel_read.read_files(upload, [Path("ref")])
    assert score(upload, gold) == score(upload, "ref")
    assert not gold.entries["ar"].vectors["sgns"].flags.writeable  # mapped, not read or copied
    with pytest.raises(GoldError, match="holds no items"):
        parallel_read.read_files(upload, [write("broken.json", [])])
    assert read_here == []

    _, gold = parallel_read.read_files(upload, [dies := write("dies.json", items())])
    assert (read_here, score(upload, gold)) == ([[dies]], score(upload, "ref"))
