"""Scores a track's do-nothing answers: the floor to beat."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from codwoe_kit.errors import InputError, quoted
from codwoe_kit.files.items.entries import Entries, read_entries
from codwoe_kit.files.split_names import split_named
from codwoe_kit.scoring.metrics import Metric
from codwoe_kit.scoring.results import Scores
from codwoe_kit.tracks.common.gold import Gold
from codwoe_kit.tracks.common.interface import Track
from codwoe_kit.tracks.common.scoring import score_checked
from codwoe_kit.tracks.common.tasks import find_tasks
from codwoe_kit.tracks.common.uploads import Submission

ENOUGH_TO_CHOOSE_ON = 1000


def score_reference(
    gold: Gold,
    part: str,
    track: Track,
    metrics: Sequence[Metric],
    only: Collection[str] = (),
    known: Entries | None = None,
) -> Scores:
    """A track with a `best_constant` chooses it on `known`, or else on a split beside the gold.

    The notes then say what was chosen, and on what.
    """
    truth = gold.entries[part]

    def scored(answers: Entries, chosen: Sequence[Metric]) -> Scores:
        return score_checked(Submission([answers], ()), gold, [metric.key for metric in chosen])

    if not track.best_constant:
        columns = track.reference(truth, len(truth))
        return scored(truth.with_columns({key: columns[key] for key in only or columns}), metrics)
    known = known or _split_beside(truth, track) or truth
    metrics = [metric for metric in metrics if not track.left_out(truth, [metric])]
    served: dict[str, list[Metric]] = {}
    for metric in metrics:
        served.setdefault(track.best_constant(known, metric), []).append(metric)
    parts = [
        scored(truth.with_columns({track.answer_key: [text] * len(truth)}), own)
        for text, own in served.items()
    ]
    per_item = {key: each for part in parts for key, each in part.results[0].per_item.items()}
    chosen_for = {text: min(own, key=track.metrics.index) for text, own in served.items()}
    texts = (f"{quoted(text, 200)} for {metric.title}" for text, metric in chosen_for.items())
    note = f"chosen on {split_named(known.source)}; in {part} it answers {', and '.join(texts)}"
    if known is truth:  # then its words are secret too
        note = "chosen on the gold; no train or dev file lies beside that"
    result = replace(parts[0].results[0], per_item=per_item, metrics=metrics)
    return Scores([result], parts[0].signature, [note])


def _split_beside(gold: Entries, track: Track) -> Entries | None:
    """Dev, which is the more like test, unless it is the gold or too small."""
    with suppress(InputError):
        for task in find_tasks(Path(gold.source).parent, gold.language, track.subtask, quiet=True):
            if task.gold and task.gold.name == gold.source and task.dev:
                dev = read_entries(task.dev, track.secret, vectors=False)
                if len(dev) >= ENOUGH_TO_CHOOSE_ON:
                    return dev
            if gold.source in (each.name for each in (task.gold, task.dev) if each):
                return read_entries(task.train, track.secret, vectors=False)
    return None
