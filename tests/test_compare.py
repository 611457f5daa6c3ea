"""Comparing systems, and joining them into an ensemble."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from codwoe_kit import InputError, load_gold, score
from codwoe_kit.leaderboard.comparison import compare
from codwoe_kit.scoring.metrics import mean
from codwoe_kit.scoring.statistics import differences
from tests.support import TINY, items, only, read, write, write_zip

TRUTH = np.random.default_rng(0).normal(size=(300, 8))


def guess(noise, seed):
    return np.random.default_rng(seed).normal(TRUTH, noise)


def test_it_agrees_with_a_paired_t_test_and_corrects_for_several_systems():
    gold, systems = load_gold(TRUTH), {"a": guess(2, 1), "b": guess(1.8, 2), "c": guess(2.1, 3)}
    table = compare(systems, gold, metrics="cos").to_pandas()
    first, *others = (score(each, gold).results[0].per_item["cos"] for each in systems.values())
    tests = [stats.ttest_rel(each, first) for each in others]
    for row, test in zip(table[1:].itertuples(), tests, strict=True):
        assert (row.low, row.high) == pytest.approx(test.confidence_interval(), abs=0.003)
    low, high = sorted(test.pvalue for test in tests)
    assert sorted(table.p[1:]) == pytest.approx([2 * low, max(2 * low, high)], rel=0.3)


def test_lucky_seeds_are_not_taken_for_a_better_system():
    """Two equal systems, whose runs differ by their seed far more than by the items."""
    random, found = np.random.default_rng(0), []
    for _ in range(200):
        runs = random.normal(0, 0.5, (2, 3, 1)) + random.normal(size=(2, 3, 50))
        found += differences(runs, np.arange(50), mean)
    assert np.mean([each.p < 0.05 for each in found]) <= 0.07
    assert [each.p < 0.05 for each in found] == [not each.low < 0 < each.high for each in found]


def test_seeds_give_a_mean_and_a_spread_and_the_table_compiles():
    runs = [guess(1, seed) for seed in (1, 2, 3)]
    comparison = compare({"base_1 & 50%": guess(2, 9), "نظام": runs, "bad": guess(9, 9)}, TRUTH)
    ranks = [score(run, TRUTH)["rnk_und_vector"] for run in runs]
    figures = f"{np.mean(ranks):.4f} ± {np.std(ranks, ddof=1):.4f}"
    assert figures in repr(comparison)
    verdicts = comparison.to_pandas().groupby("system").verdict.unique().map(list).to_dict()
    assert verdicts == {"base_1 & 50%": [""], "نظام": ["better"], "bad": ["worse"]}
    assert comparison.to_latex().count(r"\dagger}\mathbf") == 4
    if not shutil.which("xelatex"):
        pytest.skip("no xelatex to compile it with")
    body = rf"\usepackage{{booktabs}}\begin{{document}}{comparison.to_latex()}\end{{document}}"
    subprocess.run(
        ["xelatex", write("p.tex", r"\documentclass{article}" + body)], check=True, input=b""
    )
    assert "Missing character" not in Path("p.log").read_text("utf-8")
    assert "base_1 & 50%" in subprocess.check_output(["pdftotext", "p.pdf", "-"]).decode()


def test_a_refusal_names_the_system():
    with pytest.raises(InputError, match=r"'mine': .* has 299 rows"):
        compare({"base": TRUTH, "mine": TRUTH[1:]}, TRUTH)
    with pytest.raises(InputError, match="pass the systems by name"):
        compare([TRUTH, TRUTH], TRUTH)


def test_the_command_names_uploads_and_takes_seeds(codwoe):
    gold = write("gold.json", items(40))
    paths = [write(f"out/{n}/p.json", items(40, seed=n)) for n in range(1, 5)]
    outcome = codwoe("compare", *paths[:2], "--system", "s", *paths[2:], "--gold", gold, "--json")
    expected = compare({"1": paths[0], "2": paths[1], "s": paths[2:]}, gold)
    assert json.loads(outcome.out)["rows"] == expected.records()
    assert codwoe("compare", "--system", "s", "--gold", gold).status == 2


def test_a_runs_advice_compares_on_dev(codwoe, toy_task):
    first = codwoe(
        "run", "transformer", "--task", toy_task, *TINY, "--out", "runs/a", "--target", "sgns"
    )
    assert first.out.index("Scores on dev") < first.out.index("Scores on test")
    shutil.copytree("runs/a", "runs/toy/mine")
    (line,) = (line for line in first.err.splitlines() if "codwoe compare" in line)
    saved = read("runs/a/scores.json")
    for words, key in (
        (line.split()[2:], "dev_scores"),
        (["compare", "runs/a", "--gold", toy_task], "scores"),
    ):
        assert (
            json.loads(codwoe(*words, "--json").out)["rows"][0]["score"]
            == saved[key]["rnk_ar_sgns"]
        )
    assert saved["dev_scores"] != saved["scores"]


def test_the_average_matches_items_by_id_and_fuses_ranked_words(codwoe):
    one = [row | {"words": ["a", "b", "c"]} for row in items(seed=1)]
    two = [row | {"words": ["d", "B"]} for row in only(items(seed=2), "id", "sgns")]
    uploads = write("one.json", one), write_zip("two.zip", {"p.json": two[::-1]})
    outcome = codwoe("average", *uploads, "--out", "mean.json")
    assert "'electra' is in only 1 of the uploads" in outcome.err
    rows = {row["id"]: row for row in read("mean.json")}
    for a, b in zip(one, two, strict=True):
        sgns = np.mean([a["sgns"], b["sgns"]], axis=0).tolist()
        assert rows[a["id"]] == a | {"sgns": sgns, "words": ["b", "a", "d", "c"]}
    for other, cause in ((two[1:], "answer different items"), (items(sgns=5), "differ in length")):
        assert cause in codwoe("average", "one.json", write("o.json", other), "--out", "x.zip").err
