"""What a search finds."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, fields
from typing import TYPE_CHECKING, overload

from codwoe_kit.errors import listed, plural
from codwoe_kit.extras import naming_missing_extra
from codwoe_kit.files.display import html_table

if TYPE_CHECKING:
    import pandas as pd

_ROWS_SHOWN = 30


@dataclass(frozen=True)
class Match:
    word: str
    gloss: str
    """The sense that fits best; empty for a listed word that the dictionary lacks."""
    pos: str
    score: float


class Matches(Sequence[Match]):
    """The best word first. A slice of them is `Matches` too."""

    def __init__(self, matches: Iterable[Match]) -> None:
        self._matches = list(matches)

    @overload
    def __getitem__(self, at: int) -> Match: ...
    @overload
    def __getitem__(self, at: slice) -> "Matches": ...
    def __getitem__(self, at: int | slice) -> "Match | Matches":
        return Matches(self._matches[at]) if isinstance(at, slice) else self._matches[at]

    def __len__(self) -> int:
        return len(self._matches)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Matches | list) and self._matches == list(other)

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each match, with the columns word, gloss, pos and score."""
        with naming_missing_extra():
            import pandas as pd

        return pd.DataFrame(map(asdict, self), columns=[each.name for each in fields(Match)])

    def __repr__(self) -> str:
        return f"Matches({plural(len(self), 'word')}: {listed(each.word for each in self)})"

    def _repr_html_(self) -> str:
        caption = "" if self else "No word fits these filters."
        if len(self) > _ROWS_SHOWN:
            caption = f"The first {_ROWS_SHOWN} of {len(self):,} words; to_pandas() has them all."
        return html_table([asdict(each) for each in self[:_ROWS_SHOWN]], caption)
