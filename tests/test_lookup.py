import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from codwoe_kit import InputError
from codwoe_kit.files.spreadsheets import write_rows
from codwoe_kit.files.spreadsheets.word_lists import read_word_list
from codwoe_kit.lookup.evaluating import read_descriptions
from codwoe_kit.lookup.index import Index
from tests.lookup_support import SENSES, write_index, write_reader
from tests.support import NAMED, read, settings, write, write_seq2seq


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_index(tmp_path_factory.mktemp("lookup"))


@pytest.fixture(scope="module")
def index(folder):
    return Index(folder)


@pytest.fixture
def build(codwoe, folder):
    def call(*args, masked="none", dictionary=folder.parent / "dictionary.tsv"):
        reader = [] if "--model" in args else ["--encoder", folder.parent / "reader"]
        given = ["--dictionary", dictionary, "--lang", "en", "--masked-model", masked, *reader]
        return codwoe("index", *given, "--out", "index", *args)

    return call


def found(index, text, count=1000, **filters):
    return [match.word for match in index.search(text, count, **filters)]


def test_each_definition_finds_its_word_and_is_the_sense_shown(index):
    for word, pos, gloss in SENSES[:10]:
        best = index.search(gloss, 1)[0]
        assert (best.word, best.pos, best.gloss) == (word, pos, gloss)


def test_arabic_matches_with_or_without_diacritics(index):
    assert index.search("صفحات مجموعة للقراءة") == index.search(SENSES[9][2])
    for starts in ("اس", "أَس"):
        assert found(index, "pet", starts=starts, length=3) == ["أَسَدٌ"]
    assert found(index, "pet", pattern="ك؟ا*") == ["كِتَابٌ"]


@pytest.mark.parametrize(
    ("filters", "words"),
    [
        ({"pos": "V"}, {"dog", "chase"}),
        ({"starts": "D"}, {"dog", "Dog"}),
        ({"length": 8, "starts": "i"}, {"ice cream"}),
        ({"pattern": "c*"}, {"cat", "chase"}),
        ({"pattern": "c??", "pos": "n"}, {"cat"}),
        ({"pattern": "[x]"}, {"[x]"}),
        ({"pattern": ".*"}, set()),
        ({"pattern": "*?" * 49 + "z"}, set()),
    ],
)
def test_filters(index, filters, words):
    assert set(found(index, "furry pet that barks", **filters)) == words


def test_a_part_of_speech_chooses_the_sense_too(index):
    matches = index.search("furry pet that barks", 9, pos="v")
    assert {match.gloss for match in matches} == {"follow someone closely", "run after someone"}


def test_the_words_of_the_description_are_not_its_answer(index):
    for text in ("cat", "cats furry pet"):
        assert found(index, text)[0] != "cat"


@given(st.text(st.characters(), max_size=40), st.integers(1, 60))
def test_any_text_gets_distinct_words_in_order(index, text, count):
    matches = index.search(text + " pet", count)
    scores = [match.score for match in matches]
    assert len({match.word for match in matches}) == len(matches) == min(count, 49)
    assert scores == sorted(scores, reverse=True)


def test_listed_words_are_exactly_the_candidates_as_they_are_spelled(build):
    listed = ["DOG", "cats", "chased", "كتاب", "Zzyzx"]
    assert (
        "5 words, 4 of them defined" in build("--words", write("w.txt", "\n".join(listed * 2))).out
    )
    matches = {match.word: match.gloss for match in Index(Path("index")).search("bright star", 99)}
    assert matches == dict(zip(listed, [*(SENSES[n][2] for n in (2, 3, 4, 9)), ""], strict=True))


def test_the_masked_model_counts_and_the_index_needs_nothing_outside_it(build, index):
    assert found(index, "furry pet")[0] != "chase"
    assert build(masked=write_reader(Path("masked"), "chase")).status == 0
    shutil.rmtree("masked")
    moved = Index(Path("index").rename("moved"))
    assert found(moved, "furry pet")[0] == found(moved, "[MASK] furry pet [MASK]")[0] == "chase"


@pytest.mark.parametrize("recipe", ["bert-linear", "t5"])
def test_a_model_that_the_kit_trained_can_be_the_reader(codwoe, build, word_task, encoders, recipe):
    encoder = write_seq2seq(Path("base"), "t5") if recipe == "t5" else encoders[0]
    given = settings(
        encoder=encoder, epochs=15, learning_rate=0.01, precision="fp32", batch_size=32
    )
    codwoe("train", recipe, "--task", word_task, "--out", "model", *given)
    assert build("--model", "model", dictionary=word_task / "dev.json").status == 0
    shutil.rmtree("model")
    write("d.tsv", "".join(f"{r['word']}\t{r['gloss']}\n" for r in read(word_task / "test.json")))
    report = json.loads(codwoe("lookup", "--evaluate", "d.tsv", "--index", "index", "--json").out)
    assert report["scores"]["acc_at_1"] > 0.7
    assert sorted(found(Index(Path("index")), "w1 w7")) == sorted(NAMED)


def test_the_command_looks_up_and_evaluates(codwoe, folder):
    outcome = codwoe("lookup", "cold", "sweet food", "--index", folder, "-k", 2, "--json")
    first, _ = json.loads(outcome.out)["results"]
    assert (first["word"], first["gloss"], first["pos"]) == ("ice cream", "cold sweet food", "n")
    assert "ice cream" in codwoe("lookup", "cold food", "--index", folder).out
    write("d.tsv", "CAT\tfurry pet that purrs\ncat\tfurry pet that barks\nyak\tcold pet\n")
    outcome = codwoe("lookup", "--evaluate", "d.tsv", "--index", folder, "--json")
    report = json.loads(outcome.out)
    assert (report["items"], report["not_in_index"]) == (3, 1)
    assert (report["scores"]["acc_at_1"], report["scores"]["acc_at_10"]) == (1 / 3, 2 / 3)


@pytest.mark.parametrize(
    "text",
    [
        'cat\t"furry", small\n\ndog\tloud\n',
        '\ufeffcat\t"furry", small\t\r\ndog\tloud\t\r\n',
        'My list\n\nDescription;WORD\n"""furry"", small";cat\n;\nloud;dog\n',
    ],
)
def test_descriptions_as_people_save_them(text):
    assert read_descriptions(write("d.txt", text)) == [("cat", '"furry", small'), ("dog", "loud")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("cat,furry\n", "put a tab after each word"), ("cat\tfurry\ndog\n", "line 2"), ("", "header")],
)
def test_descriptions_that_cannot_be_read_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_descriptions(write("d.txt", text))


def test_word_lists_as_people_save_them():
    assert read_word_list(write("w.csv", '\ufeffWord;\r\n cat ;\r\n;\r\n"a, b";\r\n')) == [
        "cat",
        "a, b",
    ]
    assert read_word_list(write("w.txt", "word\nWord\n")) == ["word", "Word"]
    for text, cause in (("cat\t3\n", "line 1"), ("cat,3\ndog,4", "columns"), ("\n", "no words")):
        with pytest.raises(InputError, match=cause):
            read_word_list(write("w.txt", text))


@pytest.mark.parametrize(
    "text",
    [
        "cat\nword list\ndog",
        "\nWord\ncat\nword list\ndog",
        "sep=,\nlemma\ncat\nword list\ndog",
        "My words\ncount;Headword\n3;cat\n;\n2;word list\n1;dog",
    ],
)
def test_a_word_list_with_a_title_or_more_columns(text):
    assert read_word_list(write("w.csv", text)) == ["cat", "word list", "dog"]


def test_the_word_word_is_never_lost_for_a_heading():
    assert read_word_list(write("w.csv", "word\ncat\nword")) == ["cat", "word"]
    write_rows(Path("w.xlsx"), ["Word", "n"], [["cat", "2"], ["word", "1"]])
    assert read_word_list(Path("w.xlsx")) == ["cat", "word"]
    with pytest.raises(InputError, match="line 2: 'word' may be a heading"):
        read_word_list(write("w.csv", "cat\nword\ndog"))
    for text in ("cat\r\r\nword\r\r\ndog", "cat\n\nword\ndog", "# cat\n#\nword\ndog"):
        with pytest.raises(InputError, match="line 3: 'word' may be a heading"):
            read_word_list(write("w.csv", text))
    with pytest.raises(InputError, match="several columns"):
        read_word_list(write("w.csv", "cat,3\nword,2\ndog,1"))


def test_descriptions_that_a_spreadsheet_quoted():
    assert read_descriptions(write("d.txt", '"cat"\t"a ""pet"", small"\t\r\n')) == [
        ("cat", 'a "pet", small')
    ]


def test_a_failed_build_leaves_nothing_and_no_build_replaces_an_index(build):
    assert "defines none" in build("--words", write("w.txt", "zzz")).err
    assert "--masked-model none" in build(masked=write("empty/x", "").parent).err
    assert sorted(path.name for path in Path().iterdir()) == ["empty", "w.txt"]
    assert build().status == 0
    assert "already exists" in build().err


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("index.json", '{"format_version": 2}', "needs a newer"),
        ("lexicon.json", "[", "damaged"),
        ("vectors.safetensors", "x", "damaged"),
        (
            "encoder/modules.json",
            '[{"idx": 0, "name": "0", "path": "", "type": "evil.Module"}]',
            "cannot be loaded",
        ),
    ],
)
def test_a_damaged_index_is_refused_and_runs_no_code(codwoe, folder, name, content, cause):
    shutil.copytree(folder, "index")
    write("index/encoder/evil.py", f"open({str(Path('ran').resolve())!r}, 'w')")
    write(Path("index", name), content)
    assert cause in codwoe("lookup", "pet", "--index", "index").err
    assert not Path("ran").exists()
