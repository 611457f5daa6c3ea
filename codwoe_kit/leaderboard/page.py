"""A board as one HTML page that needs nothing else."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined

from codwoe_kit.leaderboard.board import Board
from codwoe_kit.leaderboard.layout import columns_of, key_of, left_out, notes_of, short_note


@dataclass(frozen=True)
class Axis:
    """Maps values to positions from `start` to `end`, between round ticks."""

    ticks: list[float]
    start: float
    end: float

    def __call__(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.start + share * (self.end - self.start), 1)


def make_axis(values: Iterable[float], start: float, end: float) -> Axis:
    low, high = min(every := list(values)), max(every)
    rough = max(high - low, 1e-3) / 5
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
    first = math.floor(low / step)
    last = max(math.ceil(high / step), first + 1)
    return Axis([round(n * step, 10) for n in range(first, last + 1)], start, end)


def render(template: str, **values: object) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template).render(make_axis=make_axis, **values)


def as_html(board: Board) -> str:
    return render(
        "page.html",
        board=board,
        key_of=key_of,
        notes=notes_of(board),
        columns_of=columns_of,
        short_note=short_note,
        left_out=left_out(board),
    )
