"""Puts a table's rows in the order of their uploads. Platforms sort their exports by score."""

import re
import warnings
from collections import Counter, defaultdict
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from dateutil.parser import parse

from codwoe_kit.errors import InputError, quoted
from codwoe_kit.files.spreadsheets import SheetRow

DATES = ["date", "submission date", "date of last entry", "submitted", "submitted at"]
DATES += ["created when", "created at", "timestamp", "datetime", "time"]
NUMBERS = ("submission pk", "submission id", "submission number")

_DAY_OR_MONTH = re.compile(r"(?<![\d/.:-])(\d\d?)([/.-])(\d\d?)\2\d{2,4}\b")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")
_ADVICE = "write dates as 2027-01-31 12:00, or remove the column to go by the order of the rows"


def upload_times(path: Path, rows: list[SheetRow], teams: list[str], column: str) -> list[float]:
    """A number for each row that grows with time. `teams` holds each row's team."""
    uploads = Counter(teams)  # a team's only row needs no date
    texts = [
        row.cells[column].strip() or ("2000" if uploads[team] == 1 else "")
        for row, team in zip(rows, teams, strict=True)
    ]
    pairs = [(int(m[1]), int(m[3])) for m in map(_DAY_OR_MONTH.search, texts) if m]
    day_first = [False] if all(first <= 12 for first, _ in pairs) else []
    day_first += [True] if pairs and all(second <= 12 for _, second in pairs) else []
    if not day_first:
        raise InputError(f"{path}: some dates have the day first and some the month; {_ADVICE}")
    plain = all(_NUMBER.fullmatch(text) for text in texts)  # as Excel and Unix count time
    readings = [
        list(map(float, texts) if plain else map(partial(_time, path, each), rows, texts))
        for each in day_first
    ]
    rows_of = defaultdict(list)
    for at, team in enumerate(teams):
        rows_of[team].append(at)
    for own in rows_of.values():
        one, other = (sorted(own, key=each.__getitem__) for each in (readings[0], readings[-1]))
        if one != other:
            at = next(a for a, b in zip(one, other, strict=True) if a != b)
            raise InputError(
                f"{path}: {rows[at].place}: {quoted(texts[at])} may have the day or the "
                f"month first, and that changes which upload is the last; {_ADVICE}"
            )
    return readings[0]


def _time(path: Path, day_first: bool, row: SheetRow, text: str) -> float:
    try:
        with warnings.catch_warnings(action="ignore"):  # of a zone's unknown name
            day_first &= bool(_DAY_OR_MONTH.search(text))
            when = parse(text, dayfirst=day_first, default=datetime(2000, 1, 1))
        return (when if when.tzinfo else when.replace(tzinfo=UTC)).timestamp()
    except (ValueError, ArithmeticError):
        cause = f"cannot tell when {quoted(text)} is; {_ADVICE}"
        raise InputError(f"{path}: {row.place}: {cause}") from None
