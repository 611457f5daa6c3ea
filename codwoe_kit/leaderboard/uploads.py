"""Scores the teams' uploads. They are only ever read as data."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from codwoe_kit.errors import InputError, listed, log_note, safe_path
from codwoe_kit.launch import cores_to_fork_on
from codwoe_kit.leaderboard.scored_uploads import (
    BoardKey,
    FoundUploads,
    HandedIn,
    Refusal,
    ScoredUploads,
    TeamScore,
)
from codwoe_kit.scoring.parallel import forked
from codwoe_kit.scoring.results import Scores
from codwoe_kit.tracks import TRACKS
from codwoe_kit.tracks.common.gold import LABELS, Gold
from codwoe_kit.tracks.common.references import score_reference
from codwoe_kit.tracks.common.scoring import score
from codwoe_kit.tracks.common.uploads import UNANSWERED

InOrder = Callable[[Mapping[Any, Scores]], Iterable[tuple[HandedIn, str]]]
"""Each team's accepted uploads from first to last, with the reason that each follows the others."""

_MAX_WORKERS = 4
_BOARD_METRICS = [metric.key for track in TRACKS.values() for metric in track.board_metrics]


def score_uploads(found: FoundUploads, gold: Gold, in_order: InOrder) -> ScoredUploads:
    gold.prepare()
    # These prepare all that forked workers share.
    keys = [key for key in _keys(gold) if not TRACKS[key.track].best_constant]
    references = _references(gold, keys)
    accepted: dict[HandedIn, Scores] = {}
    refused, passed_over = list(found.refused), list(found.passed_over)
    remarks: dict[HandedIn, list[str]] = {}
    other_files, earlier = defaultdict(list), defaultdict(list)
    for file, outcome in zip(found.files, _outcomes(found.files, gold), strict=True):
        if isinstance(outcome, Scores):
            accepted[file], remarks[file] = outcome, list(outcome.notes)
            earlier[file.team_name].append(file)
            passed_over += [
                Refusal(file.team_name, file.name, f"in part: {n}") for n in outcome.notes
            ]
        elif reason := file.why_unused(outcome):
            other_files[file.team_name].append((file.name, reason))
        else:
            refused.append(Refusal(file.team_name, file.name, outcome))
            for each in earlier[file.team_name]:
                remarks[each].append(f"the later {file.name} was refused")
    for team, files in other_files.items():
        if len(files) == 1:
            passed_over.append(Refusal(team, *files[0]))
        else:
            names = listed((name for name, _ in files), 50)
            passed_over.append(Refusal(team, names, "none is a JSON upload for this task"))
    entries = [
        replace(entry, note=file.note, why_later=why_later, remarks=remarks[file])
        for file, why_later in in_order(accepted)
        for entry in _entries(file.team_name, file.name, accepted[file], gold)
    ]
    played = {entry.key for entry in entries}
    references |= _references(gold, played - references.keys())
    played = played or set(_keys(gold))
    signature = gold.signature({key.language for key in played}, {TRACKS[k.track] for k in played})
    clusters = {key: gold.resampling_clusters(key.language, key.target) for key in played}
    labels = {part: each.only(LABELS).texts for part, each in gold.entries.items()}
    for why in dict.fromkeys(why for each in accepted.values() for why in each.left_out.values()):
        log_note(why)  # it may name a path, so the board says only what was left out
    return ScoredUploads(entries, refused, passed_over, signature, references, clusters, labels)


def _keys(gold: Gold) -> list[BoardKey]:
    return [
        BoardKey(part, target, track.name)
        for part, tracks in gold.tracks.items()
        for track in tracks
        for target in track.targets(gold.entries[part].dimensions)
    ]


def _references(gold: Gold, keys: Iterable[BoardKey]) -> dict[BoardKey, TeamScore]:
    found = {}
    for key in keys:
        track = TRACKS[key.track]
        scores = score_reference(gold, key.language, track, track.board_metrics, [key.target])
        (entry,) = _entries(track.wording.reference, "", scores, gold)
        found[key] = replace(entry, note="; ".join(scores.notes))
    return found


def _runs_a_model(gold: Gold) -> bool:
    """It takes every core by itself, and each worker would load it and encode the gold anew."""
    return any(
        metric.needs_model and not track.left_out(gold.entries[part], [metric])
        for part, (track, *_) in gold.tracks.items()
        for metric in track.metrics
    )


def _entries(team: str, upload: str, scores: Scores, gold: Gold) -> Iterator[TeamScore]:
    for result in scores.results:
        track = gold.track_of(result.part, result.target)
        key = BoardKey(result.part, result.target, track.name)
        yield TeamScore(team, upload, key, track, result.means, result.per_item)


def _outcomes(files: Sequence[HandedIn], gold: Gold) -> list[Scores | str]:
    """Large ones in forked workers, which share the prepared gold and take one core each."""
    workers = min(cores := cores_to_fork_on(), len(files), _MAX_WORKERS)
    if sum(file.size for file in files) <= 2**24 or workers < 2 or _runs_a_model(gold):
        return [_outcome(file, gold) for file in files]
    by_size = sorted(range(len(files)), key=lambda number: -files[number].size)

    def work(worker: int) -> dict[int, Scores | str]:
        with threadpool_limits(cores // workers):
            return {number: _outcome(files[number], gold) for number in by_size[worker::workers]}

    with ExitStack() as stack:
        waits = [stack.enter_context(forked(partial(work, worker))) for worker in range(workers)]
        outcomes = {number: outcome for wait in waits for number, outcome in wait().items()}
    return [outcomes[number] for number in range(len(files))]


def _outcome(file: HandedIn, gold: Gold) -> Scores | str:
    """Fit to publish: it names no folder of the organiser's."""
    sources, shown = (Path(entries.source) for entries in gold.entries.values()), file.name
    try:
        with file.on_disk() as path:
            if any(source.resolve() == path.resolve() for source in sources):
                return "is the gold"
            shown = safe_path(path)
            scores = score(path, gold, metrics=_BOARD_METRICS)
    except InputError as error:
        return "; ".join(error.problems).replace(shown, file.name)
    notes = [n.replace(shown, file.name) for n in scores.notes if not n.startswith(UNANSWERED)]
    return Scores(scores.results, scores.signature, notes, scores.left_out)
