"""Lists of candidate words: one on each line, a JSON list, or one column of a table."""

import csv
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from codwoe_kit.errors import InputError, listed, quoted
from codwoe_kit.files import limits, spreadsheets
from codwoe_kit.files.candidates import read_candidates
from codwoe_kit.files.sources import one_source
from codwoe_kit.files.text import read_lines

_HEADINGS = ("word", "words", "headword", "lemma")
_Row = TypeVar("_Row")


def read_word_list(path: Path) -> list[str]:
    """Each word once, spelled as it is there."""
    if spreadsheets.kind_of(path) == ".json" and (found := read_candidates(one_source(path))):
        return list(dict.fromkeys(found))
    table = spreadsheets.kind_of(path) in {".csv", ".tsv", *spreadsheets.WORKBOOKS}
    words = _column(path) if table else None
    if words is None:
        words = _lines(path, table)
        words = _under_heading(path, words) if table else words
    if not any(words):
        raise InputError(f"{path}: holds no words")
    return list(dict.fromkeys(filter(None, words)))


def _column(path: Path) -> list[str] | None:
    """None for text that has no second column."""
    workbook = spreadsheets.kind_of(path) in spreadsheets.WORKBOOKS
    for heading in _HEADINGS:
        with suppress(spreadsheets.NoHeaderError):
            rows = spreadsheets.read_rows(path, [heading])
            first = list(islice(rows, 1))
            others = {name for row in first for name in row.cells} - {heading, ""}
            if any(name.replace(".", "").isdecimal() for name in others):
                continue  # the word "word" with its count, in a list that has no header
            if not workbook and not others:
                return None
            words = []
            for row in _within_limit(path, chain(first, rows)):
                if row.problem not in ("", spreadsheets.REPEATED_HEADER):
                    raise InputError(f"{path}: {row.place}: {row.problem}")
                words.append(_checked(path, row.place, row.cells[heading].strip()))
            return words
    if workbook:
        raise InputError(f"{path}: no column is headed by one of {listed(_HEADINGS)}")
    return None


def _lines(path: Path, table: bool) -> list[str]:
    """Empty text for an empty line. A spreadsheet's empty columns are dropped."""
    words = []
    for number, line in enumerate(_within_limit(path, read_lines(path)), 1):
        word = _checked(path, f"line {number}", line.strip().strip(",;\t").strip())
        if table and word.startswith('"') and word.count('"') % 2:
            raise InputError(f"{path}: line {number}: check its quotation marks")
        if word.startswith('"') and word.endswith('"'):
            word = next(csv.reader([word]))[0].strip()
        words.append(word)
    if sum("," in word or ";" in word for word in words) * 2 > sum(map(bool, words)):
        raise InputError(
            f"{path}: holds several columns; expected one word on each line, "
            "or a .csv with a column headed 'word'"
        )
    return words


def _under_heading(path: Path, words: list[str]) -> list[str]:
    """Only the first line of one column can be its heading. Further down, "word" may be either."""
    top = [
        (at, word)
        for at, word in enumerate(words[: spreadsheets.TITLE_ROWS])
        if word not in ("", "sep=")
    ]
    for place, (at, word) in enumerate(top):
        if word.lower() in _HEADINGS:
            if place:
                raise InputError(
                    f"{path}: line {at + 1}: '{word}' may be a heading under a title, or a word; "
                    "make the heading 'word' the first line"
                )
            return words[at + 1 :]
    return words


def _within_limit(path: Path, rows: Iterable[_Row]) -> list[_Row]:
    some = list(islice(rows, limits.ITEMS + 1))
    if len(some) > limits.ITEMS:
        raise InputError(f"{path}: more than the limit of {limits.ITEMS:,} words")
    return some


def _checked(path: Path, place: str, word: str) -> str:
    if len(word) > limits.WORD_LENGTH or any(mark in word for mark in "\t\n\0"):
        raise InputError(f"{path}: {place} is not one word: {quoted(word)}")
    return word
