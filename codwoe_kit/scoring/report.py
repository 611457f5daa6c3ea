"""Scores as a table for people, and as JSON for programs."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from codwoe_kit.errors import safe_excerpt
from codwoe_kit.scoring.results import Scores

FORMAT_VERSION = 1

TextRows = Sequence[Mapping[str, str]]


def as_table(scores: Mapping[str, Scores], by: Sequence[str] = ()) -> str:
    """One row for each system, language and target; then the first's breakdowns."""
    first = next(iter(scores.values()))
    parts = [(scores, "system"), *((first.by(label), label) for label in by)]
    texts = [
        (f"{heading}:\n" if heading else "") + plain_table(rows, labels=(title, "lang", "target"))
        for systems, title in parts
        for heading, rows in score_rows(systems, title)
    ]
    return "\n\n".join([*texts, *first.left_out.values(), f"signature: {first.signature}"])


def plain_table(rows: TextRows, labels: Collection[str]) -> str:
    """The columns in `labels` are set to the left, and the others, numbers, to the right."""
    from tabulate import tabulate

    align = ["left" if key in labels else "right" for key in rows[0]]
    return tabulate(rows, headers="keys", disable_numparse=True, colalign=align)


def score_rows(scores: Mapping[str, Scores], title: str = "") -> Iterator[tuple[str, TextRows]]:
    """Each table's heading and rows. A lone unnamed system gets no column."""
    tables = defaultdict(list)
    for system, each in scores.items():
        for result in each.results:
            for heading, metric in {metric.heading: metric for metric in result.metrics}.items():
                row = {title: safe_excerpt(system)} if system else {}
                row |= {"lang": result.part, "target": result.target}
                if count := len(result.counted(metric)):
                    row |= {"items": str(count)} | result.cells(heading)
                    tables[heading, tuple(row)].append(row)
    for (heading, _), rows in tables.items():
        yield heading, sorted(rows, key=lambda row: (row["lang"], row["target"]))


def as_json(scores: Scores, by: Sequence[str] = ()) -> dict[str, object]:
    report = {"format_version": FORMAT_VERSION, "signature": scores.signature, "scores": {**scores}}
    parts = {label: {k: _part(each) for k, each in scores.by(label).items()} for label in by}
    report |= {"left_out": scores.left_out} if scores.left_out else {}
    return report | ({"by": parts} if by else {})


def _part(scores: Scores) -> dict[str, object]:
    return {"items": {r.part: len(r.ids) for r in scores.results}, "scores": {**scores}}
