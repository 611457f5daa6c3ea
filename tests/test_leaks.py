"""A default build gives no answer away, and the audit sees it where a task does."""

import json
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import only, read, write, write_leak_free_task

LETTERS = [a + b + c for a in "bdfghk" for b in "aeiou" for c in "lmnprtvz"]


def build(codwoe, senses, *more, known=(), out="t", language="en"):
    """Each word gets a vector of its own, unless `known` lists those that do."""
    random = np.random.default_rng(0)
    words = dict.fromkeys(known or [word for word, _ in senses])
    write("v.txt", "".join(f"{w} {' '.join(map(str, random.normal(size=8)))}\n" for w in words))
    write("d.json", [{"word": w, "gloss": g, "id": str(n)} for n, (w, g) in enumerate(senses)])
    given = "--dictionary", "d.json", "--lang", language, "--vectors", "v.txt", "--stemmers", "none"
    outcome = codwoe("data", "build", *given, "--out", out, *more)
    assert outcome.status == 0, outcome.err
    return [read(f"{out}/{split}.json") for split in ("train", "dev", "test.gold")]


def leaks(codwoe, task):
    findings = json.loads(codwoe("data", "audit", task, "--json").out)["findings"]
    return {
        (f["check"], f["split"]): f["count"]
        for f in findings
        if " in " in f["check"] and f["count"]
    }


@pytest.mark.parametrize(
    "definition", ["a {0} of kind {n}", "{0}s or {1}ing things, kind {n}", "{0}, {1}: kind {n}"]
)
def test_synonyms_whose_definition_uses_one_of_them_share_a_split(codwoe, definition):
    pairs = list(zip(LETTERS[::2], LETTERS[1::2], strict=True))
    senses = [
        (word, definition.format(*pair, n=n)) for n, pair in enumerate(pairs) for word in pair
    ]
    splits = build(codwoe, senses)
    definitions = [{senses[int(row["source_id"])][1] for row in split} for split in splits]
    assert all(len(each) > 10 for each in definitions)
    assert not any(one & other for one, other in combinations(definitions, 2))
    assert not leaks(codwoe, "t")

    train, _, test = build(codwoe, senses, "--paper-splits", out="random")
    seen = {int(row["source_id"]) // 2 for row in train}
    shared = sum(int(row["source_id"]) // 2 in seen for row in test)
    assert leaks(codwoe, "random")["gloss also in train", "test"] == shared > 0


@pytest.mark.parametrize("times", [1, 3])
def test_a_vector_that_a_gloss_borrows_stays_in_train(codwoe, times):
    senses = [(word, f"thing{n}") for n, word in enumerate(LETTERS)]
    senses += [
        (f"rare{n}", f"odd{n} " + f"{word} " * times) for n, word in enumerate(LETTERS[:100])
    ]
    train, dev, test = build(codwoe, senses, known=LETTERS)
    vectors = [np.array([row["sgns"] for row in split]) for split in (train, dev + test)]
    assert np.abs(vectors[0][:, None] - vectors[1]).max(axis=2).min() > 0.01
    assert len(test) > 20


def test_the_audit_sees_a_vector_that_differs_only_by_rounding(codwoe):
    task = write_leak_free_task("t")
    first, *others = read(task / "train.json")
    close = np.float32(read(task / "test.gold.json")[0]["sgns"]).tolist()
    write(task / "train.json", [first | {"sgns": close}, *others])
    assert leaks(codwoe, task) == {("sgns vector also in train", "test"): 1}


@given(st.lists(st.integers(0, 20), min_size=1), st.sampled_from([1e-4, 1, 5000]))
def test_vectors_share_a_key_exactly_if_they_are_equal_but_for_rounding(rows, scale):
    from codwoe_kit.building.overlap import vector_keys

    random = np.random.default_rng(0)
    vectors = (scale * random.normal(size=(21, 300)))[rows]
    keys = vector_keys(vectors * (1 + 1e-7 * random.uniform(-1, 1, vectors.shape)))
    assert [[a == b for a in keys] for b in keys] == [[a == b for a in rows] for b in rows]


@pytest.mark.parametrize(
    ("language", "word", "form"),
    [
        *(("en", "sizzle", "sizzling"), ("en", "bake", "baked"), ("en", "berry", "Berries")),
        *(("en", "stop", "stopped"), ("en", "tie", "tying"), ("en", "knife", "knives")),
        *(("en", "mouse", "mice"), ("en", "go", "went"), ("en", "blorf", "blorffing")),
        *(("en", "pick up", "picked up"), ("fr", "cheval", "chevaux"), ("ru", "книга", "книги")),
        *(("de", "Haus", "Häuser"), ("tr", "ılık", "ILIK"), ("ar", "كتاب", "الكتب")),
        *(("ar", "كتاب", "ﺍﻟﻜﺘﺎﺏ"), ("ar", "كيس", "والکیس"), ("en", "fig", "ﬁg")),
    ],
)
def test_no_form_of_the_headword_stays_in_its_gloss(codwoe, language, word, form):
    write("d.json", [{"word": word, "gloss": f"x {form} y", "id": "it"}, *only_fillers()])
    codwoe(
        "data", "build", "--dictionary", "d.json", "--lang", language, "--words-only", "--out", "t"
    )
    files = (Path("t", f"{split}.json") for split in ("train", "dev", "test.gold"))
    assert [r["gloss"] for path in files for r in read(path) if r["source_id"] == "it"] == ["x y"]

    write("leaky/train.json", [{"id": f"{language}.1", "word": word, "gloss": f"x {form} y"}])
    assert leaks(codwoe, "leaky") == {("headword in gloss", "train"): 1}


def only_fillers():
    return [{"word": f"w{n}", "gloss": f"g{n}"} for n in range(20)]


def test_an_upload_fits_only_the_task_that_it_answers(codwoe):
    senses = [(word, f"thing{n}") for n, word in enumerate(LETTERS)]
    tasks = {
        "a": build(codwoe, senses, out="a"),
        "seed": build(codwoe, senses, "--seed", 1, out="seed"),
        "vectors": build(codwoe, senses, known=LETTERS[::-1], out="vectors"),
    }
    ids = [{row["id"] for split in splits for row in split} for splits in tasks.values()]
    assert not any(one & other for one, other in combinations(ids, 2))
    upload = write("up.json", only(tasks["a"][2], "id", "sgns"))
    assert codwoe("score", upload, "--gold", "a").status == 0
    assert "another task's" in codwoe("score", upload, "--gold", "seed").err


def test_a_run_ranks_no_word_that_only_the_gold_has(codwoe):
    task = write_leak_free_task("t")
    line = "run", "mean-vectors", "--task", task, "--set", "learn=skip-gram", "--out", "r"
    assert "--words FILE" in codwoe(*line).err
    codwoe("predict", "r/model", "--input", task / "test.json", "--out", "p.json")
    assert read("p.json") == read("r/predictions.json")
    assert read("r/scores.json")["scores"]["acc_at_100_ar_words"] == 0
    words = write("words.txt", "\n".join(row["word"] for row in read(task / "test.gold.json")))
    codwoe(*line, "--words", words)
    assert read("r/scores.json")["scores"]["acc_at_100_ar_words"] == 1
