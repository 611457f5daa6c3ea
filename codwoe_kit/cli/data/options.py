"""Options that the data commands share."""

import argparse
import re
from typing import TYPE_CHECKING, Any

from codwoe_kit.building.senses import Dictionary, check_usable, tidy
from codwoe_kit.cli.parsing import Options, path, whole_number
from codwoe_kit.files.output.build_cache import BuildCache
from codwoe_kit.files.word_vectors import WordVectors

if TYPE_CHECKING:
    from codwoe_kit.building.dictionaries.cells import Cleaning


def language(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9-]{0,15}", text):
        raise argparse.ArgumentTypeError("expected a language code such as ar")
    return text.lower()


class _PartOfSpeech(argparse.Action):
    """Keeps each under the position of the --dictionary that it follows."""

    def __call__(self, parser: Any, args: argparse.Namespace, pos: Any, flag: Any = None) -> None:
        if not args.dictionary or len(args.dictionary) - 1 in args.pos:
            parser.error("put each --pos after the --dictionary that it is for")
        args.pos = args.pos | {len(args.dictionary) - 1: tidy(pos)}


def _separators(text: str) -> str:
    if text.lower() == "none":
        return ""
    if not text.strip() or any(each.isalnum() for each in text):
        raise argparse.ArgumentTypeError("expected characters such as ',' or '/', or none")
    return "".join(text.split())


def add_dictionary(add: Options, *, required: bool) -> None:
    kinds = "CSV, TSV, xlsx, JSON, JSON Lines, Wiktextract, LMF, WordNet, IndoWordNet, or arramooz"
    add.many("--dictionary FILE", f"{kinds}; may be repeated", type=path, required=required)
    after = "the part of speech of the --dictionary before it, where that gives none"
    add.text("--pos POS", after, action=_PartOfSpeech, default={})
    formats = "table", "json", "wiktextract", "lmf", "wordnet", "indowordnet"
    add.choice("--format", formats, "(default: by its name)")
    add_columns(add, "--column")
    add.text("--sheet", "the sheet to read, where several fit")
    between = "what stands between a cell's lemmas besides |, or none (default: by the cell)"
    add.text("--lemma-separator CHARACTERS", between, type=_separators)
    add.switch("--first-lemma", "a sense for the first lemma of a cell only, not for each")
    add.many("--placeholder TEXT", "marks a missing word or gloss, as GAP does; may be repeated")
    add.switch("--examples-in-gloss", "leave in a table's glosses what is quoted after a semicolon")


def add_columns(add: Options, flag: str) -> None:
    add.pairs(f"{flag} KEY=NAME", "the table's name for word, gloss, pos and such; may be repeated")


def cleaning_from(args: argparse.Namespace) -> "Cleaning":
    from codwoe_kit.building.dictionaries.cells import Cleaning

    return Cleaning(
        args.lemma_separator, args.first_lemma, args.placeholder, args.examples_in_gloss
    )


def dictionary_from(args: argparse.Namespace) -> Dictionary:
    from codwoe_kit.building import dictionaries

    parts, how = [], (args.format, args.column, args.sheet, args.lang, cleaning_from(args))
    for number, file in enumerate(args.dictionary):
        part = dictionaries.read_dictionary(file, *how)
        if len(args.dictionary) > 1:
            check_usable(part)
        pos = args.pos.get(number)
        parts.append(dictionaries.with_part_of_speech(part, pos) if pos else part)
    return dictionaries.join_dictionaries(args.dictionary, parts)


def add_sgns(add: Options) -> None:
    for flag, default in (("--dimension", 300), ("--epochs", 5), ("--min-count", 3)):
        add.number(f"{flag} N", "for training on --corpus", default=default)
    add.text("--seed", "(default: 0)", type=whole_number(0), default=0)


def vectors_from_corpus(args: argparse.Namespace, cache: BuildCache) -> WordVectors:
    from codwoe_kit.building.sgns import SgnsSettings, train_on_corpus

    settings = SgnsSettings(args.dimension, args.epochs, args.min_count, args.seed, args.lang or "")
    return train_on_corpus(args.corpus, settings, cache)
