"""Dictionaries as they are published: in several files, with lists, placeholders and examples."""

import csv
import gzip
import json
import tomllib
from pathlib import Path

import pytest

from tests.support import SHARED, read, write

FILLERS = [f"w{n}\tg{n}" for n in range(40)]


def table(path, *rows, header="word\tgloss", fillers=FILLERS):
    return write(path, "\n".join([header, *rows, *fillers]))


@pytest.fixture
def build(codwoe):
    def call(path, *more, language="en", out="t"):
        given = "--dictionary", path, *more, "--lang", language
        return codwoe("data", "build", *given, "--words-only", "--out", out)

    return call


def built(folder="t"):
    return [row for name in ("train", "dev", "test.gold") for row in read(f"{folder}/{name}.json")]


def words_of(gloss, key="word", folder="t"):
    return sorted(row[key] for row in built(folder) if row["gloss"] == gloss)


def rejected(folder="t"):
    with Path(folder, "rejected.csv").open(encoding="utf-8-sig") as stream:
        return [(row["place"], row["reason"]) for row in csv.DictReader(stream)]


def test_several_files_each_with_its_part_of_speech(build):
    table("nouns.csv", "cat\ta pet", "dog\t")
    table("verbs.tsv", "run\tto hurry", "cat\ta pet", fillers=[])
    write("rest.json", [{"word": "red", "gloss": "of blood", "pos": "adj"}])
    more = "--pos", "n", "--dictionary", "verbs.tsv", "--pos", "v", "--dictionary", "rest.json"
    assert build("nouns.csv", *more).status == 0
    parts = {row["word"]: row["pos"] for row in built()}
    assert [parts[word] for word in ("cat", "run", "red")] == ["n", "v", "adj"]
    assert [place for place, _ in rejected()] == ["nouns.csv row 3", "verbs.tsv row 3"]
    files = tomllib.loads(Path("t/task.toml").read_text())["dictionaries"]
    assert [(each["name"], each.get("pos"), len(each["sha256"])) for each in files] == [
        ("nouns.csv", "n", 64),
        ("verbs.tsv", "v", 64),
        ("rest.json", None, 64),
    ]


def test_an_index_and_a_mapping_take_several_files(codwoe, encoders):
    table("a.tsv", "w1|w2\tg1", fillers=[]), table("b.tsv", "w3\tg3", "GAP\tg4", fillers=[])
    both = "--dictionary", "a.tsv", "--dictionary", "b.tsv", "--pos", "v"
    models = "--encoder", encoders[0], "--masked-model", "none"
    assert "3 words" in codwoe("index", *both, "--lang", "en", *models, "--out", "i").out

    write("v.txt", "w1 1 0\nw3 1 1\n"), write("t.csv", "text,translation\ncat,w1\n")
    english = "--english", table("e.tsv", "cat\ta pet", fillers=[]), "--translations", "t.csv"
    codwoe("data", "map", *english, *both, "--vectors", "v.txt", "--out", "s.csv")
    assert ",w3,v,g3," in Path("s.csv").read_text()
    assert "b.tsv row 3,the word is a placeholder" in Path("s.rejected-arabic.csv").read_text()


def test_files_that_do_not_go_together(build):
    table("a.tsv")
    table("b.tsv", "cat\ta pet\tقط", header="word\tgloss\tarword", fillers=[])
    assert "b.tsv is cross-lingual" in build("a.tsv", "--dictionary", "b.tsv").err
    assert "c.tsv: no sense" in build("a.tsv", "--dictionary", table("c.tsv", fillers=[])).err
    assert build("a.tsv", "--pos", "n", "--pos", "v").status == 2


@pytest.mark.parametrize(
    ("cell", "lemmas"),
    [
        ("car|motor car| auto|", ["auto", "car", "motor car"]),
        ("car; motor car", ["car", "motor car"]),
        ('"car\nmotor car"', ["car", "motor car"]),
        ('"motor car\n"', ["motor car"]),
        ("سيارة؛ عربة نقل", ["سيارة", "عربة نقل"]),
        ("سيارة، عربة", ["سيارة", "عربة"]),
        ("motor car", ["motor car"]),
        ("1,000", ["1,000"]),
        ("car (old; rare)", ["car (old; rare)"]),
    ],
)
def test_a_plain_list_gives_a_sense_for_each_lemma(build, cell, lemmas):
    outcome = build(table("d.tsv", f"{cell}\ta vehicle"))
    assert words_of("a vehicle") == lemmas
    assert ("--lemma-separator" in outcome.err) == (len(lemmas) > 1)


@pytest.mark.parametrize(
    "cell", ["Paris, Texas", "to err is human; to forgive divine", "من جد وجد، ومن زرع حصد"]
)
def test_a_headword_with_a_comma_stays_whole_and_is_named(build, cell):
    outcome = build(table("d.tsv", f"{cell}\tso called"))
    assert words_of("so called") == [cell]
    assert f"row 2: '{cell}'" in outcome.err


def test_many_commas_must_be_settled(build):
    path = table("d.tsv", *(f"a{n}, b{n}\tpair{n}" for n in range(5)), "c; d\tlast")
    outcome = build(path)
    assert outcome.status == 1
    assert "--lemma-separator ',;' splits" in outcome.err
    build(path, "--lemma-separator", ",;")
    assert words_of("pair0") + words_of("last") == ["a0", "b0", "c", "d"]
    build(path, "--lemma-separator", "none", out="whole")
    assert words_of("pair0", folder="whole") == ["a0, b0"]
    assert words_of("last", folder="whole") == ["c; d"]


def test_english_lemmas_are_all_hidden_and_add_no_items(build):
    rows = ["GAP|breathe|respire|take air\tto take air, respiring or breathing deep\tتنفس|لهث"]
    fillers = [f"{row}\tلفظ{n}" for n, row in enumerate(FILLERS)]
    path = table("d.tsv", *rows, header="word\tgloss\tarword", fillers=fillers)
    build(path, language="ar")
    assert words_of("to, or deep", "arword") == ["تنفس", "لهث"]
    assert words_of("to, or deep") == ["breathe"] * 2
    build(path, "--first-lemma", language="ar", out="first")
    assert words_of("to, or deep", "arword", "first") == ["تنفس"]


def test_placeholders_are_listed_and_the_word_gap_is_a_word(build):
    rows = ["GAP\tone", "PSEUDOGAP|slit\ttwo", "x\tN/A", "-\tthree", "y\t?", "gap\tfour", "z\tTODO"]
    build(table("d.tsv", *rows), "--placeholder", "TODO")
    assert {row["word"] for row in built() if row["word"][0] != "w"} == {"slit", "gap"}
    assert [reason for _, reason in rejected()] == [
        *("the word is a placeholder", "the word is a placeholder", "the gloss is a placeholder"),
        *("no word", "no gloss", "the gloss is a placeholder"),
    ]
    build(table("d.tsv", "GAP\ta hole", fillers=map(str.upper, FILLERS)), out="capitals")
    assert words_of("a hole", folder="capitals") == ["GAP"]


def test_examples_leave_the_gloss_and_columns_are_kept_or_named(build):
    rows = ['bake\tto cook; "the baker is up"\tOld English\tx', 'aka\tshort for: "also"\t\t']
    path = table("d.tsv", *rows, header="word\tgloss\tWord Origin\tpage")
    assert "dropped (--keep-column keeps one): word_origin, page, example" in build(path).out
    assert words_of("to cook") + words_of('short for: "also"') == ["bake", "aka"]
    assert "baker" not in json.dumps(built())

    keep = "--keep-column", "example", "--keep-column", "Word Origin"
    assert "keeps one): page\n" in build(path, *keep, out="kept").out
    (bake,) = (row for row in built("kept") if row["word"] == "bake")
    assert (bake["example"], bake["word_origin"]) == ('"the baker is up"', "Old English")
    assert all("example" in row for row in built("kept"))
    assert {key for row in read("kept/test.json") for key in row} == {"id", "gloss"}

    build(path, "--examples-in-gloss", out="left")
    assert words_of('to cook; "the baker is up"', folder="left") == ["bake"]


@pytest.mark.parametrize(
    ("name", "cause"), [("page", "no such further"), ("step", "rename"), ("v", "or vectors")]
)
def test_a_column_that_cannot_be_kept(build, name, cause):
    path = table("d.tsv", "a\tb\tc\t[0.1, 0.2]", header="word\tgloss\tstep\tv")
    assert cause in build(path, "--keep-column", name).err


def test_wiktextract(build):
    def entry(word, *senses, code="en", **more):
        return {"word": word, "lang_code": code, "pos": "noun", "senses": senses, **more}

    lines = [
        {"title": "Cat", "redirect": "cat", "pos": "hard-redirect"},
        entry("chat", {"glosses": ["cat"]}, code="fr"),
        entry(
            "cat",
            {"glosses": ["An animal:", "A pet."], "examples": [{"text": "It purrs."}]},
            {"tags": ["no-gloss"]},
            translations=["x" * 2_000_000],
        ),
        entry("cats", {"glosses": ["plural of cat"], "form_of": [{"word": "cat"}]}),
        entry("kat", {"glosses": ["Old spelling of cat"], "tags": ["alt-of"]}),
        entry("a; b", {"glosses": ["A saying."]}),
        *(entry(f"w{n}", {"glosses": [f"g{n}"]}) for n in range(20)),
    ]
    text = "\n".join(map(json.dumps, lines)) + '\n{"word": "cut sh'
    path = write("kaikki.jsonl.gz", gzip.compress(text.encode()))
    outcome = build(path, "--keep-column", "example")
    assert "1 word in other languages, and 2 senses" in outcome.err
    found = {(r["word"], r["gloss"], r["pos"], r["example"]) for r in built() if r["word"] < "w"}
    assert found == {("cat", "A pet.", "noun", "It purrs."), ("a; b", "A saying.", "noun", None)}
    assert rejected() == [("line 3", "no gloss"), ("line 27", "not a JSON object")]
    assert "only in en, fr" in build(path, language="de", out="de").err


def test_the_build_says_how_and_why_splits_differ(codwoe, build):
    write("v.txt", "".join(f"w{n} {n} 1\ng{n} 1 {n}.5\n" for n in range(600)))
    rows = [f"w{n}\tx{n}" for n in range(400)]
    line = "data", "build", "--lang", "en", "--vectors", "v.txt", "--stemmers", "none", "--json"

    def unlike(path):
        return json.loads(codwoe(*line, "--dictionary", path, "--out", path.stem).out)["unlike"]

    assert not unlike(table("even.tsv", *rows, fillers=[]))
    phrases = [f"odd phrase{n}\tg{n}" for n in range(200)]
    ((cause, found),) = unlike(table("phrases.tsv", *rows, fillers=phrases)).items()
    assert "take their gloss's" in cause
    assert found[0] == "multiword headwords: 42.7% in train, 0.0% in dev, 0.0% in test"
    assert found[1].startswith("step 'gloss': 42.7%")

    nouns, verbs = [f"{row}\tn" for row in rows], [f"go\ta long way {n}\tv" for n in range(200)]
    printed = build(table("d.tsv", *nouns, header="word\tgloss\tpos", fillers=verbs)).out
    assert "because long chains" in printed
    assert "part of speech 'v': 42.7% in train, 0.0% in dev" in printed
    assert "words in a gloss: 2.3 in train, 1.0 in dev" in printed


def test_the_arabic_wordnet_builds_as_it_is(build, codwoe):
    if not (path := SHARED / "data/arabic_wordnet/synsets.tsv.gz").exists():
        pytest.skip("the Arabic wordnet is not here")
    columns = "arword=arabic_lemmas", "word=english_lemmas", "gloss=english_gloss", "enId=synset"
    assert build(path, *(f"--column={each}" for each in columns), language="ar").status == 0
    rows = built()
    assert len(rows) + len(rejected()) == 37_335
    assert not any("|" in row["word"] + row["arword"] or '; "' in row["gloss"] for row in rows)
    assert {row["gloss"] for row in rows if row["enId"] == "00004032-v"} == {
        "heave or utter a; breathe deeply and heavily"
    }
