"""Train word vectors on a corpus, for several tasks to share."""

import argparse

from codwoe_kit.cli import options
from codwoe_kit.cli.data import options as data_options
from codwoe_kit.files.archives import format_suffix
from codwoe_kit.files.output.atomic import check_new_file
from codwoe_kit.files.output.ownership import NEW_FILE, all_or_nothing


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--corpus", type=options.path, required=True, metavar="FILE", help="plain or gzipped text"
    )
    parser.add_argument(
        "--out", type=options.path, required=True, metavar="FILE", help="a .bin, .txt or .vec file"
    )
    parser.add_argument(
        "--lang", type=data_options.language, help="the corpus's language, for its spelling rules"
    )
    data_options.add_sgns(parser)


def execute(args: argparse.Namespace) -> None:
    if format_suffix(args.out) not in (".bin", ".txt", ".vec"):
        args.usage_error("--out must end in .bin, .txt or .vec")
    from codwoe_kit.building.sgns import save_vectors
    from codwoe_kit.files.output.build_cache import resumable

    check_new_file(args.out)
    with resumable(args.out) as parts:
        vectors = data_options.vectors_from_corpus(args, parts)
        with all_or_nothing() as outputs:
            save_vectors(outputs.draft(args.out, NEW_FILE), vectors)
    print(args.out)
