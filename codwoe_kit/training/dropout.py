"""A dropout that is quick on the CPU."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class Dropout(nn.Dropout):
    """Dropout that, on the CPU, cuts four 16-bit draws from each random number.

    Drawing one number for each activation, as torch does, takes four times as many.
    """

    def forward(self, x: Tensor) -> Tensor:
        if not self.training or not self.p or x.device.type != "cpu":
            return functional.dropout(x, self.p, self.training)
        bits = torch.empty(-(-x.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
        draws = bits.view(torch.int16)[: x.numel()].view(x.shape)
        cut = round(self.p * 2**16) - 2**15
        return x * draws.clamp_(cut - 1, cut).sub_(cut - 1).to(x.dtype).mul_(1 / (1 - self.p))
