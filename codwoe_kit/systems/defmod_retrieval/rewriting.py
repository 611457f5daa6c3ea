"""Strings the words that a gloss probably has into one short gloss."""

from dataclasses import dataclass

import numpy as np

from codwoe_kit.files.items.columns import Vectors
from codwoe_kit.scoring.ranking import Floats, Rows
from codwoe_kit.systems.parts.token_vocabulary import END, FIRST_WORD, TokenVocabulary
from codwoe_kit.training.settings import ValidatedSettings

_CANDIDATES = 40
_BEAM = 8
_PAIRED = {*"()[]{}«»“”", "``", "''"}
"""Half of such a pair would only be noise."""


@dataclass(frozen=True)
class RewritingSettings(ValidatedSettings):
    length: int = 0
    """Tokens in each answer; 0 takes the median of train."""
    sharpness: float = 10.0
    """How much more the nearer neighbours count."""
    retrieved: float = 0.35
    """The neighbours' share in a word's probability. The network has the rest."""
    rarity: float = 0.13
    """What a long, rare word gains over a common one that is as likely."""
    pairs: float = 1.5
    """The gain of a word pair that the neighbours have."""
    fluency: float = 0.03
    """The weight of how much one word goes with the next, in all of train."""

    def __post_init__(self) -> None:
        self.require("length", 0 <= self.length <= _CANDIDATES, f"from 0 to {_CANDIDATES}")
        self.require("retrieved", 0 <= self.retrieved <= 1, "from 0 to 1")
        for name in ("sharpness", "rarity", "pairs", "fluency"):
            self.require(name, 0 <= getattr(self, name) <= 1000, "from 0 to 1000")


class Rewriter:
    """`END` stands both before a gloss and after it."""

    def __init__(
        self, vocabulary: TokenVocabulary, tokens: Rows, lengths: Rows, settings: RewritingSettings
    ) -> None:
        self.vocabulary, self.settings, self.size = vocabulary, settings, len(vocabulary)
        glosses = np.split(tokens, np.cumsum(lengths)[:-1])
        self.words = [np.array([*dict.fromkeys(gloss.tolist())], np.intp) for gloss in glosses]
        marked = np.append(np.insert(tokens, np.cumsum(lengths) - lengths, END), END)
        pairs = marked[:-1] * self.size + marked[1:]
        self.pairs = np.split(pairs, np.cumsum(lengths + 1)[:-1])
        self.known_pairs, self.pair_counts = np.unique(pairs, return_counts=True)
        self.counts = np.bincount(marked[:-1], minlength=self.size)
        self.followers = np.bincount(self.known_pairs // self.size, minlength=self.size) + 1
        self.frequencies = np.bincount(np.concatenate(self.words), minlength=self.size)
        self.gains = self._gains(len(glosses))
        self.length = settings.length or int(np.clip(np.median(lengths), 1, _CANDIDATES))

    def __call__(self, shares: Vectors, neighbours: Rows, cosines: Vectors) -> str:
        """From the network's share for each common word, and the nearest items of train."""
        settings = self.settings
        weights = np.exp(settings.sharpness * (cosines - cosines.max()))
        weights /= weights.sum()
        words, word_weights = _weighted(self.words, neighbours, weights)
        chances = settings.retrieved * np.bincount(words, word_weights, self.size)
        usual_words = self.frequencies[: len(shares)].sum() / len(self.words)
        chances[: len(shares)] += (1 - settings.retrieved) * usual_words * shares
        gains = chances * self.gains
        possible = np.flatnonzero(gains > 0)
        if len(possible) > _CANDIDATES:
            possible = possible[np.argpartition(-gains[possible], _CANDIDATES)[:_CANDIDATES]]
        candidates = np.append(END, np.sort(possible))
        steps = gains[candidates] + settings.fluency * self._association(candidates)
        steps += settings.pairs * self._pair_chances(candidates, neighbours, weights)
        path = _best_path(steps, min(self.length, len(possible)))
        return self.vocabulary.decode(candidates[path].tolist())

    def _gains(self, glosses: int) -> Floats:
        """Any match earns BLEU, and that of a long, rare word also tells glosses apart."""
        words = self.vocabulary.words
        letters = np.array([len(word) * word[0].isalpha() for word in words])
        rarity = np.log(glosses / self.frequencies[FIRST_WORD:]) * np.sqrt(letters)
        usable = np.array([word not in _PAIRED for word in words])
        return np.append(np.zeros(FIRST_WORD), usable * (1 + self.settings.rarity * rarity))

    def _association(self, words: Rows) -> Floats:
        """Pointwise mutual information of each word with each next, smoothed as by Witten-Bell."""
        pairs = words[:, None] * self.size + words
        places = np.searchsorted(self.known_pairs, pairs).clip(max=len(self.known_pairs) - 1)
        together = np.where(self.known_pairs[places] == pairs, self.pair_counts[places], 0)
        usual, followers = self.counts[words] / self.counts.sum(), self.followers[words, None]
        after = (together + followers * usual) / (self.counts[words, None] + followers)
        association: Floats = np.log(after / usual).clip(max=3)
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
