"""Tables that people edit: CSV, TSV and spreadsheets, read as they are really saved."""

import csv
import io
import re
import zipfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice, tee
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from codwoe_kit.arabic.word_keys import word_key
from codwoe_kit.errors import InputError, listed, quoted, safe_excerpt
from codwoe_kit.files import limits
from codwoe_kit.files.archives import format_suffix, only_member, open_bytes, too_large
from codwoe_kit.files.output.atomic import atomic_write
from codwoe_kit.files.text import read_lines

if TYPE_CHECKING:
    from _csv import Reader

WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
REPEATED_HEADER = "repeats the header"
ABOVE_HEADER, BLANK = "is above the header", "is blank"

TITLE_ROWS = 50
_FORMULA = re.compile(r"(?!-\d+(?:\.\d+)?(?:e[-+]?\d+)?\Z)'*[=+\-@\t\r]")
"""A negative number is none."""
_WORKBOOK_ROWS = 2**20

Grid = Iterable[tuple[int, Sequence[str]]]
"""Rows of cells, each with the number that an editor shows for it."""


class NoHeaderError(InputError):
    """No row names the columns that were asked for."""


class SheetRow(NamedTuple):
    place: str
    cells: dict[str, str]
    """By `column_name`."""
    problem: str = ""


def column_name(text: str) -> str:
    """CodaLab writes a name as b'name'."""
    name = word_key(text).strip(' "')
    return name[2:-1] if name.startswith("b'") and name.endswith("'") else name


def kind_of(path: Path) -> str:
    """The suffix that tells a file's format, inside any compression or archive."""
    suffix = format_suffix(path)
    return suffix if suffix in WORKBOOKS else format_suffix(only_member(path).path)


def read_rows(
    path: Path, required: Collection[str], sheet: str | None = None, *, every_row: bool = False
) -> Iterator[SheetRow]:
    """The rows under the first one that names all the `required` columns.

    With `every_row`, those that are `ABOVE_HEADER` or `BLANK` come too, without cells.
    """
    if kind_of(path) in WORKBOOKS:
        grid = _choose_sheet(path, required, sheet)
    else:
        grid = _delimited(path, required)
    rows = iter(grid)
    for number, titles in rows:
        if _is_header(titles, required):
            break
        if every_row and any(titles):
            yield SheetRow(f"row {number}", {}, ABOVE_HEADER)
    else:
        return
    header = list(map(column_name, titles))
    for name in map(column_name, required):
        if header.count(name) > 1:
            raise InputError(f"{path}: row {number}: two columns are named {quoted(name)}")
    blanks, sign = [""] * len(header), max(column_name(next(iter(required))).split() or [""])
    for number, cells in rows:
        if not (text := "".join(cells).strip()):
            if every_row:
                yield SheetRow(f"row {number}", {}, BLANK)
            continue
        problem = ""
        if "".join(cells[len(header) :]).strip():
            problem = "more cells than the header has; a separator inside text needs quotes"
        elif sign in text.casefold() and _is_header(cells, required):  # the first test is quick
            problem = REPEATED_HEADER
        yield SheetRow(f"row {number}", dict(zip(header, [*cells, *blanks], strict=False)), problem)


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """An xlsx workbook, TSV or CSV, by the name. No cell can be taken for a formula."""
    with atomic_write(path) as draft:
        if path.suffix.lower() == ".xlsx":
            return _write_workbook(draft, [header, *rows])
        with draft.open("w", encoding="utf-8-sig", newline="") as stream:
            writer = csv.writer(stream, "excel-tab" if path.suffix.lower() == ".tsv" else "excel")
            writer.writerow(header)
            writer.writerows(["'" * bool(_FORMULA.match(c)) + c for c in row] for row in rows)
    return None


def _write_workbook(path: Path, rows: Sequence[Sequence[str]]) -> None:
    import xlsxwriter

    if len(rows) > _WORKBOOK_ROWS:
        raise InputError(f"{path.name}: {len(rows):,} rows are too many for xlsx; write a .csv")
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        as_text = workbook.add_format({"num_format": "@"})
        for column in range(len(rows[0])):
            longest = max(len(row[column]) for row in rows[:500])
            sheet.set_column(column, column, min(60, longest + 3), as_text)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(rows) - 1, len(rows[0]) - 1)
        for number, row in enumerate(rows):
            for column, cell in enumerate(row):
                if cell:
                    sheet.write_string(number, column, cell)


def _is_header(cells: Sequence[str], required: Collection[str]) -> bool:
    names = set(map(column_name, (cell for cell in cells if len(cell) < 100)))
    return all(column_name(name) in names for name in required)


def _has_header(grid: Grid, required: Collection[str]) -> bool:
    return any(_is_header(cells, required) for _, cells in islice(grid, TITLE_ROWS))


def _no_header(path: Path, required: Collection[str], first: str) -> InputError:
    return NoHeaderError(
        f"{path}: no header row with the columns {listed(required)} (it begins: "
        f"{safe_excerpt(first, 120) or 'with nothing'})"
    )


def _delimited(path: Path, required: Collection[str]) -> Grid:
    rest = read_lines(path, newline="")
    top = list(islice(rest, TITLE_ROWS))
    for separator in "\t,;|،؛":
        rows = (next(csv.reader([line[:5000]], delimiter=separator), []) for line in top)
        if _has_header(enumerate(rows), required):
            break
    else:
        raise _no_header(path, required, next(filter(str.strip, top), "").strip())
    return split_lines(path, chain(top, rest), separator)


def split_lines(path: Path, lines: Iterable[str], separator: str) -> Grid:
    quotes = True
    if separator == "\t":
        lines, ahead = tee(lines)
        quotes = _is_quoted(islice(ahead, _WORKBOOK_ROWS))
    return _parse(path, _cells(lines, separator, quotes=quotes))


def _is_quoted(lines: Iterable[str]) -> bool:
    """Spreadsheets quote their TSV, programs mostly do not: then a quotation mark is just text."""
    cells = chain.from_iterable(_cells(lines, "\t", quotes=True))
    try:
        return not any("\t" in cell and len(cell.splitlines()) > 1 for cell in cells)
    except csv.Error:
        return False


def _cells(lines: Iterable[str], separator: str, *, quotes: bool) -> "Reader":
    mode: Literal[0, 3] = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    return csv.reader(lines, delimiter=separator, quoting=mode, skipinitialspace=True, strict=True)


def _parse(path: Path, reader: "Reader") -> Grid:
    line = 1
    try:
        for cells in reader:
            yield line, [c[1:] if c[:1] == "'" and _FORMULA.match(c) else c for c in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}: line {line}: check its quotation marks ({error})") from error


def _choose_sheet(path: Path, required: Collection[str], wanted: str | None) -> Grid:
    sheets = _read_workbook(path)
    if wanted is not None and wanted not in sheets:
        raise InputError(f"{path}: no sheet {quoted(wanted)}; it has {listed(sheets)}")
    sheets = {name: grid for name, grid in sheets.items() if wanted in (None, name)}
    fitting = [name for name, grid in sheets.items() if _has_header(grid, required)]
    if len(fitting) > 1:
        raise InputError(f"{path}: several sheets fit ({listed(fitting)}); choose one with --sheet")
    if not fitting:
        filled = (cells for grid in sheets.values() for _, cells in grid if any(cells))
        raise _no_header(path, required, ", ".join(next(filled, [])))
    return sheets[fitting[0]]


def _read_workbook(path: Path) -> dict[str, Grid]:
    from python_calamine import CalamineError, CalamineWorkbook

    sheets: dict[str, Grid] = {}
    try:
        workbook = CalamineWorkbook.from_filelike(_workbook_bytes(path))
        merged = kind_of(path) != ".ods"
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=merged)
            rows = [list(map(cell_text, row)) for row in sheet.to_python(skip_empty_area=False)]
            for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
                for row in rows[top + 1 : bottom + 1]:  # one headword beside several senses
                    row[left : left + 1] = rows[top][left : left + 1]
            sheets[name] = list(enumerate(rows, 1))
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: not a readable workbook ({safe_excerpt(error)})") from error
    return sheets


def _workbook_bytes(path: Path) -> io.BytesIO:
    with path.open("rb") if path.suffix.lower() in WORKBOOKS else open_bytes(path) as stream:
        data = io.BytesIO()
        while data.tell() <= limits.BYTES and data.write(stream.read(2**24)):
            pass
    size = data.tell()
    if zipfile.is_zipfile(data):
        with zipfile.ZipFile(data) as archive:
            size = max(size, sum(member.file_size for member in archive.infolist()))
    if size > limits.BYTES:
        raise too_large(str(path))
    data.seek(0)
    return data


def cell_text(value: object) -> str:
    """What a person sees in the cell: 7, not 7.0."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
