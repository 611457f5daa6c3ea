"""A target's directions along their principal axes, where rank is easiest to reason about."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import normalize


@dataclass(frozen=True, eq=False)
class Space:
    axes: Tensor
    """One in each column, the widest first."""
    variances: Tensor
    centre: Tensor
    """The mean unit vector, on those axes."""
    length: Tensor
    """The mean length of the vectors themselves."""

    def offsets(self, vectors: Tensor) -> Tensor:
        """Where their unit vectors lie from the centre."""
        return normalize(vectors) @ self.axes - self.centre

    def whitening(self, floor: float) -> Tensor:
        """Weights that even out the axes; `floor` times the mean variance is added to each."""
        mean = self.variances.mean()
        return (1 + floor) * mean / (self.variances + floor * mean)


def find_space(vectors: Tensor) -> Space:
    units = normalize(vectors).double()
    centred = units - units.mean(0)
    variances, axes = torch.linalg.eigh(centred.T @ centred / len(units))
    variances, axes = variances.flip(0), axes.flip(1)
    least = 1e-4 * variances.mean() + 1e-12
    parts = axes, variances.clamp(min=least), units.mean(0) @ axes, vectors.norm(dim=1).mean()
    return Space(*(part.float() for part in parts))


def smooth_rank(directions: Tensor, units: Tensor, softness: float = 0.25) -> Tensor:
    """For each direction, about the share of `units` that are nearer to it than its own is.

    Differences count in units of their spread, so that none can be shrunk out of sight.
    """
    cosines = directions @ units.T
    spread = (cosines.var(1, correction=0, keepdim=True) + 1e-12).sqrt()
    return ((cosines - cosines.diagonal()[:, None]) / (softness * spread)).sigmoid().mean(1)
