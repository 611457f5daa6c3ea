"""Options that several commands share."""

import argparse
import logging
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from codwoe_kit.arabic.word_keys import distinct_words
from codwoe_kit.errors import safe_excerpt
from codwoe_kit.scoring.vocabulary import COMMON, Vocabulary, load_vocabulary
from codwoe_kit.tracks.common.tasks import SUBTASKS

log = logging.getLogger(__name__)

Parser = argparse.ArgumentParser | argparse._ArgumentGroup


class Once(argparse.Action):
    """argparse would keep the last value of a repeated option, and say nothing of the first."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        args: argparse.Namespace,
        value: Any,
        flag: Any = None,
    ) -> None:
        given = vars(args).setdefault("given", set())
        if self.dest in given and (first := getattr(args, self.dest)) != value:
            both = f"{safe_excerpt(first)} and {safe_excerpt(value)}"
            parser.error(f"{flag} takes one value, but was given {both}")
        given.add(self.dest)
        setattr(args, self.dest, value)


class Pairs(argparse.Action):
    """Collects KEY=VALUE options in a dict. A later value for a key wins, as in a recipe."""

    def __call__(
        self, parser: argparse.ArgumentParser, args: argparse.Namespace, pair: Any, flag: Any = None
    ) -> None:
        (key, value), pairs = pair, getattr(args, self.dest)
        if pairs.get(key, value) != value:
            log.info(
                f"note: {flag} {safe_excerpt(key)} is given again, so its earlier value is not used"
            )
        setattr(args, self.dest, pairs | {key: value})


def note_unused(args: argparse.Namespace, reason: str, *names: str) -> None:
    """For options that were given, but that the others leave nothing to do."""
    for name in names:
        if name in vars(args).get("given", ()):
            log.info(f"note: --{name.replace('_', '-')} is not used {reason}")


def path(text: str) -> Path:
    if not text:
        raise argparse.ArgumentTypeError("the path is empty")
    return Path(os.path.expanduser(text))  # noqa: PTH111  (pathlib's raises on ~unknown)


def whole_number(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) < 2**32:
            raise argparse.ArgumentTypeError(f"expected a whole number from {least} to {2**32 - 1}")
        return int(text)

    return parse


def setting(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected KEY=VALUE, not '{text}'")
    return key.strip(), value.strip()


def add_commands(parser: argparse.ArgumentParser, modules: Mapping[str, ModuleType]) -> None:
    """Each module has `configure` and, unless it only holds further commands, `execute`."""
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, module in modules.items():
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        command.set_defaults(execute=getattr(module, "execute", None), usage_error=command.error)
        command.register("action", None, Once)
        module.configure(command)


def add_task_choice(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--lang", help="the language, where the folder holds several tasks")
    parser.add_argument("--track", choices=SUBTASKS, help="the track, likewise")


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, for programs")


def add_device(parser: Parser) -> None:
    parser.add_argument("--device", default="auto", help="cuda, mps or cpu (default: the best)")


def add_set(parser: argparse.ArgumentParser, effect: str) -> None:
    parser.add_argument(
        "--set", type=setting, action=Pairs, default={}, metavar="KEY=VALUE", help=effect
    )


def add_settings(
    parser: argparse.ArgumentParser,
    effect: str = "change one of the recipe's settings; may be repeated",
) -> None:
    add_set(parser, effect)
    parser.add_argument("--overwrite", action="store_true", help="replace an existing model")


def add_training(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "system", metavar="SYSTEM", help="a built-in name such as transformer, a recipe or a folder"
    )
    add_task(parser)
    add_settings(parser)


def add_task(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--task", type=path, required=True, help="a built task, or a folder of official files"
    )
    add_task_choice(parser)
    parser.add_argument(
        "--target",
        type=str.lower,
        action="append",
        default=[],
        help="train only this target; may be repeated (default: every target)",
    )


def add_candidates(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--words",
        type=path,
        metavar="FILE",
        help="the candidates of a model that ranks words (default: the task's)",
    )


def candidates_from(words: Path | None, language: str) -> list[str]:
    from codwoe_kit.files.spreadsheets.word_lists import read_word_list

    return distinct_words(read_word_list(words), language) if words else []


def add_vectors_format(parser: Parser) -> None:
    parser.add_argument(
        "--vectors-format",
        choices=("text", "binary", "gensim"),
        help="(default: by its contents)",
    )


def add_vocabulary(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("finding the word")
    group.add_argument(
        "--vocabulary",
        type=path,
        metavar="VECTORS",
        help="also rank each vector among all the words of this word2vec or GloVe file",
    )
    group.add_argument(
        "--common",
        type=whole_number(1),
        default=COMMON,
        metavar="N",
        help="its first N words count as the commonest (default: %(default)s)",
    )
    add_vectors_format(group)


def vocabulary_from(args: argparse.Namespace) -> Vocabulary | None:
    if not args.vocabulary:
        note_unused(args, "without --vocabulary", "common", "vectors_format")
        return None
    return load_vocabulary(args.vocabulary, args.common, args.vectors_format)
