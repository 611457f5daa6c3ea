"""The organisers' architecture: a transformer encoder, a masked sum, a ReLU and a linear layer."""

import math
from typing import Any

import torch
from torch import Tensor, nn

from codwoe_kit.training.batching import PADDING
from codwoe_kit.training.dropout import Dropout
from codwoe_kit.training.linear import Linear


class Layer(nn.Module):
    """`nn.TransformerEncoderLayer`, written out so that it can use our dropout."""

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.attention_in = Linear(width, 3 * width)
        self.attention_out = Linear(width, width)
        self.attention_norm = nn.LayerNorm(width)
        self.widen = Linear(width, 2 * width)
        self.narrow = Linear(2 * width, width)
        self.output_norm = nn.LayerNorm(width)
        self.dropout = Dropout(dropout)

    def forward(self, x: Tensor, mask: Tensor, past: list[Tensor] | None = None) -> Tensor:
        """`past` holds the keys and values of earlier positions, and gains those of these."""
        x = self.attention_norm(x + self.dropout(self.attention_out(self.attend(x, mask, past))))
        hidden = self.dropout(self.widen(x).relu())
        output: Tensor = self.output_norm(x + self.dropout(self.narrow(hidden)))
        return output

    def attend(self, x: Tensor, mask: Tensor, past: list[Tensor] | None) -> Tensor:
        projected = self.attention_in(x).unflatten(2, (3, self.heads, -1))
        query, key, value = (part.transpose(1, 2) for part in projected.unbind(2))
        if past:
            key, value = (torch.cat(pair, 2) for pair in zip(past, (key, value), strict=True))
        if past is not None:
            past[:] = key, value
        logits = query @ key.transpose(2, 3) / math.sqrt(key.shape[3]) + mask
        mixed: Tensor = self.dropout(logits.softmax(3)) @ value
        return mixed.transpose(1, 2).flatten(2)


class Network(nn.Module):
    positions: Tensor
    centre: Tensor
    spread: Tensor

    def __init__(
        self, words: int, dimension: int, *, layers: int, heads: int, dropout: float, length: int
    ) -> None:
        super().__init__()
        width = math.ceil(dimension / heads) * heads
        self.embedding = nn.Embedding(words, width)
        self.register_buffer("positions", sinusoids(length, width), persistent=False)
        self.layers = nn.ModuleList(Layer(width, heads, dropout) for _ in range(layers))
        self.dropout = Dropout(dropout)
        self.output = nn.Linear(width, dimension)
        self.register_buffer("centre", torch.zeros(dimension))
        self.register_buffer("spread", torch.ones(()))
        initialise(self)

    @torch.no_grad()
    def start_simple(self, targets: Tensor, mean_tokens: float) -> None:
        """Begin as a bag of words around the targets' mean, which learns from the first step.

        Each layer starts as the identity. `centre` and `spread` only reparametrise the last
        linear layer, so that one learning rate suits targets of any scale and sums of any length.
        """
        self.centre.copy_(targets.mean(0))
        self.spread.copy_(1.8 / mean_tokens * (targets - self.centre).std(correction=0))
        nn.init.orthogonal_(self.output.weight)
        for name, parameter in self.layers.named_parameters():
            if name.endswith(("attention_out.weight", "narrow.weight")):
                parameter.zero_()

    def forward(self, tokens: Tensor) -> Tensor:
        padding = tokens == PADDING
        # Adding a few rows to a standing gradient is cheaper than making a whole new one.
        self.embedding.sparse = tokens.is_cpu and self.embedding.weight.grad is not None
        x = self.dropout(self.embedding(tokens) + self.positions[: tokens.shape[1]])
        mask = torch.zeros_like(padding, dtype=x.dtype).masked_fill(padding, -math.inf)
        for layer in self.layers:
            x = layer(x, mask[:, None, None, :])
        summed = (self.dropout(x) * ~padding[:, :, None]).sum(1)
        vectors: Tensor = self.centre + self.spread * self.output(summed.relu()).float()
        return vectors


def boosting_embeddings(network: nn.Module, rate: float) -> list[dict[str, Any]]:
    """The optimiser's parameter groups, with a learning rate of their own for the words."""
    others = dict(network.named_parameters())
    words = others.pop("embedding.weight")
    return [{"params": list(others.values())}, {"params": [words], "lr": rate}]


def initialise(network: nn.Module) -> None:
    for name, parameter in network.named_parameters():
        if parameter.dim() > 1:
            nn.init.xavier_uniform_(parameter)
        elif name.endswith("bias"):
            nn.init.zeros_(parameter)


def sinusoids(length: int, width: int) -> Tensor:
    columns = torch.arange(width)
    angles = torch.arange(length)[:, None] / 10_000 ** (columns // 2 * 2 / width)
    return torch.where(columns % 2 == 0, angles.sin(), angles.cos())
