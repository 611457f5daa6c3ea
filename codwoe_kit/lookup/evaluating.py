"""Measures an index on descriptions whose words are known."""

from collections.abc import Sequence
from pathlib import Path

from tqdm import tqdm

from codwoe_kit.errors import InputError, Problems, quoted
from codwoe_kit.files import spreadsheets
from codwoe_kit.files.spreadsheets import SheetRow
from codwoe_kit.files.text import read_lines
from codwoe_kit.lookup.index import Index
from codwoe_kit.scoring.results import Result
from codwoe_kit.tracks.common.scoring import score
from codwoe_kit.tracks.words import WORDS

Pairs = Sequence[tuple[str, str]]
"""Words and their descriptions."""


def read_descriptions(path: Path) -> Pairs:
    """A table with the columns word and description, or lines of the two with a tab between."""
    try:
        rows = list(spreadsheets.read_rows(path, ["word", "description"]))
    except spreadsheets.NoHeaderError as error:
        rows = [] if spreadsheets.kind_of(path) in spreadsheets.WORKBOOKS else _without_header(path)
        if all(row.problem for row in rows):
            raise InputError(f"{error}; without one, put a tab after each word") from None
    pairs, problems = [], Problems()
    for row in rows:
        word, description = row.cells["word"].strip(), row.cells["description"].strip()
        if word and description and not row.problem:
            pairs.append((word, description))
        elif row.problem != spreadsheets.REPEATED_HEADER:
            problems.add(row.problem or "a word or a description is missing", row.place)
    if problems.counts or not pairs:
        raise InputError(*problems.sentences(str(path)) or [f"{path}: holds no descriptions"])
    return pairs


def evaluate(index: Index, pairs: Pairs, count: int) -> Result:
    ranked = []
    for word, description in tqdm(pairs, "looking up", leave=False, disable=None):
        try:
            ranked.append([match.word for match in index.search(description, count)])
        except InputError as error:
            raise InputError(f"{quoted(word)}: {error}") from error
    gold = [{"id": f"{index.language}.{n}", "word": word} for n, (word, _) in enumerate(pairs)]
    return score({WORDS: ranked}, gold).results[0]


def _without_header(path: Path) -> list[SheetRow]:
    rows = []
    for number, cells in spreadsheets.split_lines(path, read_lines(path, newline=""), "\t"):
        if filled := [cell for cell in cells if cell.strip()]:
            problem = "" if len(filled) == 2 else "expected a word, a tab and a description"
            pair = {"word": filled[0], "description": filled[-1]}
            rows.append(SheetRow(f"line {number}", pair, problem))
    return rows
