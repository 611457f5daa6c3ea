"""The scoring program. It runs on the standard library and numpy 1.26 alone.

Participants can read all that it writes, so that is totals only, and nothing on its streams
but the reasons for a refusal.
"""

import sys
from collections.abc import Sequence
from html import escape
from pathlib import Path

from codwoe_kit.errors import GoldError, InputError, UploadError
from codwoe_kit.files.output.atomic import write_text
from codwoe_kit.files.output.ownership import Purpose, all_or_nothing, is_replaceable
from codwoe_kit.scoring.metrics import ALL_METRICS
from codwoe_kit.scoring.report import SCORES_FILE, remove_scores, write_scores
from codwoe_kit.scoring.scores import Scores, score_checked
from codwoe_kit.scoring.two_cores import read_files

_SCORES, _DETAILS = ("scores.json", "scores.txt"), "detailed_results.html"
_REPORT = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Scores</title>
<style>
body {{ font: 1rem system-ui, sans-serif }} table {{ border-collapse: collapse; margin: 1rem 0 }}
th, td {{ padding: .4rem .8rem; text-align: right; border-bottom: 1px solid #ccc }}
</style>
<h1>Scores</h1>
{tables}
<p>Rank decides: lower is better, and chance is 0.5. Ties go to MSE, then cosine.</p>
{notes}
<p>Signature: <code>{signature}</code></p>
</html>
"""
_DETAILED_RESULTS = Purpose(
    "a platform's report", lambda path: path.read_bytes().startswith(_REPORT[:80].encode())
)


def main(argv: Sequence[str]) -> int:
    if len(argv) != 2:
        print("usage: score.py INPUT OUTPUT, with the upload in INPUT/res", file=sys.stderr)
        print("and the gold in INPUT/ref", file=sys.stderr)
        return 2
    source, output = map(Path, argv)
    try:
        scores = score_checked(*read_files(source / "res", source / "ref"))
        with all_or_nothing() as outputs:
            write_text(outputs.draft(output / _DETAILS, _DETAILED_RESULTS), _report(scores))
            for name in _SCORES:
                write_scores(outputs.draft(output / name, SCORES_FILE), scores)
    except InputError as error:
        verdict = "The scoring failed. Please tell the organisers:"
        if isinstance(error, GoldError):
            verdict = "The gold is at fault, not your upload. Please tell the organisers:"
        elif isinstance(error, UploadError):
            verdict = "The upload is refused:"
        print(verdict, *error.problems, sep="\n  ", file=sys.stderr)
        for name in _SCORES:
            remove_scores(output / name)
        if is_replaceable(output / _DETAILS, _DETAILED_RESULTS):
            (output / _DETAILS).unlink(missing_ok=True)
        return 1
    return 0


def _report(scores: Scores) -> str:
    tables: dict[str, list[str]] = {}
    for result in scores.results:
        titles = [ALL_METRICS[metric].title for metric in result.means]
        heading = _row("th", ["language", "target", "items", *titles])
        rows = tables.setdefault(heading, [heading])
        means = (f"{value:.6f}" for value in result.means.values())
        rows.append(_row("td", [result.language, result.target, str(len(result.ids)), *means]))
    notes = "".join(f"<p>Note: {escape(note)}</p>" for note in scores.notes)
    text = "\n".join(f"<table>{''.join(rows)}</table>" for rows in tables.values())
    return _REPORT.format(tables=text, notes=notes, signature=escape(scores.signature))


def _row(tag: str, cells: Sequence[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"
