"""Files as people save them give the clean file's scores."""

import io
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from codwoe_kit import InputError, check_format, load_gold, score
from codwoe_kit.files.items import json_stream as reader
from codwoe_kit.files.sources import Source
from tests.support import items, only, write, write_zip

GOLD = [
    row | {"word": "عين", "gloss": "[1] a {gloss}", "enId": "[]", "pos": None, "type": "1, 2"}
    for row in items()
]
UPLOAD = items(seed=1)
TEXT = json.dumps(UPLOAD)


def each(change):
    return [change(row) for row in UPLOAD]


FORMS = {
    "reversed": UPLOAD[::-1],
    "extra keys": each(lambda row: row | {"word": '}]"', "meta": {"a": [1, {}]}, "n": None}),
    "extra lists": each(lambda row: row | {"tokens": ["a"], "ids": [7] * int(row["id"][3:])}),
    "an extra NaN": each(lambda row: row | {"loss": float("nan"), "big": 10**30}),
    "a nul in a key": each(lambda row: row | {"sgns\0": 1}),
    "upper-case keys": each(lambda row: {key.upper(): value for key, value in row.items()}),
    "wrapped": each(lambda row: row | {"sgns": [row["sgns"]]}),
    "wrapped, with a nested extra": each(lambda row: row | {"sgns": [row["sgns"]], "m": {}}),
    "exponents": json.dumps(each(lambda row: row | {"sgns": [f"<{x:E}>" for x in row["sgns"]]}))
    .replace('"<', "")
    .replace('>"', ""),
    "byte-order mark": "\ufeff" + TEXT,
    "indented CRLF": json.dumps(UPLOAD, indent=2).replace("\n", "\r\n") + "\r\n\r\n",
    "UTF-16": TEXT.encode("utf-16"),
    "JSON Lines": "\ufeff" + "\r\n\r\n".join(map(json.dumps, UPLOAD)),
}


@pytest.fixture
def clean():
    return score(write("clean.json", UPLOAD), write("gold.json", GOLD))


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_one_file(clean, form):
    path = write("upload.json", FORMS[form])
    assert score(path, "gold.json") == clean
    assert check_format(path).files[0].dimensions.items() >= {("sgns", 4), ("electra", 3)}


@pytest.mark.parametrize("zipped", [False, True])
def test_folders_and_zips_with_leftovers(clean, zipped):
    members = {
        "team/Preds.JSON": only(UPLOAD, "id", "sgns"),
        "team/more/electra.jsonl": "\n".join(map(json.dumps, only(UPLOAD, "id", "electra"))),
        "team/._Preds.JSON": "\0\5",
        "team/.ipynb_checkpoints/Preds-checkpoint.json": UPLOAD,
        "__MACOSX/team/Preds.JSON": "\0\5",
        ".DS_Store": "\0",
        "README.md": "hello",
        "metadata": "description: x",
    }
    for name, content in members.items():
        write(Path("folder", name), content)
    assert score(write_zip("UP.ZIP", members) if zipped else "folder", "gold.json") == clean


def test_some_targets_and_a_note_on_unknown_ones(clean):
    upload = [{"id": row["id"], "sgns": row["sgns"], "elektra": row["electra"]} for row in UPLOAD]
    scores = score(upload, GOLD)
    assert scores == {key: value for key, value in clean.items() if key.endswith("sgns")}
    assert "'elektra' is ignored" in scores.notes[0]


def test_items_and_matrices_in_memory(clean):
    matrices = {key: np.array([row[key] for row in UPLOAD]) for key in ("sgns", "electra")}
    assert score(UPLOAD, GOLD) == clean
    assert score(matrices, Path("gold.json")) == clean
    assert score(each(lambda row: row | {"sgns": np.array([row["sgns"]])}), GOLD) == clean


def test_integers_and_zero_vectors():
    gold = write("gold.json", '[{"id":"ar.1","v":[1,0]},{"id":"ar.2","v":[0,0]}]')
    assert score(gold, gold)["cos_ar_v"] == 0.5


def test_cross_lingual_gold_repeats_an_id():
    gold = [{"id": f"ar.{n}", "v": v} for n, v in [(1, [1, 0]), (2, [0, 1]), (1, [1, 0])]]
    upload = [{"id": f"ar.{n}", "v": v} for n, v in [(1, [1, 0]), (1, [0, 1]), (2, [0, 1])]]
    assert score(upload, gold).results[0].per_item["rnk"].tolist() == [2 / 3, 1 / 3, 1]


def test_codwoe_gold_folder_with_one_upload_for_each_language():
    for seed, language in enumerate(["en", "fr", "ru"]):
        gold = items(seed=seed, prefix=f"{language}.revdict.", char=5)
        write(f"ref/{language}.test.revdict.complete.json", gold)
        defined = [row | {"gloss": "a word"} for row in items(prefix=f"{language}.defmod.")]
        write(f"ref/{language}.test.defmod.complete.json", defined)
        write(f"ref/{language}.train.json", items(prefix=f"{language}.train."))
        if language != "ru":
            write(f"res/{language}.json", gold)
    scores = score("res", "ref")
    assert {key: scores[key] for key in scores if "MSE" in key} == {
        "MSE_en_char": 0,
        "MSE_fr_char": 0,
    }
    assert "items:24" in scores.signature
    assert score("res", load_gold("ref")).signature == scores.signature


def test_the_fingerprint_follows_the_vectors_and_nothing_else(clean):
    relaid = "\n".join(map(json.dumps, only(GOLD[::-1], "electra", "sgns", "id")))
    assert score(UPLOAD, write("relaid.jsonl", relaid)).signature == clean.signature
    changed = [GOLD[0] | {"sgns": [1, 2, 3, 4]}, *GOLD[1:]]
    assert score(UPLOAD, changed).signature != clean.signature


def parsed(data, chunk):
    source = Source("x", Path("x"), len(data), lambda: io.BufferedReader(io.BytesIO(data)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reader, "_CHUNK", chunk)
        return list(reader.read_items(source))


def plain(item):
    """The reader may unwrap a list that is wrapped once."""
    if not isinstance(item, dict):
        return item
    values = {k: v.tolist() if isinstance(v, memoryview) else v for k, v in item.items()}
    for key, value in values.items():
        while isinstance(value, list) and len(value) == 1 and isinstance(value[0], list):
            values[key] = value = value[0]
    return values


TEXTS = st.text('ab{}[],:"\\ \nع\0😀', max_size=5)
NUMBERS = st.integers(-99, 99) | st.floats(allow_nan=False)
VALUES = st.recursive(
    st.none() | st.booleans() | NUMBERS | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=2),
    max_leaves=6,
)
FILES = st.lists(st.dictionaries(TEXTS, VALUES | st.lists(NUMBERS), max_size=3), max_size=4)


@given(FILES, st.integers(3, 40), st.sampled_from([None, 1]))
def test_the_reader_agrees_with_the_standard_parser(rows, chunk, indent):
    data = json.dumps(rows, indent=indent, ensure_ascii=False).encode()
    assert list(map(plain, parsed(data, chunk))) == list(map(plain, rows))


@given(FILES, st.integers(3, 40), st.data())
def test_damaged_json_is_refused_where_the_standard_parser_stops(rows, chunk, data):
    text = json.dumps(rows, indent=1, ensure_ascii=False)
    at = data.draw(st.integers(1, len(text) - 1))
    text = text[:at] + data.draw(st.sampled_from(["", "x" + text[at:], '"' + text[at:]]))
    try:
        expected = json.loads(text)
    except json.JSONDecodeError as error:
        with pytest.raises(InputError, match=f"line {error.lineno}, column {error.colno}:"):
            parsed(text.encode(), chunk)
    else:
        assert list(map(plain, parsed(text.encode(), chunk))) == list(map(plain, expected))


def test_long_nested_items_are_read_across_chunks():
    rows = [{"m": {"text": "ع" * size}, "v": [-1.5e-7] * size} for size in range(990, 1030)]
    assert parsed(json.dumps(rows, ensure_ascii=False).encode(), 1000) == rows
