"""The scoring program. It runs on the standard library and numpy 1.26 alone.

Participants can read all that it writes, so that is totals only, and nothing on its streams
but the reasons for a refusal.
"""

import sys
from collections.abc import Sequence
from html import escape
from pathlib import Path

from codwoe_kit.errors import GoldError, InputError
from codwoe_kit.files.output import write_text
from codwoe_kit.scoring.metrics import ALL_METRICS
from codwoe_kit.scoring.report import write_scores
from codwoe_kit.scoring.scores import Scores, score_checked
from codwoe_kit.scoring.two_cores import read_files

_OUTPUTS = ("scores.json", "scores.txt", "detailed_results.html")
_REPORT = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Scores</title>
<style>
body {{ font: 1rem system-ui, sans-serif }} table {{ border-collapse: collapse }}
th, td {{ padding: .4rem .8rem; text-align: right; border-bottom: 1px solid #ccc }}
</style>
<h1>Scores</h1>
<table>{rows}</table>
<p>Rank decides: lower is better, and chance is 0.5. Ties go to MSE, then cosine.</p>
{notes}
<p>Signature: <code>{signature}</code></p>
</html>
"""


def main(argv: Sequence[str]) -> int:
    if len(argv) != 2:
        print("usage: score.py INPUT OUTPUT, with the upload in INPUT/res", file=sys.stderr)
        print("and the gold in INPUT/ref", file=sys.stderr)
        return 2
    source, output = map(Path, argv)
    for name in _OUTPUTS:
        (output / name).unlink(missing_ok=True)
    try:
        scores = score_checked(*read_files(source / "res", source / "ref"))
    except InputError as error:
        verdict = "The upload is refused:"
        if isinstance(error, GoldError):
            verdict = "The gold is at fault, not your upload. Please tell the organisers:"
        print(verdict, *error.problems, sep="\n  ", file=sys.stderr)
        return 1
    write_text(output / _OUTPUTS[2], _report(scores))
    for name in _OUTPUTS[:2]:
        write_scores(output / name, scores)
    return 0


def _report(scores: Scores) -> str:
    rows: list[str] = []
    for result in scores.results:
        titles = [ALL_METRICS[metric].title for metric in result.means]
        if (heading := _row("th", ["language", "target", "items", *titles])) not in rows:
            rows.append(heading)
        means = (f"{value:.6f}" for value in result.means.values())
        rows.append(_row("td", [result.language, result.target, str(len(result.ids)), *means]))
    notes = "".join(f"<p>Note: {escape(note)}</p>" for note in scores.notes)
    return _REPORT.format(rows="\n".join(rows), notes=notes, signature=escape(scores.signature))


def _row(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"
