import subprocess
import sys
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from codwoe_kit.runs.model_folder import open_model
from codwoe_kit.systems import uwb
from codwoe_kit.systems.parts.headwords import Headwords
from tests.support import read, write


def write_task(folder, entries, language="ar", **more):
    rows = [
        {"id": f"{language}.{n}", "word": word, "gloss": gloss, "sgns": list(vector), **more}
        for n, (word, gloss, vector) in enumerate(entries)
    ]
    for split in ("train", "dev"):
        write(f"{folder}/{split}.json", rows)
    return folder


@pytest.fixture
def trained(codwoe):
    def train(task, *args):
        outcome = codwoe("train", "uwb", "--task", task, "--out", "model", *args)
        assert outcome.status == 0, outcome.err
        return lambda *glosses: open_model(Path("model")).predictor(glosses)["sgns"]

    return train


@pytest.mark.parametrize(
    ("word", "rows"),
    [
        ("كَتَبَ", [0]),  # an exact spelling hides the looser ones
        ("كتب", [0, 1]),
        ("يكتبون", [0, 1]),
        ("نَكْتُبُ", [0, 1]),
        ("اسره", [2]),
        ("رأس", [3]),
        ("مال", []),
        ("مستشفي", [4]),
        ("Cat", [5]),
        ("ي", []),
    ],
)
def test_looser_forms(word, rows):
    words = ["كَتَبَ", "كُتُب", "أُسْرَة", "رَأْس مَال", "مشفى", "cat", None]
    glosses = ["a b"] * 4 + ["مُسْتَشْفَى.", "a b", ""]
    assert Headwords(words, glosses).find(word) == rows


def test_senses_weights_and_unknown_words(trained):
    entries = [("bank", [2, 0, 0]), ("bank", [0, 3, 0]), ("river", [0, 4, 3]), ("coin", [4, 0, 3])]
    predict = trained(write_task("t", [(word, "- -", vector) for word, vector in entries]))
    half = np.sin(np.pi / 4)
    np.testing.assert_allclose(
        predict(
            "river bank", "a coin, a bank", "coin river coin", "", "nothing ☃", "coin " * 99_999
        ),
        [
            [0, 1.8, 0.6],
            [1.8, 0, 0.6],
            [0.8, 0.8 * half, 0.6 + 0.6 * half],
            [0, 0, 0],
            [0, 0, 0],
            [0.8, 0, 0.6],
        ],
        atol=1e-6,
    )


@given(st.lists(st.integers(1, 4), min_size=2, max_size=5), st.integers(0, 99))
def test_the_chosen_senses_have_the_smallest_angles(sizes, seed):
    random = np.random.default_rng(seed)
    units = uwb._unit(random.normal(size=(sum(sizes), 3)))
    senses = [list(rows) for rows in np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])]

    def angles(rows):
        return sum(np.arccos(np.clip(units[a] @ units[b], -1, 1)) for a, b in combinations(rows, 2))

    chosen = uwb._closest(senses, units, random.random((100, 5)))
    every = sorted(map(angles, product(*senses)))
    assert all(row in rows for row, rows in zip(chosen, senses, strict=True))
    assert angles(chosen) <= every[0 if len(every) <= 100 else len(every) // 10] + 1e-3


def test_a_prediction_does_not_depend_on_the_other_glosses(trained):
    random = np.random.default_rng(0)
    entries = [(f"w{n % 300}", "- -", random.normal(size=4).tolist()) for n in range(1500)]
    predict = trained(write_task("t", entries))
    glosses = [" ".join(f"w{n}" for n in range(start, 300)) for start in (0, 280, 290)]
    np.testing.assert_array_equal(predict(*glosses), predict(*glosses[::-1])[::-1])


def test_english_vectors_are_mapped_into_the_targets(trained):
    random = np.random.default_rng(0)
    english, mapping = (
        uwb._unit(random.normal(size=(12, 3))).astype(float),
        random.normal(size=(3, 5)),
    )
    write_task("en", [(f"e{n}", "- -", vector) for n, vector in enumerate(english)], "en")
    seen = [("other", f"e{n}", english[n] @ mapping) for n in range(8)]
    predict = trained(write_task("t", seen, arword="x"), "--set", "english=en")
    Path("en/train.json").unlink()
    expected = [(english[10] + english[11]) @ mapping, np.zeros(5)]
    np.testing.assert_allclose(predict("e10 e11", "unknown"), expected, atol=1e-5)


def test_files_without_words_are_refused(codwoe, toy_task):
    assert "has no 'word'" in codwoe("run", "uwb", "--task", toy_task).err


def test_runs_without_torch():
    write_task("t", [("a", "b", [1, 0]), ("b", "zzz zzz", [0, 1])], arword="x")
    program = (
        "import sys; sys.modules.update(torch=None, tqdm=None); from codwoe_kit.cli import main; "
        "sys.exit(main(['run', 'uwb', '--task', 't', '--out', 'run']))"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
    assert read("run/scores.json")["note"] == "re-implementation; no English dictionary"
