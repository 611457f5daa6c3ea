"""Write a model's predictions as a valid upload."""

import argparse
from collections.abc import Mapping
from pathlib import Path

from codwoe_kit.cli import options
from codwoe_kit.files.items.unchecked import peek_items
from codwoe_kit.files.output.atomic import check_writable, is_special
from codwoe_kit.files.output.ownership import all_or_nothing, check_output
from codwoe_kit.files.sources import one_source
from codwoe_kit.tracks.common.splits import read_questions


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model", metavar="MODEL", type=options.path, help="a trained model's folder"
    )
    parser.add_argument(
        "--input", type=options.path, required=True, metavar="FILE", help="ids and glosses"
    )
    parser.add_argument(
        "--out",
        type=options.path,
        required=True,
        metavar="SUBMISSION",
        help="a JSON file or, if the name ends in .zip, the zip that platforms accept",
    )
    parser.add_argument("--device", help="cuda, mps or cpu (default: the best)")
    parser.add_argument(
        "--system", metavar="FOLDER", help="the folder of the system.py that trained the model"
    )
    options.add_candidates(parser)
    options.add_set(parser, "choose a translator, for a model that translates; may be repeated")


def execute(args: argparse.Namespace) -> None:
    overrides = args.set | ({"device": args.device} if args.device else {})
    predict_file(args.model, args.input, args.out, overrides, args.system, args.words)


def predict_file(
    model: Path,
    items: Path,
    out: Path,
    overrides: Mapping[str, str],
    system: str | None = None,
    words: Path | None = None,
) -> None:
    from codwoe_kit.files.items.writing import PREDICTIONS, write_entries
    from codwoe_kit.files.manifests import finished_manifest
    from codwoe_kit.runs.prediction import load_model
    from codwoe_kit.runs.recipes import load_recipe

    check_output(out, PREDICTIONS, [items, words or items])
    if not is_special(out):
        check_writable(out.resolve().parent)
    source, candidates = (
        one_source(items),
        options.candidates_from(words, finished_manifest(model).language),
    )
    peek_items(source)  # a wrong file is refused before the model is opened
    loaded = load_model(model, overrides, load_recipe(system) if system else None, candidates)
    predicted = loaded.predict(read_questions(source, loaded.track))
    with all_or_nothing() as outputs:
        write_entries(outputs.draft(out, PREDICTIONS), predicted)
    print(out)
