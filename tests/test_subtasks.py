"""Subtasks built with --split-like do not leak into each other, and others are found out."""

import csv
import json
import random
import shutil
import tomllib
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

from codwoe_kit import InputError
from codwoe_kit.building.leaks import refuse_leaks
from codwoe_kit.files.items.entries import VECTORS
from codwoe_kit.tracks.common.tasks import find_task
from tests.support import only, read, write, write_leak_free_task

FILES = {"train": "train.json", "dev": "dev.json", "test": "test.gold.json"}


@pytest.fixture
def build(codwoe):
    """w0 to w899 have vectors, and x0 to x899 have the same ones."""
    vectors = enumerate(np.random.default_rng(0).normal(size=(900, 4)))
    write("v.txt", "".join(f"{c}{n} {' '.join(map(str, v))}\n" for n, v in vectors for c in "wx"))

    def call(out, rows, *like, more=()):
        given = "--dictionary", write("d.json", rows), "--lang", "ar", "--vectors", "v.txt"
        given += "--stemmers", "none", *(f"--split-like={task}" for task in like)
        return codwoe("data", "build", *given, "--out", out, *more)

    return call


def plain(numbers, gloss="g"):
    return [{"word": f"w{n}", "gloss": f"{gloss}{n}"} for n in numbers]


def split_of(task):
    return {row["word"]: name for name, file in FILES.items() for row in read(f"{task}/{file}")}


def words_in(task, split):
    return [word for word, name in split_of(task).items() if name == split]


def left_out(task):
    with Path(task, "rejected.csv").open(encoding="utf-8-sig") as stream:
        return {row["word"]: row["reason"] for row in csv.DictReader(stream)}


def between(codwoe, *tasks):
    found = json.loads(codwoe("data", "audit", *tasks, "--json").out)["between"]
    keys = "task", "split", "kind", "other_task", "other_split"
    return {tuple(each[key] for key in keys): each["count"] for each in found if each["count"]}


@pytest.mark.parametrize("seed", range(5))
def test_no_key_is_in_different_splits_of_any_two_tasks(build, codwoe, seed):
    draw = random.Random(seed)

    def senses(mapped):
        for _ in range(400):
            word, gloss = f"{draw.choice('wwwxy')}{draw.randrange(900)}", f"g{draw.randrange(1500)}"
            gloss += f" w{draw.randrange(900)}" * (word[0] == "y")  # which gives it its vector
            english = {"word": f"e{draw.randrange(2000)}", "gloss": f"h{draw.randrange(1500)}"}
            yield (
                english | {"arword": word, "argloss": gloss}
                if mapped
                else {"word": word, "gloss": gloss}
            )

    def keys(task, split):
        rows = read(f"{task}/{FILES[split]}")
        assert split == "train" or {row["step"] for row in rows} == {"word"}
        texts = {row.get(key) for row in rows for key in ("word", "gloss", "arword", "argloss")}
        return (texts - {None}) | {tuple(row["sgns"]) for row in rows}

    for number, task in enumerate("abc"):
        outcome = build(task, list(senses(number > 0)), *"abc"[:number], more=("--seed", number))
        assert outcome.status == 0, outcome.err
        counts = tomllib.loads(Path(task, "task.toml").read_text())
        assert sum(counts["items"].values()) + sum(counts["rejected"].values()) == 400
        assert sum(counts["items"].values()) > 250
    for one, other in permutations(FILES, 2):
        assert not any(keys(a, one) & keys(b, other) for a in "abc" for b in "abc")
    assert not between(codwoe, *"abc")
    refuse_leaks([find_task(Path(task)) for task in "abc"])


def test_shared_words_follow_and_new_words_fill_up(build):
    build("a", plain(range(200)))
    known = words_in("a", "test") + words_in("a", "train")[:78]
    rows = [{"word": word, "gloss": f"of{word}"} for word in known] + plain(range(500, 700))
    assert "234 train, 33 dev, 33 test" in build("b", rows, "a").out
    assert [split_of("b")[word] for word in known] == ["test"] * 22 + ["train"] * 78
    assert tomllib.loads(Path("b/task.toml").read_text())["split_like"][0]["name"] == "a"


def test_as_few_senses_as_needed_are_left_out(build):
    build("a", plain(range(200)))
    train, test = words_in("a", "train"), words_in("a", "test")
    pairs = [(word, "one") for word in train[:3]] + [(word, "two") for word in test[:3]]
    pairs += [("w800", "one"), ("w800", "two")]  # the only link between those six
    pairs += [(test[4], f"g{train[4][1:]}"), ("unknown", test[5])]
    build("b", [{"word": w, "gloss": g} for w, g in pairs] + plain(range(500, 600)), "a")
    reasons = left_out("b")
    assert reasons.keys() == {"w800", test[4], "unknown"}
    assert "links senses" in reasons["w800"]
    assert "in different splits" in reasons[test[4]]
    assert "must be in train" in reasons["unknown"]
    assert "w800" in split_of("b")


def test_a_definition_is_followed_though_english_lemmas_are_hidden_in_it(build, codwoe):
    write("e.json", [{"word": f"e{n}", "gloss": f"a k{n} kind{n}"} for n in range(100)])
    codwoe("data", "build", "--dictionary=e.json", "--lang=en", "--words-only", "--out=a")
    rows = [
        {"arword": f"w{n}", "word": f"f{n}|k{n}", "gloss": f"a k{n} kind{n}"} for n in range(100)
    ]
    build("b", rows, "a", more=("--seed", 1))
    assert {word[1:] for word in words_in("b", "test")} == {w[1:] for w in words_in("a", "test")}


def test_a_third_task_follows_the_first_through_the_second(build, codwoe):
    build("a", plain(range(200)))
    build("b", plain(range(150, 400), "h"), "a")
    assert "'a', which is followed too" in build("c", plain(range(300), "i"), "b").err
    assert not between(codwoe, *"abc")
    shutil.move("a", "moved")
    assert "'a', which is not beside it" in build("d", plain(range(300), "j"), "b").err


def test_split_like_needs_the_answers(build):
    build("a", plain(range(100)))
    assert build("b", plain(range(100)), "a", more=["--paper-splits"]).status == 2
    Path("a/test.gold.json").unlink()
    assert "needs its test answers" in build("b", plain(range(100)), "a").err


def test_tasks_that_are_clean_alone_are_refused_together(build, codwoe):
    build("a", plain(range(200)))
    build("b", [{"arword": f"w{n}", "word": "", "gloss": f"h{n}"} for n in range(9, 300)])
    shared = set(words_in("a", "test")) & {row["arword"] for row in read("b/train.json")}
    found = between(codwoe, "a", "b")
    for kind in ("headword", "vector"):
        assert found["a", "test", kind, "b", "train"] == len(shared) > 0
    assert "a: headword also in the train of b" in codwoe("data", "audit", "a", "b").out
    tasks = [find_task(Path(name)) for name in "ab"]
    refuse_leaks(tasks[:1]), refuse_leaks(tasks[1:])
    with pytest.raises(InputError, match=r"(?s)--split-like.*b: vector also in the train of a"):
        refuse_leaks(tasks)


def test_a_vector_is_followed_and_found_under_another_targets_name(build, codwoe):
    build("a", plain(range(200)))
    for file in FILES.values():
        rows = read(f"a/{file}")
        write(
            f"a/{file}", [only([r], "id", "word", "gloss")[0] | {"other": r["sgns"]} for r in rows]
        )
    rows = [{"word": f"x{n}", "gloss": f"h{n}"} for n in range(200)]
    build("b", rows, more=("--seed", 1)), build("c", rows, "a", more=("--seed", 1))
    assert {key[2] for key in between(codwoe, "a", "b")} == {"vector"}
    assert not between(codwoe, "a", "c")


def test_the_same_spelling_in_another_language_is_no_leak(codwoe):
    write("d.json", plain(range(100)))
    for seed, code in enumerate(["es", "it"]):
        given = "--dictionary=d.json", "--lang", code, "--seed", seed
        codwoe("data", "build", *given, "--words-only", "--out", code)
    assert not between(codwoe, "es", "it")


def test_one_tasks_questions_may_not_be_anothers_answers():
    one, other = (find_task(write_leak_free_task(name)) for name in "ab")
    refuse_leaks([one, other])
    reverse = replace(other, track=replace(other.track, public=[VECTORS], secret=["gloss"]))
    with pytest.raises(InputError, match=r"(?s)--track both.*a: vector also in the test of b"):
        refuse_leaks([one, reverse])


def test_a_task_that_leaks_alone_is_refused_by_name():
    task = write_leak_free_task("a")
    write(task / "train.json", read(task / "train.json") + read(task / "test.gold.json")[:1])
    with pytest.raises(InputError, match=r"^a: train or dev gives test answers away"):
        refuse_leaks([find_task(task)])
