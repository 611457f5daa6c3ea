"""What a participant does from Python: load a split, score what they hold, and write the upload."""

import csv
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.sparse import csr_matrix

import codwoe_kit as kit
from codwoe_kit import InputError, check_format, load_split, score, write_upload
from codwoe_kit.leaderboard.item_errors import error_table
from tests.support import TINY, items, only, read, write

COUNT = 30


@pytest.fixture
def task():
    for number, split in enumerate(("train", "dev", "test.gold")):
        rows = items(COUNT, seed=number, first=100 * number)
        about = (
            {"word": f"<b>w{n}", "gloss": f"=$g{number} {n}$", "pos": "nv"[n % 2]}
            for n in range(COUNT)
        )
        write(f"task/{split}.json", [row | each for row, each in zip(rows, about, strict=True)])
    write("task/test.json", only(read("task/test.gold.json"), "id", "gloss"))
    return Path("task")


@pytest.fixture
def dev(task):
    return load_split(task, "dev")


@pytest.fixture
def matrix():
    """Numbers that bfloat16 holds exactly."""
    return np.random.default_rng(9).integers(-60, 60, (COUNT, 4)) / 8


def shuffled(table):
    return table.sample(frac=1, random_state=0)


HELD = {
    "matrix": lambda m, ids: m,
    "lists": lambda m, ids: m.tolist(),
    "rows": lambda m, ids: list(m),
    "sparse": lambda m, ids: csr_matrix(m),
    "tensor with gradients": lambda m, ids: torch.tensor(m, requires_grad=True) * 1,
    "bfloat16": lambda m, ids: {"sgns": torch.tensor(m, dtype=torch.bfloat16, requires_grad=True)},
    "batches of one": lambda m, ids: list(torch.tensor(m).half().split(1)),
    "items of tensors": lambda m, ids: [
        {"id": name, "sgns": row} for name, row in zip(ids, torch.tensor(m).bfloat16(), strict=True)
    ][::-1],
    "by id": lambda m, ids: dict(zip(ids[::-1], m[::-1], strict=True)),
    "ids beside a matrix": lambda m, ids: {"id": np.array(ids[::-1]), "sgns": m[::-1]},
    "series": lambda m, ids: pd.Series(list(m)),
    "series' values": lambda m, ids: pd.Series(list(m)).to_numpy(),
    "series by id": lambda m, ids: shuffled(pd.Series(m.tolist(), ids)),
    "named series by id": lambda m, ids: {"sgns": shuffled(pd.Series(list(m), ids))},
    "frame": lambda m, ids: pd.DataFrame({"sgns": list(m), "fold": 1, "loss": 0.5}),
    "frame with ids": lambda m, ids: shuffled(
        pd.DataFrame({"ID": ids, "sgns": list(m), "gloss": "g"})
    ),
    "frame by id": lambda m, ids: shuffled(pd.DataFrame({"sgns": list(m)}, ids)),
    "wide frame": lambda m, ids: pd.DataFrame(m),
    "wide frame by id": lambda m, ids: shuffled(pd.DataFrame(m, ids).convert_dtypes()),
    "wide frame with ids": lambda m, ids: shuffled(pd.DataFrame(m).assign(id=ids)),
}


@pytest.mark.parametrize("form", HELD)
def test_whatever_people_hold_is_taken_everywhere_with_one_result(task, dev, matrix, form):
    held = HELD[form](matrix, dev.ids)
    plain = [{"id": name, "sgns": row} for name, row in zip(dev.ids, matrix.tolist(), strict=True)]
    expected = score(write("plain.json", plain), "task/dev.json")
    assert score(held, dev) == expected
    assert check_format(held, dev).files[0].vectors["sgns"].tolist() == matrix.tolist()
    assert score(write_upload(held, dev, "up.zip"), "task/dev.json") == expected
    assert error_table(held, dev).equals(error_table(plain, dev))
    for runs, given in ((1, held), (2, [held, held])):
        row = kit.compare({"a": plain, "b": given}, dev, metrics="rnk").to_pandas().iloc[1]
        assert (row.runs, row.score, row.p) == (runs, expected["rnk_ar_sgns"], 1)


@pytest.mark.parametrize(
    ("make", "advice"),
    [
        (lambda m: None, "NoneType; pass a matrix with a row for each item"),
        (lambda m: m[1:], "has 29 rows, not 30"),
        (lambda m: m[0], "name its target"),
        (lambda m: m[:, :2], "as in {'sgns': matrix} (sgns has 4 numbers, electra has 3 numbers)"),
        (lambda m: list(torch.tensor(m).split(8)), "join batches with torch.cat"),
        (lambda m: shuffled(pd.DataFrame(m)), "its index is out of order, and it has no ids"),
        (lambda m: shuffled(pd.Series(list(m))), "reset_index(drop=True)"),
        (lambda m: pd.DataFrame({"pred": list(m)}), "keys found: pred"),
        (lambda m: pd.DataFrame(m).mask(m > 7), "holds NaN"),
        (lambda m: pd.DataFrame(), "holds no items"),
        (lambda m: {"id": ["ar.100"], "sgns": m}, "'id' has 1, 'sgns' has 30"),
        (lambda m: {"id": "ar.100", "sgns": m[0]}, "one row for each item"),
        (lambda m: torch.empty(30, 4, device="meta"), "is no array"),
    ],
)
def test_bad_input_says_what_to_pass_and_writes_nothing(dev, matrix, make, advice):
    for call in (score, check_format, lambda *both: write_upload(*both, "up.zip")):
        with pytest.raises(InputError) as refusal:
            call(make(matrix), dev)
        assert advice in str(refusal.value)
    assert not Path("up.zip").exists()


def test_a_split_holds_its_file_and_test_never_its_answers(task, dev, matrix):
    rows = read("task/dev.json")
    assert (dev.ids, dev.glosses) == ([r["id"] for r in rows], [r["gloss"] for r in rows])
    assert dev.vectors["electra"].tolist() == [row["electra"] for row in rows]
    assert list(dev.to_pandas()) == ["id", "gloss", "word", "pos", "sgns", "electra"]
    assert score(matrix, dev.to_pandas()) == score(matrix, dev)
    Path("task/test.json").unlink()
    test = load_split("task", "test")
    assert list(test.to_pandas()) == ["id", "gloss"]
    by_gloss = dev.to_pandas()[["gloss", "sgns"]].sort_values("gloss", ignore_index=True)
    for call, advice in {
        lambda: score(matrix, test): "has no answers; pass the dev split",
        lambda: score(matrix, task): "fit both dev and test",
        lambda: write_upload({"sgns": matrix[:, :2]}, test, "up.zip"): "expected 4 numbers",
        lambda: write_upload(matrix, "up.zip", test): "a name such as 'upload.zip'",
        lambda: write_upload(matrix, test, write("mine.zip", "mine")): "already exists",
        lambda: write_upload({"x": matrix}, test.to_pandas(), "up.zip"): "pass the predictions",
        lambda: write_upload(test, matrix, "up.zip"): "pass the predictions",
        lambda: write_upload(dev.vectors["sgns"] + 1, test, "up.zip"): "seem to answer dev",
        lambda: score(dev, matrix): "predictions first",
        lambda: score(dev.to_pandas().assign(pred=list(matrix)), dev): "both 'sgns' and 'pred'",
        lambda: score(by_gloss, dev): "glosses are in another order",
        lambda: check_format(by_gloss, dev): "glosses are in another order",
        lambda: load_split("dev", "task"): "pass the task's folder",
        lambda: load_split(task, "val"): "pass 'train', 'dev' or 'test'",
        lambda: load_split("task/dev.json", "dev"): "pass the task's folder",
        lambda: score(matrix, dev, metrics="rank"): "choose from rnk",
    }.items():
        with pytest.raises(InputError, match=advice):
            call()
    for _ in range(2):  # a cell is run again
        write_upload({"sgns": matrix}, test, "up.zip")
    assert score("up.zip", task) == score(matrix, "task/test.gold.json")


def test_answers_to_test_are_not_taken_for_devs(task):
    test, gold = load_split(task, "test"), kit.load_gold(task).entries["ar"].vectors["sgns"]
    for noise in np.random.default_rng(0).normal(size=(200, COUNT, 4)):
        assert check_format(gold + noise, test).files
    assert check_format(np.full((COUNT, 4), 0.1), test).files


def test_a_models_answers_remember_their_items_and_a_run_stands_for_them(codwoe, toy_task):
    codwoe("run", "transformer", "--task", toy_task, *TINY, "--out", "run", "--target", "sgns")
    model, dev, test = kit.load_model("run"), *(load_split(toy_task, s) for s in ("dev", "test"))
    expected = pytest.approx(dict(score("run/dev.predictions.json", dev)), abs=1e-5)
    assert dict(score(model.predict(shuffled(dev.to_pandas())), dev)) == expected
    assert dict(score("run", dev)) == expected
    assert score(write_upload("run", test, "up.zip"), toy_task) == score(
        "run/submission.zip", toy_task
    )
    assert codwoe("average", "run", "up.zip", "--out", "mean.zip").status == 0
    assert codwoe("score", "run", "--gold", toy_task / "dev.json").status == 0
    with pytest.raises(InputError, match="dev predictions sent to the test phase"):
        write_upload(model.predict(dev), test, "up.zip")
    with pytest.raises(InputError, match="is a file"):
        model.predict("up.zip")


def test_any_prediction_has_its_nearest_words(dev):
    right = dev.vectors["electra"][:2]
    for held in (torch.tensor(right), {"electra": right}, pd.Series(list(right))):
        assert kit.nearest_words(held, dev, k=1) == [["<b>w0"], ["<b>w1"]]
    vocabulary = kit.load_vocabulary(write("v.txt", "a 1 0\nb 0 1\nc 1 1\n"))
    assert kit.nearest_words([[1, 3]], vocabulary) == [["b", "c", "a"]]
    with pytest.raises(InputError, match="sgns has 4 numbers"):
        kit.nearest_words([[1, 3]], dev)


def test_a_task_of_ranking_words_takes_bare_lists(word_task):
    dev = load_split(word_task, "dev")
    guesses = [["no", word] for word in dev.headwords]
    assert set(error_table(guesses, dev)["word rank"]) == {1}
    assert score(pd.Series(guesses), dev, metrics="acc_at_10") == {
        f"acc_at_10_{dev.language}_words": 1
    }


def test_scores_have_a_row_for_each_item_and_target(dev, matrix):
    scores = score({"sgns": matrix, "electra": matrix[:, :3]}, dev, metrics="rnk, cos")
    table = scores.to_pandas()
    assert list(table) == ["id", "language", "target", "word", "gloss", "pos", "rnk", "cos"]
    assert table.groupby("target").rnk.mean().to_dict() == pytest.approx(
        {target: scores[f"rnk_ar_{target}"] for target in dev.vectors}
    )
    assert len(table) == 2 * COUNT


@pytest.mark.parametrize("listed", [False, True])
def test_the_errors_are_worst_first_with_the_nearest_words(codwoe, dev, matrix, listed):
    words, vectors, more = dev.headwords, dev.vectors["sgns"], []
    if listed:  # more than is compared at once
        words = [*words, *(f"x{n}" for n in range(9000))]
        vectors = np.vstack([vectors, np.random.default_rng(0).normal(size=(9000, 4)).round(3)])
        lines = (f"{w} {' '.join(map(str, v))}\n" for w, v in zip(words, vectors, strict=True))
        more = ["--vocabulary", write("v.txt", "".join(lines))]
    table = error_table(matrix, dev, vocabulary=kit.load_vocabulary("v.txt") if listed else None)
    scores = score(matrix, dev).to_pandas().set_index("id").loc[table.id]
    assert table["rank"].is_monotonic_decreasing
    assert table[["gloss", "word", "pos", "rank", "cosine"]].values.tolist() == (
        scores[["gloss", "word", "pos", "rnk", "cos"]].values.tolist()
    )
    for name, guesses in zip(table.id, table["best guesses"], strict=True):
        near = vectors @ matrix[dev.ids.index(name)] / np.linalg.norm(vectors, axis=1)
        assert guesses.split(", ") == [words[row] for row in np.argsort(-near)[:5]]

    command = "score", write_upload(matrix, dev, "up.zip"), "--gold", "task/dev.json", *more
    assert [codwoe(*command, "--metrics", "MSE", "--errors", "e.csv").status for _ in "ab"] == [
        0,
        0,
    ]
    with Path("e.csv").open(encoding="utf-8-sig") as stream:
        saved = list(csv.DictReader(stream))
    assert [(row["gloss"], float(row["rank"])) for row in saved] == [
        (f"'{gloss}", rank) for gloss, rank in zip(table.gloss, table["rank"], strict=True)
    ]


def test_every_object_prints_briefly_and_as_a_table_of_text(dev, matrix, browser):
    scores = score(matrix, dev)
    vocabulary = kit.load_vocabulary(write("v.txt", "".join(f"<b>{n} 1 {n}\n" for n in range(999))))
    comparison = kit.compare({"<b>a": matrix, "b": -matrix}, dev, metrics="rnk")
    shown = [dev, kit.load_gold(dev), scores, scores.results[0], check_format(matrix, dev)]
    page = browser.new_page()
    for each in [*shown, vocabulary, comparison]:
        assert len(repr(each)) < 500
        page.set_content(each._repr_html_())
        assert (1 < page.locator("tr").count() < 8, page.locator("b").count()) == (True, 0)
    assert "<b>a" in page.locator("td").all_text_contents()
    assert repr(dev) == (
        "<Split: 30 items in 'ar', with gloss, word, pos, sgns (4 numbers), electra (3 numbers)>"
    )


def test_importing_the_kit_loads_neither_torch_nor_pandas():
    code = "import sys; from codwoe_kit import *; print({'torch', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
