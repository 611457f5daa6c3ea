"""CODWOE's BLEU: NLTK's `sentence_bleu` with smoothing method 4, and the arguments swapped.

So the gold's n-grams are the denominators, and it is a long prediction that is penalised.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from codwoe_kit.scoring.ranking import Floats

ORDERS = 4


class Ngrams(dict[int, set[Hashable]]):
    """A text's n-grams under each n, made when first needed. There is a unigram for each token.

    A repeat is another member, so that an intersection counts matches as BLEU clips them.
    """

    __slots__ = ("tokens",)

    def __init__(self, tokens: Sequence[str]) -> None:
        self.tokens = tokens
        self[1] = _with_repeats(tokens)

    def __missing__(self, n: int) -> set[Hashable]:
        self[n] = _with_repeats(list(zip(*[self.tokens[at:] for at in range(n)], strict=False)))
        return self[n]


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


def overlap(prediction: Ngrams, gold: Ngrams) -> list[int]:
    """The matches of each order, and then the gold's length and the prediction's."""
    counts = [0] * ORDERS
    for n in range(1, ORDERS + 1):
        counts[n - 1] = len(prediction[n] & gold[n])
        if counts[n - 1] < 2:  # a longer match would hold two of these
            break
    return [*counts, len(gold.tokens), len(prediction.tokens)]


def _every_order(tokens: Sequence[str]) -> Iterator[set[Hashable]]:
    return map(Ngrams(tokens).__getitem__, range(1, ORDERS + 1))


class BleuIndex:
    """Scores one prediction against many gold texts at once."""

    def __init__(self, gold: Sequence[Sequence[str]]) -> None:
        self.lengths = np.array(list(map(len, gold)))
        cells = defaultdict(list)
        for row, tokens in enumerate(gold):
            for order, members in enumerate(_every_order(tokens)):
                for each in members:
                    cells[each].append(order * len(gold) + row)
        self.cells = {each: np.array(found) for each, found in cells.items()}

    def __call__(self, tokens: Sequence[str]) -> Floats:
        found = [
            self.cells[each] for own in _every_order(tokens) for each in own if each in self.cells
        ]
        cells = np.concatenate([np.empty(0, np.intp), *found])
        matches = np.bincount(cells, minlength=ORDERS * len(self.lengths))
        return bleu(matches.reshape(ORDERS, -1), self.lengths, len(tokens))
