"""Write a model's predictions as a valid upload."""

import argparse
from pathlib import Path

from codwoe_kit.cli import options
from codwoe_kit.files.output import check_writable, refuse_overwriting
from codwoe_kit.files.sources import one_source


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
    parser.add_argument("--device", default="auto", help="cuda, mps or cpu (default: the best)")


def execute(args: argparse.Namespace) -> None:
    predict_file(args.model, args.input, args.out, args.device)


def predict_file(model: Path, items: Path, out: Path, device: str) -> None:
    from codwoe_kit.files.writing import write_entries
    from codwoe_kit.systems.models import load_model
    from codwoe_kit.systems.runs import read_glosses

    refuse_overwriting(out, items, *model.glob("*"))
    check_writable(out.resolve().parent)
    glosses = read_glosses(one_source(items))
    write_entries(out, load_model(model, device).predict(glosses))
    print(out)
