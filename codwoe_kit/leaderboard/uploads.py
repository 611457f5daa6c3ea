"""Scores the teams' uploads. They are only ever read as data."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from multiprocessing import active_children, get_context
from pathlib import Path

from threadpoolctl import threadpool_limits

from codwoe_kit.errors import InputError, listed, safe_excerpt
from codwoe_kit.files.archives import COMPRESSIONS, format_suffix
from codwoe_kit.files.sources import SUFFIXES
from codwoe_kit.files.teams import is_own_file, read_note
from codwoe_kit.launch import cores_to_fork_on, follow_parent
from codwoe_kit.leaderboard.scored_uploads import Refusal, ScoredUploads, TeamScore
from codwoe_kit.leaderboard.team_folders import FoundUploads, TeamFile
from codwoe_kit.leaderboard.upload_order import in_order
from codwoe_kit.scoring.gold import Gold
from codwoe_kit.scoring.scores import Scores, score, score_mean_vector, signature

log = logging.getLogger(__name__)

REFERENCE = "mean vector"

_MEANT_AS_UPLOAD = {*SUFFIXES, *COMPRESSIONS, ".zip", ".tar", ".7z", ".rar", ".npy", ".npz"}
_MAX_WORKERS = 4
_shared: list[Gold] = []
"""A worker's gold."""


def score_uploads(found: FoundUploads, gold: Gold, order: str | None) -> ScoredUploads:
    """`order` is that of `in_order`."""
    gold.prepare()
    accepted: dict[TeamFile, Scores] = {}
    refused, passed_over = list(found.refused), list(found.passed_over)
    other_files = defaultdict(list)
    for file, outcome in zip(found.files, _outcomes(found.files, gold), strict=True):
        if isinstance(outcome, Scores):
            accepted[file] = outcome
            notes = (_without_folders(note, file) for note in outcome.notes)
            passed_over += [Refusal(file.team_name, file.name, f"in part: {n}") for n in notes]
        elif file.elsewhere:
            other_files[file.team_name].append((file.name, "is no upload for this task"))
        elif {format_suffix(file.path), file.path.suffix.lower()} & _MEANT_AS_UPLOAD:
            refused.append(Refusal(file.team_name, file.name, outcome))
        else:
            other_files[file.team_name].append((file.name, outcome))
    for team, files in other_files.items():
        if len(files) == 1:
            passed_over.append(Refusal(team, *files[0]))
        else:
            names = listed((name for name, _ in files), 50)
            passed_over.append(Refusal(team, names, "none is a JSON upload for this task"))
    entries = [
        entry
        for file, why_later in in_order(accepted, order)
        for entry in _entries(
            file.team_name, file.name, accepted[file], read_note(file.team, file.path), why_later
        )
    ]
    languages = {entry.event[0] for entry in entries} or set(gold.entries)
    references = {
        entry.event: entry
        for language in languages
        for entry in _entries(
            REFERENCE, "", score_mean_vector(gold, language, gold.entries[language].vectors)
        )
    }
    units = {event: gold.units(*event) for event in references}
    return ScoredUploads(
        entries, refused, passed_over, signature(gold, languages), references, units
    )


def _entries(
    team: str, upload: str, scores: Scores, note: str = "", why_later: str = ""
) -> Iterator[TeamScore]:
    for result in scores.results:
        event = result.language, result.target
        yield TeamScore(team, upload, event, result.means, result.per_item, note, why_later)


def _outcomes(files: Sequence[TeamFile], gold: Gold) -> list[Scores | str]:
    """On Linux in forked workers, which share the prepared gold and take one core each."""
    cores = cores_to_fork_on()
    large = sum(file.path.stat().st_size for file in files if file.path.exists()) > 2**24
    outcomes: list[Scores | str] = []
    if large and (workers := min(cores, len(files), _MAX_WORKERS)) > 1:
        pool = ProcessPoolExecutor(workers, get_context("fork"), _adopt, (gold, cores // workers))
        others = set(active_children())
        try:
            with suppress(BrokenProcessPool):
                for job in [pool.submit(_work, file) for file in files]:
                    outcomes.append(job.result())
        except BaseException:  # a pool that is interrupted as it starts cannot stop its workers
            for worker in set(active_children()) - others:
                worker.kill()
            raise
        pool.shutdown()
        if len(outcomes) < len(files):
            log.info("note: a worker was killed, perhaps for lack of memory; going on with one")
    return outcomes + [_outcome(file, gold) for file in files[len(outcomes) :]]


def _adopt(gold: Gold, threads: int) -> None:
    follow_parent()
    _shared.append(gold)
    threadpool_limits(threads)


def _work(file: TeamFile) -> Scores | str:
    return _outcome(file, _shared[0])


def _outcome(file: TeamFile, gold: Gold) -> Scores | str:
    if not is_own_file(file.path, file.team):
        return "is not a file in the team's folder, but a link, a hidden folder or the like"
    sources = (Path(entries.source) for entries in gold.entries.values())
    if any(source.exists() and source.resolve() == file.path.resolve() for source in sources):
        return "is the gold"
    try:
        return score(file.path, gold)
    except InputError as error:
        return _without_folders("; ".join(error.problems), file)


def _without_folders(message: str, file: TeamFile) -> str:
    """Fit to publish: it names no folder of the organiser's."""
    return message.replace(safe_excerpt(file.path, 500), file.name)
