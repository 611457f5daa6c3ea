"""Strings the words that a gloss probably has into one short gloss."""

from dataclasses import dataclass

import numpy as np

from codwoe_kit.files.items.columns import Vectors
from codwoe_kit.scoring.ranking import Floats, Rows
from codwoe_kit.systems.parts.token_vocabulary import END, FIRST_WORD, TokenVocabulary
from codwoe_kit.training.settings import ValidatedSettings

_CANDIDATES = 40
_BEAM = 8
_UNSEEN = 0.1
"""What a word pair counts as if train lacks it."""
_PAIRED = {*"()[]{}«»“”", "``", "''"}
"""Half of such a pair would only be noise."""


@dataclass(frozen=True)
class RewritingSettings(ValidatedSettings):
    length: float = 1.0
    """Of an answer, as a multiple of its neighbours' usual length."""
    sharpness: float = 10.0
    """How much more the nearer neighbours count."""
    retrieved: float = 0.35
    """The neighbours' share in a word's probability. The network has the rest."""
    rarity: float = 0.8
    """How much a long, rare word is preferred to a common one that is as likely."""
    pairs: float = 1.0
    """The gain of a word pair that the neighbours have."""
    fluency: float = 0.03
    """The weight of how much one word goes with the next, in all of train."""

    def __post_init__(self) -> None:
        self.require("retrieved", 0 <= self.retrieved <= 1, "from 0 to 1")
        for name in ("length", "sharpness", "rarity", "pairs", "fluency"):
            self.require(name, 0 <= getattr(self, name) <= 100, "from 0 to 100")


class Rewriter:
    """`END` stands both before a gloss and after it."""

    def __init__(self, vocabulary: TokenVocabulary, tokens: Rows, lengths: Rows) -> None:
        self.vocabulary, self.size = vocabulary, len(vocabulary)
        self.glosses = glosses = np.split(tokens, np.cumsum(lengths)[:-1])
        self.words = [np.array([*dict.fromkeys(gloss.tolist())], np.intp) for gloss in glosses]
        marked = np.append(np.insert(tokens, np.cumsum(lengths) - lengths, END), END)
        pairs = marked[:-1] * self.size + marked[1:]
        self.pairs = np.split(pairs, np.cumsum(lengths + 1)[:-1])
        self.known_pairs, self.pair_counts = np.unique(pairs, return_counts=True)
        self.counts = np.bincount(marked[:-1], minlength=self.size)
        self.frequencies = np.bincount(np.concatenate(self.words), minlength=self.size)
        self.rarities = self._rarities()
        self.log_lengths = np.log(lengths.clip(min=1))

    def gloss(self, row: int) -> str:
        return self.vocabulary.decode(self.glosses[row].tolist())

    def __call__(
        self, settings: RewritingSettings, shares: Vectors, neighbours: Rows, cosines: Vectors
    ) -> str:
        """From the network's share for each common word, and the nearest items of train."""
        weights = np.exp(settings.sharpness * (cosines - cosines.max()))
        weights /= weights.sum()
        words, word_weights = _weighted(self.words, neighbours, weights)
        chances = settings.retrieved * np.bincount(words, word_weights, self.size)
        usual_words = self.frequencies[: len(shares)].sum() / len(self.words)
        chances[: len(shares)] += (1 - settings.retrieved) * usual_words * shares
        possible = np.flatnonzero((chances > 0) & (self.rarities > 0))
        gains = chances[possible] * self.rarities[possible] ** settings.rarity
        best = (
            np.sort(np.argpartition(-gains, _CANDIDATES)[:_CANDIDATES])
            if len(gains) > _CANDIDATES
            else slice(None)
        )
        candidates = np.append(END, possible[best])
        steps = np.append(0, gains[best]) + settings.fluency * self._association(candidates)
        steps += settings.pairs * self._pair_chances(candidates, neighbours, weights)
        length = settings.length * np.exp(weights @ self.log_lengths[neighbours])
        path = _best_path(steps, min(max(1, round(length)), len(candidates) - 1))
        return self.vocabulary.decode(candidates[path].tolist())

    def _rarities(self) -> Floats:
        """Any match earns BLEU, and that of a long, rare word also tells glosses apart."""
        words = self.vocabulary.words
        letters = np.array([len(word) * word[0].isalpha() for word in words])
        rarity = np.log(len(self.glosses) / self.frequencies[FIRST_WORD:]) * np.sqrt(letters)
        usable = np.array([word not in _PAIRED for word in words])
        return np.append(np.zeros(FIRST_WORD), usable * (0.2 + rarity / 10))

    def _association(self, words: Rows) -> Floats:
        """Pointwise mutual information of each word with each next, smoothed against rare pairs."""
        pairs = words[:, None] * self.size + words
        places = np.searchsorted(self.known_pairs, pairs).clip(max=len(self.known_pairs) - 1)
        together = np.where(self.known_pairs[places] == pairs, self.pair_counts[places], 0)
        expected = np.outer(self.counts[words], self.counts[words] / self.counts.sum())
        association: Floats = np.log((together + _UNSEEN) / (expected + 1)).clip(max=3)
        return association

    def _pair_chances(self, words: Rows, neighbours: Rows, weights: Vectors) -> Floats:
        """BLEU gives nothing for how a gloss begins or ends, so pairs with `END` have none."""
        pairs, pair_weights = _weighted(self.pairs, neighbours, weights)
        places = np.zeros(self.size, np.intp)
        places[words] = np.arange(len(words))
        cells = places[pairs // self.size] * len(words) + places[pairs % self.size]
        chances = np.bincount(cells, pair_weights, len(words) ** 2).reshape(len(words), -1)
        chances[0], chances[:, 0] = 0, 0
        return chances.astype(np.float64)


def _weighted(parts: list[Rows], rows: Rows, weights: Vectors) -> tuple[Rows, Vectors]:
    chosen = [parts[row] for row in rows.tolist()]
    return np.concatenate(chosen), weights.repeat(list(map(len, chosen)))


def _best_path(steps: Floats, length: int) -> Rows:
    """By beam search: from candidate 0 back to it, through `length` different others."""
    paths, totals = np.zeros((1, 1), np.intp), np.zeros(1)
    for left in reversed(range(length)):
        ways = totals[:, None] + steps[paths[:, -1]] + (0 if left else steps[:, 0])
        np.put_along_axis(ways, paths, -np.inf, 1)
        best = np.argsort(-ways, axis=None, kind="stable")[:_BEAM]
        totals, (parents, words) = ways.flat[best], np.divmod(best, len(steps))
        paths = np.column_stack([paths[parents], words])
    return paths[0, 1:]
