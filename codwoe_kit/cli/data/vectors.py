"""Train word vectors on a corpus, for several tasks to share."""

import argparse

from codwoe_kit.cli import options
from codwoe_kit.cli.data import options as data_options
from codwoe_kit.files.output import check_new_file
from codwoe_kit.files.text import kind_of


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--corpus", type=options.path, required=True, metavar="FILE", help="plain or gzipped text"
    )
    parser.add_argument(
        "--out", type=options.path, required=True, metavar="FILE", help="a .bin, .txt or .vec file"
    )
    data_options.add_sgns(parser)


def execute(args: argparse.Namespace) -> None:
    if kind_of(args.out) not in (".bin", ".txt", ".vec"):
        args.usage_error("--out must end in .bin, .txt or .vec")
    from codwoe_kit.building.sgns import save_vectors
    from codwoe_kit.files.resuming import resumable

    check_new_file(args.out)
    with resumable(args.out) as parts:
        save_vectors(args.out, data_options.vectors_from_corpus(args, parts))
    print(args.out)
