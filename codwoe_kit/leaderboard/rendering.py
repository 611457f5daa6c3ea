"""A board as terminal text, Markdown, LaTeX, CSV and JSON."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from codwoe_kit.errors import InputError
from codwoe_kit.files.output.atomic import stored_json, write_text
from codwoe_kit.files.output.ownership import Outputs, Purpose
from codwoe_kit.files.spreadsheets import write_rows
from codwoe_kit.leaderboard.board import Board
from codwoe_kit.leaderboard.layout import columns_of, left_out, notes_of, remarks_of, text_table
from codwoe_kit.leaderboard.page import as_html
from codwoe_kit.leaderboard.text_tables import (
    LATEX_PREAMBLE,
    Cell,
    Heading,
    TextTable,
    escape_latex,
    escape_markdown,
)
from codwoe_kit.tracks import DEFAULT_TRACK
from codwoe_kit.tracks.common.interface import Track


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


def write_board(board: Board, folder: Path, outputs: Outputs) -> None:
    renderers = {".html": as_html, ".json": as_json, ".md": as_markdown, ".tex": as_latex}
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
        text = text_table(table, [c for c in columns_of(table) if not c.minor]).as_text()
        parts.append("\n".join([f"{table.title}: {table.summary}", text, *remarks_of(table)]))
    for heading, refusals in left_out(board).items():
        parts.append("\n  ".join([f"{heading}:", *map(str, refusals)]))
    return "\n\n".join([*parts, "\n".join([*notes_of(board), *_signature(board)])])


def as_markdown(board: Board) -> str:
    parts = [f"# {escape_markdown(board.title)}"]
    for table in board.tables:
        parts += [f"## {escape_markdown(table.title)}", escape_markdown(table.summary)]
        parts.append(text_table(table, columns_of(table)).as_markdown())
        parts += map(escape_markdown, remarks_of(table))
    for heading, refusals in left_out(board).items():
        rows = [list(map(Cell, vars(each).values())) for each in refusals]
        headings = list(map(Heading, ["team", "upload", "reason"]))
        parts += [f"## {heading}", TextTable(headings, rows).as_markdown()]
    return "\n\n".join([*parts, *map(escape_markdown, notes_of(board)), *_signature(board, "`")])


def as_latex(board: Board) -> str:
    parts = [LATEX_PREAMBLE]
    for table in board.tables:
        caption = [f"{board.title}: {table.title}.", table.summary, *notes_of(board, latex=True)]
        text = text_table(table, [column for column in columns_of(table) if not column.minor])
        parts.append(replace(text, caption=" ".join(caption + _signature(board))).as_latex())
    for heading, refusals in left_out(board).items():
        parts += [f"% {heading}: {escape_latex(str(each))}" for each in refusals]
    return "\n\n".join(parts)


def _signature(board: Board, quote: str = "") -> list[str]:
    return [f"Signature: {quote}{board.signature}{quote}"] if board.signature else []


def _write_csv(board: Board, path: Path) -> None:
    first, *others = board.tracks or [DEFAULT_TRACK]
    by_places = "codwoe" in (board.rule, *(table.rule for table in board.tables))

    def scores_of(track: Track) -> list[str]:
        keys = [m.key + end for m in track.board_metrics for end in ("", "_low", "_high")]
        return keys + [f"{m.key}_place" for m in track.deciding if by_places]

    header = ["table", "language", "target", "place", "team", "upload", *scores_of(first)]
    header += ["mean_place"] if by_places else []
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
