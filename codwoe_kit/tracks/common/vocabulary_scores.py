"""Vectors scored as words: each is ranked among all the words of a vocabulary."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from codwoe_kit.errors import InputError, plural
from codwoe_kit.scoring.metrics import Metric
from codwoe_kit.scoring.results import Scores
from codwoe_kit.scoring.vocabulary import Vocabulary, rank_in_vocabulary
from codwoe_kit.tracks import vectors, words
from codwoe_kit.tracks.common.gold import Gold, blaming_gold
from codwoe_kit.tracks.common.uploads import Submission
from codwoe_kit.tracks.words import FROM_RANKS


def with_vocabulary(
    scores: Scores,
    submission: Submission,
    gold: Gold,
    named: Sequence[Metric] | None,
    vocabulary: Vocabulary,
) -> Scores:
    """`scores` has every metric. If none of the `named` is a word metric, those are all given."""
    part, *others = {file.part for file in submission.files}
    if others:
        raise InputError("a vocabulary is of one language; score one language's file")
    truth, notes = gold.entries[part], list(scores.notes)
    with blaming_gold():
        rows = vocabulary.rows(truth.every_headword("to score words"), truth.language)
    common = np.where((rows >= 0) & (rows < vocabulary.common), 1, np.nan)
    predicted = {key: each for file in submission.files for key, each in file.vectors.items()}
    fitting = vocabulary.target(truth.dimensions) if predicted else None
    if not {fitting, words.WORDS} & {result.target for result in scores.results}:
        raise InputError("the submission does not predict the target that the vocabulary fits")
    named = named or [*vectors.TRACK.default_metrics, vectors.L2]
    of_words = [metric for metric in named if metric in FROM_RANKS] or list(FROM_RANKS)
    of_vectors, results = [metric for metric in named if metric not in of_words], []
    for result in scores.results:
        values = {m: result.per_item[m.key] for m in of_vectors if m in result.metrics}
        ranks, median = result.per_item.get(words.MEDIAN_RANK.key), words.MEDIAN_RANK
        if result.target == fitting:
            if lacking := int((rows < 0).sum()):
                notes.append(f"{plural(lacking, 'item')} ranked last: not in the vocabulary")
            matrix = vocabulary.vectors.matrix
            ranks = rank_in_vocabulary(predicted[result.target], rows, matrix)
            median = replace(median, aggregate=partial(words.median_rank, absent=len(matrix)))
        if ranks is not None:
            found = {(median if m.key == median.key else m): FROM_RANKS[m](ranks) for m in of_words}
            values |= found | {_on_common_words(m): each * common for m, each in found.items()}
        if per_item := {metric.key: each for metric, each in values.items()}:
            results.append(replace(result, per_item=per_item, metrics=list(values)))
    signature = gold.signature([part], [vectors.TRACK, words.TRACK])
    return Scores(results, f"{signature}|{vocabulary.signature}", notes, scores.left_out)


def _on_common_words(metric: Metric) -> Metric:
    return replace(metric, key=f"common_{metric.key}", heading="The commonest words", item_title="")
