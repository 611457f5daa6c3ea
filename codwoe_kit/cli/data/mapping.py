"""List Arabic candidates for English senses, for people to choose from."""

import argparse
import logging
from collections.abc import Sequence

from codwoe_kit.cli import options
from codwoe_kit.cli.data import options as data_options
from codwoe_kit.files.output.atomic import check_new_file
from codwoe_kit.files.output.ownership import NEW_FILE, all_or_nothing, check_output
from codwoe_kit.files.spreadsheets import write_rows

log = logging.getLogger(__name__)


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--english", type=options.path, required=True, metavar="FILE", help="the English dictionary"
    )
    data_options.add_columns(parser, "--english-column")
    add("--english-sheet", metavar="SHEET")
    data_options.add_dictionary(parser.add_argument_group("the Arabic dictionary"), required=True)
    add("--vectors", type=options.path, required=True, metavar="FILE", help="Arabic word vectors")
    options.add_vectors_format(parser)
    add("--neighbours", type=options.whole_number(0), default=10, help="(default: 10)")
    add("--lang", type=data_options.language, default="ar", help="to translate to (default: ar)")
    add("--out", type=options.path, required=True, metavar="SHEET", help=".xlsx, .csv or .tsv")
    how = parser.add_mutually_exclusive_group(required=True).add_argument
    how("--translations", type=options.path, metavar="FILE", help="columns text and translation")
    how("--translator", choices=("google", "deepl", "libre"), help="send the words to this service")
    how("--translation-model", metavar="MODEL", help="a Hugging Face name or a folder")
    add("--translator-url", metavar="URL", help="your LibreTranslate server")
    add("--cache", type=options.path, metavar="FILE", help="(default: translations.jsonl by --out)")


def execute(args: argparse.Namespace) -> None:
    if args.out.suffix.lower() not in (".xlsx", ".csv", ".tsv"):
        args.usage_error("--out must end in .xlsx, .csv or .tsv")
    from codwoe_kit.building.dictionaries import read_dictionary
    from codwoe_kit.building.mapping import COLUMNS, candidate_rows
    from codwoe_kit.building.saving import REJECTED_ROWS, write_rejected
    from codwoe_kit.building.senses import check_usable
    from codwoe_kit.files.word_vectors import load_vectors

    check_new_file(args.out)  # it may hold people's choices by now
    english = read_dictionary(args.english, None, args.english_column, args.english_sheet, "en")
    arabic = data_options.dictionary_from(args)
    unusable = {}
    for side, dictionary in (("english", english), ("arabic", arabic)):
        check_usable(dictionary)
        if dictionary.rejected:
            path = args.out.with_name(f"{args.out.stem}.rejected-{side}.csv")
            check_output(path, REJECTED_ROWS, [args.english, args.dictionary])
            unusable[path] = dictionary.rejected
    vectors = load_vectors(args.vectors, args.vectors_format)
    translations = _translate(args, [sense.word for sense in english.senses])
    senses = english.senses, translations, arabic.senses
    rows = list(candidate_rows(*senses, vectors, args.neighbours, args.lang))
    with all_or_nothing() as outputs:
        write_rows(outputs.draft(args.out, NEW_FILE), COLUMNS, rows)
        for path, rejected in unusable.items():
            write_rejected(outputs.draft(path, REJECTED_ROWS), rejected)
    for path, rejected in unusable.items():
        log.info(f"note: {len(rejected):,} unusable rows are listed in {path}")
    without = sum(not row[COLUMNS.index("arword")] for row in rows)
    print(
        f"{args.out}: {len(rows) - without:,} candidates for {len(english.senses):,} senses "
        f"({without:,} have none)"
    )
    log.info("Put an x under 'chosen' in each right row, then build with the sheet as --dictionary")


def _translate(args: argparse.Namespace, texts: Sequence[str]) -> dict[str, str]:
    from codwoe_kit.translation.choice import TranslatorChoice, translate

    choice = TranslatorChoice(
        **{key: str(vars(args)[key] or "") for key in vars(TranslatorChoice())}
    )
    return translate(
        texts, choice, args.lang, args.cache or args.out.with_name("translations.jsonl")
    )
