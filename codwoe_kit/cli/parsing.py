"""argparse, in the few forms that the commands use."""

import argparse
from collections.abc import Callable, Collection, Mapping
from functools import partialmethod
from pathlib import Path
from types import ModuleType
from typing import Any

from codwoe_kit.errors import log_note, safe_excerpt
from codwoe_kit.files.sources import as_path


class Once(argparse.Action):
    """argparse would keep the last value of a repeated option, and say nothing of the first."""

    def __call__(self, parser: Any, args: argparse.Namespace, value: Any, flag: Any = None) -> None:
        given = vars(args).setdefault("given", set())
        if self.dest in given and (first := getattr(args, self.dest)) != value:
            both = f"{safe_excerpt(first)} and {safe_excerpt(value)}"
            parser.error(f"{flag} takes one value, but was given {both}")
        given.add(self.dest)
        setattr(args, self.dest, value)


class Pairs(argparse.Action):
    """Collects KEY=VALUE options in a dict. A later value for a key wins, as in a recipe."""

    def __call__(self, parser: Any, args: argparse.Namespace, pair: Any, flag: Any = None) -> None:
        (key, value), pairs = pair, getattr(args, self.dest)
        if pairs.get(key, value) != value:
            log_note(f"{flag} {safe_excerpt(key)} is given again, so its earlier value is not used")
        setattr(args, self.dest, pairs | {key: value})


def note_unused(args: argparse.Namespace, reason: str, *names: str) -> None:
    """For options that were given, but that the others leave nothing to do."""
    for name in names:
        if name in vars(args).get("given", ()):
            log_note(f"--{name.replace('_', '-')} is not used {reason}")


def path(text: str) -> Path:
    if not text:
        raise argparse.ArgumentTypeError("the path is empty")
    return as_path(text, "path")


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
        module.configure(Options(command))


class Options:
    """Adds to a parser. A `usage` is the option and perhaps its placeholder: "--out FILE"."""

    def __init__(self, parser: Any) -> None:
        self.parser = parser

    def text(self, usage: str, help: str = "", **more: Any) -> None:
        name, _, placeholder = usage.partition(" ")
        if more.get("default"):
            help += " (default: %(default)s)"
        more |= {"metavar": placeholder} if placeholder else {}
        self.parser.add_argument(*name.split("|"), help=help.strip(), **more)

    path = partialmethod(text, type=path)
    number = partialmethod(text, type=whole_number(1))
    switch = partialmethod(text, action="store_true")
    many = partialmethod(text, action="append", default=[])
    pairs = partialmethod(text, type=setting, action=Pairs, default={}, metavar="KEY=VALUE")

    def choice(self, name: str, choices: Collection[str], help: str = "", **more: Any) -> None:
        self.text(name, help, choices=choices, **more)

    def group(self, title: str) -> "Options":
        return Options(self.parser.add_argument_group(title))

    def one_of(self, *, required: bool = False) -> "Options":
        return Options(self.parser.add_mutually_exclusive_group(required=required))
