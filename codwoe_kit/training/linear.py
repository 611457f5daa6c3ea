"""A linear layer that trains quickly on the CPU in float32."""

import torch
from torch import Tensor, nn

from codwoe_kit.training.inference import has_wide_onednn


class Linear(nn.Linear):
    """As a 1x1 convolution, which torch gives to oneDNN in both directions, and not to MKL."""

    def forward(self, x: Tensor) -> Tensor:
        if not (self.training and x.is_cpu and has_wide_onednn()) or torch.is_autocast_enabled(
            "cpu"
        ):
            return super().forward(x)
        image = x.reshape(1, -1, 1, self.in_features).permute(0, 3, 1, 2)
        output = nn.functional.conv2d(image, self.weight[:, :, None, None], self.bias)
        return output.permute(0, 2, 3, 1).reshape(*x.shape[:-1], self.out_features)
