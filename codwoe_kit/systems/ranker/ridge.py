"""Ridge regression from sums that are made once, for any penalty, weight and held-out fold."""

from collections.abc import Mapping

import torch
from torch import Tensor

FOLDS = 5


class Ridge:
    def __init__(
        self, inputs: Tensor, outputs: Mapping[str, Tensor], folds: Tensor, unusual: Tensor
    ) -> None:
        self._sums = {}
        for fold in range(FOLDS):
            for odd in (False, True):
                if (rows := (folds == fold) & (unusual == odd)).any():
                    x = inputs[rows]
                    products = {key: x.T @ each[rows] for key, each in outputs.items()}
                    self._sums[fold, odd] = x.T @ x, products

    def solve(self, target: str, penalty: float, weight: float, without: int = -1) -> Tensor:
        """The unusual rows count for `weight`, and the fold `without` for nothing."""
        first, products = next(iter(self._sums.values()))
        gram, moments = penalty * torch.eye(len(first)), torch.zeros_like(products[target])
        for (fold, odd), (square, products) in self._sums.items():
            if fold != without:
                gram.add_(square, alpha=weight if odd else 1)
                moments.add_(products[target], alpha=weight if odd else 1)
        return torch.cholesky_solve(moments, torch.linalg.cholesky(gram))
