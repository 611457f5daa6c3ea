"""Word vectors, stemmers, and each step of the fallback with a vector worked by hand."""

import gzip
import os
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
from gensim.models import Word2Vec

from codwoe_kit import InputError, load_stemmer
from codwoe_kit.arabic.stemming import stemmers_at_hand
from codwoe_kit.building.fallback import find_targets
from codwoe_kit.building.senses import Sense
from codwoe_kit.building.sgns import save_vectors
from codwoe_kit.files.word_vectors import WordVectors, load_vectors
from tests.support import SHARED, write

VECTORS = {"مدرسه": [1, 0], "بيت": [0, 2], "كبير": [4, 6], "قلم": [3, 3], "نهر": [5, 7]}
LINES = "".join(f"{word} {x} {y}\n" for word, (x, y) in VECTORS.items())

CAMEL_DB = """###DEFINES###
DEFINE diac diac:*open*
DEFINE lex lex:*open*
DEFINE bw bw:*open*
DEFINE gloss gloss:*open*
DEFINE pos pos:noun pos:latin pos:digit pos:punc pos:foreign
DEFINE gen gen:m
DEFINE num num:s
DEFINE source source:lex
###DEFAULTS###
DEFAULT pos:noun diac:* lex:* bw:* gloss:* gen:m num:s source:lex
DEFAULT pos:latin diac:* lex:* bw:* gloss:* gen:m num:s source:lex
DEFAULT pos:digit diac:* lex:* bw:* gloss:* gen:m num:s source:lex
DEFAULT pos:punc diac:* lex:* bw:* gloss:* gen:m num:s source:lex
###ORDER###
ORDER diac lex bw gloss pos gen num source
###TOKENIZATIONS###
###STEMBACKOFF###
###PREFIXES###
\tP\tdiac: bw: gloss:
وال\tP\tdiac:وَال bw:وَال gloss:and
###SUFFIXES###
\tS\tdiac: bw: gloss:
###STEMS###
اقلام\tX\tdiac:أَقْلام lex:قَلَم_1 bw:أَقْلام gloss:pens pos:noun gen:m num:s source:lex
###TABLE AB###
P X
###TABLE BC###
X S
###TABLE AC###
P S
"""

JAVA = """#!{python}
import sys
from pathlib import Path
args = sys.argv[1:]
if args == ["-version"]:
    sys.exit(print('openjdk version "17.0.1"'))
jar = Path(args[args.index("-jar") + 1]).read_text()
assert args[args.index("-l") + 1] == "true"
words = Path(args[args.index("-i") + 1]).read_text("utf-8").split("\\n")
stems = [{{"أنهار": "نهر", "أقلام": "بيت"}}.get(word, word) for word in words]
kept = {{"sound": stems, "broken": [], "lossy": stems[:1]}}[jar]
Path(args[args.index("-o") + 1]).write_text("\\n".join(kept), "utf-8")
with open("calls", "a") as calls:
    calls.write("x")
"""


@pytest.fixture(autouse=True)
def _no_camel_data(monkeypatch, tmp_path):
    monkeypatch.setenv("CAMELTOOLS_DATA", str(tmp_path / "camel"))


@pytest.fixture
def jar(monkeypatch):
    """Real farasapy runs this stand-in for Java and Farasa."""
    write("bin/java", JAVA.format(python=sys.executable)).chmod(0o755)
    monkeypatch.setenv("PATH", f"{Path('bin').resolve()}{os.pathsep}{os.environ['PATH']}")
    return write("farasa.jar", "sound")


def test_each_step_in_its_order(jar):
    stemmers = [load_stemmer("camel", write("camel.db", CAMEL_DB)), load_stemmer("farasa", jar)]
    cases = [
        ("مَدْرَسَة", "بيت كبير", "word", [1, 0]),
        ("بيت الشَّعر", "قلم", "word", [8, 9]),
        ("بيت كبير", "مدرسة نهر", "gloss", [3, 3.5]),
        ("أقلام", "بيتٌ، غريب كبير.", "gloss", [2, 4]),
        ("أنهار", "أقلام أنهار", "gloss_camel", [3, 3]),
        ("أقلام", "غريب أنهار", "gloss_farasa", [5, 7]),
        ("والأقلام", "غريب", "word_camel", [3, 3]),
        ("أنهار", "غريب", "word_farasa", [5, 7]),
        ("عجيب", "غريب", "", [0, 0]),
    ]
    ngrams = WordVectors({"بيت_الشعر": 0}, np.float32([[8, 9]]))
    senses = [Sense(word, gloss) for word, gloss, *_ in cases]
    targets, steps = find_targets(
        senses, load_vectors(write("v.txt", LINES)), ngrams, stemmers, "ar"
    )
    assert list(zip(steps, targets.tolist(), strict=True)) == [case[2:] for case in cases]
    assert len(Path("calls").read_text()) == 3  # a trial, all the glosses, all the words


def test_the_offline_stemmer_takes_both_steps():
    senses = [Sense("عجيب", "الأقلام"), Sense("الأنهار", "غريب")]
    vectors = load_vectors(write("v.txt", LINES))
    targets, steps = find_targets(senses, vectors, None, [load_stemmer()], "ar")
    assert (steps, targets.tolist()) == (["gloss_simplemma", "word_simplemma"], [[3, 3], [5, 7]])


def test_camel_on_a_published_database():
    path = SHARED / "data/camel_morph/XYZ_msa_safiyr_v1.0.db"
    if not path.exists():
        pytest.skip("the Camel Morph sample is not beside this checkout")
    stems = load_stemmer("camel", path).stem(["والسفراء", "سَفِيرُهُم", "كتاب", "abc", "12"])
    assert stems == ["سفير", "سفير", "كتاب", "abc", "12"]


def test_stemmers_at_hand():
    assert stemmers_at_hand("ar", None, None) == ["simplemma"]
    assert stemmers_at_hand("xx", None, None) == []
    write("camel/data/morphology_db/calima-msa-r13/morphology.db", CAMEL_DB)
    assert stemmers_at_hand("ar", None, Path("a.jar")) == ["camel", "farasa"]
    assert load_stemmer("camel").stem(["أقلام"]) == ["قلم"]


def test_a_stemmer_that_cannot_run_is_an_error(jar, monkeypatch):
    for name, data, cause in [
        ("camel", None, "camel_data -i"),
        ("camel", write("bad.db", "hello"), "not a CAMeL morphology database"),
        ("farasa", None, "--farasa-jar"),
        ("farasa", write("empty.jar", "broken"), "0 stems for 1 words"),
        ("farasa", write("lossy.jar", "lossy"), "1 stems for 2 words"),
        ("farasa", write("crash.jar", "?"), "could not run"),
    ]:
        with pytest.raises(InputError, match=cause):
            load_stemmer(name, data).stem(["أقلام", "أنهار"])
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match="needs Java"):
        load_stemmer("farasa", jar)


def as_dict(vectors):
    return {word: vectors.matrix[row].tolist() for word, row in vectors.rows.items()}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", LINES),
        ("word2vec.vec", "\ufeff5 2\r\n" + LINES.replace("\n", " \r\n") + "\r\n"),
        ("tabs.txt.gz", gzip.compress(LINES.replace(" ", "\t").encode())),
    ],
)
def test_text_vectors(name, content):
    assert as_dict(load_vectors(write(name, content))) == VECTORS


@pytest.mark.parametrize("line", ["0.5 -2", ".5 -2.", "+5e-1  -2E0 ", "0.50\t-02"])
def test_numbers_in_any_notation(line):
    assert as_dict(load_vectors(write("v.txt", f"a {line}\nb c {line}\n"))) == {
        "a": [0.5, -2],
        "b_c": [0.5, -2],
    }


def test_binary_and_gensim_vectors():
    save_vectors(Path("v.bin"), load_vectors(write("v.txt", LINES)))
    assert as_dict(load_vectors(Path("v.bin"))) == VECTORS
    model = Word2Vec([list(VECTORS)], vector_size=4, min_count=1)
    model.save("aravec.mdl", sep_limit=1)
    assert as_dict(load_vectors(Path("aravec.mdl")))["قلم"] == model.wv["قلم"].tolist()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (LINES + "a 1\n", "line 6 is not a word and 2 numbers"),
        (LINES + "a 1,5 2,5\n", "line 6 is not a word and 2 numbers"),
        (LINES + "a 1,2\n", "line 6 is not a word and 2 numbers"),
        (LINES + "a [1 2]\n", "line 6 is not a word and 2 numbers"),
        (LINES + "a 1 1e99\n", "the vector of 'a' holds NaN or a value beyond"),
        (LINES + "a 1 nan\n", "the vector of 'a' holds NaN"),
        ("9 2\n" + LINES, "5 of 9 words"),
        ("", "holds no vectors"),
    ],
)
def test_bad_vectors(content, cause):
    with pytest.raises(InputError, match=cause):
        load_vectors(write("v.txt", content))


class Marker:
    def __reduce__(self):
        return os.mkdir, ("unpickled",)


@pytest.mark.parametrize("name", ["v.txt", "v.bin"])
def test_a_pickle_is_not_opened_under_another_name(name):
    with pytest.raises(InputError):
        load_vectors(write(name, pickle.dumps(Marker())))
    assert not Path("unpickled").exists()
