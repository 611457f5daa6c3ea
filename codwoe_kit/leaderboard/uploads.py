"""Scores the teams' uploads. They are only ever read as data."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from threadpoolctl import threadpool_limits

from codwoe_kit.errors import InputError, listed, safe_path
from codwoe_kit.files.archives import COMPRESSIONS, format_suffix
from codwoe_kit.files.sources import SUFFIXES
from codwoe_kit.files.teams import is_own_file, read_note
from codwoe_kit.launch import cores_to_fork_on
from codwoe_kit.leaderboard.scored_uploads import BoardKey, Refusal, ScoredUploads, TeamScore
from codwoe_kit.leaderboard.team_folders import FoundUploads, TeamFile
from codwoe_kit.leaderboard.upload_order import in_order
from codwoe_kit.scoring.parallel import forked
from codwoe_kit.scoring.results import Scores
from codwoe_kit.tracks.common.gold import Gold
from codwoe_kit.tracks.common.scoring import score, score_reference

_MEANT_AS_UPLOAD = {*SUFFIXES, *COMPRESSIONS, ".zip", ".tar", ".7z", ".rar", ".npy", ".npz"}
_MAX_WORKERS = 4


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
    entries = []
    for file, why_later in in_order(accepted, order):
        note = read_note(file.team, file.path)
        for entry in _entries(file.team_name, file.name, accepted[file], gold):
            entries.append(replace(entry, note=note, why_later=why_later))
    played = {(entry.key.language, entry.track) for entry in entries}
    played = played or {(language, tracks[0]) for language, tracks in gold.tracks.items()}
    references = {
        entry.key: entry
        for lang, track in played
        for entry in _entries(track.wording.reference, "", score_reference(gold, lang, track), gold)
    }
    clusters = {key: gold.resampling_clusters(key.language, key.target) for key in references}
    signature = gold.signature({lang for lang, _ in played}, {track for _, track in played})
    return ScoredUploads(entries, refused, passed_over, signature, references, clusters)


def _entries(team: str, upload: str, scores: Scores, gold: Gold) -> Iterator[TeamScore]:
    for each in scores.results:
        key = BoardKey(each.language, each.target, gold.track_of(each.language, each.target).name)
        yield TeamScore(team, upload, key, each.means, each.per_item)


def _outcomes(files: Sequence[TeamFile], gold: Gold) -> list[Scores | str]:
    """Large ones in forked workers, which share the prepared gold and take one core each."""
    sizes = {file: file.path.stat().st_size if file.path.exists() else 0 for file in files}
    workers = min(cores := cores_to_fork_on(), len(files), _MAX_WORKERS)
    if sum(sizes.values()) <= 2**24 or workers < 2:
        return [_outcome(file, gold) for file in files]
    by_size = sorted(files, key=sizes.__getitem__, reverse=True)

    def work(worker: int) -> dict[TeamFile, Scores | str]:
        with threadpool_limits(cores // workers):
            return {file: _outcome(file, gold) for file in by_size[worker::workers]}

    with ExitStack() as stack:
        waits = [stack.enter_context(forked(partial(work, worker))) for worker in range(workers)]
        outcomes = {file: outcome for wait in waits for file, outcome in wait().items()}
    return [outcomes[file] for file in files]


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
    return message.replace(safe_path(file.path), file.name)
