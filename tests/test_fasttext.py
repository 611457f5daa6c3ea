"""fastText's .bin gives the vectors that gensim reads from it."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from gensim.models.fasttext import FastText, load_facebook_vectors, save_facebook_model

from codwoe_kit import InputError
from codwoe_kit.files.word_vectors import load_vectors
from tests.support import read, write

WORDS = ["كتاب", "Straße", "a", "猫", "😀x", *(f"word{n}" for n in range(30))]


def train(**sizes):
    model = FastText([WORDS] * 5, vector_size=6, min_count=1, bucket=97, workers=1, **sizes)
    save_facebook_model(model, "v.bin")
    return load_facebook_vectors("v.bin")


@pytest.mark.parametrize(("shortest", "longest"), [(3, 6), (5, 5), (1, 2), (3, 0)])
def test_a_vector_is_the_mean_of_the_word_and_its_ngrams(shortest, longest):
    expected = train(min_n=shortest, max_n=longest)
    for path in Path("v.bin"), write("v.bin.gz", gzip.compress(Path("v.bin").read_bytes())):
        vectors = load_vectors(path)
        assert vectors.rows == expected.key_to_index
        np.testing.assert_allclose(vectors.matrix, expected.vectors, atol=1e-7)


def test_a_build_takes_its_targets_from_it(codwoe):
    expected = train()
    write("d.json", [{"word": word.upper(), "gloss": f"g{n}"} for n, word in enumerate(WORDS)])
    codwoe("data", "build", "--dictionary=d.json", "--lang=de", "--vectors=v.bin", "--out=t")
    rows = [row for name in ("train", "dev", "test.gold") for row in read(f"t/{name}.json")]
    found = {row["word"]: row["sgns"] for row in rows}
    np.testing.assert_allclose([found[w.upper()] for w in WORDS], expected[WORDS], atol=1e-7)


def test_only_the_rows_asked_for_are_computed():
    train()
    vectors = load_vectors(Path("v.bin"), on_demand=True)
    row = vectors.find("STRASSE", "de")
    assert np.flatnonzero(vectors.matrix.any(axis=1)).tolist() == [row]


def test_a_quantised_or_cut_model_is_refused():
    train()
    data = Path("v.bin").read_bytes()
    flag = data.index(np.array([len(WORDS) + 97, 6], "<i8").tobytes()) - 1
    with pytest.raises(InputError, match="quantised"):
        load_vectors(write("v.ftz", data[:flag] + b"\1" + data[flag + 1 :]))
    for end in (20, 100, flag, flag + 5, flag + 500):
        with pytest.raises(InputError, match="cut short"):
            load_vectors(write("cut.bin", data[:end]))
