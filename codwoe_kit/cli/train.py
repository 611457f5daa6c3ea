"""Train a system on a task, or resume its training."""

import argparse

from codwoe_kit.cli import options
from codwoe_kit.cli.parsing import Options
from codwoe_kit.launch import is_main_process
from codwoe_kit.runs.recipes import find_task_and_recipe
from codwoe_kit.runs.task_data import read_training
from codwoe_kit.runs.training import train_model


def configure(add: Options) -> None:
    options.add_training(add)
    add.path("--out MODEL", required=True)


def execute(args: argparse.Namespace) -> None:
    task, recipe = find_task_and_recipe(args.system, args.task, args.lang, args.track, args.set)
    train_model(recipe, read_training(task, args.target), args.out, overwrite=args.overwrite)
    if is_main_process():
        print(args.out)
