"""The `codwoe` command. Each command is a module with `configure` and `execute`."""

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from codwoe_kit.cli.parsing import add_commands
from codwoe_kit.errors import GoldError, InputError
from codwoe_kit.extras import naming_missing_extra
from codwoe_kit.launch import exiting_on_signals, start_logging
from codwoe_kit.version import __version__

COMMANDS = (
    *("check-format", "score", "data", "train", "predict", "run", "submissions", "revdict"),
    *("defmod", "compare", "average", "pack", "leaderboard", "bundle", "index", "lookup", "serve"),
)

_TORCH_OUT_OF_MEMORY = ("out of memory", "can't allocate memory")


def make_parser(argv: Sequence[str]) -> argparse.ArgumentParser:
    """Only the command that `argv` begins with is imported, if it names one."""
    parser = argparse.ArgumentParser(
        prog="codwoe", description="Build, score and take part in reverse-dictionary shared tasks."
    )
    parser.add_argument("--version", action="version", version=f"codwoe-kit {__version__}")
    names = [name for name in COMMANDS if name in argv[:1]] or COMMANDS
    add_commands(parser, {n: import_module(f".{n.replace('-', '_')}", __name__) for n in names})
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Returns 0, or 1 for a refused input. Wrong usage exits with 2."""
    _tune_process()
    argv = sys.argv[1:] if argv is None else argv
    _choose_encodings()
    start_logging()
    args = make_parser(argv).parse_args(argv)
    try:
        with exiting_on_signals(), naming_missing_extra():
            args.execute(args)
        sys.stdout.flush()
    except GoldError as error:
        return _fail("the gold is at fault, not the submission:", *error.problems)
    except InputError as error:
        many = len(error.problems) > 1 and not error.problems[0].endswith(":")
        return _fail(*[f"{len(error.problems)} problems:"] * many, *error.problems)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        return _fail("out of memory")
    except RuntimeError as error:
        if not any(sign in str(error) for sign in _TORCH_OUT_OF_MEMORY):
            raise
        return _fail("out of memory; lower batch_tokens, or choose a smaller model")
    except KeyboardInterrupt:
        print("\ninterrupted", file=sys.stderr)
        return 130
    return 0


def _tune_process() -> None:
    # Huge pages for torch's large CPU tensors, which spares training their page faults.
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
    # Imports make many objects and no garbage, so collecting among them only takes time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def _choose_encodings() -> None:
    """Files and pipes get UTF-8, not Windows' code page. What a terminal lacks is escaped."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            keep = stream.isatty() or os.environ.get("PYTHONIOENCODING")
            stream.reconfigure(encoding=None if keep else "utf-8", errors="backslashreplace")


def _fail(headline: str, *details: str) -> int:
    print(f"error: {headline}", *details, sep="\n  ", file=sys.stderr)
    return 1
