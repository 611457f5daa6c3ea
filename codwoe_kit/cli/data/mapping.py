"""List Arabic candidates for English senses, for people to choose from."""

import argparse

from codwoe_kit.building.senses import check_usable
from codwoe_kit.cli import options
from codwoe_kit.cli.data import options as data_options
from codwoe_kit.cli.parsing import Options, whole_number
from codwoe_kit.errors import log, log_note
from codwoe_kit.files.output.atomic import check_new_file
from codwoe_kit.files.output.ownership import NEW_FILE, all_or_nothing, check_output
from codwoe_kit.files.spreadsheets import write_rows
from codwoe_kit.files.word_vectors import load_vectors


def configure(add: Options) -> None:
    add.path("--english FILE", "the English dictionary", required=True)
    data_options.add_columns(add, "--english-column")
    add.text("--english-sheet SHEET")
    data_options.add_dictionary(add.group("the Arabic dictionary"), required=True)
    add.path("--vectors FILE", "Arabic word vectors", required=True)
    options.add_vectors_format(add)
    add.text("--neighbours", type=whole_number(0), default=10)
    add.text("--lang", "to translate to", type=data_options.language, default="ar")
    add.path("--out SHEET", ".xlsx, .csv or .tsv", required=True)
    how = add.one_of(required=True)
    how.path("--translations FILE", "columns text and translation")
    how.choice("--translator", ("google", "deepl", "libre"), "send the words to this service")
    how.text("--translation-model MODEL", "a Hugging Face name or a folder")
    add.text("--translator-url URL", "your LibreTranslate server")
    add.path("--cache FILE", "(default: translations.jsonl by --out)")


def execute(args: argparse.Namespace) -> None:
    if args.out.suffix.lower() not in (".xlsx", ".csv", ".tsv"):
        args.usage_error("--out must end in .xlsx, .csv or .tsv")
    from codwoe_kit.building.dictionaries import read_dictionary
    from codwoe_kit.building.mapping import COLUMNS, candidate_rows
    from codwoe_kit.building.saving import REJECTED_ROWS, write_rejected
    from codwoe_kit.translation.choice import TRANSLATOR_KEYS, TranslatorChoice, translate

    check_new_file(args.out)  # it may hold people's choices by now
    how = None, args.english_column, args.english_sheet, "en", data_options.cleaning_from(args)
    english = read_dictionary(args.english, *how)
    arabic = data_options.dictionary_from(args)
    unusable = {}
    for side, dictionary in (("english", english), ("arabic", arabic)):
        check_usable(dictionary)
        if dictionary.rejected:
            path = args.out.with_name(f"{args.out.stem}.rejected-{side}.csv")
            check_output(path, REJECTED_ROWS, [args.english, *args.dictionary])
            unusable[path] = dictionary.rejected
    vectors = load_vectors(args.vectors, args.vectors_format)
    choice = TranslatorChoice(**{key: str(vars(args)[key] or "") for key in TRANSLATOR_KEYS})
    cache = args.cache or args.out.with_name("translations.jsonl")
    translations = translate([sense.word for sense in english.senses], choice, args.lang, cache)
    senses = english.senses, translations, arabic.senses
    rows = list(candidate_rows(*senses, vectors, args.neighbours, args.lang))
    with all_or_nothing() as outputs:
        write_rows(outputs.draft(args.out, NEW_FILE), COLUMNS, rows)
        for path, rejected in unusable.items():
            write_rejected(outputs.draft(path, REJECTED_ROWS), rejected)
    for path, rejected in unusable.items():
        log_note(f"{len(rejected):,} unusable rows are listed in {path}")
    without = sum(not row[COLUMNS.index("arword")] for row in rows)
    print(
        f"{args.out}: {len(rows) - without:,} candidates for {len(english.senses):,} senses "
        f"({without:,} have none)"
    )
    log.info("Put an x under 'chosen' in each right row, then build with the sheet as --dictionary")
