"""`codwoe data build`, `audit` and `vectors`, and scores by step."""

import csv
import gzip
import json
import tomllib
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from codwoe_kit.arabic.normalising import words
from codwoe_kit.arabic.word_keys import loose_key
from codwoe_kit.building.headword_forms import find_headword, without_headword
from tests.support import TINY, items, only, read, write


@pytest.fixture
def build(codwoe):
    """200 senses. Every fifth headword has no vector, and neighbours are often synonyms."""
    random = np.random.default_rng(0)
    known = [f"w{n}" for n in range(100) if n % 5] + [f"g{n}" for n in range(201)]
    write("v.txt", "".join(f"{w} {' '.join(map(str, random.normal(size=8)))}\n" for w in known))
    rows = [
        f"d{n},W{n // 2},w{n // 2}: g{n - (n % 6 == 0)} thing,{'nv'[n % 2]}" for n in range(1, 201)
    ]
    rows += ["x,w1,w1", "x,w0,unknown", "x,=w7,", "x,w2,G4 thing"]
    write("d.csv", "\n".join(["id,word,gloss,pos", *rows]))

    def call(out, *more, source=("--vectors", "v.txt")):
        return codwoe(
            "data", "build", "--dictionary", "d.csv", "--lang", "en", *source, "--out", out, *more
        )

    return call


def splits(folder):
    return [read(f"{folder}/{name}.json") for name in ("train", "dev", "test.gold")]


def audit(codwoe, task):
    findings = json.loads(codwoe("data", "audit", task, "--json").out)["findings"]
    return {(each["check"], each["split"]): each["count"] for each in findings}


def test_a_task_has_no_leaks_by_default(build):
    outcome = build("t")
    assert "156 train, 22 dev, 22 test" in outcome.out
    assert "160  word" in outcome.out
    assert "40  gloss" in outcome.out
    train, dev, test = splits("t")
    assert {row["step"] for row in dev + test} == {"word"}
    for key in ("word", "gloss"):
        assert not {row[key] for row in train} & {row[key] for row in dev + test}
    assert all(row["gloss"].startswith("g") for row in train + dev + test)
    assert read("t/test.json") == only(test, "id", "gloss")
    original = [int(row["source_id"][1:]) for row in test]
    assert original != sorted(original)
    description = tomllib.loads(Path("t/task.toml").read_text())
    assert description["sgns"]["steps"] == {"word": 160, "gloss": 40}
    assert description["sgns"]["stemmers"][0].startswith("simplemma")


def test_every_row_is_in_the_task_or_listed(build):
    build("t")
    with Path("t/rejected.csv").open(encoding="utf-8-sig") as stream:
        rejected = {row["place"]: (row["reason"], row["word"]) for row in csv.DictReader(stream)}
    assert rejected == {
        "row 202": ("the gloss is only the headword", "w1"),
        "row 203": ("no 'sgns' vector could be found for it", "w0"),
        "row 204": ("no gloss", "'=w7"),
        "row 205": ("repeats an earlier word and gloss", "w2"),
    }
    assert sum(map(len, splits("t"))) == 200


def test_the_seed_alone_decides(build):
    build("a"), build("b"), build("c", "--seed", "1")
    assert all(p.read_bytes() == Path("b", p.name).read_bytes() for p in Path("a").iterdir())
    assert read("a/test.json") != read("c/test.json")


def test_the_audit_finds_what_paper_splits_leak(build, codwoe):
    build("clean"), build("paper", "--paper-splits")
    clean, paper = audit(codwoe, "clean"), audit(codwoe, "paper")
    assert not any(n for (check, _), n in clean.items() if " in " in check or "zero" in check)
    train, _, test = splits("paper")
    seen = {row["word"] for row in train}
    assert paper["headword also in train", "test"] == sum(row["word"] in seen for row in test) > 0
    assert paper["step gloss", "test"] == sum(row["step"] == "gloss" for row in test) > 0


def test_the_audit_of_official_files(codwoe):
    rows = [row | {"word": f"w{n}", "gloss": f"g{n}"} for n, row in enumerate(items())]
    rows[0] |= {"word": "عين", "gloss": "ماء العَيْن", "sgns": [0] * 4}
    rows[2] |= {"id": "ar.2", "sgns": rows[1]["sgns"]}
    write("k/ar.train.json", rows[:8])
    write("k/ar.dev.json", only(rows[7:], "id", "gloss", "sgns"))
    write("k/ar.test.json", [{"id": "ar.99", "gloss": "G3.", "word": "new"}])
    assert {key: count for key, count in audit(codwoe, "k").items() if count} == {
        ("repeated id", "train"): 2,
        ("headword in gloss", "train"): 1,
        ("zero sgns vector", "train"): 1,
        ("shared sgns vector", "train"): 2,
        ("id also in train", "dev"): 1,
        ("gloss also in train", "dev"): 1,
        ("sgns vector also in train", "dev"): 1,
        ("gloss also in train", "test"): 1,
    }
    text = codwoe("data", "audit", "k").out
    assert "2 (25.0%)" in text
    assert "dev has no 'word'" in text
    assert "holds more than ids and glosses: word" in text


def test_scores_by_step_and_part_of_speech(build, codwoe):
    build("t", "--paper-splits")
    gold = read("t/test.gold.json")
    upload = write("up.json", [r | {"sgns": [0] * 8} if r["step"] == "word" else r for r in gold])
    line = ["score", upload, "--gold", "t", "--by", "step", "--by", "pos"]
    by = json.loads(codwoe(*line, "--json").out)["by"]
    assert by["step"]["word"]["scores"]["rnk_en_sgns"] == 1
    assert by["step"]["gloss"]["scores"]["MSE_en_sgns"] == 0
    assert by["pos"]["v"]["items"] == {"en": sum(row["pos"] == "v" for row in gold)}
    assert "\ngloss " in codwoe(*line).out
    assert (
        "does not record 'step'"
        in codwoe("score", write("g.json", items()), "--gold", "g.json", "--by", "step").err
    )


def test_another_tasks_held_out_words_are_kept_out(build):
    build("first")
    build("second", "--seed", "1", "--keep-out", "first")
    held_out = {row["word"] for split in splits("first")[1:] for row in split}
    assert not held_out & {row["word"] for row in splits("second")[0]}


def test_vectors_trained_on_a_corpus_and_a_system_on_the_result(build, codwoe):
    text = "".join(f"W{n // 2}, g{n} thing.\n" * 3 for n in range(1, 201))
    corpus = ("--corpus", write("c.txt.gz", gzip.compress(text.encode())), "--dimension", "8")
    assert build("a", source=corpus).status == 0
    assert codwoe("data", "vectors", *corpus, "--out", "shared.bin").status == 0
    build("b", source=("--vectors", "shared.bin"))
    assert splits("a") == splits("b")
    assert "Scores on test" in codwoe("run", "transformer", "--task", "a", *TINY).out


def test_contextual_targets_are_the_mean_over_the_words_own_tokens(build):
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "w", *(f"##{n}" for n in range(9))]
    tokenizer = transformers.BertTokenizer(vocab={piece: n for n, piece in enumerate(pieces)})
    sizes = {"hidden_size": 6, "num_attention_heads": 2, "intermediate_size": 8}
    model = transformers.BertModel(transformers.BertConfig(vocab_size=15, **sizes)).eval()
    model.save_pretrained("tiny"), tokenizer.save_pretrained("tiny")
    assert "sgns (8), bert (6)" in build("t", "--encoder", "tiny").out
    for row in splits("t")[2]:
        expected = model(**tokenizer(row["word"], return_tensors="pt"))[0][0, 1:-1].mean(0)
        torch.testing.assert_close(torch.tensor(row["bert"]), expected)
    assert "no 'bert' vector could be found for it,W9," in Path("t/rejected.csv").read_text()
    Path("empty").mkdir()
    assert "cannot be loaded" in build("u", "--encoder", "empty").err


def test_a_build_that_fails_leaves_nothing(build):
    outcome = build("t", source=("--vectors", write("few.txt", "thing 1 2\n")))
    assert outcome.status == 1
    assert "have their vector from their gloss" in outcome.err
    assert build("t", "--stemmers", "farasa").status == 1
    assert build("t", source=()).status == 2
    assert not Path("t").exists()


@pytest.mark.parametrize(
    ("gloss", "headword", "expected"),
    [
        ("Cats: a cat, or a catalogue.", "cat", "a, or a catalogue."),
        ("a hot hot dog dog", "hot-dog", "a"),
        ("مَكَانٌ لِلدَّرْسِ، وَالْمَدْرَسَةُ بَيْتٌ", "مدرسة", "مَكَانٌ لِلدَّرْسِ، بَيْتٌ"),
        ("आँख का पानी, आँखें", "आँख", "का पानी, आँखें"),
    ],
)
def test_the_headword_leaves_its_gloss(gloss, headword, expected):
    assert without_headword(gloss, headword, "ar") == expected


@given(st.text("ابلةه َ،", max_size=20), st.text("ابة ", min_size=1, max_size=4))
def test_no_spelling_of_the_headword_survives(gloss, headword):
    cleaned = without_headword(gloss, headword, "ar")
    assert not find_headword(cleaned, headword, "ar")
    assert loose_key(headword) not in map(loose_key, words(cleaned))


def test_a_word_and_its_stem_share_a_vector_and_so_a_split(codwoe):
    nouns = ["cat", "dog", "horse", "table", "chair", "river", "house", "tree"]
    nouns += ["book", "car", "road", "door", "lamp", "bird", "stone"]
    write("v.txt", "".join(f"{noun} {n} 1\n" for n, noun in enumerate(nouns)))
    write("d.json", [{"word": w + end, "gloss": f"x{w}{end}"} for w in nouns for end in ("", "s")])
    codwoe(
        "data",
        "build",
        "--dictionary",
        "d.json",
        "--lang",
        "en",
        "--vectors",
        "v.txt",
        "--out",
        "t",
    )
    found = audit(codwoe, "t")
    assert found["step word_simplemma", "test"] == 1
    assert not any(count for (check, _), count in found.items() if "also in" in check)
