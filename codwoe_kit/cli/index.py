"""Build a reverse dictionary's index from a dictionary."""

import argparse

from codwoe_kit.cli import options
from codwoe_kit.cli.data import options as data_options
from codwoe_kit.files.output.atomic import check_new_folder
from codwoe_kit.files.spreadsheets.word_lists import read_word_list


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    data_options.add_dictionary(parser, required=True)
    add("--lang", type=data_options.language, required=True, help="the headwords' language")
    add("--words", type=options.path, metavar="FILE", help="answer only with these, one a line")
    add("--out", type=options.path, required=True, metavar="INDEX")
    reader = parser.add_mutually_exclusive_group()
    reader.add_argument(
        "--encoder",
        metavar="NAME",
        help="a sentence encoder (default: all-MiniLM-L6-v2 for English, else LaBSE)",
    )
    reader.add_argument("--model", type=options.path, help="a model that the kit trained, instead")
    add(
        "--masked-model",
        metavar="NAME",
        help="an English masked language model, or none (default: ModernBERT for English)",
    )
    options.add_device(parser)


def execute(args: argparse.Namespace) -> None:
    check_new_folder(args.out)
    words = args.words and read_word_list(args.words)
    dictionary = data_options.dictionary_from(args)
    from codwoe_kit.files.output.build_cache import resumable
    from codwoe_kit.lookup.building import IndexPlan, build_index

    masked = "" if args.masked_model in ("none", "None") else args.masked_model
    plan = IndexPlan(dictionary, args.lang, words, args.encoder, masked, args.model, args.device)
    with resumable(args.out) as parts:
        lexicon = build_index(plan, args.out, parts)
    defined = len({word for word, _, _ in lexicon.senses})
    print(
        f"{args.out}: {len(lexicon.words):,} words, {defined:,} of them defined, "
        f"by {len(lexicon.glosses):,} definitions"
    )
