"""Dictionaries, vectors, ranked words and filters agree on when two texts are one word."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from codwoe_kit import load_vocabulary, score
from tests.support import read, write

SAME = [
    *(("ar", "كتاب", "ﻛﺘﺎﺏ"), ("ar", "كيس", "کیس"), ("ar", "كِتَابٌ", "كتـاب")),
    *(("ar", "أسد", "\u0627\u0654سد"), ("fa", "کتابی", "كتابي"), ("fr", "été", "E\u0301TE\u0301")),
    *(("de", "straße", "STRASSE"), ("de", "Über", "über"), ("el", "λόγος", "ΛΌΓΟΣ")),
    *(("tr", "ılık", "ILIK"), ("tr", "istanbul", "İstanbul"), ("ru", "молоко", "Молоко\u0301")),
    *(("he", "ספר", "סֵפֶר"), ("en", "o'clock", "O’clock"), ("en", "ice_cream", "Ice Cre\u00adam")),
    *(("ru", "ёж", "еж"), ("fr", "Œuf", "oeuf"), ("fa", "دانش آموز", "دانش\u200cآموز")),
    ("hi", "\u095bरा", "\u091c\u093cरा"),
]
DIFFERENT = [
    ("tr", "ilik", "ILIK"),
    ("en", "xii", "xiii"),
    ("fr", "côte", "coté"),
    ("ru", "мой", "мои"),
]


def test_turkish_and_english_capitals_differ():
    assert [ranks(code, "ILIK", "ilik") for code in ("tr", "en")] == [(0, 0), (1, 1)]


def ranks(language, answer, other):
    """Whether `other` is right as a ranked word, and whether it gives `answer` its vector."""
    gold = [{"id": f"{language}.1", "word": answer, "sgns": [1, 0]}]
    vocabulary = load_vocabulary(write("v.txt", f"zz 0 1\n{other.replace(' ', '_')} 1 0"))
    scores = score([gold[0] | {"words": [other]}], gold, vocabulary=vocabulary)
    return scores[f"acc_at_1_{language}_words"], scores[f"acc_at_1_{language}_sgns"]


@pytest.mark.parametrize(("language", "one", "other"), SAME)
def test_either_writing_finds_the_other(language, one, other):
    assert ranks(language, one, other) == ranks(language, other, one) == (1, 1)


@pytest.mark.parametrize(("language", "one", "other"), DIFFERENT)
def test_different_words_stay_apart(language, one, other):
    assert ranks(language, one, other) == ranks(language, other, one) == (0, 0)


@pytest.mark.parametrize(("language", "one", "other"), SAME)
def test_a_headword_finds_its_vector_in_either_writing(codwoe, language, one, other):
    write(
        "d.json",
        [{"word": word, "gloss": f"g{n}"} for n, word in enumerate([other, *"abcdefghjk"])],
    )
    write("v.txt", "".join(f"{word} {n + 1} 1\n" for n, word in enumerate([one, *"abcdefghjk"])))
    given = "--dictionary", "d.json", "--vectors", "v.txt", "--stemmers", "none"
    codwoe("data", "build", *given, "--lang", language, "--out", "t")
    rows = [row for split in ("train", "dev", "test.gold") for row in read(f"t/{split}.json")]
    assert [row["sgns"] for row in rows if row["gloss"] == "g0"] == [[1, 1]]


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        *(("hi", "आज़ाद", "आजाद"), ("el", "θάλασσα", "ΘΑΛΑΣΣΑ"), ("tr", "kâğıt", "kağıt")),
        *(
            ("fa", "دانش آموز", "دانش\u200cآموز"),
            ("ru", "ёлка", "елка"),
            ("en", "Tea-pot", "tea pot"),
        ),
    ],
)
def test_a_second_spelling_has_the_words_vector_and_leaks_nothing(codwoe, language, one, other):
    for word, twin in ((one, other), (other, one)):
        assert ranks(language, word, twin)[1] == 1
        write("t/train.json", [{"id": f"{language}.1", "word": twin, "gloss": "a"}])
        write("t/dev.json", [{"id": f"{language}.2", "word": word, "gloss": f"b {twin}"}])
        findings = json.loads(codwoe("data", "audit", "t", "--json").out)["findings"]
        found = {each["check"] for each in findings if each["count"]}
        assert found == {"headword in gloss", "headword also in train"}


def test_the_closest_spelling_gives_the_vector():
    vocabulary = load_vocabulary(write("v.txt", "masse 1 1\nmaße 2 1\nعلي 3 1\nعَلى 4 1"))
    assert vocabulary.rows(["Maße", "Masse", "على", "عَلِيّ"], "de").tolist() == [1, 0, 3, 2]


@pytest.mark.parametrize(("language", "one", "other"), SAME)
def test_filters_take_either_writing(language, one, other):
    from codwoe_kit.lookup.filters import Filters, letters

    for typed, word in ((one, other), (other, one)):
        assert Filters(starts=typed, pattern=typed).spelling(language)(letters(word, language))


@given(
    st.text("aIİıißς_ 'ـَﻛکیىآ\u0301\u0653\u200dé\ufe70") | st.text("aIi_ '-") | st.text("ءآاوةيى "),
    st.sampled_from(["ar", "fa", "tr", "en"]),
)
def test_no_key_depends_on_an_invisible_mark_or_on_plain_letters(text, language):
    from codwoe_kit.arabic.word_keys import loose_key, plain_letters, word_key

    assert word_key(plain_letters(text, language), language) == word_key(text, language)
    assert loose_key(f" {text}\u200f", language) == loose_key(text, language)
    assert word_key(f" {text}\u200f", language) == word_key(text, language)
