"""Reads a table of scores, such as a platform exports."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from codwoe_kit.errors import InputError, listed, shown
from codwoe_kit.files.sheets import NoHeaderError, Row, read_rows
from codwoe_kit.leaderboard.field import Entry, Event, Field, Refusal

_TEAM = ("team", "team name", "user", "username", "participant")
_UPLOAD = ("upload", "filename", "file", "submission")
_METRIC = re.compile(
    r"\b(?:(?P<rnk>ra?nk)(?! strict)|(?P<MSE>mse)|(?P<cos>cos(?:ine)?)"
    r"|(?P<precision_at_1>(?:precision at |p@)1)|(?P<precision_at_10>(?:precision at |p@)10))\b"
)
_CODABENCH_TASK = re.compile(r".*\(\d+\)-")
_SCORE = re.compile(r"(\S+?) ?(%?)(?: ?\(\d+\))?")
_MISSING = {"", "-", "–", "—", "na", "n/a", "none", "null"}
_POSSIBLE = {"rnk": (math.ulp(0), 100), "cos": (-100, 100)}
"""Percentages are common. A rank of 0 is what the official scorer gives an upload of NaN."""


def read_scores(path: Path, target: str | None = None) -> Field:
    team_column, rows = _rows(path)
    header = list(rows[0].cells)
    columns = {name: found for name in header if (found := _meaning(name, "target" in header))}
    if not any(metric == "rnk" for metric, _ in columns.values()):
        raise InputError(
            f"{path}: no column of ranks, such as rnk_ar_sgns, 'EN rank' or rank "
            f"(columns: {listed(header)})"
        )
    if len(set(columns.values())) < len(columns):
        raise InputError(f"{path}: two columns hold the same score; export one task at a time")
    numbered = any(_CODABENCH_TASK.match(name) for name in header)
    entries: list[Entry] = []
    refused = []
    for row in _in_time_order(path, rows):
        team = " ".join(row.cells[team_column].split())
        team = shown(re.sub(r"-\d+$", "", team) if numbered else team, 255)
        upload = shown(next(filter(None, map(row.cells.get, _UPLOAD)), row.place), 255)
        try:
            if row.problem or not team:
                raise InputError(row.problem or "names no team")
            events = list(_events(row, columns, target))
        except InputError as error:
            refused.append(Refusal(team, upload, str(error)))
        else:
            entries += [Entry(team, upload, event, scores) for event, scores in events]
    return Field(entries, refused)


def _rows(path: Path) -> tuple[str, list[Row]]:
    for column in _TEAM:
        try:
            rows = list(read_rows(path, [column]))
        except NoHeaderError:
            continue
        if not rows:
            raise InputError(f"{path}: holds no scores")
        if any(row.cells[column].strip() for row in rows):
            return column, rows
    raise InputError(f"{path}: no column names the teams; call it one of {listed(_TEAM)}")


def _meaning(column: str, long_form: bool) -> tuple[str, Event] | None:
    """The metric, language and target that a column's name stands for."""
    name = _CODABENCH_TASK.sub("", column)
    if not (match := _METRIC.search(name)) or name == "best rank":
        return None
    rest = re.findall(r"\w[\w.+-]*", f"{name[: match.start()]} {name[match.end() :]}")
    if long_form and rest:
        return None
    language = rest.pop(0) if len(rest) > 1 or (rest and len(rest[0]) == 2) else ""
    return str(match.lastgroup), (language, "_".join(rest))


def _events(
    row: Row, columns: dict[str, tuple[str, Event]], target: str | None
) -> Iterator[tuple[Event, dict[str, float]]]:
    own_language = row.cells.get("language") or row.cells.get("lang", "")
    own_target = row.cells.get("target") or target or ""
    events: dict[Event, dict[str, float]] = defaultdict(dict)
    for column, (metric, (language, name)) in columns.items():
        if (text := row.cells[column].strip()).casefold() not in _MISSING:
            event = (language or own_language, name or own_target)
            key = shown(event[0].strip().casefold()), shown(event[1].strip().casefold())
            events[key][metric] = _number(text, column, metric)
    yield from events.items()


def _number(text: str, column: str, metric: str) -> float:
    """With a decimal point or comma, and perhaps CodaLab's place in brackets after it."""
    value = math.nan
    if match := _SCORE.fullmatch(text):
        with suppress(ValueError):
            value = float(match[1].replace(",", ".").replace("−", "-")) / (100 if match[2] else 1)
    low, high = _POSSIBLE.get(metric, (0, 1e10))
    if not low <= value <= high:
        raise InputError(f"'{shown(text)}' under '{shown(column)}' is not a possible score")
    return value


def _in_time_order(path: Path, rows: Sequence[Row]) -> list[Row]:
    """By the date where there is one: platforms often sort their exports by score."""
    if not any(row.cells.get("date", "").strip() for row in rows):
        return list(rows)

    def moment(row: Row) -> datetime:
        try:
            when = datetime.fromisoformat(row.cells["date"].strip().replace("/", "-"))
        except ValueError:
            if row.problem:
                return datetime.min.replace(tzinfo=UTC)
            raise InputError(
                f"{path}: {row.place}: cannot tell when '{shown(row.cells['date'])}' is; write "
                "dates as 2027-01-31 12:00, or remove the column to go by the order of the rows"
            ) from None
        return when if when.tzinfo else when.replace(tzinfo=UTC)

    return sorted(rows, key=moment)
