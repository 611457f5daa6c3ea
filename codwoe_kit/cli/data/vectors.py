"""Train word vectors on a corpus, for several tasks to share."""

import argparse

from codwoe_kit.cli.data import options as data_options
from codwoe_kit.cli.parsing import Options
from codwoe_kit.files.archives import format_suffix
from codwoe_kit.files.output.atomic import check_new_file
from codwoe_kit.files.output.build_cache import resumable
from codwoe_kit.files.output.ownership import NEW_FILE, all_or_nothing


def configure(add: Options) -> None:
    add.path("--corpus FILE", "plain or gzipped text", required=True)
    add.path("--out FILE", "a .bin, .txt or .vec file", required=True)
    add.text("--lang", "the corpus's language, for its spelling rules", type=data_options.language)
    data_options.add_sgns(add)


def execute(args: argparse.Namespace) -> None:
    if format_suffix(args.out) not in (".bin", ".txt", ".vec"):
        args.usage_error("--out must end in .bin, .txt or .vec")
    from codwoe_kit.building.sgns import save_vectors

    check_new_file(args.out)
    with resumable(args.out) as parts:
        vectors = data_options.vectors_from_corpus(args, parts)
        with all_or_nothing() as outputs:
            save_vectors(outputs.draft(args.out, NEW_FILE), vectors)
    print(args.out)
