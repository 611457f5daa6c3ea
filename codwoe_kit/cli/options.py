"""Options that several commands share."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from codwoe_kit.arabic.word_keys import distinct_words
from codwoe_kit.cli.parsing import Options, note_unused
from codwoe_kit.errors import InputError
from codwoe_kit.files.spreadsheets.word_lists import read_word_list
from codwoe_kit.scoring.vocabulary import COMMON, Vocabulary, load_vocabulary
from codwoe_kit.tracks import METRICS
from codwoe_kit.tracks.common.scoring import named_metrics
from codwoe_kit.tracks.common.tasks import SUBTASKS, Task, find_tasks


def add_task_choice(add: Options) -> None:
    add.text("--lang", "the language, where the folder holds several tasks")
    add.choice("--track", SUBTASKS, "the track, likewise")


def tasks_from(folders: Sequence[Path], args: argparse.Namespace) -> list[Task]:
    """All that the folders hold, less those that --lang and --track rule out."""
    return [
        task for each in dict.fromkeys(folders) for task in find_tasks(each, args.lang, args.track)
    ]


def add_json(add: Options) -> None:
    add.switch("--json", "print JSON, for programs")


def add_device(add: Options) -> None:
    add.text("--device", "cuda, mps, cpu, or auto for the best", default="auto")


def add_settings(add: Options, effect: str = "change a setting; may be repeated") -> None:
    add.pairs("--set", effect)
    add.switch("--overwrite", "replace an existing model")


def add_training(add: Options) -> None:
    add.text("system SYSTEM", "a built-in name such as transformer, a recipe or a folder")
    add_task(add)
    add_settings(add)


def add_task(add: Options) -> None:
    add.path("--task", "a built task, or a folder of official files", required=True)
    add_task_choice(add)
    add.many("--target", "train only this target, not all; may be repeated", type=str.lower)


def add_candidates(add: Options) -> None:
    add.path("--words FILE", "the candidates of a model that ranks words (default: the task's)")


def candidates_from(words: Path | None, language: str) -> list[str]:
    return distinct_words(read_word_list(words), language) if words else []


def add_vectors_format(add: Options) -> None:
    add.choice("--vectors-format", ("text", "binary", "gensim"), "(default: by its contents)")


def add_vocabulary(add: Options) -> None:
    add = add.group("finding the word")
    add.path("--vocabulary VECTORS", "also rank each vector among this word2vec or GloVe file's")
    add.number("--common N", "its first N words count as the commonest", default=COMMON)
    add_vectors_format(add)


def vocabulary_from(args: argparse.Namespace) -> Vocabulary | None:
    if not args.vocabulary:
        note_unused(args, "without --vocabulary", "common", "vectors_format")
        return None
    return load_vocabulary(args.vocabulary, args.common, args.vectors_format)


def add_metrics(add: Options, usual: str) -> None:
    add.text("--metrics A,B", f"from {', '.join(METRICS)}, or all {usual}", type=_metrics)


def _metrics(text: str) -> list[str]:
    try:
        return [metric.key for metric in named_metrics(text)]
    except InputError:
        raise argparse.ArgumentTypeError(f"choose from {', '.join(METRICS)}, or all") from None
