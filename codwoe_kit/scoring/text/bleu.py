"""CODWOE's BLEU: NLTK's `sentence_bleu` with smoothing method 4, and the arguments swapped.

So the gold's n-grams are the denominators, and it is a long prediction that is penalised.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from codwoe_kit.scoring.ranking import Floats

ORDERS = 4

Ngrams = list[set[Hashable]]
"""For each order, from 1. There are as many unigrams as tokens."""


def ngrams(tokens: Sequence[str]) -> Ngrams:
    """A repeat is another member, so that an intersection counts matches as BLEU clips them."""
    bigrams = list(pairwise(tokens))
    trigrams = list(pairwise(bigrams))
    return list(map(_with_repeats, (tokens, bigrams, trigrams, list(pairwise(trigrams)))))


def _with_repeats(every: Sequence[Hashable]) -> set[Hashable]:
    members = set(every)
    if len(members) < len(every):
        seen: dict[Hashable, int] = {}
        for each in every:
            if earlier := seen.get(each, 0):
                members.add((each, earlier))
            seen[each] = earlier + 1
    return members


def bleu(matches: ArrayLike, gold_lengths: ArrayLike, lengths: ArrayLike) -> Floats:
    """From each pair's matches, whose first axis is the order, and its texts' numbers of tokens."""
    counts, gold = np.asarray(matches), np.maximum(gold_lengths, 1)
    product, substitute = np.ones(counts.shape[1:]), np.log(gold) / 5
    for order, count in enumerate(counts):
        substitute = np.where(count, substitute, substitute / 2)
        smoothed = np.where(count, count, np.where(gold > 1, substitute, 1))
        product *= smoothed / np.maximum(gold - order, 1)
    penalty = np.exp(np.minimum(1 - np.divide(lengths, gold), 0))
    scores: Floats = np.where(counts[0], np.sqrt(np.sqrt(product)) * penalty, 0)
    return scores


def bleu_of_pairs(pairs: Sequence[tuple[Ngrams, Ngrams]]) -> Floats:
    """Each is a prediction and a gold text."""
    matches = [[len(ours[n] & gold[n]) for ours, gold in pairs] for n in range(ORDERS)]
    return bleu(matches, [len(gold[0]) for _, gold in pairs], [len(ours[0]) for ours, _ in pairs])


class BleuIndex:
    """Scores one prediction against many gold texts at once."""

    def __init__(self, gold: Sequence[Sequence[str]]) -> None:
        self.lengths = np.array(list(map(len, gold)))
        cells = defaultdict(list)
        for row, tokens in enumerate(gold):
            for order, members in enumerate(ngrams(tokens)):
                for each in members:
                    cells[each].append(order * len(gold) + row)
        self.cells = {each: np.array(found) for each, found in cells.items()}

    def __call__(self, tokens: Sequence[str]) -> Floats:
        found = [self.cells[each] for own in ngrams(tokens) for each in own if each in self.cells]
        cells = np.concatenate([np.empty(0, np.intp), *found])
        matches = np.bincount(cells, minlength=ORDERS * len(self.lengths))
        return bleu(matches.reshape(ORDERS, -1), self.lengths, len(tokens))
