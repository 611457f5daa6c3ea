"""Dictionaries with one sense in each row: CSV, TSV, workbooks, JSON and JSON Lines.

A table with an `arword` column is mapped: `word` and `gloss` are English, the `ar` columns Arabic.
One with a `chosen` column is a sheet of candidates, of which only the marked rows count.
"""

from collections.abc import Iterator, Mapping
from itertools import chain, repeat
from pathlib import Path

from codwoe_kit.building.senses import Rejected, Sense
from codwoe_kit.errors import InputError, listed, quoted
from codwoe_kit.files import limits
from codwoe_kit.files.items.json_stream import RECORDS, read_items
from codwoe_kit.files.sources import one_source
from codwoe_kit.files.spreadsheets import NoHeaderError, SheetRow, cell_text, column_name, read_rows

KEYS = ("word", "gloss", "pos", "id", "arword", "argloss", "arpos", "enId", "chosen", "language")

_YES = {"x", "y", "yes", "1", "true", "✓", "✔", "☑", "نعم"}
_NO = {"", "n", "no", "0", "false", "-", "☐", "لا"}


def read(
    path: Path, columns: Mapping[str, str], sheet: str | None, *, as_json: bool
) -> Iterator[Sense | Rejected]:
    known = {key.lower(): key for key in KEYS}
    for key in columns:
        if key.lower() not in known:
            raise InputError(f"--column: unknown key {quoted(key)}; choose from {listed(KEYS)}")
    required = {"word": "word", "gloss": "gloss"}
    required |= {known[key.lower()]: name for key, name in columns.items()}
    names = {key: column_name(required.get(key, key)) for key in KEYS}
    if as_json:
        rows = _json_rows(path, list(required.values()), set(names.values()))
    else:
        rows = read_rows(path, list(required.values()), sheet)
    try:
        first = next(rows)
    except StopIteration:
        return
    except NoHeaderError as error:
        raise InputError(f"{error}; name other columns with --column KEY=NAME") from None
    mapped, marked = (names[key] in first.cells for key in ("arword", "chosen"))
    read_keys = set(KEYS) - {"language"} if mapped else {"word", "gloss", "pos", "id", "language"}
    used, unmarked = {names[key] for key in read_keys}, True
    for row in chain([first], rows):
        word, gloss, pos, name, arword, argloss, arpos, english_id, chosen, language = map(
            row.cells.get, names.values(), repeat("")
        )
        mark = chosen.strip().casefold() if marked and mapped else "x"
        if mark in _NO and not row.problem:
            continue
        unmarked = False
        others = tuple(cell for cell in row.cells.items() if cell[0] not in used and any(cell))
        if mapped:
            english = Sense(word, gloss, pos, english_id)
            sense = Sense(arword, argloss, arpos, name, row.place, english, others=others)
        else:
            sense = Sense(word, gloss, pos, name, row.place, language=language, others=others)
        if row.problem or mark not in _YES:
            yield Rejected(sense, row.problem or "'chosen' is neither x nor empty")
        else:
            yield sense
    if unmarked:
        raise InputError(f"{path}: no row is chosen; put an x in the 'chosen' column")


def _json_rows(path: Path, required: list[str], used: set[str]) -> Iterator[SheetRow]:
    """Every row gets every key that the file has, as under a header."""
    rows = []
    nested = False
    keys: dict[str, str] = {}
    for number, item in enumerate(read_items(one_source(path)), 1):
        if number > limits.ITEMS:
            raise limits.exceeded(path, limits.ITEMS, "items")
        fields = {column_name(k): v for k, v in item.items()} if isinstance(item, dict) else {}
        keys |= dict.fromkeys(fields, "")
        nested |= isinstance(fields.get("senses"), list)
        others = {key: _joined(value) for key, value in fields.items() if key not in used}
        fields = others | {key: value for key, value in fields.items() if key in used}
        odd = [key for key, value in fields.items() if isinstance(value, list | dict | memoryview)]
        cells = {key: cell_text(value) for key, value in fields.items() if key not in odd}
        vital = [key for key in odd if key in map(column_name, required)]
        rows.append(SheetRow(f"item {number}", cells, f"'{vital[0]}' is not text" if vital else ""))
    advice = ""
    if len(rows) == 1 and (rows[0].problem or "columns" in keys or "0" in keys):
        advice = f"it holds columns; {RECORDS}"
    elif not all(column_name(name) in keys for name in required):
        advice = "name other keys with --column KEY=NAME"
        if nested:
            advice = "nested senses are read only from Wiktextract's JSON Lines, with a lang_code"
    if advice:
        raise InputError(
            f"{path}: expected a list of objects with the keys {listed(required)} "
            f"(keys found: {listed(keys)}); {advice}"
        )
    blank = {key: "" for key in keys if key in used}
    return (SheetRow(row.place, blank | row.cells, row.problem) for row in rows)


def _joined(value: object) -> str:
    """The texts of a list, such as examples, as one cell. Vectors and objects have none."""
    if isinstance(value, list):
        return "; ".join(each for each in value if isinstance(each, str))
    return "" if isinstance(value, dict | memoryview) else cell_text(value)
