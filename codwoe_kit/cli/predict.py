"""Write a model's predictions as a valid upload."""

import argparse
from collections.abc import Mapping
from pathlib import Path

from codwoe_kit.cli import options
from codwoe_kit.cli.parsing import Options
from codwoe_kit.files.items.unchecked import peek_items
from codwoe_kit.files.items.writing import PREDICTIONS, write_entries
from codwoe_kit.files.output.atomic import check_writable, is_special
from codwoe_kit.files.output.ownership import all_or_nothing, check_output
from codwoe_kit.files.sources import one_source
from codwoe_kit.runs.gloss_files import read_glosses
from codwoe_kit.runs.model_folder import find_model, open_model
from codwoe_kit.runs.recipes import load_recipe
from codwoe_kit.tracks.common.splits import read_questions


def configure(add: Options) -> None:
    add.path("model MODEL", "a trained model's folder, or its run's")
    add.path("--input FILE", "JSON items, or glosses as lines of text or a table", required=True)
    add.text("--sheet NAME", "the workbook's sheet, if several have a column gloss")
    add.path("--out SUBMISSION", "a .json file, or the .zip that platforms accept", required=True)
    add.text("--device", "cuda, mps or cpu (default: the best)")
    add.text("--system FOLDER", "the folder of the system.py that trained the model")
    options.add_candidates(add)
    add.pairs("--set", "choose a translator or a beam, for a model that has one; may be repeated")


def execute(args: argparse.Namespace) -> None:
    overrides = args.set | ({"device": args.device} if args.device else {})
    predict_file(args.model, args.input, args.out, overrides, args.system, args.words, args.sheet)


def predict_file(
    model: Path,
    items: Path,
    out: Path,
    overrides: Mapping[str, str],
    system: str | None = None,
    words: Path | None = None,
    sheet: str | None = None,
) -> None:
    check_output(out, PREDICTIONS, [items, words or items])
    if not is_special(out):
        check_writable(out.resolve().parent)
    model, manifest = find_model(model)
    candidates = options.candidates_from(words, manifest.language)
    # A wrong file is refused before the model loads.
    if not (glosses := read_glosses(items, manifest.language, sheet)):
        peek_items(one_source(items))
    loaded = open_model(model, overrides, load_recipe(system) if system else None, candidates)
    if glosses:
        loaded.check_reads_glosses(str(items), "give the task's JSON file")
    predicted = loaded.predict(glosses or read_questions(one_source(items), loaded.track))
    with all_or_nothing() as outputs:
        write_entries(outputs.draft(out, PREDICTIONS), predicted)
    print(out)
