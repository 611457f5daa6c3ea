"""The last layer of a network that predicts every target, and the loss that goes with it."""

from collections.abc import Callable, Mapping

import torch
from torch import Tensor, nn

from codwoe_kit.files.items.columns import Vectors

Weigh = Callable[[Tensor, Tensor], Tensor]
"""From a batch's predictions and targets to a weight for each item."""


class Output(nn.Module):
    """A linear layer that starts at the targets' mean and counts in units of their spread.

    One learning rate then suits targets of any scale, and no target outweighs another.
    """

    centre: Tensor
    spread: Tensor

    def __init__(self, width: int, dimensions: Mapping[str, int]) -> None:
        super().__init__()
        total = sum(dimensions.values())
        self.linear = nn.Linear(width, total)
        nn.init.zeros_(self.linear.weight)
        nn.init.zeros_(self.linear.bias)
        self.register_buffer("centre", torch.zeros(total))
        self.register_buffer("spread", torch.ones(total))
        self._sizes = list(dimensions.values())

    def start(self, targets: Mapping[str, Vectors]) -> None:
        parts = self.centre.split(self._sizes), self.spread.split(self._sizes), targets.values()
        for centre, spread, vectors in zip(*parts, strict=True):
            centre.copy_(torch.from_numpy(vectors.mean(0)))
            spread.fill_(vectors.var(0).mean() ** 0.5 or 1.0)

    def forward(self, features: Tensor) -> Tensor:
        vectors: Tensor = self.centre + self.spread * self.linear(features).float()
        return vectors

    def loss(self, predicted: Tensor, targets: Tensor, weigh: Weigh | None = None) -> Tensor:
        """The mean over the targets of MSE as a share of the target's variance."""
        errors = ((predicted - targets) / self.spread).square()
        if weigh:
            errors = errors * weigh(predicted, targets)[:, None]
        return torch.stack([error.mean() for error in errors.split(self._sizes, 1)]).mean()
