"""Reads a table of scores, such as a platform exports."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from codwoe_kit.arabic.word_keys import visible, word_key
from codwoe_kit.errors import InputError, listed, log_note, quoted, safe_excerpt
from codwoe_kit.files.spreadsheets import NoHeaderError, SheetRow, read_rows
from codwoe_kit.leaderboard.row_order import DATES, NUMBERS, upload_times
from codwoe_kit.leaderboard.scored_uploads import BoardKey, Refusal, ScoredUploads, TeamScore
from codwoe_kit.scoring.metrics import Metric
from codwoe_kit.tracks import METRICS, TRACKS

_TEAM = ("team", "team name", "user", "username", "participant")
_UPLOAD = ("upload", "filename", "file", "submission")
_KEY = ("language", "lang", "target")
_NAMES = {word_key(name): m for m in METRICS.values() for name in (m.key, m.title, *m.aliases)}
_METRIC = re.compile(rf"\b(?:{'|'.join(map(re.escape, sorted(_NAMES, key=len, reverse=True)))})\b")
_NOT_A_SCORE = re.compile(rf"\b(?:(?:best|common) {_METRIC.pattern}|place|low|high)\b")
_RANK = _NAMES["rank"]
"""People also head a column of places so."""
_CODABENCH_TASK = re.compile(r".*\(\d+\)-")
_CODABENCH_NAME = re.compile(r"(.*)-(\d{1,18})")
_SCORE = re.compile(r"(\S+?) ?(%?)(?: ?\(\d+\))?")
_PLACE = re.compile(r"(?:=|#|t-?)?([1-9]\d{0,5}(?:[.,][05]0*)?)(?:st|nd|rd|th|=|\.)?")
_MISSING = {"", "-", "–", "—", "na", "n/a", "#n/a", "none", "null"}

_Columns = dict[str, tuple[Metric, BoardKey]]
"""The metric, language and target of each column of scores."""


@dataclass(frozen=True)
class _Upload:
    row: SheetRow
    team: str
    name: str
    number: int | None
    """The one that Codabench appends to the team's name."""
    scores: dict[BoardKey, dict[str, float]]


def read_scores(path: Path, target: str | None = None, sheet: str | None = None) -> ScoredUploads:
    team_column, rows = _rows(path, sheet)
    columns = _score_columns(path, rows)
    header = list(rows[0].cells)
    if target and ("target" in header or all(name for _, (_, name, _) in columns.values())):
        log_note("--target is not used, since the table names its targets")
    if "table" in header and "worse than mean" in header:  # a leaderboard.csv of the kit's own
        rows = [row for row in rows if row.cells["table"] == "target"]
    numbered = any(_CODABENCH_TASK.match(name) for name in header)
    ranks = (column for column, (metric, _) in columns.items() if metric == _RANK)
    in_percent = {column: _in_percent(rows, column) for column in ranks}
    uploads, refused, empty = [], [], []
    for row in rows:
        team, number = visible(row.cells[team_column]), None
        if numbered and (parts := _CODABENCH_NAME.fullmatch(team)):
            team, number = parts[1], int(parts[2])
        team = safe_excerpt(team, 255)
        given = next(filter(None, map(row.cells.get, _UPLOAD)), number or row.place)
        name = safe_excerpt(given, 255)
        try:
            if row.problem or not team:
                raise InputError(row.problem or "names no team")
            scores = dict(_scores_of(row, columns, in_percent, target))
        except InputError as error:
            refused.append(Refusal(team, name, str(error)))
            continue
        if scores:
            uploads.append(_Upload(row, team, name, number, scores))
        else:
            empty.append(Refusal(team, name, "holds no score"))
    filled = (c for c in (*NUMBERS, *DATES) if any(r.cells.get(c, "").strip() for r in rows))
    order = next(filled, "")
    entries = list(_in_time_order(path, uploads, order))
    used = {team_column, order, *columns, *_UPLOAD, *_KEY, ""}
    unused = [name for name in header if name not in used]
    notes = [Refusal("", f"columns {listed(unused, 50)}", "are not read")] if unused else []
    return ScoredUploads(entries, refused, empty + notes, unscored=[each.team for each in empty])


def _rows(path: Path, sheet: str | None) -> tuple[str, list[SheetRow]]:
    """A row that names no team under one heading, as on CodaLab, has its user's name instead."""
    for column in _TEAM:
        try:
            rows = list(read_rows(path, [column], sheet))
        except NoHeaderError:
            continue
        if not rows:
            raise InputError(f"{path}: holds no scores")
        for row in rows:
            names = (row.cells.get(each, "").strip() for each in _TEAM)
            row.cells[column] = next(filter(None, names), "")
        if any(row.cells[column] for row in rows):
            return column, rows
    raise InputError(f"{path}: no column names the teams; call it one of {listed(_TEAM)}")


def _score_columns(path: Path, rows: Sequence[SheetRow]) -> _Columns:
    header = list(rows[0].cells)
    columns = {name: found for name in header if (found := _meaning(name, "target" in header))}
    ranks = [name for name, (metric, _) in columns.items() if metric == _RANK]
    leading = {name for name, (m, key) in columns.items() if m in _leading(key.track)}
    if not leading:
        raise InputError(
            f"{path}: no column of ranks, such as rnk_ar_sgns, 'EN rank' or rank "
            f"(columns: {listed(header)})"
        )
    filled = [name for name in ranks if _filled(rows, name)]
    places = [name for name in ranks if _holds_places(rows, name)]
    if places and places == filled and leading == set(ranks):
        if any(max(_places(rows, name)) > 1 for name in places):
            raise InputError(
                f"{path}: {quoted(places[0])} holds places (1, 2, 3), not scores; give "
                "the table of scores, with ranks such as 0.25 or 25%"
            )
    else:  # a rank of 1 is possible, so a column that names its language has to hold more
        columns = {
            name: meaning
            for name, meaning in columns.items()
            if name not in places or (meaning[1][0] and max(_places(rows, name)) == 1)
        }
    if len(set(columns.values())) < len(columns):
        raise InputError(f"{path}: two columns hold the same score; export one task at a time")
    return columns


def _leading(track: str) -> Sequence[Metric]:
    """A table needs one of these: the deciding metrics, up to the first that cannot be left out."""
    deciding = TRACKS[track].deciding
    return deciding[: 1 + [metric.optional for metric in deciding].index(False)]


def _filled(rows: Sequence[SheetRow], column: str) -> list[str]:
    texts = (row.cells[column].strip().casefold() for row in rows if not row.problem)
    return [text for text in texts if text not in _MISSING]


def _places(rows: Sequence[SheetRow], column: str) -> list[float]:
    found = map(_PLACE.fullmatch, _filled(rows, column))
    return [float(each[1].replace(",", ".")) for each in found if each]


def _holds_places(rows: Sequence[SheetRow], column: str) -> bool:
    """Whole numbers, or the halves of shared places, that reach down into the table's length."""
    places = _places(rows, column)
    return len(places) == len(_filled(rows, column)) > 0 and min(places) <= len(rows)


def _meaning(column: str, long_form: bool) -> tuple[Metric, BoardKey] | None:
    """The metric, language and target that a column's name stands for."""
    name = _CODABENCH_TASK.sub("", column)
    found = list(_METRIC.finditer(name))
    if len(found) != 1 or _NOT_A_SCORE.search(name):  # "MSE rank" is a place
        return None
    (match,) = found
    metric = _NAMES[match[0]]
    track = next((name for name, each in TRACKS.items() if metric in each.board_metrics), None)
    rest = re.findall(r"\w[\w.+-]*", f"{name[: match.start()]} {name[match.end() :]}")
    if not track or (long_form and rest):
        return None
    language = rest.pop(0) if len(rest) > 1 or (rest and len(rest[0]) == 2) else ""
    return metric, BoardKey(language, "_".join(rest), track)


def _in_percent(rows: Sequence[SheetRow], column: str) -> bool:
    """Whether most of a column's numbers are past 1, as only a percentage or an MSE can be."""
    above = Counter(abs(v) > 1 for v in map(_value, _filled(rows, column)) if not math.isnan(v))
    return above[True] > above[False]


def _scores_of(
    row: SheetRow, columns: _Columns, in_percent: dict[str, bool], target: str | None
) -> Iterator[tuple[BoardKey, dict[str, float]]]:
    own_language = row.cells.get("language") or row.cells.get("lang", "")
    own_target = row.cells.get("target") or target or ""
    scores: dict[BoardKey, dict[str, float]] = defaultdict(dict)
    for column, (metric, (language, name, track)) in columns.items():
        if (text := row.cells[column].strip()).casefold() in _MISSING:
            continue
        low, high = metric.bounds
        cell = f"{quoted(text)} under {quoted(column)}"
        if not low <= (value := _value(text)) <= high:
            raise InputError(f"{cell} is not a possible score")
        if metric == _RANK and (value > 1) != in_percent[column]:
            scale = "percentages" if in_percent[column] else "shares of 1"
            raise InputError(f"{cell} is on another scale than the other rows, which hold {scale}")
        names = (each.strip().casefold() for each in (language or own_language, name or own_target))
        language, name = map(safe_excerpt, names)
        scores[BoardKey(language, name, track)][metric.key] = value
    yield from scores.items()


def _value(text: str) -> float:
    """With a decimal point or comma, and perhaps CodaLab's place in brackets after it."""
    if match := _SCORE.fullmatch(word_key(text)):
        with suppress(ValueError):
            return float(re.sub("[,٫]", ".", match[1]).replace("−", "-")) / (100 if match[2] else 1)
    return math.nan


def _in_time_order(path: Path, uploads: Sequence[_Upload], column: str) -> Iterator[TeamScore]:
    """By the uploads' numbers or dates, and where those do not tell, by the order of the rows."""
    teams = [word_key(each.team) for each in uploads]
    times, reason = [0.0] * len(uploads), ""
    if uploads and all(each.number is not None for each in uploads):
        times, reason = [float(each.number or 0) for each in uploads], "has a higher number"
    elif column:
        times = upload_times(path, [each.row for each in uploads], teams, column)
        reason = "has a higher number" if column in NUMBERS else "has a later date"
    ties = Counter(zip(teams, times, strict=True))
    for at in sorted(range(len(uploads)), key=times.__getitem__):
        upload, tied = uploads[at], ties[teams[at], times[at]] > 1
        why = "is further down the table (a guess: no date or number tells)" if tied else reason
        for key, scores in upload.scores.items():
            yield TeamScore(upload.team, upload.name, key, TRACKS[key.track], scores, why_later=why)
