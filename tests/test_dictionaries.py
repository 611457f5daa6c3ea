"""Every dictionary format, and tables as people really save them."""

import csv
import gzip
import io
import json
from pathlib import Path

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from codwoe_kit import InputError
from codwoe_kit.building.dictionaries import read_dictionary
from codwoe_kit.files import limits
from codwoe_kit.files.spreadsheets import read_rows, write_rows
from tests.support import write

HEADER = ["id", "word", "gloss", "pos"]
ROWS = [
    ["1", "عَيْن", "عضو الإبصار، في الإنسان", "n"],
    ["2", "NA", '"not applicable", for short; a filler', "adj"],
    ["3", "null", 'a 5" nail', ""],
]


def senses(path, **options):
    dictionary = read_dictionary(Path(path), **options)
    assert not dictionary.rejected
    return [[s.id, s.word, s.gloss, s.pos] for s in dictionary.senses]


def delimited(rows, **dialect):
    csv.writer(stream := io.StringIO(), **dialect).writerows(rows)
    return stream.getvalue()


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, [int(c) if c.isdecimal() else c for c in row])
    return path


TABLE = [HEADER, *ROWS]
OBJECTS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
SAVED = {
    "plain.csv": delimited(TABLE),
    "semicolons.CSV": "\ufeffsep=;\r\n" + delimited(TABLE, delimiter=";"),
    "titled.csv": delimited([["My words, 2027"], [], *TABLE[:2], [""] * 4, *TABLE[2:], []]),
    "cased.csv": delimited(
        [["ID", " Word ", "GLOSS", "Pos", "", ""], *ROWS], quoting=csv.QUOTE_ALL
    ),
    "mac.csv": delimited(TABLE, lineterminator="\r"),
    "wrapped.csv": delimited(TABLE).replace("for short", "for\nshort"),
    "quoted.tsv": delimited(TABLE, delimiter="\t"),
    "unquoted.txt": "\n".join(map("\t".join, TABLE)),
    "zipped.tsv.gz": gzip.compress("\n".join(map("\t".join, TABLE)).encode()),
    "list.json": [row | {"id": int(row["id"]), "tags": ["a"]} for row in OBJECTS],
    "lines.jsonl": "\n".join(
        json.dumps({k.upper(): v for k, v in row.items() if v}) for row in OBJECTS
    ),
}


@pytest.mark.parametrize("name", SAVED)
def test_tables_as_they_are_saved(name):
    assert senses(write(name, SAVED[name])) == ROWS


def test_an_unclosed_quotation_mark_swallows_no_rows():
    path = write("a.tsv", 'word\tgloss\na\t"open\nb\tshut"\n')
    assert [row[1:3] for row in senses(path)] == [["a", '"open'], ["b", 'shut"']]
    with pytest.raises(InputError, match="line 2: check its quotation marks"):
        senses(write("a.csv", 'word,gloss\na,"open\nb,shut\n'))


def test_workbooks():
    assert senses(workbook("a.xlsx", notes=[["read me"]], words=[["Title"], [], *TABLE])) == ROWS
    two = workbook("b.xlsx", old=TABLE[:2], new=TABLE)
    with pytest.raises(InputError, match=r"several sheets fit \(old, new\)"):
        senses(two)
    assert senses(two, sheet="new") == ROWS


def test_a_merged_headword_belongs_to_each_of_its_senses():
    with xlsxwriter.Workbook("a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 1, ["gloss", "a shore", "a lender"])
        sheet.write(0, 0, "word")
        sheet.merge_range(1, 0, 2, 0, "bank")
    assert [row[1:3] for row in senses("a.xlsx")] == [["bank", "a shore"], ["bank", "a lender"]]


def test_other_column_names():
    path = write("a.csv", delimited([["id", "الكلمة", "Meaning", "pos"], *ROWS]))
    with pytest.raises(InputError, match=r"it begins: id,الكلمة,Meaning,pos.*--column"):
        senses(path)
    assert senses(path, columns={"word": "الكلمة", "gloss": "meaning"}) == ROWS


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", delimited(TABLE).encode("cp1256"), "save it as UTF-8"),
        ("a.csv", "", "no header row"),
        ("a.csv", "word,gloss,Gloss\n", "two columns are named 'gloss'"),
        ("a.xlsx", "word,gloss\n", "not a readable workbook"),
        ("a.json", {"entries": OBJECTS}, "keys found: entries"),
        ("a.xml", "<a><b></a>", "line 1, column 8"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', "entities"),
        ("a.xml", "<TEI/>", "not an LMF dictionary"),
        ("a.xml", "<a>" * 40, r"^a.xml: nesting is deeper than the limit"),
        ("a.tsv.gz", gzip.compress(b"word\tgloss\n" + b"a\tb\n" * 60 + b"a" * 2**21), "line 62 is"),
        ("a.tsv", b"word\tgloss\n" + b"a\tb\n" * 9000 + b"\xff", "save it as UTF-8"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_an_unreadable_dictionary_names_the_cause(name, content, cause):
    with pytest.raises(InputError, match=cause):
        senses(write(name, content))


@pytest.mark.parametrize("name", ["plain.csv", "unquoted.txt", "list.json"])
def test_too_many_senses_are_refused(monkeypatch, name):
    monkeypatch.setattr(limits, "ITEMS", len(ROWS))
    assert senses(write(name, SAVED[name])) == ROWS
    monkeypatch.setattr(limits, "ITEMS", len(ROWS) - 1)
    with pytest.raises(InputError, match="more than the limit of 2 "):
        senses(name)


def test_unusable_rows_are_kept_with_their_reason():
    text = "word,gloss\n,no word\nalone\na,one, two\nword,gloss\nb,#N/A\nc,fine\n"
    dictionary = read_dictionary(write("a.csv", text))
    assert [sense.word for sense in dictionary.senses] == ["c"]
    assert [(each.sense.place, each.reason[:14]) for each in dictionary.rejected] == [
        ("row 2", "no word"),
        ("row 3", "no gloss"),
        ("row 4", "more cells tha"),
        ("row 5", "repeats the he"),
        ("row 6", "the gloss is a"),
    ]


CELLS = st.text("aع=+-@'\",;\n", min_size=1).filter(str.strip)


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
@given(rows=st.lists(st.lists(CELLS, min_size=2, max_size=2), max_size=4))
def test_what_is_written_is_read_back_and_is_never_a_formula(tmp_path_factory, suffix, rows):
    path = tmp_path_factory.getbasetemp() / f"sheet{suffix}"
    write_rows(path, ["one", "two"], rows)
    assert [list(row.cells.values()) for row in read_rows(path, ["one", "two"])] == rows
    if suffix == ".csv":
        cells = csv.reader(io.StringIO(path.read_text("utf-8-sig")))
        assert not any(cell[0] in "=+-@" for row in cells for cell in row)


def test_iso_lmf():
    text = """<LexicalResource xmlns="urn:x"><Lexicon><LexicalEntry id="e1">
      <feat att="partOfSpeech" val="n"/>
      <Lemma><FormRepresentation><feat att="writtenForm" val="عين"/></FormRepresentation></Lemma>
      <WordForm><feat att="writtenForm" val="عيون"/></WordForm>
      <Sense id="s1"><Context><feat att="text" val="مثال"/></Context>
        <Definition><feat att="text" val="عضو الإبصار"/></Definition></Sense>
      <Sense id="s2"><Definition><TextRepresentation><feat att="text" val="ينبوع"/>
        </TextRepresentation></Definition></Sense>
    </LexicalEntry></Lexicon></LexicalResource>"""
    assert senses(write("a.xml", text)) == [
        ["s1", "عين", "عضو الإبصار", "n"],
        ["s2", "عين", "ينبوع", "n"],
    ]


def test_wordnet_lmf():
    text = """<!DOCTYPE LexicalResource SYSTEM "WN-LMF-1.1.dtd"><LexicalResource><Lexicon>
      <LexicalEntry id="e"><Lemma writtenForm="eye" partOfSpeech="n"/><Sense id="s" synset="y"/>
      </LexicalEntry><Synset id="y"><Definition>what sees</Definition><Example>no</Example></Synset>
    </Lexicon></LexicalResource>"""
    assert senses(write("a.xml.gz", gzip.compress(text.encode()))) == [
        ["s", "eye", "what sees", "n"]
    ]


def test_a_wordnet_folder():
    line = (
        '00000042 00 s 02 dead_tired(p) 0 beat 1 001 & 00000007 a 0000 | worn; weary; "I am beat"  '
    )
    write("wn/dict/data.adj", f"  1 The licence\n{line}\n")
    assert senses("wn") == [
        ["00000042-s", "dead tired", "worn; weary", "adj"],
        ["00000042-s", "beat", "worn; weary", "adj"],
    ]


def test_indowordnet():
    lines = ['7\tआँख,नयन_तारा\tदेखने का अंग:"एक  /  दो"\tnoun', "8\tnull\tnull\tnoun", "broken"]
    dictionary = read_dictionary(write("synsets/all.hindi", "\n".join(lines)))
    assert [(s.word, s.gloss) for s in dictionary.senses] == [
        ("आँख", "देखने का अंग"),
        ("नयन तारा", "देखने का अंग"),
    ]
    assert [each.sense.place for each in dictionary.rejected] == [
        "all.hindi line 2",
        "all.hindi line 3",
    ]
