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
from codwoe_kit.scoring.report import score_rows
from codwoe_kit.scoring.results import Scores
from codwoe_kit.tracks import METRICS
from codwoe_kit.tracks.common.interface import Track
from codwoe_kit.tracks.common.parallel_read import read_files
from codwoe_kit.tracks.common.score_files import SCORES_FILE, remove_scores, write_scores
from codwoe_kit.tracks.common.scoring import score_checked

ON_PLATFORM = [key for key, each in METRICS.items() if each.default and not each.needs_model]

_SCORES, _DETAILS = ("scores.json", "scores.txt"), "detailed_results.html"
_REPORT = """<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Scores</title>
<style>
body {{ font: 1rem system-ui, sans-serif; overflow-wrap: anywhere }}
table {{ display: inline-table; border-collapse: collapse; margin: 0 1.5rem 1.5rem 0 }}
th, td {{ padding: .4rem .8rem; text-align: left; border-bottom: 1px solid #ccc }}
</style>
<meta name="viewport" content="width=device-width, initial-scale=1">
<h1>Scores</h1>
{tables}
<p>(-) means that lower is better, and (+) that higher is.
{rules}</p>
{notes}
<p>Signature: <code>{signature}</code></p>
</html>
"""
_DETAILED_RESULTS = Purpose(
    "a platform's report", lambda path: path.read_bytes().startswith(_REPORT[:70].encode())
)


def main(argv: Sequence[str]) -> int:
    if len(argv) != 2:
        print("usage: score.py INPUT OUTPUT, with the upload in INPUT/res", file=sys.stderr)
        print("and the gold in INPUT/ref", file=sys.stderr)
        return 2
    source, output = map(Path, argv)
    try:
        submission, gold = read_files(source / "res", [source / "ref"])
        scores = score_checked(submission, gold, ON_PLATFORM)
        tracks = (gold.tracks[file.part][0] for file in submission.files)
        report = _report(scores, list(dict.fromkeys(tracks)))
        with all_or_nothing() as outputs:
            write_text(outputs.draft(output / _DETAILS, _DETAILED_RESULTS), report)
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


def _report(scores: Scores, tracks: Sequence[Track]) -> str:
    text = "\n".join(
        f"<table>{''.join(_row(*pair) for pair in row.items())}</table>"
        for _, rows in score_rows({"": scores})
        for row in rows
    )
    notes = "".join(f"<p>Note: {escape(note)}</p>" for note in scores.remarks)
    rules = " ".join(map(_rules, tracks))
    return _REPORT.format(rules=rules, tables=text, notes=notes, signature=escape(scores.signature))


def _rules(track: Track) -> str:
    later = (m.title for m in track.metrics if m.needs_model)
    return " ".join(
        [
            f"For {track.wording.answers}, teams are ordered by {track.order}.",
            *(f"{title} was left out here; the organisers compute it later." for title in later),
            track.wording.caveat,
        ]
    )


def _row(title: str, value: str) -> str:
    """A row for each score, so that the page fits a phone."""
    return f"<tr><th>{escape(title)}</th><td>{escape(value)}</td></tr>"
