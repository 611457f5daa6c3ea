"""Any damage to a file that the kit parses itself gives a result or a refusal, never a crash."""

import gzip
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codwoe_kit import InputError, load_vocabulary, score
from codwoe_kit.building.dictionaries import read_dictionary
from codwoe_kit.files.spreadsheets.word_lists import read_word_list
from codwoe_kit.lookup.evaluating import read_descriptions
from codwoe_kit.runs.recipes import load_recipe
from tests.support import write

LMF = """<LexicalResource><Lexicon><LexicalEntry><Lemma writtenForm="cat" partOfSpeech="n"/>
<Sense id="s" synset="y"/></LexicalEntry><Synset id="y"><Definition>a pet</Definition></Synset>
</Lexicon></LexicalResource>"""
SAMPLES = {
    "d.csv": ('word,gloss,pos\ncat,"a pet, small",n\nقط,حيوان,n\n', read_dictionary),
    "d.tsv": ("word\tgloss\tarword\tchosen\ncat\ta pet\tقط\tx\n", read_dictionary),
    "d.json": ('[{"word": "cat", "gloss": "a pet", "id": 7}]', read_dictionary),
    "d.xml": (LMF, read_dictionary),
    "all.hindi": ('1\tघर,मकान\tरहने की जगह:"उदाहरण"\tnoun\n', read_dictionary),
    "net/data.noun": ("02121620 05 n 01 cat 0 000 | a pet\n", lambda p: read_dictionary(p.parent)),
    "v.txt": ("2 2\ncat 1 -0.5\ndog 2e-1 3\n", load_vocabulary),
    "v.txt.gz": (gzip.compress(b"cat 1 2\ndog 3 4\n", mtime=0), load_vocabulary),
    "w.csv": ('word\ncat\n"a b";\n', read_word_list),
    "pairs.tsv": ("cat\ta pet\ndog\tbarks\n", read_descriptions),
    "up.json": (
        '[{"id": "en.1", "words": ["a", "cat"]}]',
        lambda path: score(path, [{"id": "en.1", "word": "cat"}]),
    ),
    "r.toml": ('system = "uwb"\nnote = "x"\n[rd]\nseed = 1\n', lambda path: load_recipe(str(path))),
}
PIECES = st.sampled_from(
    [*(bytes([c]) for c in b'\0\t\n\r ",;[]{}<>&=-.e9\\'), b"nan", b"9" * 5000]
)
EDITS = st.tuples(st.floats(0, 1), st.integers(0, 6), PIECES | st.binary(max_size=3))


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_is_sound(name):
    content, reader = SAMPLES[name]
    found = reader(write(name, content))
    assert getattr(found, "senses", found)


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=200)
@given(st.lists(EDITS, min_size=1, max_size=4))
def test_damage_never_crashes_a_reader(name, edits):
    content, reader = SAMPLES[name]
    data = bytearray(content.encode() if isinstance(content, str) else content)
    for place, cut, put in edits:
        at = int(place * len(data))
        data[at : at + cut] = put
    with suppress(InputError):
        reader(write(Path(name), bytes(data)))
