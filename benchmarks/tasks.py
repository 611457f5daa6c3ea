"""Builds the two tasks that systems are compared on, skipping what is already built."""

import argparse
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import CODWOE
from codwoe_kit.building.dictionaries.wordnets import without_examples
from codwoe_kit.files.spreadsheets import read_rows, write_rows
from codwoe_kit.files.word_vectors import WordVectors, load_vectors

ENCODER = "distilbert/distilbert-base-multilingual-cased"
CORPUS = "arabic_wikipedia/corpus.txt.gz"
SYNSETS = "arabic_wordnet/synsets.tsv.gz"


def codwoe_data(out: Path, *args: str | Path) -> None:
    if not out.exists() and subprocess.run([CODWOE, "data", *args, "--out", out]).returncode:
        raise SystemExit(1)


def mapped_rows(synsets: Path, vectors: WordVectors) -> Iterator[list[str]]:
    """One row for each synset: its first Arabic lemma with a vector of its own, else its first."""
    for row in read_rows(
        synsets, ("synset", "pos", "arabic_lemmas", "english_lemmas", "english_gloss")
    ):
        cells = row.cells
        lemmas = cells["arabic lemmas"].split("|")
        lemma = next((each for each in lemmas if vectors.find(each, "ar") is not None), lemmas[0])
        word, gloss = (
            cells["english lemmas"].split("|")[0],
            without_examples(cells["english gloss"]),
        )
        yield [lemma, cells["pos"], cells["synset"], word, gloss, cells["pos"]]


def main() -> None:
    parser = argparse.ArgumentParser(prog="make benchmark-tasks", description=__doc__)
    parser.add_argument("sources", type=Path)
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    if not all((args.sources / name).is_file() for name in (CORPUS, SYNSETS)):
        parser.error(f"give SOURCES=FOLDER, which holds {CORPUS} and {SYNSETS}")

    vectors, mapped = args.out / "arabic-wikipedia.bin", args.out / "arabic-wordnet.csv"
    codwoe_data(vectors, "vectors", "--corpus", args.sources / CORPUS)
    header = ("arword", "arpos", "enId", "word", "gloss", "pos")
    write_rows(mapped, header, mapped_rows(args.sources / SYNSETS, load_vectors(vectors)))
    build = ("build", "--lang", "ar", "--vectors", vectors, "--encoder", ENCODER)
    build_from = (*build, "--stemmers", "simplemma", "--dictionary")
    codwoe_data(args.out / "cross-lingual", *build_from, mapped)
    codwoe_data(
        args.out / "arabic", *build_from, "arramooz", "--keep-out", args.out / "cross-lingual"
    )


if __name__ == "__main__":
    main()
