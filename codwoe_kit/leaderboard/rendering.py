"""A board as terminal text, Markdown, LaTeX, CSV and JSON. Names stay text in each."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from tabulate import tabulate

from codwoe_kit.errors import InputError
from codwoe_kit.files.output.atomic import stored_json, write_text
from codwoe_kit.files.output.ownership import Purpose, all_or_nothing
from codwoe_kit.files.spreadsheets import write_rows
from codwoe_kit.leaderboard.board import Board, Table
from codwoe_kit.leaderboard.layout import BOUGHT, MARK, Cell, Column, columns_of, left_out, notes_of
from codwoe_kit.leaderboard.page import as_html
from codwoe_kit.tracks import DEFAULT_TRACK
from codwoe_kit.tracks.common.interface import Track

_LATEX = {character: f"\\{character}" for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    BOUGHT: r"\dag{}",
    "`": r"\textasciigrave{}",
}


def board_files(folder: Path) -> list[Path]:
    return [folder / f"leaderboard.{suffix}" for suffix in ("html", "json", "md", "tex", "csv")]


def has_standings(folder: Path) -> bool:
    """Whether the folder holds a leaderboard with a team on it."""
    with suppress(InputError), stored_json(folder / "leaderboard.json") as saved:
        return bool(saved["tables"])
    return False


def _written_by_version_0_2(path: Path) -> bool:
    """That kept no record, but wrote all five files beside its JSON."""
    with suppress(InputError), stored_json(path.with_suffix(".json")) as saved:
        return saved["format_version"] == 1 and "tables" in saved and "passed_over" not in saved
    return False


LEADERBOARD = Purpose("a leaderboard", _written_by_version_0_2, recorded=True)


def write_board(board: Board, folder: Path) -> None:
    renderers = {".html": as_html, ".json": as_json, ".md": as_markdown, ".tex": as_latex}
    with all_or_nothing() as outputs:
        for path in board_files(folder):
            draft = outputs.draft(path, LEADERBOARD)
            if path.suffix in renderers:
                write_text(draft, renderers[path.suffix](board) + "\n")
            else:
                _write_csv(board, draft)


def as_json(board: Board) -> str:
    return json.dumps(asdict(board), indent=1)


def as_text(board: Board) -> str:
    parts = [board.title]
    for table in board.tables:
        columns = [column for column in columns_of(table) if not column.minor]
        parts.append(f"{table.title}\n{_tabulate(table, columns, 'simple', str)}")
    for heading, refusals in left_out(board).items():
        parts.append("\n  ".join([f"{heading}:", *map(str, refusals)]))
    return "\n\n".join([*parts, "\n".join([*notes_of(board), *_signature(board)])])


def as_markdown(board: Board) -> str:
    parts = [f"# {_markdown(board.title)}"]
    for table in board.tables:
        parts.append(f"## {_markdown(table.title)}")
        parts.append(_tabulate(table, columns_of(table), "pipe", _markdown))
    for heading, refusals in left_out(board).items():
        rows = [[_markdown(text) for text in vars(each).values()] for each in refusals]
        header = ["team", "upload", "reason"]
        parts += [f"## {heading}", tabulate(rows, header, "pipe", disable_numparse=True)]
    return "\n\n".join([*parts, *map(_markdown, notes_of(board)), *_signature(board, "`")])


def as_latex(board: Board) -> str:
    parts = [r"% Needs \usepackage{booktabs}. Names in other scripts need XeLaTeX or LuaLaTeX."]
    for table in board.tables:
        columns = [column for column in columns_of(table) if not column.minor]
        rows = [[_latex_cell(column.cell(row)) for column in columns] for row in table.rows]
        lines = [" & ".join(cells) + r" \\" for cells in rows]
        if table.rows[-1].reference:
            lines.insert(-1, r"\midrule")
        caption = " ".join([f"{board.title}: {table.title}.", *notes_of(board), *_signature(board)])
        aligned = "".join("r" if column.numeric else "l" for column in columns)
        top = [r"\begin{table*}[t]\centering\small", rf"\begin{{tabular}}{{{aligned}}}"]
        top += [r"\toprule", " & ".join(map(_latex_heading, columns)) + r" \\", r"\midrule"]
        end = [r"\bottomrule", r"\end{tabular}", rf"\caption{{{_latex(caption)}}}", r"\end{table*}"]
        parts.append("\n".join([*top, *lines, *end]))
    for heading, refusals in left_out(board).items():
        parts += [f"% {heading}: {_latex(str(each))}" for each in refusals]
    return "\n\n".join(parts)


def _signature(board: Board, quote: str = "") -> list[str]:
    return [f"Signature: {quote}{board.signature}{quote}"] if board.signature else []


def _tabulate(table: Table, columns: list[Column], style: str, escape: Callable[[str], str]) -> str:
    def text(cell: Cell, column: Column) -> str:
        interval = "" if column.minor else cell.interval
        return f"{escape(cell.mark + cell.text)} {interval}".strip()

    arrows = {True: " (-)", False: " (+)", None: ""}
    return tabulate(
        [[text(column.cell(row), column) for column in columns] for row in table.rows],
        [column.title + arrows[column.lower_is_better] for column in columns],
        style,
        disable_numparse=True,
        colalign=["right" if column.numeric else "left" for column in columns],
    )


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_{}\[\]<>|&~#$@]|:(?=\S)|(?<=www)\.", r"\\\g<0>", text)


def _latex(text: str) -> str:
    escaped = "".join(_LATEX.get(character, character) for character in text)
    return re.sub("-(?=-)", "-{}", escaped)  # no dashes out of -- and ---


def _latex_cell(cell: Cell) -> str:
    if cell.value is None:
        return _latex(cell.text)
    interval = rf" {{\tiny ${cell.interval}$}}" if cell.interval else ""
    mark = {MARK: "{}^{*}", BOUGHT: r"{}^{\dagger}", "": ""}[cell.mark]
    return f"${mark}{cell.text}${interval}"


def _latex_heading(column: Column) -> str:
    arrows = {True: r" $\downarrow$", False: r" $\uparrow$", None: ""}
    return _latex(column.title) + arrows[column.lower_is_better]


def _write_csv(board: Board, path: Path) -> None:
    first, *others = board.tracks or [DEFAULT_TRACK]

    def scores_of(track: Track) -> list[str]:
        keys = [m.key + end for m in track.default_metrics for end in ("", "_low", "_high")]
        return keys + [f"{m.key}_place" for m in track.deciding if board.rule == "codwoe"]

    header = ["table", "language", "target", "place", "team", "upload", *scores_of(first)]
    header += ["mean_place"] if board.rule == "codwoe" else []
    header += ["groups", "worse_than_mean", "reason", "signature", "note"]
    header += [key for track in others for key in scores_of(track)]
    records = ({**record, "signature": board.signature} for record in _records(board))
    cells = ([record.get(key) for key in header] for record in records)
    write_rows(path, header, (["" if each is None else str(each) for each in row] for row in cells))


def _records(board: Board) -> Iterator[dict[str, object]]:
    for table in board.tables:
        for row in table.rows:
            kind = "overall" if table.overall else "reference" if row.reference else "target"
            record = {"table": kind, "language": table.language, **vars(row), **row.scores}
            for metric, (low, high) in row.intervals.items():
                record |= {f"{metric}_low": low, f"{metric}_high": high}
            record |= {f"{metric}_place": place for metric, place in row.places.items()}
            yield record | {key: " ".join(vars(row)[key]) for key in ("groups", "worse_than_mean")}
    for heading, refusals in left_out(board).items():
        yield from ({"table": heading.lower(), **vars(each)} for each in refusals)
