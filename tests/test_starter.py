"""The built-in task. The definitions below are made up, in the dictionary's layout."""

import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from codwoe_kit.arabic.normalising import normalise, words
from codwoe_kit.arabic.word_keys import loose_key
from codwoe_kit.building import starter
from codwoe_kit.building.dictionaries.arramooz import Article, senses_of
from codwoe_kit.building.headword_forms import find_headword
from codwoe_kit.building.overlap import text_keys
from codwoe_kit.building.senses import Sense
from codwoe_kit.building.splits import split_apart
from tests.support import only, read, write


@pytest.mark.parametrize(
    ("text", "glosses"),
    [
        ('قلم-قلم [ق ل م]. "كتب بالقلم" : أداة للكتابة. "قلم جديد".', ["أداة للكتابة"]),
        ('ج: أقلام. 1."قلم : حبر" : أي أداة (خشبية). 2.: أسلوب، طريقة.', ["أداة", "أسلوب، طريقة"]),
        ('1."قلمه" : يراعه. 2."قلم الإدارة" : مكتب للتسج', ["يراعه"]),
        (": أداة للكتابة، تصنع من الق", ["أداة للكتابة"]),
        (": يراع، ما يشبه القلم، مرقم.", ["يراع، مرقم"]),
        (": كل عود كالقلم يكتب به.", ["كل عود يكتب به"]),
        (": يراع.العلق آية 4 الذي علم بالقلم (قرآن).", ["يراع"]),
        ('"كتب" : بقلمه.', []),
        ("ن. يراع.", []),
    ],
)
def test_one_gloss_for_each_sense_without_the_headword(text, glosses):
    assert [sense.gloss for sense in senses_of(Article("قَلَمٌ", "n", text))] == glosses


def test_forms_of_a_word():
    for token in ("مدرسة", "والمَدْرَسة", "للمدرسة", "مدرستهم", "بمدرساتها"):
        assert find_headword(token, "مَدْرَسَةٌ", "ar")
    for token in ("مدرس", "دراسة"):
        assert not find_headword(token, "مَدْرَسَةٌ", "ar")


def test_normalisation_is_aravecs():
    assert normalise("أَحْمَـــد جميييل مدرسة داوود على 1000") == "احمد جميل مدرسه داود علي 1000"


def assert_disjoint(splits, key):
    seen = [{loose_key(key(row)) for row in rows} for rows in splits]
    assert sum(map(len, seen)) == len(set().union(*seen))


@given(st.lists(st.tuples(st.integers(0, 80), st.integers(0, 300)), min_size=1), st.integers(0, 9))
def test_no_headword_or_gloss_is_in_two_splits(pairs, seed):
    senses = [Sense(f"{'أا'[gloss % 2]}{word}", f"g{gloss}", "n") for word, gloss in pairs]
    texts = [[sense.word for sense in senses], [sense.gloss for sense in senses]]
    splits = split_apart([text_keys(each, "ar") for each in texts], seed).values()
    assert sorted(row for rows in splits for row in rows) == list(range(len(senses)))
    assert_disjoint(splits, lambda row: senses[row].word)
    assert_disjoint(splits, lambda row: senses[row].gloss)


def test_the_real_dictionary_builds_the_same_leak_free_task_twice(codwoe, monkeypatch):
    monkeypatch.setattr(starter, "SGNS", starter.SGNS | {"dimension": 8, "epochs": 1})
    for name in ("a", "b"):
        assert codwoe("data", "build", "starter", "--out", name).status == 0
    assert all(p.read_bytes() == Path("b", p.name).read_bytes() for p in Path("a").iterdir())

    splits = [read(f"a/{name}.json") for name in ("train", "dev", "test.gold")]
    rows = [row for split in splits for row in split]
    assert len({row["id"] for row in rows}) == len(rows) > 25_000
    assert [len(split) / len(rows) for split in splits] == pytest.approx(
        [0.78, 0.11, 0.11], abs=0.002
    )
    assert_disjoint(splits, lambda row: row["word"])
    assert_disjoint(splits, lambda row: row["gloss"])
    assert not [row for row in rows if loose_key(row["word"]) in words(normalise(row["gloss"]))]
    assert read("a/test.json") == only(splits[2], "id", "gloss")
    assert tomllib.loads(Path("a/task.toml").read_text())["targets"] == {"sgns": 8}


def test_a_task_is_never_replaced(codwoe):
    write("mine/train.json", "mine")
    assert "already exists" in codwoe("data", "build", "starter", "--out", "mine").err
    assert Path("mine/train.json").read_text() == "mine"
