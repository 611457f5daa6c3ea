"""Options that the data commands share."""

import argparse
import re

from codwoe_kit.building.senses import Dictionary
from codwoe_kit.cli.parsing import Options, whole_number
from codwoe_kit.files.output.build_cache import BuildCache
from codwoe_kit.files.word_vectors import WordVectors


def language(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9-]{0,15}", text):
        raise argparse.ArgumentTypeError("expected a language code such as ar")
    return text.lower()


def add_dictionary(add: Options, *, required: bool) -> None:
    kinds = "CSV, TSV, xlsx, JSON, JSON Lines, LMF XML, WordNet, IndoWordNet, or arramooz"
    add.path("--dictionary FILE", kinds, required=required)
    formats = "table", "json", "lmf", "wordnet", "indowordnet"
    add.choice("--format", formats, "(default: by its name)")
    add_columns(add, "--column")
    add.text("--sheet", "the sheet to read, where several fit")


def add_columns(add: Options, flag: str) -> None:
    add.pairs(f"{flag} KEY=NAME", "the table's name for word, gloss, pos and such; may be repeated")


def dictionary_from(args: argparse.Namespace) -> Dictionary:
    from codwoe_kit.building.dictionaries import read_dictionary

    return read_dictionary(args.dictionary, args.format, args.column, args.sheet, args.lang)


def add_sgns(add: Options) -> None:
    for flag, default in (("--dimension", 300), ("--epochs", 5), ("--min-count", 3)):
        add.number(f"{flag} N", "for training on --corpus", default=default)
    add.text("--seed", "(default: 0)", type=whole_number(0), default=0)


def vectors_from_corpus(args: argparse.Namespace, cache: BuildCache) -> WordVectors:
    from codwoe_kit.building.sgns import SgnsSettings, train_on_corpus

    settings = SgnsSettings(args.dimension, args.epochs, args.min_count, args.seed, args.lang or "")
    return train_on_corpus(args.corpus, settings, cache)
