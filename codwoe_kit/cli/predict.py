"""Write a model's predictions as a valid upload."""

import argparse
import logging
from collections.abc import Mapping
from pathlib import Path

from codwoe_kit.cli import options
from codwoe_kit.errors import InputError
from codwoe_kit.files.output import check_writable, refuse_overwriting
from codwoe_kit.files.ranked import distinct_words
from codwoe_kit.files.sources import one_source
from codwoe_kit.files.word_lists import read_word_list

log = logging.getLogger(__name__)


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
    parser.add_argument(
        "--words",
        type=options.path,
        metavar="FILE",
        help="the candidates of a model that ranks words (default: train's and dev's headwords)",
    )
    options.add_set(parser, "choose a translator, for a model that translates; may be repeated")


def execute(args: argparse.Namespace) -> None:
    overrides = dict(args.set) | ({"device": args.device} if args.device else {})
    predict_file(args.model, args.input, args.out, overrides, args.system, args.words)


def predict_file(
    model: Path,
    items: Path,
    out: Path,
    overrides: Mapping[str, str],
    system: str | None = None,
    words: Path | None = None,
) -> None:
    from codwoe_kit.files.writing import write_entries
    from codwoe_kit.systems.models import load_model
    from codwoe_kit.systems.recipes import load_recipe
    from codwoe_kit.systems.runs import read_glosses

    refuse_overwriting(out, items, words or items, *model.glob("*"))
    check_writable(out.resolve().parent)
    glosses = read_glosses(one_source(items))
    recipe = load_recipe(system) if system else None
    candidates = distinct_words(read_word_list(words)) if words else ()
    loaded = load_model(model, overrides, recipe, candidates)
    if words and not loaded.ranker:
        raise InputError(f"{model}: predicts vectors, so --words does not apply")
    if loaded.ranker and not words:
        log.info("note: ranking train's and dev's headwords; --words FILE gives other candidates")
    write_entries(out, loaded.predict(glosses))
    print(out)
