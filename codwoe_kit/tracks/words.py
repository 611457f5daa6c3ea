"""From a gloss to a list of words, best first."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial

import numpy as np

from codwoe_kit.arabic.word_keys import distinct_words, word_key
from codwoe_kit.errors import InputError, Problems
from codwoe_kit.files import limits
from codwoe_kit.files.digests import value_digest
from codwoe_kit.files.items.entries import HEADWORD_KEYS, Entries
from codwoe_kit.files.items.unchecked import UncheckedItems
from codwoe_kit.scoring.metrics import Metric
from codwoe_kit.scoring.nearest import SHOWN
from codwoe_kit.scoring.ranking import Floats
from codwoe_kit.tracks.common.interface import Track, Wording

WORDS = "words"
USUAL_LENGTH = 100
"""Of the lists that the kit writes."""
TIES = "ties:at-least"
"""Among vectors, whatever ties with the right one counts against it."""


def median_rank(ranks: Floats, absent: float = limits.RANKED) -> float:
    """`absent` stands for a word that was not there. It is no rank, and never averaged with one."""
    mostly_absent = np.count_nonzero(ranks >= absent) * 2 >= len(ranks)
    return float(absent if mostly_absent else np.median(ranks))


_BEFORE = "The median number of guesses before the right word, so 0 is perfect"
MEDIAN_RANK = Metric(
    "median_rank",
    "median rank",
    True,
    _BEFORE,
    aggregate=median_rank,
    decimals=1,
    heading="Words",
    item_title="word rank",
)


def _accuracy_at(k: int) -> tuple[Metric, Callable[[Floats], Floats]]:
    meaning = f"How often the right word is among the first {k}"
    metric = Metric(f"acc_at_{k}", f"acc@{k}", False, meaning, heading="Words")
    return metric, lambda ranks: (ranks < k).astype(float)


FROM_RANKS: dict[Metric, Callable[[Floats], Floats]] = {MEDIAN_RANK: lambda ranks: ranks}
FROM_RANKS.update(map(_accuracy_at, (1, 10, 100)))


class _Scorer:
    def __init__(self, gold: Entries, target: str) -> None:
        self.language = gold.language
        self.keys = [word_key(word or "", gold.language) for word in gold.headwords]

    def __call__(self, answers: list[list[str]], metrics: Sequence[Metric]) -> dict[str, Floats]:
        """A rank counts the guesses before the word. An absent one comes after the longest list."""
        key = cache(partial(word_key, language=self.language))
        ranks = np.full(len(answers), float(limits.RANKED))
        for row, (guesses, wanted) in enumerate(zip(answers, self.keys, strict=True)):
            if wanted in (keys := list(map(key, guesses))):
                ranks[row] = keys.index(wanted)
        return {metric.key: FROM_RANKS[metric](ranks) for metric in metrics}

    def clusters(self) -> list[str]:
        return self.keys


def _read_answers(items: UncheckedItems, target: str, _: Mapping[str, int]) -> list[list[str]]:
    lists, problems = items.lists.get(target, {}), Problems()
    for row in range(len(items.ids)):
        if row not in lists:
            problems.add(f"'{WORDS}' is missing or not a list of texts", items.label(row))
        elif len(lists[row]) > limits.RANKED:
            cause = f"'{WORDS}' is longer than the limit of {limits.RANKED:,}"
            problems.add(cause, items.label(row))
    if problems.counts:
        raise InputError(*problems.sentences(items.source))
    return list(lists.values())


def _all_headwords(splits: Sequence[Entries]) -> list[str]:
    """Sorted, so that their order does not tell the splits apart."""
    found = (word for split in splits for word in split.headwords if word)
    return distinct_words(sorted(found), splits[0].language)


def _commonest_words(known: Entries, count: int) -> dict[str, list[list[str]]]:
    senses = Counter(word_key(word or "", known.language) for word in known.headwords)
    ranked = sorted(_all_headwords([known]), key=lambda w: -senses[word_key(w, known.language)])
    return {WORDS: [ranked[:USUAL_LENGTH]] * count}


def _fuse(lists: Sequence[Sequence[str]]) -> list[str]:
    """Reciprocal rank fusion (Cormack, Clarke and Buettcher, 2009), with their constant."""
    votes: dict[str, float] = defaultdict(float)
    spelling: dict[str, str] = {}
    for guesses in lists:
        for place, word in enumerate(distinct_words(guesses, ""), 1):
            votes[spelling.setdefault(word_key(word), word)] += 1 / (60 + place)
    return sorted(votes, key=votes.__getitem__, reverse=True)[: limits.RANKED]


def _signature(gold: Sequence[Entries]) -> list[str]:
    pairs = [sorted(zip(each.ids, each.headwords, strict=True)) for each in gold]
    return [TIES, f"words:{value_digest(pairs)}"]


TRACK = Track(
    name="words",
    recognises=lambda split: not split.vectors and any(split.headwords),
    gold_fault=lambda gold: "" if all(gold.headwords) else "lacks a 'word'",
    public=["gloss"],
    secret=HEADWORD_KEYS,
    answer_key=WORDS,
    candidates=_all_headwords,
    read_answers=_read_answers,
    metrics=list(FROM_RANKS),
    deciding=list(FROM_RANKS),
    tested=len(FROM_RANKS),  # medians are often equal
    scorer=_Scorer,
    signature=_signature,
    reference=_commonest_words,
    best_guesses=lambda answers, gold, target: [each[:SHOWN] for each in answers],
    average=lambda answers: list(map(_fuse, zip(*answers, strict=True))),
    wording=Wording(
        task="Given a definition (a gloss), list the words that it may define, best first.",
        questions="glosses",
        answers="ranked words",
        example='["best guess", "second guess", ...]',
        refused=f"an item's words are not a list of at most {limits.RANKED:,} texts",
        reference="commonest words",
        reference_does=f"gives every item the gold's own {USUAL_LENGTH} commonest words, which is "
        "the most that one fixed list can score",
        caveat=f"A median rank of {limits.RANKED:,} means that half or more of the right words "
        "were not given.",
        clusters="words, each with all its senses",
    ),
)
