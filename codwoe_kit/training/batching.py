"""Groups items of like length, so that batches hold almost no padding."""

from collections.abc import Sequence
from itertools import chain
from typing import Protocol

import numpy as np
import torch

from codwoe_kit.files.items.columns import Vectors
from codwoe_kit.scoring.ranking import Rows

PADDING = 0


class Inputs(Protocol):
    """What a network is fed: one item for each gloss."""

    lengths: Rows

    def batch(self, rows: Rows) -> torch.Tensor: ...


class TokenInputs:
    """Sequences of token numbers, padded on the right."""

    def __init__(self, sequences: Sequence[Sequence[int]]) -> None:
        self.lengths = np.array([len(sequence) for sequence in sequences], np.intp)
        self._starts = np.cumsum(self.lengths) - self.lengths
        self._tokens = np.fromiter(chain.from_iterable(sequences), np.int64)

    def distinct(self) -> torch.Tensor:
        return torch.from_numpy(np.unique(self._tokens))

    def counts(self, words: int) -> torch.Tensor:
        return torch.from_numpy(np.bincount(self._tokens, minlength=words))

    def batch(self, rows: Rows) -> torch.Tensor:
        lengths = self.lengths[rows, None]
        steps = np.arange(lengths.max())
        tokens = self._tokens.take(self._starts[rows, None] + steps, mode="clip")
        return torch.from_numpy(np.where(steps < lengths, tokens, PADDING))


class FeatureInputs:
    """One ready vector for each gloss."""

    def __init__(self, features: Vectors) -> None:
        self.lengths = np.ones(len(features), np.intp)
        self._features = torch.as_tensor(features, dtype=torch.float32)

    def batch(self, rows: Rows) -> torch.Tensor:
        return self._features[rows]


def sorted_batches(
    lengths: Rows, tokens: int, random: np.random.Generator | None = None, items: int = 0
) -> list[Rows]:
    """Batches of at most `tokens` positions, padding included; a longer item goes alone.

    With `items`, none holds more than that many. With `random`, items of one length are mixed
    and the batches come in any order.
    """
    order = np.arange(len(lengths)) if random is None else random.permutation(len(lengths))
    order = order[np.argsort(-lengths[order], kind="stable")]
    batches, start = [], 0
    while start < len(order):
        size = max(1, min(items or tokens, tokens // int(lengths[order[start]])))
        batches.append(order[start : start + size])
        start += size
    return batches if random is None else [batches[i] for i in random.permutation(len(batches))]
