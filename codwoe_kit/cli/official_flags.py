"""What the commands with the official baselines' flags share."""

import argparse
from collections.abc import Mapping
from pathlib import Path

from codwoe_kit.cli.parsing import Options
from codwoe_kit.errors import log
from codwoe_kit.files.items.unchecked import peek_items
from codwoe_kit.files.manifests import MANIFEST
from codwoe_kit.files.sources import one_source
from codwoe_kit.runs.recipes import load_recipe
from codwoe_kit.runs.task_data import read_training
from codwoe_kit.runs.training import train_model
from codwoe_kit.tracks.common.interface import Track
from codwoe_kit.tracks.common.tasks import Task, is_cross_lingual


def add_steps(add: Options, steps: Mapping[str, str]) -> None:
    for step, file in steps.items():
        add.switch(f"--{step}", f"needs --{file}")
        add.path(f"--{file}")


def files_of_steps(args: argparse.Namespace, steps: Mapping[str, str]) -> list[Path]:
    """Of those that are asked for."""
    files = [vars(args)[file] for step, file in steps.items() if vars(args)[step]]
    if not files:
        args.usage_error(f"give at least one of {', '.join(f'--{step}' for step in steps)}")
    for step, file in steps.items():
        if vars(args)[step] and not vars(args)[file]:
            args.usage_error(f"--{step} needs --{file}")
    for file in files:  # a wrong one is refused before any training
        peek_items(one_source(file))
    return files


def usual_vectors(args: argparse.Namespace, train: Path, usual: str) -> str:
    """Or others, if the training file or the saved models have none of that name."""
    trained = [path.parent.name for path in sorted(args.save_dir.glob(f"*/{MANIFEST}"))]
    choices = list(peek_items(one_source(train)).dimensions) if args.do_train else trained
    return usual if usual in choices or not choices else choices[0]


def train_on_files(
    args: argparse.Namespace, track: Track, target: str, folder: Path, settings: dict[str, str]
) -> None:
    train, dev = one_source(args.train_file), args.dev_file and one_source(args.dev_file)
    task = Task("", peek_items(train).language, track, is_cross_lingual(train), train, dev)
    recipe = load_recipe(args.recipe, task.subtask, settings | args.set)
    train_model(recipe, read_training(task, [target]), folder, overwrite=args.overwrite)
    log.info(f"The model is in {folder}")
