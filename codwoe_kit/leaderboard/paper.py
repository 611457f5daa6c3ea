"""The tables of an overview paper, each as LaTeX, Markdown and CSV."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from codwoe_kit.errors import safe_excerpt
from codwoe_kit.files.output.atomic import write_text
from codwoe_kit.files.output.ownership import Outputs, Purpose
from codwoe_kit.files.spreadsheets import write_rows
from codwoe_kit.leaderboard.board import Board, Table
from codwoe_kit.leaderboard.layout import columns_of, notes_of, text_table
from codwoe_kit.leaderboard.scored_uploads import ScoredUploads
from codwoe_kit.leaderboard.standings import clusters_of
from codwoe_kit.leaderboard.text_tables import (
    LATEX_PREAMBLE,
    WRAPPED,
    Cell,
    Heading,
    TextTable,
    escape_markdown,
)
from codwoe_kit.scoring import statistics
from codwoe_kit.scoring.metrics import Metric
from codwoe_kit.scoring.ranking import Rows
from codwoe_kit.scoring.statistics import PerItem

PAPER_TABLE = Purpose("a table for a paper", recorded=True)

_BREAKDOWNS = {"pos": "part of speech", "step": "fallback step"}
_PARTS_OF_SPEECH = {"n": "noun", "v": "verb", "a": "adjective", "s": "adjective", "r": "adverb"}
_PARTS_OF_SPEECH |= {"adj": "adjective", "adv": "adverb"}
_MOST_GROUPS = 4
_PAGE = 44
"""Lines. A longer table goes on in another."""
_PREVIEW = r"""% Shows the tables in this folder: xelatex preview.tex
\documentclass{article}
\usepackage[a4paper, margin=2.5cm]{geometry}
\usepackage{booktabs, graphicx}
\begin{document}
\InputIfFileExists{data.tex}{}{}
\InputIfFileExists{results.tex}{}{}
\InputIfFileExists{results-by-pos.tex}{}{}
\InputIfFileExists{results-by-step.tex}{}{}
\end{document}
"""

Tables = Mapping[str, Sequence[TextTable]]
"""Under the name of each file: one for each track."""


def plain_label(value: str | None) -> str:
    """Dictionaries abbreviate a part of speech each in their own way."""
    return _PARTS_OF_SPEECH.get(name := (value or "none").lower().rstrip("."), name)


def write_tables(tables: Tables, folder: Path, outputs: Outputs) -> None:
    write_text(outputs.draft(folder / "preview.tex", PAPER_TABLE), _PREVIEW)
    for name, parts in tables.items():
        first, *others = (page for part in parts for page in _pages(part))
        latex = [LATEX_PREAMBLE, *map(TextTable.as_latex, [replace(first, label=name), *others])]
        markdown = (f"{part.as_markdown()}\n\n{escape_markdown(part.caption)}" for part in parts)
        for suffix, texts in (("tex", latex), ("md", markdown)):
            draft = outputs.draft(folder / f"{name}.{suffix}", PAPER_TABLE)
            write_text(draft, "\n\n".join(texts) + "\n")
        records = [record for part in parts for record in part.records()]
        header = list(dict.fromkeys(key for each in sorted(records, key=len)[::-1] for key in each))
        rows = ([record.get(key, "") for key in header] for record in records)
        write_rows(outputs.draft(folder / f"{name}.csv", PAPER_TABLE), header, rows)


def result_tables(board: Board, source: ScoredUploads) -> Tables:
    tables: dict[str, list[TextTable]] = {"results": []}
    has_overall = {(table.language, table.track) for table in board.tables if table.overall}
    for track in board.tracks:
        own = [table for table in board.tables if table.track == track.name]
        own = [t for t in own if t.overall or (t.language, t.track) not in has_overall]
        tables["results"].append(_results(board, own))
        for label in _BREAKDOWNS:
            if known := [table for table in own if label in source.labels.get(table.language, ())]:
                table = _breakdown(known, label, source, board.resample)
                tables.setdefault(f"results-by-{label}", []).append(table)
    return tables


def _results(board: Board, tables: Sequence[Table]) -> TextTable:
    """Every subtask, one below the other."""
    track, blocks = tables[0].rules, []
    for table in tables:
        rows = table.rows
        if table.overall:  # beside the reference of the leader's target
            key = table.language, rows[0].target
            beside = next(each for each in board.tables if (each.language, each.target) == key)
            rows = rows + [row for row in beside.rows if row.reference]
        blocks.append(replace(table, rows=rows, overall=True))
    whole = replace(blocks[0], rows=[row for block in blocks for row in block.rows])
    columns = [c for c in columns_of(whole) if not c.minor and c.heading.title != "note"]
    text = text_table(whole, columns, with_intervals=track.deciding[:1])
    parts = [block.language for block in blocks for _ in block.rows]
    cells = [[Cell(part), *row] for part, row in zip(parts, text.rows, strict=True)]
    starts = np.cumsum([len(block.rows) for block in blocks]).tolist()
    notes = [
        f"{t.language} is {t.subtask}." for t in tables if t.subtask and t.subtask not in t.language
    ]
    notes += notes_of(
        replace(board, tables=[replace(whole, overall=tables[0].overall)]), latex=True
    )
    caption = " ".join([f"{board.title}.", *(n for n in notes if n != track.wording.caveat)])
    return TextTable([Heading("subtask"), *text.headings], cells, caption, starts)


def _breakdown(
    tables: Sequence[Table], label: str, source: ScoredUploads, resample: str
) -> TextTable:
    """The first deciding metric for each value of the label. Rare values are taken together."""
    metric, rows, ruled = tables[0].rules.deciding[0], list[list[Cell]](), []
    labels = {
        t.language: [plain_label(v) for v in source.labels[t.language][label]] for t in tables
    }
    groups = [
        name for name, _ in Counter(v for each in labels.values() for v in each).most_common()
    ]
    if len(groups) > _MOST_GROUPS:
        groups[_MOST_GROUPS - 1 :] = ["others"]
    entries = {(e.team, e.upload, e.key.language, e.key.target): e for e in source.entries}
    for table in tables:
        values = np.array([name if name in groups else "others" for name in labels[table.language]])
        teams = [row for row in table.rows if row.scores and not row.reference]
        own = [entries[r.team, r.uploads[metric.key], table.language, r.target] for r in teams]
        clusters = clusters_of(own[0].key, source, resample)
        per_item = [entry.per_item[metric.key] for entry in own]
        columns = [_scores(metric, per_item, clusters, values == group) for group in groups]
        ruled += [len(rows)] if rows else []
        names = [["(items)", ""], *([row.team, row.target] for row in teams)]
        for name, cells in zip(names, zip(*columns, strict=True), strict=True):
            rows.append([*map(Cell, [table.language, *name]), *cells])
    headings = [*map(Heading, ["subtask", "team", "target"])]
    headings += [Heading(safe_excerpt(group, 20), True, metric.lower_is_better) for group in groups]
    caption = (
        f"{metric.capitalised} by {_BREAKDOWNS[label]}, with 95% bootstrap intervals. "
        "Each item keeps the value that it has among all the test items."
    )
    return TextTable(headings, rows, caption, ruled)


def _scores(metric: Metric, per_item: PerItem, clusters: Rows, chosen: Any) -> list[Cell]:
    """The number of chosen items, and then each team's score on them."""
    cells = [Cell(f"{chosen.sum():,}", int(chosen.sum()))]
    if not chosen.any():
        return cells + [Cell("")] * len(per_item)
    values = [each[chosen] for each in per_item]
    own = np.unique(clusters[chosen], return_inverse=True)[1]
    bounds = statistics.intervals(
        statistics.bootstrap(values, [metric.aggregate] * len(values), own)
    )
    decimals = min(metric.decimals, 3)
    for score, ends in zip(map(metric.aggregate, values), bounds.tolist(), strict=True):
        cells.append(Cell(f"{score:.{decimals}f}", score, ends if own.any() else (), decimals))
    return cells


def _pages(table: TextTable) -> Iterator[TextTable]:
    lines = np.cumsum([1 + max(len(cell.text) for cell in row) // WRAPPED for row in table.rows])
    starts = np.unique((lines - 1) // _PAGE, return_index=True)[1].tolist()
    for start, end in pairwise([*starts, len(lines)]):
        ruled = [row - start for row in table.ruled if row > start]
        caption = f"{table.caption.partition('. ')[0]}, continued." if start else table.caption
        yield TextTable(table.headings, table.rows[start:end], caption, ruled)
