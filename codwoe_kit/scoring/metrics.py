"""What a metric is. The tracks declare them."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass

from codwoe_kit.scoring.ranking import Floats

Aggregate = Callable[[Floats], float]
"""From the items' values, or their rows of counts, to the score. Not a lambda: workers send it."""


def mean(values: Floats) -> float:
    return float(values.mean(axis=0).item())  # fails on rows of counts, which need their own


@dataclass(frozen=True)
class Metric:
    key: str
    title: str
    lower_is_better: bool
    meaning: str
    _: KW_ONLY
    aggregate: Aggregate = mean
    default: bool = True
    decimals: int = 4
    """The fewest that a board shows."""
    bounds: tuple[float, float] = (0, 1e10)
    """Of what a table of scores may hold, percentages included."""
    heading: str = ""
    """Printed scores have a table for each."""
    item_title: str = ""
    """What one item's value is called, if a table of errors should show it."""
    aliases: tuple[str, ...] = ()
    """Its further names in a table of scores."""
    optional: bool = False
    """Its track's `why_left_out` says whether it can be computed."""
    needs_model: bool = False
    """A platform's image cannot compute it, nor can a forked worker."""

    @property
    def directed_title(self) -> str:
        return f"{self.title} ({'-' if self.lower_is_better else '+'})"

    @property
    def capitalised(self) -> str:
        return self.title[0].upper() + self.title[1:]

    def cost(self, score: float) -> float:
        """Lower is better."""
        return score if self.lower_is_better else -score
