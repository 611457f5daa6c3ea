"""Refusals, which say at once all that is wrong with an input, and other messages."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

log = logging.getLogger("codwoe_kit")

EXAMPLES = 3
"""How many cases of one problem, or names in one list, a message spells out."""

_JOINERS = "\u200c\u200d"
"""Invisible, but part of the spelling of Persian and Indic names."""


class InputError(ValueError):
    """An input is refused. `problems` holds one sentence for each cause."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(self.problems)


class GoldError(InputError):
    """The gold is at fault, not the submission."""


class UploadError(InputError):
    """The submission was judged, and is refused."""


@dataclass
class Problems:
    """Counts the items that have each problem and keeps the first few as examples."""

    counts: dict[str, int] = field(default_factory=dict)
    examples: dict[str, list[str]] = field(default_factory=dict)

    def add(self, cause: str, example: str) -> None:
        self.counts[cause] = self.counts.get(cause, 0) + 1
        if self.counts[cause] <= EXAMPLES:
            self.examples.setdefault(cause, []).append(example)

    def sentences(self, source: str) -> list[str]:
        return [
            f"{source}: {cause} ({plural(count, 'item')}: {', '.join(self.examples[cause])}"
            f"{', ...' if count > EXAMPLES else ''})"
            for cause, count in self.counts.items()
        ]


@contextmanager
def collecting(problems: list[str]) -> Iterator[None]:
    """Add a refusal's causes to `problems` and go on, so that one report can name them all."""
    try:
        yield
    except InputError as error:
        problems.extend(error.problems)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def safe_excerpt(text: object, limit: int = 60) -> str:
    """Someone else's text, short and with no control characters, fit for a message."""
    full = str(text)
    short = "".join(c if c.isprintable() or c in _JOINERS else ascii(c)[1:-1] for c in full[:limit])
    return short + "..." * (len(full) > limit)


def quoted(text: object, limit: int = 60) -> str:
    return f"'{safe_excerpt(text, limit)}'"


def safe_path(path: object) -> str:
    return safe_excerpt(path, 700)


def log_note(text: str) -> None:
    log.info(f"note: {text}")


def listed(names: Iterable[object], limit: int = 12) -> str:
    every = list(names)
    return (", ".join(map(safe_excerpt, every[:limit])) + ", ..." * (len(every) > limit)) or "none"


def in_words(names: Sequence[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last
