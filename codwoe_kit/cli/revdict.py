"""Train and predict with the official baseline's flags."""

import argparse
from pathlib import Path

from codwoe_kit.cli import options
from codwoe_kit.cli.official_flags import add_steps, files_of_steps, train_on_files, usual_vectors
from codwoe_kit.cli.parsing import Options
from codwoe_kit.cli.predict import predict_file
from codwoe_kit.files.items.unchecked import peek_items
from codwoe_kit.files.items.writing import PREDICTIONS
from codwoe_kit.files.output.ownership import check_output
from codwoe_kit.files.sources import one_source
from codwoe_kit.launch import is_main_process
from codwoe_kit.runs.model_folder import open_model
from codwoe_kit.scoring.report import as_table
from codwoe_kit.tracks import DEFAULT_TRACK
from codwoe_kit.tracks.common.gold import read_gold
from codwoe_kit.tracks.common.scoring import score
from codwoe_kit.tracks.common.splits import read_questions

_STEPS = {"do_train": "train_file", "do_pred": "test_file", "do_eval": "dev_file"}


def configure(add: Options) -> None:
    add_steps(add, _STEPS)
    add.text("--target_arch", "(default: electra for KSAA, sgns for CODWOE)", type=str.lower)
    add.path("--save_dir", "holds a model for each target", default="models/revdict-baseline")
    add.path("--pred_file", "for KSAA files, in --save_dir", default="revdict-baseline-preds.json")
    add.path("--resume_train", "an earlier --save_dir to start from")
    options.add_device(add)
    add.text("--max_len", "tokens kept of a gloss; the width comes from the data", type=int)
    add.text("--summary_logdir", "not used: each epoch's scores are in the model's folder")
    add.text("--recipe", "transformer-paper has the published settings", default="transformer")
    options.add_settings(add)


def execute(args: argparse.Namespace) -> None:
    files = files_of_steps(args, _STEPS)
    ksaa = peek_items(one_source(files[0])).ids[0].count(".") == 1
    target = args.target_arch or usual_vectors(args, files[0], "electra" if ksaa else "sgns")
    folder = args.save_dir / target

    out = args.save_dir / args.pred_file if ksaa else args.pred_file
    if args.do_pred:
        check_output(out, PREDICTIONS, files)
    if args.do_train:
        _train(args, target, folder)
    if args.do_pred and is_main_process():
        predict_file(folder, args.test_file, out, {"device": args.device})
    if args.do_eval and is_main_process():
        dev = one_source(args.dev_file)
        model = open_model(folder, {"device": args.device})
        predicted = model.predict(read_questions(dev, model.track))
        print(as_table({"": score(predicted.columns, read_gold([dev]))}))


def _train(args: argparse.Namespace, target: str, folder: Path) -> None:
    settings = {"device": args.device}
    if args.max_len:
        settings["max_tokens"] = str(args.max_len)
    if args.resume_train and args.resume_train.resolve() != args.save_dir.resolve():
        settings["start_from"] = str(args.resume_train / target)
    train_on_files(args, DEFAULT_TRACK, target, folder, settings)
