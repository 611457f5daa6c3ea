"""Build a reverse dictionary's index from a dictionary."""

import argparse

from codwoe_kit.cli import options
from codwoe_kit.cli.data import options as data_options
from codwoe_kit.cli.parsing import Options
from codwoe_kit.files.output.atomic import check_new_folder
from codwoe_kit.files.output.build_cache import resumable
from codwoe_kit.files.spreadsheets.word_lists import read_word_list


def configure(add: Options) -> None:
    data_options.add_dictionary(add, required=True)
    add.text("--lang", "the headwords' language", type=data_options.language, required=True)
    add.path("--words FILE", "answer only with these, one a line")
    add.path("--out INDEX", required=True)
    reader = add.one_of()
    reader.text("--encoder NAME", "a sentence encoder (default: LaBSE; English: all-MiniLM-L6-v2)")
    reader.path("--model", "a model that the kit trained, instead")
    add.text("--masked-model NAME", "a masked language model, or none (English: ModernBERT)")
    options.add_device(add)


def execute(args: argparse.Namespace) -> None:
    check_new_folder(args.out)
    words = args.words and read_word_list(args.words)
    dictionary = data_options.dictionary_from(args)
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
