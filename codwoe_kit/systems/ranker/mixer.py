"""Blends the estimates into the one vector that best trades rank for cosine, at any price.

Cosine wants the expected vector, which lies close to the targets' mean. Rank wants its offset from
that mean, with the wide axes turned down. For each gloss the mixer chooses a blend of the two.
"""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, pad

from codwoe_kit.systems.ranker.space import Space, smooth_rank

_WIDE_AXES = 24
_HIDDEN = 128
_FLOORS = (3.0, 0.5, 0.05)


class Mixer(nn.Module):
    """Its input is the estimates' offsets side by side, then the neighbours' closeness."""

    def __init__(self, space: Space, estimates: int, similarities: int) -> None:
        super().__init__()
        for name, value in vars(space).items():
            self.register_buffer(name, value, persistent=False)
        self.register_buffer("care", torch.zeros(()))
        self.rank_only = False
        """Whether to learn no other `cosine_weight` than 0."""
        self._sizes = [estimates * len(space.centre), similarities]
        self._wide = min(_WIDE_AXES, len(space.centre))
        self.body = nn.Sequential(
            nn.Linear(similarities + 2 * estimates + self._wide + 4, _HIDDEN),
            nn.GELU(),
            nn.Linear(_HIDDEN, _HIDDEN),
            nn.GELU(),
        )
        self._parts = [1, (len(_FLOORS) + 1) * (estimates + 1), self._wide, 1]
        self.choices = nn.Linear(_HIDDEN, sum(self._parts))
        nn.init.zeros_(self.choices.weight)
        nn.init.zeros_(self.choices.bias)

    @property
    def cosine_weight(self) -> Tensor:
        """How much cosine counts in a prediction: from 0, not at all, to 1, nearly alone."""
        return self.get_buffer("care")  # its name in stored models

    @property
    def space(self) -> Space:
        return Space(*map(self.get_buffer, ("axes", "variances", "centre", "length")))

    def forward(self, inputs: Tensor) -> Tensor:
        """In training: the direction on the space's axes, its length and a random weight."""
        weight = self.cosine_weight.expand(len(inputs))
        if self.training and not self.rank_only:
            weight = (torch.rand_like(weight) * 1.15 - 0.15).clamp(min=0)
        direction, length = self._blend(inputs, weight[:, None])
        if self.training:
            return torch.cat([direction, length, weight[:, None]], 1)
        return (direction * length * self.space.length) @ self.space.axes.T

    def loss(self, outputs: Tensor, vectors: Tensor) -> Tensor:
        direction, length, weight = outputs[:, :-2], outputs[:, -2], outputs[:, -1]
        targets = vectors @ self.space.axes / (self.space.length + 1e-12)
        units = normalize(targets)
        price = (6 * weight).expm1() / 25
        traded = smooth_rank(direction, units) - price * (direction * units).sum(1)
        misjudged = (length - (direction.detach() * targets).sum(1)).square()
        return (traded / (1 + price / 4) + misjudged).mean()

    def _blend(self, inputs: Tensor, weight: Tensor) -> tuple[Tensor, Tensor]:
        space = self.space
        flat, similarities = inputs.split(self._sizes, 1)
        offsets = flat.unflatten(1, (-1, len(space.centre)))
        count, mean, spread = offsets.shape[1], offsets.mean(1), space.variances.sqrt()
        described = [
            8 * (similarities - 0.4),
            ((offsets / spread).square().mean(2) + 1e-4).log() / 2 + 2,
            5 * offsets @ space.centre,
            3 * (mean / spread)[:, : self._wide],
            2 * torch.cat([weight, 2 * weight**2, (6 * weight).sin(), (6 * weight).cos()], 1),
        ]
        choices = self.choices(self.body(torch.cat(described, 1)))
        gate, changes, nudge, stretch = choices.split(self._parts, 1)

        filters = torch.stack([torch.ones_like(spread), *map(space.whitening, _FLOORS)])
        plain = torch.sigmoid(3 * gate + 6 * (weight - 0.6))
        start = torch.cat([plain, 0 * plain, 1 - plain, 0 * plain], 1)[..., None]
        changes = changes.unflatten(1, (len(filters), -1))
        of_offsets = (start + changes[..., :-1]) / count
        of_centre = pad(plain, (0, len(_FLOORS)))[..., None] + 0.03 * changes[..., -1:]
        blend = ((of_offsets @ offsets + of_centre * space.centre) * filters).sum(1)
        direction = normalize(blend + pad(0.02 * nudge, (0, len(spread) - self._wide)))
        # The length changes neither rank nor cosine, so it is the one with the least squared error.
        expected = (direction.detach() * (space.centre + mean)).sum(1, keepdim=True)
        return direction, (expected * stretch.exp()).clamp(min=0.01)
