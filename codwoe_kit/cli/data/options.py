"""Options that the data commands share."""

import argparse
import re
from typing import TYPE_CHECKING

from codwoe_kit.cli import options

if TYPE_CHECKING:
    from codwoe_kit.building.senses import Dictionary
    from codwoe_kit.files.output.build_cache import BuildCache
    from codwoe_kit.files.word_vectors import WordVectors


def language(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9-]{0,15}", text):
        raise argparse.ArgumentTypeError("expected a language code such as ar")
    return text.lower()


def add_dictionary(parser: options.Parser, *, required: bool) -> None:
    parser.add_argument(
        "--dictionary",
        type=options.path,
        required=required,
        metavar="FILE",
        help="CSV, TSV, xlsx, JSON, JSON Lines, LMF XML, WordNet, IndoWordNet, or arramooz",
    )
    parser.add_argument(
        "--format",
        choices=("table", "json", "lmf", "wordnet", "indowordnet"),
        help="(default: by its name)",
    )
    add_columns(parser, "--column")
    parser.add_argument("--sheet", help="the sheet to read, where several fit")


def add_columns(parser: options.Parser, flag: str) -> None:
    parser.add_argument(
        flag,
        type=options.setting,
        action=options.Pairs,
        default={},
        metavar="KEY=NAME",
        help="the table's own name for word, gloss, pos, id and so on; may be repeated",
    )


def dictionary_from(args: argparse.Namespace) -> "Dictionary":
    from codwoe_kit.building.dictionaries import read_dictionary

    return read_dictionary(args.dictionary, args.format, args.column, args.sheet, args.lang)


def add_sgns(parser: options.Parser) -> None:
    for flag, default in (("--dimension", 300), ("--epochs", 5), ("--min-count", 3)):
        help = "for training on --corpus (default: %(default)s)"
        parser.add_argument(
            flag, type=options.whole_number(1), default=default, metavar="N", help=help
        )
    parser.add_argument("--seed", type=options.whole_number(0), default=0, help="(default: 0)")


def vectors_from_corpus(args: argparse.Namespace, cache: "BuildCache") -> "WordVectors":
    from codwoe_kit.building.sgns import SgnsSettings, train_on_corpus

    settings = SgnsSettings(args.dimension, args.epochs, args.min_count, args.seed, args.lang or "")
    return train_on_corpus(args.corpus, settings, cache)
