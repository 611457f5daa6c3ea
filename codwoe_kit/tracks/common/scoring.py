"""Scores a submission against gold."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from codwoe_kit.errors import InputError, listed, quoted
from codwoe_kit.files.items.entries import Entries, outline
from codwoe_kit.files.items.in_memory import Data
from codwoe_kit.files.items.unchecked import read_unchecked
from codwoe_kit.files.sources import PathLike, as_paths, find_sources
from codwoe_kit.files.split_names import role_of
from codwoe_kit.scoring.metrics import Metric
from codwoe_kit.scoring.results import Result, Scores
from codwoe_kit.scoring.vocabulary import Vocabulary
from codwoe_kit.tracks import DEFAULT_TRACK, METRICS, kind_of
from codwoe_kit.tracks.common.gold import Gold, load_gold
from codwoe_kit.tracks.common.loading import Split
from codwoe_kit.tracks.common.matching import answered_track
from codwoe_kit.tracks.common.run_folders import is_run, predictions_in
from codwoe_kit.tracks.common.uploads import Submission, check_upload, read_upload
from codwoe_kit.tracks.common.uploads_in_memory import upload_in_memory
from codwoe_kit.tracks.common.vocabulary_scores import with_vocabulary

AnyGold = Gold | Data | Sequence[PathLike]


def score(
    submission: Data,
    gold: AnyGold,
    *,
    metrics: str | Iterable[str] | None = None,
    vocabulary: Vocabulary | None = None,
) -> Scores:
    """Score a file, a DataFrame, a list of items, or matrices whose rows are in the gold's order.

    With `vocabulary`, each vector is also ranked among all of its words.
    Raises `InputError` with every cause, or its subclass `GoldError` if the gold is at fault.
    """
    return score_checked(*read_given(submission, gold), metrics, vocabulary)


def read_given(submission: Data, gold: AnyGold) -> tuple[Submission, Gold]:
    """As `read_both`, and the folder of a run too, which is no upload."""
    if (
        isinstance(submission, Split)
        and not isinstance(gold, Entries | Gold)
        and not as_paths(gold)
    ):
        raise InputError("pass the predictions first and the gold second: score(predicted, dev)")
    if is_run(submission):
        gold = load_gold(gold)
        submission = predictions_in(Path(submission), gold.entries.values())
    return read_both(submission, gold)


def read_both(submission: Data, gold: AnyGold) -> tuple[Submission, Gold]:
    if isinstance(submission, str | os.PathLike):
        upload = read_upload(Path(submission))
        files = (replace(outline(each), track=answered_track(each).name) for each in upload.files)
        prepared = load_gold(gold, only=set(map(kind_of, files)))
    else:
        prepared = load_gold(gold)
        upload = upload_in_memory("the submission", submission, *prepared.entries.values())
        for folder in () if upload.has_ids else filter(Path.is_dir, as_paths(gold)):
            _check_one_split_fits(folder, upload.files[0].ids)
    return check_upload(upload, prepared.expected()), prepared


def _check_one_split_fits(folder: Path, ids: Sequence[str]) -> None:
    """Dev and test often have as many items, and a folder stands for its test."""
    for dev in (each for each in find_sources(folder) if role_of(each.path) == "dev"):
        items = read_unchecked(dev)
        if len(items.ids) == len(ids) and items.ids != ids and ids[0].startswith(items.language):
            raise InputError(
                f"the submission has no ids, and its {len(ids):,} rows fit both dev and test in "
                f"{folder}; as the gold, pass load_split(task, 'dev') or the gold's own file"
            )


def score_checked(
    submission: Submission,
    gold: Gold,
    metrics: str | Iterable[str] | None = None,
    vocabulary: Vocabulary | None = None,
) -> Scores:
    named = None if metrics is None else named_metrics(metrics)
    if vocabulary is not None:
        if not isinstance(vocabulary, Vocabulary):
            raise InputError("pass vocabulary=load_vocabulary(path)")
        wanted = [m.key for m in METRICS.values() if m != DEFAULT_TRACK.cross_check]
        scores = score_checked(submission, gold, [*wanted, *(m.key for m in named or ())])
        return with_vocabulary(scores, submission, gold, named, vocabulary)
    results, tracks, left_out = [], set(), dict[str, str]()
    for file in submission.files:
        labels = gold.labels(file.part)
        for target, answers in file.columns.items():
            track = gold.track_of(file.part, target)
            chosen = [m for m in named or track.default_metrics if m in track.metrics]
            lacking = track.left_out(gold.entries[file.part], chosen)
            left_out |= {m.key: f"{m.title} was left out: {why}" for m, why in lacking.items()}
            if chosen := [metric for metric in chosen if metric not in lacking]:
                per_item = gold.scorer(file.part, target)(answers, chosen)
                names = file.part, track.key_ending(file.part, target)
                results.append(
                    Result(file.language, target, file.ids, per_item, labels, chosen, *names)
                )
                tracks.add(track)
    if not results and left_out:
        raise InputError(*left_out.values())
    if not results:
        keys = listed(metric.key for metric in track.metrics)
        raise InputError(f"no chosen metric scores {track.wording.answers}; choose from {keys}")
    results.sort(key=lambda result: (result.part, result.target))
    signature = gold.signature({result.part for result in results}, tracks)
    return Scores(results, signature, list(submission.notes), left_out)


def named_metrics(given: str | Iterable[str]) -> list[Metric]:
    """From a list of keys, from "rnk,cos" or from "all"."""
    known = {key.lower(): metric for key, metric in METRICS.items()}
    keys = (
        str(given).split(",")
        if isinstance(given, str) or not isinstance(given, Iterable)
        else given
    )
    keys = list(known) if given == "all" else [str(key).strip() for key in keys]
    for key in keys:
        if key.lower() not in known:
            raise InputError(f"unknown metric {quoted(key)}; choose from {listed(METRICS, 50)}")
    return list(dict.fromkeys(known[key.lower()] for key in keys))
