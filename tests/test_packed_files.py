"""Compressed files, other encodings and odd vectors give the plain file's result, or the cause."""

import bz2
import gzip
import io
import json
import lzma
import os
import pickle
import subprocess
import sys
import tarfile
import tracemalloc
import zipfile
from pathlib import Path

import numpy as np
import pytest
from gensim.models import FastText, Word2Vec

from codwoe_kit import InputError, check_format, load_vocabulary, score
from codwoe_kit.building.dictionaries import read_dictionary
from codwoe_kit.files import limits
from tests.support import items, read, write, write_leak_free_task


def in_zip(name, data):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr(f"top/{name}", data)
        archive.writestr(f"__MACOSX/top/._{name}", b"\0")
    return packed.getvalue()


def in_tar(name, data):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:xz") as archive:
        archive.add(write(name, data))
    return packed.getvalue()


PACKINGS = {
    ".gz": lambda name, data: gzip.compress(data),
    ".bz2": lambda name, data: bz2.compress(data),
    ".XZ": lambda name, data: lzma.compress(data),
    ".zip": in_zip,
    ".tar.xz": in_tar,
}
LMF = """<LexicalResource>{}</LexicalResource>"""
LEXICON = """<Lexicon {0}><LexicalEntry><Lemma writtenForm="{1}"/><Sense synset="{1}"/>
</LexicalEntry><Synset id="{1}">{2}</Synset></Lexicon>"""
DICTIONARIES = {
    "d.csv": "word,gloss\nعين,عضو".encode(),
    "d.txt": "word\tgloss\r\nعين\tعضو".encode("utf-16"),
    "d.jsonl": '{"word": "عين", "gloss": "عضو"}'.encode(),
    "d.json": '[{"word": "عين", "gloss": "عضو"}]'.encode("utf-16"),
    "d.xml": LMF.format(LEXICON.format("", "عين", "<Definition>عضو</Definition>")).encode(),
}
BINARY = b"2 2\n" + b"".join(
    w + np.float32(v).tobytes() for w, v in [(b"a ", [1, 2]), (b"\nb ", [3, 4])]
)
VECTORS = {
    "v.vec": b"2 2\na 1 2\nb 3 4\n",
    "binary.bin": BINARY,
    "binary.txt": BINARY,
    "text.bin": b"2 2\na 1.0 2.0\nb 3.0 4.0\n",
    "spaces.txt": b"4 2\n  9 9\na 1 2\n\n 9 9\n b 3 4\n",
    "a space first.txt": b"  9 9\na 1 2\nb 3 4\n",
    "cut.vec": b"3 2\na 1 2\n\xd8\xb9\xd9 9 9\nb 3 4\n",
    "utf-16.txt": "2 2\na 1 2\nb 3 4\n".encode("utf-16"),
}


def saved(name, data, packing):
    return write(name + packing, PACKINGS[packing](name, data) if packing else data)


def vectors_of(path):
    vectors = load_vocabulary(path).vectors
    return {word: vectors.matrix[row].tolist() for word, row in vectors.rows.items()}


@pytest.mark.parametrize("packing", ["", *PACKINGS])
def test_every_dictionary_and_vector_format_in_every_packing(packing):
    for name, data in DICTIONARIES.items():
        (sense,) = read_dictionary(saved(name, data, packing)).senses
        assert (name, sense.word, sense.gloss) == (name, "عين", "عضو")
    for name, data in VECTORS.items():
        assert (name, vectors_of(saved(name, data, packing))) == (name, {"a": [1, 2], "b": [3, 4]})


def test_the_smallest_binary_file_is_not_taken_for_text():
    for vector in np.random.default_rng(0).normal(size=(100, 2)).astype("<f4"):
        assert vectors_of(write("v.bin", b"1 2\na " + vector.tobytes())) == {"a": vector.tolist()}


def test_a_task_may_be_compressed(codwoe):
    for path in list(write_leak_free_task("t").iterdir()):
        saved(str(path), path.read_bytes(), ".gz")
        path.unlink()
    assert "Scores on test" in codwoe("run", "uwb", "--task", "t").out


def as_npy():
    np.save(data := io.BytesIO(), np.ones((12, 4)))
    return data.getvalue()


COLUMNS = {key: {str(n): row[key] for n, row in enumerate(items())} for key in ("id", "sgns")}


@pytest.mark.parametrize(
    ("reader", "name", "content", "cause"),
    [
        (check_format, "p.npy", as_npy(), "not JSON, but a NumPy array"),
        (check_format, "p.pkl", pickle.dumps(items()), "not JSON, but a Python pickle"),
        (check_format, "p.json", gzip.compress(b"[]"), r"gzip archive \(end its name in .gz"),
        (check_format, "p.json.gz", b"[]", "damaged, or not the archive that its name says"),
        (check_format, "p.json", COLUMNS, 'orient="records"'),
        (check_format, "p.json", {"columns": ["id"], "data": [["ar.1"]]}, 'orient="records"'),
        (check_format, "p.json", {"id": {"0": "ar.1"}, "v": {"0": [0.5] * 10**6}}, "orient="),
        (read_dictionary, "d.json", {"word": {"0": "a"}, "gloss": {"0": "b"}}, "orient="),
        (read_dictionary, "d.jsonl", {"word": "a", "senses": [{"glosses": ["b"]}]}, "Wiktextract"),
        (read_dictionary, "d.rar", b"Rar!\x1a\x07", "not text, but a RAR archive"),
        (
            load_vocabulary,
            "v.bin",
            b"\xba\x16\x4f\x2f\x0c\0\0\0",
            "fastText model that is cut short",
        ),
        (load_vocabulary, "v.vec", f"1 300\na {'0.123456 ' * 299}nan", "vector of 'a' holds NaN"),
        (load_vocabulary, "v.vec", "2 2\na 0.125 0.25;\nb 0.125 0.25\n", "line 2 is not a word"),
        (load_vocabulary, "v.bin", BINARY[:-3], "1 of 2 words"),
        (load_vocabulary, "v.txt", "أ 1 2\nب 1 2\nت 1 2".encode("cp1256"), "3 words are not UTF-8"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named_for_what_it_is(reader, name, content, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        reader(write(name, content))
    assert "save it as UTF-8" not in str(refusal.value)


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_zip_that_hides_its_size_takes_little_memory(method):
    with zipfile.ZipFile("a.zip", "w", method) as archive:
        with archive.open("a.json", "w") as member:
            for _ in range(150):
                member.write(b" " * 2**20)
        archive.infolist()[0].file_size = 1000
    tracemalloc.start()
    with pytest.raises(InputError, match="damaged"):
        check_format("a.zip")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**27


@pytest.mark.parametrize("packing", PACKINGS)
def test_the_limit_on_size_counts_unpacked_bytes(monkeypatch, packing):
    path = saved("a.json", json.dumps(items()).encode() + b" " * 50_000, packing)
    assert check_format(path).files
    monkeypatch.setattr(limits, "BYTES", 40_000)
    with pytest.raises(InputError, match="larger than the limit"):
        check_format(path)


def lmf_senses(codwoe, *lexicons, language="ar"):
    fillers = (LEXICON.format("", f"w{n}", f"<Definition>g{n}</Definition>") for n in range(10))
    write("d.xml", LMF.format("".join([*lexicons, *fillers])))
    codwoe(
        "data", "build", "--dictionary", "d.xml", "--lang", language, "--words-only", "--out", "t"
    )
    rows = [row for split in ("train", "dev", "test.gold") for row in read(f"t/{split}.json")]
    return [(row["word"], row["gloss"]) for row in rows if row["word"][0] != "w"]


@pytest.mark.parametrize("tag", ["ar", "arb", "ar-EG"])
def test_only_the_tasks_language_is_taken_from_lmf(codwoe, tag):
    both = (
        f'<Definition language="en">organ</Definition><Definition language="{tag}">عضو</Definition>'
    )
    english = LEXICON.format('language="eng"', "eye", "<Definition>organ</Definition>")
    assert lmf_senses(codwoe, english, LEXICON.format(f'language="{tag}"', "عين", both)) == [
        ("عين", "عضو")
    ]
    assert "in another language (eng),eye" in Path("t/rejected.csv").read_text()


def test_a_dictionary_in_another_language_is_refused(codwoe):
    write("d.csv", "word,gloss,language\neye,organ,en")
    outcome = codwoe(
        "data", "build", "--dictionary", "d.csv", "--lang", "ar", "--words-only", "--out", "t"
    )
    assert "its words are in en, not 'ar'" in outcome.err
    write("d.csv", "word,gloss,language\neye,organ,English\nعين,عضو,Arabic")
    with pytest.raises(InputError, match=r"several languages \(arabic, english\)"):
        read_dictionary(Path("d.csv"), language="ar")


@pytest.mark.parametrize("example", ['; "my eye hurts"', "; “my eye”", "<Example>my eye</Example>"])
def test_an_lmf_definition_loses_its_examples(codwoe, example):
    lexicon = LEXICON.format("", "eye", f"<Definition>what sees{example}</Definition>")
    assert lmf_senses(codwoe, lexicon, language="en") == [("eye", "what sees")]


class Marker:
    def __reduce__(self):
        return os.mkdir, ("ran",)


@pytest.mark.parametrize("name", ["v.kv", "v.model", "v.mdl"])
def test_opening_vectors_runs_no_code(codwoe, name):
    write(name, pickle.dumps(Marker()))
    task = write_leak_free_task("t")
    write("teams/a/recipe.toml", f'system = "mean-vectors"\nvectors = "{name}"')
    for line in (
        ["score", task / "test.gold.json", "--gold", task, "--vocabulary", name],
        ["submissions", "teams", "--task", task],
    ):
        assert "not readable as gensim vectors" in codwoe(*line).err
    assert not Path("ran").exists()


@pytest.mark.parametrize("kind", [Word2Vec, FastText])
@pytest.mark.parametrize(
    "options", [{"sep_limit": 1}, *({"pickle_protocol": n} for n in (2, 4, 5))]
)
def test_gensim_models_give_the_vectors_that_gensim_does(kind, options):
    model = kind(
        [["عين", "بيت", "cat"]],
        vector_size=4,
        min_count=1,
        **{"bucket": 50} if kind is FastText else {},
    )
    model.wv.unasked = Marker()
    model.save("whole.mdl", **options), model.wv.save("keyed.kv", **options)
    model.wv.save("packed.kv.gz", **options)
    for name in ("whole.mdl", "keyed.kv", "packed.kv.gz"):
        found = vectors_of(name)
        assert list(found) == model.wv.index_to_key
        np.testing.assert_allclose(list(found.values()), model.wv.vectors, atol=1e-7)
    assert not Path("ran").exists()


@pytest.mark.parametrize("matrix", ["vectors", "syn0"])
def test_the_layout_of_gensim_3_which_aravec_has(matrix):
    model = Word2Vec()
    vars(model.wv).clear()
    vars(model.wv).update(
        {"index2word": ["عين", "بيت"], "__numpys": [matrix], "vocab": {"عين": Marker()}}
    )
    write(
        "aravec.mdl", pickle.dumps(model, 2).replace(b"\nKeyedVectors", b"\nWord2VecKeyedVectors")
    )
    np.save(f"aravec.mdl.wv.{matrix}.npy", np.float32([[1, 2], [3, 4]]))
    assert vectors_of("aravec.mdl") == {"عين": [1, 2], "بيت": [3, 4]}
    assert not Path("ran").exists()


def test_a_folder_of_defmod_files_without_glosses_is_no_gold():
    for language in ("en", "fr"):
        write(f"ref/{language}.test.defmod.complete.json", items(prefix=f"{language}.defmod."))
    with pytest.raises(InputError, match="lacks a 'gloss'"):
        score(items(), "ref")


def test_a_large_gold_is_scored_on_a_python_without_memfd_or_lzma():
    gold = write("gold.json", items(1500, sgns=700))
    code = "import os, sys; vars(os).pop('memfd_create', None); sys.modules['lzma'] = None; "
    code += "import codwoe_kit.__main__"
    command = [sys.executable, "-c", code, "score", gold, "--gold", gold, "--json"]
    done = subprocess.run(command, capture_output=True, check=True)
    assert json.loads(done.stdout)["scores"]["MSE_ar_sgns"] == 0
