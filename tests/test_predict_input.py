"""`codwoe predict` on plain text and tables."""

import gzip
import subprocess
import sys
from pathlib import Path

import pytest
import xlsxwriter

from codwoe_kit.files.spreadsheets import write_rows
from tests.support import read, write, write_zip
from tests.test_stored import write_mean_vectors

BARKS, PURRS, BOTH = [2, 0], [0, 2], [1, 1]
"""An empty gloss gets the mean of all words, which is `BOTH` too."""
ITEMS = '[\n {"id": "en.7", "gloss": "purrs"}]'


@pytest.fixture
def predict(codwoe):
    write_mean_vectors("run/model")
    return lambda path, *more: codwoe("predict", "run", "--input", path, "--out", "p.json", *more)


def answers():
    return [(row["id"], row["sgns"]) for row in read("p.json")]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "barks\npurrs, purrs\n"),
        ("a.txt", '[of a dog] barks\r\n"purrs\r\n\r\n'.encode("utf-16")),
        ("glosses", "barks\u2028barks\npurrs"),
        ("a.txt.gz", gzip.compress(b"barks\npurrs")),
        ("a.csv", "gloss\nbarks\npurrs, purrs\n\n"),
        ("a.csv", '\ufeff,Gloss\n0,"barks,\nbarks"\n1,purrs\n'),
        ("a.csv", "id;gloss\n1;barks\n2;purrs\n"),
        ("a.tsv", 'id\tgloss\nen.1\t"barks\nen.2\tpurrs"\n'),
        ("a.txt", "word\tgloss\ndog\tbarks\ncat\tpurrs\n".encode("utf-16")),
    ],
)
def test_each_row_is_answered_in_its_place(predict, name, content):
    outcome = predict(write(name, content))
    assert outcome.status == 0, outcome.err
    assert answers() == [("en.1", BARKS), ("en.2", PURRS)]


def test_a_workbook_keeps_its_ids_and_their_order(predict):
    rows = [["purrs", "en.9"], ["barks", "2.5"], ["barks", "en.9"]]
    write_rows(Path("a.xlsx"), ["gloss", "ID"], rows)
    assert predict("a.xlsx").status == 0
    assert answers() == [("en.9", PURRS), ("en.2.5", BARKS), ("en.9", BARKS)]


def test_a_sheet_can_be_chosen(predict):
    with xlsxwriter.Workbook("a.xlsx") as workbook:
        for name in ("barks", "purrs"):
            workbook.add_worksheet(name).write_column(0, 0, ["gloss", name])
    assert "choose one with --sheet" in predict("a.xlsx").err
    assert predict("a.xlsx", "--sheet", "purrs").status == 0
    assert answers() == [("en.1", PURRS)]


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [("a.txt", "\nbarks\n \npurrs", "line 3"), ("a.csv", 'gloss\n\nbarks\n""\npurrs', "row 4")],
)
def test_an_empty_row_shifts_no_other(predict, name, content, place):
    notes = predict(write(name, content)).err
    assert "a gloss is empty" in notes
    assert place in notes
    assert answers() == [("en.1", BOTH), ("en.2", BARKS), ("en.3", BOTH), ("en.4", PURRS)]


def test_rows_that_get_no_answer_of_their_own_are_named(predict):
    notes = predict(write("a.csv", 'My glosses\nid,gloss\n5,barks\n,\n6,"purrs\npurrs"\n')).err
    assert "above the header, and is not answered (1 item: row 1)" in notes
    assert "is blank, and is not answered (1 item: row 4)" in notes
    assert "several lines counts as one (1 item: row 5)" in notes
    assert answers() == [("en.5", BARKS), ("en.6", PURRS)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", " \n\n", "holds no glosses"),
        ("a.txt", "ينبح".encode("cp1256"), "save it as UTF-8"),
        ("a.csv", "gloss\n", "holds no glosses"),
        ("a.csv", "barks\npurrs\n", "add that row"),
        ("a.csv", "id,gloss\n1,barks, loudly\n", "needs quotes (1 item: row 2)"),
        ("a.csv", "id,gloss\n1,barks\n,purrs\n", "an id is missing"),
        ("a.csv", "id,gloss\n1,barks\nid,gloss\n", "repeats the header"),
        ("a.csv", "id,gloss\n1,barks\nar.2,purrs\n", "ids of another language"),
        ("a.csv", "id,gloss\nar.1,barks\n", "the model is for 'en'"),
    ],
)
def test_a_doubtful_file_is_refused(predict, name, content, cause):
    outcome = predict(write(name, content))
    assert (outcome.status, Path("p.json").exists()) == (1, False)
    assert cause in outcome.err


def test_json_is_json_under_any_name(predict):
    zipped = write_zip("a.zip", {"test.json": ITEMS, "README.txt": "barks"})
    for path in (write("a.txt", ITEMS), write("folder/test.json", ITEMS).parent, zipped):
        assert predict(path).status == 0
        assert answers() == [("en.7", PURRS)]


@pytest.mark.skipif(sys.platform == "win32", reason="needs /dev/stdin")
def test_text_can_be_piped_and_json_is_not_taken_for_it():
    command = [sys.executable, "-m", "codwoe_kit", "predict", write_mean_vectors("model")]
    command += ["--input", "/dev/stdin", "--out", "p.json"]
    subprocess.run(command, input=b"purrs\nbarks\n", check=True)
    assert answers() == [("en.1", PURRS), ("en.2", BARKS)]
    refused = subprocess.run(command, input=ITEMS, text=True, capture_output=True)
    assert "only plain text can be piped" in refused.stderr
