"""The `codwoe` command. Each command is a module with `configure` and `execute`."""

import argparse
import io
import logging
import os
import sys
from collections.abc import Sequence

from codwoe_kit.cli import (
    bundle,
    check_format,
    data,
    index,
    leaderboard,
    lookup,
    predict,
    revdict,
    run,
    score,
    serve,
    submissions,
    train,
)
from codwoe_kit.cli.options import add_commands
from codwoe_kit.errors import GoldError, InputError
from codwoe_kit.launch import is_main_process
from codwoe_kit.version import __version__

COMMANDS = {
    "check-format": check_format,
    "score": score,
    "data": data,
    "train": train,
    "predict": predict,
    "run": run,
    "submissions": submissions,
    "revdict": revdict,
    "leaderboard": leaderboard,
    "bundle": bundle,
    "index": index,
    "lookup": lookup,
    "serve": serve,
}

EXTRAS = {
    "train": ("accelerate", "torch", "tqdm"),
    "build": (
        *("arramooz-pysqlite", "defusedxml", "gensim", "python_calamine"),
        *("simplemma", "tomli_w", "xlsxwriter"),
    ),
    "encoders": ("sentence_transformers", "sklearn", "transformers"),
    "lookup": ("fastapi", "uvicorn", "wordfreq"),
    "camel": ("camel_tools",),
    "farasa": ("farasa",),
    "translate": ("deep_translator",),
}
"""The extra that brings each optional package."""


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="codwoe", description="Build, score and take part in reverse-dictionary shared tasks."
    )
    parser.add_argument("--version", action="version", version=f"codwoe-kit {__version__}")
    add_commands(parser, COMMANDS)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Returns 0, or 1 for a refused input. Wrong usage exits with 2."""
    args = make_parser().parse_args(argv)
    # Huge pages for torch's large CPU tensors, which spares training their page faults.
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # Arabic names, on a console that lacks them
        sys.stdout.reconfigure(errors="backslashreplace")
    log = logging.getLogger("codwoe_kit")
    log.handlers = [logging.StreamHandler(sys.stderr)]
    log.setLevel(logging.INFO if is_main_process() else logging.ERROR)
    log.propagate = False
    try:
        args.execute(args)
        sys.stdout.flush()
    except GoldError as error:
        return _fail("the gold is at fault, not the submission:", *error.problems)
    except InputError as error:
        many = len(error.problems) > 1 and not error.problems[0].endswith(":")
        return _fail(*[f"{len(error.problems)} problems:"] * many, *error.problems)
    except ModuleNotFoundError as error:
        package = (error.name or "").partition(".")[0]
        extra = next((extra for extra, names in EXTRAS.items() if package in names), None)
        if extra is None:
            raise
        return _fail(f"this needs {package}; in the kit's folder, run: pip install '.[{extra}]'")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        return _fail("out of memory")
    except KeyboardInterrupt:
        print("\ninterrupted", file=sys.stderr)
        return 130
    return 0


def _fail(headline: str, *details: str) -> int:
    print(f"error: {headline}", *details, sep="\n  ", file=sys.stderr)
    return 1
