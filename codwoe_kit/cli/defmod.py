"""Train and predict definitions with the official baseline's flags."""

import argparse

from codwoe_kit.cli import options
from codwoe_kit.cli.official_flags import add_steps, files_of_steps, train_on_files, usual_vectors
from codwoe_kit.cli.parsing import Options
from codwoe_kit.cli.predict import predict_file
from codwoe_kit.files.items.writing import PREDICTIONS
from codwoe_kit.files.output.ownership import check_output
from codwoe_kit.launch import is_main_process
from codwoe_kit.tracks.definitions import TRACK

_STEPS = {"do_train": "train_file", "do_pred": "test_file"}


def configure(add: Options) -> None:
    add_steps(add, _STEPS)
    add.path("--dev_file", "chooses the epoch to keep")
    add.text("--source_arch", "the vectors to read (default: sgns)", type=str.lower)
    add.path("--save_dir", "holds a model for each source", default="models/defmod-baseline")
    add.path("--pred_file", default="defmod-baseline-preds.json")
    options.add_device(add)
    add.number("--beam N", "the width of the beam search; 1 is greedy", default=1)
    add.text("--summary_logdir", "not used: each epoch's scores are in the model's folder")
    paper = "defmod-transformer-paper has the official settings"
    add.text("--recipe", paper, default="defmod-transformer")
    options.add_settings(add)


def execute(args: argparse.Namespace) -> None:
    files = files_of_steps(args, _STEPS)
    source = args.source_arch or usual_vectors(args, files[0], "sgns")
    folder = args.save_dir / source
    if args.do_pred:
        check_output(args.pred_file, PREDICTIONS, files)
    if args.do_train:
        train_on_files(args, TRACK, source, folder, {"device": args.device})
    if args.do_pred and is_main_process():
        beam = {"beam": str(args.beam)} if args.beam > 1 else {}
        predict_file(folder, args.test_file, args.pred_file, {"device": args.device} | beam)
