"""A bad upload gets exit 1, every cause, and no scores."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from codwoe_kit import GoldError, InputError, check_format, score
from codwoe_kit.files import limits
from codwoe_kit.files.items.size_precheck import holds_too_many_items, holds_too_many_values
from codwoe_kit.files.sources import find_upload
from tests.support import items, only, write, write_zip

GOLD = items()
UPLOAD = items(seed=1)
TEXT = json.dumps(UPLOAD)


def third(rows=UPLOAD, **changes):
    return [*rows[:2], rows[2] | changes, *rows[3:]]


@pytest.fixture
def refusal(codwoe):
    def call(upload, gold=GOLD):
        path = upload if isinstance(upload, Path) else write("up.json", upload)
        outcome = codwoe(
            "score", path, "--gold", write("gold.json", gold), "--output_file", "s.txt"
        )
        assert (outcome.status, outcome.out) == (1, "")
        assert not Path("s.txt").exists()
        return outcome.err

    return call


BAD_VECTORS = [
    ([0, float("nan"), 0, 0], "holds NaN"),
    ([0, float("-inf"), 0, 0], "holds Infinity"),
    ([0, None, 0, 0], "holds null"),
    (None, "is null"),
    ([0, -10_000.5, 0, 0], "holds a value beyond +-10,000"),
    ([0, 10**400, 0, 0], "holds a value beyond +-10,000"),
    ([0, True, 0, 0], "holds true or false"),
    ([0, "1.5", 0, 0], "holds text"),
    ("[0.1, 0.2, 0.3, 0.4]", "is one string"),
    ("0.1 0.2 0.3 0.4", "is one string"),
    ([1, 2, 3], "has the wrong length, expected 4"),
    ([], "is an empty list"),
    (1.5, "is not a list of numbers"),
    ([[1, 2], [3, 4]], "holds nested lists"),
    ([1, [2], 3, 4], "holds nested lists"),
    ([[[1, 2, 3, 4]]], "holds nested lists"),
    ([{"a": 1}] * 4, "holds objects"),
]


@pytest.mark.parametrize(("vector", "cause"), BAD_VECTORS, ids=[c for _, c in BAD_VECTORS])
def test_a_bad_vector_is_named_with_its_file_and_item(refusal, vector, cause):
    message = refusal(third(sgns=vector))
    assert f"up.json: 'sgns' {cause}" in message
    assert "(1 item: ar.3" in message
    with pytest.raises(InputError, match=r"1 item: ar\.3"):
        check_format("up.json")


BAD_FILES = [
    (UPLOAD[1:], "ids are missing (1 item: ar.1)"),
    ([*UPLOAD, UPLOAD[0] | {"id": "ar.99"}], "ids are unknown (1 item: ar.99)"),
    ([*UPLOAD, UPLOAD[0]], "ar.1 occurs 2 times instead of 1"),
    (items(first=100), "another split's"),
    (items(prefix="en."), "for the language 'en', but the test items are for ar"),
    (third(id="en.3"), "ids of another language"),
    (third(id=3), "item 3 has 3"),
    ([*UPLOAD, 7], "not an object with an 'id' (1 item: item 13)"),
    (third(SGNS=[1, 2, 3, 4]), "differ only in letter case"),
    (only(UPLOAD[:1], "id", "sgns") + UPLOAD[1:], "'electra' is on some items only"),
    (UPLOAD[:1] + only(UPLOAD[1:], "id", "sgns"), "'electra' is on some items only"),
    (items(sgns=3, electra=4), "look swapped"),
    (items(vector=4), "keys found: id, vector; expected: sgns, electra"),
    ({"predictions": UPLOAD}, "keys found: predictions"),
    ("", "the file is empty"),
    ("[]", "holds no items"),
    ("id,sgns\nar.1,0.5", "line 1, column 1: not valid JSON"),
    (TEXT[:-30], "cut short"),
    (TEXT[:-1], "cut short"),
    (TEXT + TEXT, "more text after the end"),
    (TEXT[:-1] + ",]", "a comma too many"),
    (str(UPLOAD), "needs double quotes"),
    (f"// run 3\n{TEXT}", "no comments"),
    ('[\n{"id": "ar.1",\n "ع": [1 2]}]', "line 3, column 10"),
    ('[{"id": "ar.1", "x": "é"}]'.encode("cp1252"), "save it as UTF-8"),
    ("[" * 100_000, "nesting is deeper than the limit"),
    ('[{"id": "ar.1", "x": ' + "[" * 40 + "]" * 40 + "}]", "nesting is deeper than the limit"),
    ('[{"id": "' + "a" * 2**21 + '"}]', "one item is larger than the limit"),
    ('[{"id": ' + "1" * 5000 + "}]", "thousands of digits"),
]


@pytest.mark.parametrize(("upload", "cause"), BAD_FILES, ids=[c for _, c in BAD_FILES])
def test_a_bad_file(refusal, upload, cause):
    message = refusal(upload)
    assert cause in message
    assert "up.json" in message
    assert "gold is at fault" not in message


def test_all_causes_come_at_once_counted_with_a_few_examples(refusal):
    rows = [row | {"sgns": [float("nan")] * 4} for row in third(electra=[1])[:-1]]
    write("team/a.json", rows)
    write("team/b.json", only(UPLOAD, "id", "sgns"))
    write("team/c.json", "{")
    message = refusal(Path("team"))
    for cause in ("5 problems", "NaN (11 items: ar.1, ar.2, ar.3, ...)", "wrong length", "missing"):
        assert cause in message
    assert "two files predict 'sgns' for 'ar'" in message
    assert "c.json: line 1, column 2" in message


def test_a_repeated_gold_id_must_be_repeated(refusal):
    assert "ar.1 occurs 1 times instead of 2" in refusal(UPLOAD, [*GOLD, GOLD[0]])


@pytest.mark.parametrize(
    ("gold", "cause"),
    [
        (third(GOLD, sgns=[float("nan"), 0.7654, 0, 0]), "holds NaN"),
        (third(GOLD, sgns=[0.7654]), "wrong length"),
        (third(GOLD, id="ar.1"), "one id has two different 'sgns' vectors"),
        (only(GOLD, "id"), "holds no vectors"),
        (items(**{"a: 1\nb": 4}), "cannot name a target"),
        (json.dumps(GOLD)[:-40], "not valid JSON"),
    ],
)
def test_broken_gold_is_blamed_and_not_shown(refusal, gold, cause):
    message = refusal(UPLOAD, gold)
    assert "the gold is at fault" in message
    assert cause in message
    assert "0.7654" not in message
    assert not any(str(value) in message for row in GOLD for value in row["sgns"])
    with pytest.raises(GoldError):
        score(UPLOAD, "gold.json")


def test_bad_containers(refusal):
    assert "No such file" in refusal(Path("nowhere.json"))
    assert "not a zip" in refusal(
        write("cut.zip", write_zip("a.zip", {"a.json": TEXT}).read_bytes()[:99])
    )
    assert "no .json file (found: a.csv)" in refusal(write_zip("a.zip", {"a.csv": ""}))
    stored = write_zip("a.zip", {"a.json": TEXT}, zipfile.ZIP_STORED).read_bytes()
    deflate64 = stored.replace(b"\x14\0\0\0\0\0", b"\x14\0\0\0\x09\0")
    assert "unsupported compression" in refusal(write("a.zip", deflate64))
    assert "damaged" in refusal(write("a.zip", stored.replace(b"ar.12", b"ar.21")))


def test_a_link_to_the_gold_is_not_an_upload(refusal):
    Path("team").mkdir()
    Path("team/a.json").symlink_to("../gold.json")
    assert "link to a file outside" in refusal(Path("team"))


def test_an_oversized_file_is_refused_unread(refusal):
    with Path("huge.json").open("wb") as stream:
        stream.truncate(limits.BYTES + 1)
    assert "larger than the limit of 2 GiB" in refusal(Path("huge.json"))


@pytest.mark.parametrize(
    ("limit", "value"), [("BYTES", 1000), ("ITEMS", 11), ("NUMBERS", 83), ("FILES", 1), ("KEYS", 1)]
)
def test_limits_hold_for_a_zip_as_a_whole(monkeypatch, limit, value):
    path = write_zip(
        "a.zip", {f"{key}.json": only(UPLOAD, "id", key) for key in ("sgns", "electra")}
    )
    assert len(check_format(path).files) == 2
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(InputError, match="the limit of"):
        check_format(path)


@given(st.lists(st.integers(1, 40), min_size=1), st.sampled_from([0.5, float("nan"), "a"]))
def test_punctuation_gives_the_number_of_values(lengths, value):
    rows = [{"id": f"ar.{n}", "pos": "n", "x": [value] * size} for n, size in enumerate(lengths)]
    sources, _ = find_upload(write("up.json", rows))
    with pytest.MonkeyPatch.context() as patch:
        for spare in (0, -1):
            patch.setattr(limits, "NUMBERS", sum(lengths) + spare)
            assert holds_too_many_values(sources) == bool(spare)


@given(st.lists(st.sampled_from([1, "{a}", {"id": 1}, [{}, {"a": {}}]]), min_size=1))
def test_punctuation_gives_the_number_of_items(extras):
    (source,), _ = find_upload(write("up.json", [{"id": "ar.1", "x": each} for each in extras]))
    with pytest.MonkeyPatch.context() as patch:
        for spare in (0, -1):
            patch.setattr(limits, "ITEMS", len(extras) + spare)
            assert holds_too_many_items(source) == bool(spare)


def test_a_zip_with_a_huge_list_of_members_is_refused_unlisted(refusal, monkeypatch):
    path = write_zip("a.zip", {f"{n}.json": "" for n in range(2000)})
    monkeypatch.setattr(limits, "FILES", 10)
    monkeypatch.setattr(zipfile, "ZipInfo", None)
    assert "a.zip: holds more than the limit of 10 files" in refusal(path)


def test_text_from_an_upload_cannot_drive_the_terminal(refusal):
    message = refusal(third(id="ar.\x1b[2J" + "x" * 150))
    assert "\x1b" not in message
    assert "x" * 100 not in message


@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        (np.full((12, 4), np.nan), "NaN"),
        (np.ones((11, 4)), "11 rows, not 12"),
        (np.ones((12, 4), bool), "true or false"),
        (np.ones(12), "not a matrix"),
        ([[1], [1, 2]], "differ in length"),
    ],
)
def test_matrices_get_the_same_checks(matrix, cause):
    with pytest.raises(InputError, match=cause):
        score({"sgns": matrix}, GOLD)


@given(st.booleans(), st.lists(st.tuples(st.integers(0), st.integers(0, 255)), max_size=4))
def test_random_damage_gives_scores_or_a_refusal(tmp_path_factory, zipped, edits):
    path = tmp_path_factory.getbasetemp() / ("fuzz.zip" if zipped else "fuzz.json")
    data = bytearray(write_zip(path, {"a.json": TEXT}).read_bytes() if zipped else TEXT.encode())
    for at, byte in edits:
        data[at % len(data)] = byte
    try:
        outcome = np.isfinite(list(score(write(path, bytes(data)), GOLD).values())).all()
    except InputError as error:
        outcome = all(path.name in problem for problem in error.problems)
    assert outcome
