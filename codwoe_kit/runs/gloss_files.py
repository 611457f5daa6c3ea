"""Glosses to predict for, from plain text or a table. The items keep the order of the rows."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TypeVar

from codwoe_kit.errors import InputError, Problems, log_note
from codwoe_kit.files import limits, spreadsheets
from codwoe_kit.files.items.entries import Entries, checked_entries
from codwoe_kit.files.items.unchecked import collect_items
from codwoe_kit.files.sources import SUFFIXES
from codwoe_kit.files.text import open_text, read_lines

GLOSS = "gloss"

_TABLES = {".csv", ".tsv", *spreadsheets.WORKBOOKS}
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
"""A gloss may begin with a bracket too: [of a horse] to run."""
_LANGUAGE_FIRST = re.compile(r"[A-Za-z][A-Za-z0-9_-]*\..")
_HEAD = 1000
_EMPTY = "a gloss is empty, and is answered all the same so that the rows stay in line"
_Row = TypeVar("_Row")


def read_glosses(path: Path, language: str, sheet: str | None = None) -> Entries | None:
    """None for JSON, which has a reader of its own."""
    kind = ".json"
    with suppress(InputError):  # an archive of several files
        kind = kind if path.is_dir() else spreadsheets.kind_of(path)
    if kind in SUFFIXES:
        return None
    if kind in _TABLES:
        return _from_table(path, language, sheet)
    if path.is_file():  # a pipe can be read only once
        with open_text(path) as stream:
            head = stream.read(_HEAD)
        if _JSON_START.match(head):
            return None
        if _is_tabbed_header(head.partition("\n")[0]):
            return _from_table(path, language, sheet)
    return _from_lines(path, language)


def numbered_glosses(source: str, glosses: Sequence[str], language: str) -> Entries:
    ids = [f"{language}.{number}" for number in range(1, len(glosses) + 1)]
    return Entries(language, ids, texts={GLOSS: glosses}, source=source)


def _is_tabbed_header(line: str) -> bool:
    """Excel saves a table as .txt too."""
    return "\t" in line and GLOSS in map(spreadsheets.column_name, line.split("\t"))


def _from_lines(path: Path, language: str) -> Entries:
    lines = [line.strip() for line in _within_limit(path, read_lines(path))]
    while lines and not lines[-1]:
        lines.pop()
    if not lines:
        raise InputError(f"{path}: holds no glosses; write one on each line")
    if _JSON_START.match("".join(lines[:_HEAD])) or _is_tabbed_header(lines[0]):
        raise InputError(f"{path}: only plain text can be piped; save JSON or a table as a file")
    notes = Problems()
    for number, line in enumerate(lines, 1):
        if not line:
            notes.add(_EMPTY, f"line {number}")
    _log(notes, path)
    return numbered_glosses(str(path), lines, language)


def _from_table(path: Path, language: str, sheet: str | None) -> Entries:
    try:
        rows = _within_limit(path, spreadsheets.read_rows(path, [GLOSS], sheet, every_row=True))
    except spreadsheets.NoHeaderError as error:
        advice = "add that row, or write one gloss on each line of a .txt file"
        raise InputError(f"{error}; {advice}") from None
    while rows and rows[-1].problem == spreadsheets.BLANK:
        rows.pop()
    has_ids = any("id" in row.cells for row in rows)
    ids, glosses, problems, notes = [], [], Problems(), Problems()
    for place, cells, problem in rows:
        name, gloss = cells.get("id", "").strip(), cells.get(GLOSS, "").strip()
        if problem == spreadsheets.ABOVE_HEADER or (has_ids and problem == spreadsheets.BLANK):
            notes.add(f"a row {problem}, and is not answered", place)
        elif problem not in ("", spreadsheets.BLANK):
            problems.add(problem, place)
        elif has_ids and not name:
            problems.add("an id is missing; fill it in, or remove the column", place)
        else:
            ids.append(name if _LANGUAGE_FIRST.match(name) else f"{language}.{name}")
            glosses.append(gloss)
            if not gloss:
                notes.add(_EMPTY, place)
            elif "\n" in gloss:
                notes.add("a gloss of several lines counts as one", place)
    if problems.counts or not any(glosses):
        raise InputError(*problems.sentences(str(path)) or [f"{path}: holds no glosses"])
    _log(notes, path)
    if not has_ids:
        return numbered_glosses(str(path), glosses, language)
    items = ({"id": name, GLOSS: gloss} for name, gloss in zip(ids, glosses, strict=True))
    return checked_entries(collect_items(str(path), items, [GLOSS]), {})


def _within_limit(path: Path, rows: Iterable[_Row]) -> list[_Row]:
    if len(some := list(islice(rows, limits.ITEMS + 1))) > limits.ITEMS:
        raise limits.exceeded(path, limits.ITEMS, "glosses")
    return some


def _log(notes: Problems, path: Path) -> None:
    for sentence in notes.sentences(str(path)):
        log_note(sentence)
