"""A re-implementation of Kuo, Engin and Cheng's two decoders on BERT, from definition to vector."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, normalize

from codwoe_kit.files.items.entries import Entries
from codwoe_kit.systems import Predictor
from codwoe_kit.systems.parts.encoders import EncoderSettings
from codwoe_kit.systems.parts.fine_tuning import Pooling, fine_tune, load_fine_tuned

_PART = "network"
_NARROW = 128
_LSTM_WIDTH = 256
_WORST_RANK = 100


@dataclass(frozen=True)
class Settings(EncoderSettings):
    decoder: str = "linear"
    """Or "lstm"."""
    rank_weighted: bool = False
    """Weigh each item's error by its word's rank, so that words already found count little."""
    freeze_after: int = 0
    """Train only the decoder after this many epochs; 0 never freezes the encoder."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_one_of("decoder", ("linear", "lstm"))
        self.require("freeze_after", self.freeze_after >= 0, "0 or more")


class _Linear(nn.Module):
    """Two layers narrow each token's state, and a third reads all positions side by side."""

    def __init__(self, width: int, max_tokens: int) -> None:
        super().__init__()
        self.narrow = nn.Sequential(
            *(nn.Linear(width, 2 * _NARROW), nn.ReLU(), nn.LayerNorm(2 * _NARROW)),
            *(nn.Linear(2 * _NARROW, _NARROW), nn.ReLU(), nn.LayerNorm(_NARROW)),
        )
        self.flat = nn.Linear(max_tokens * _NARROW, width)
        self.finish = nn.Sequential(nn.ReLU(), nn.LayerNorm(width))

    def forward(self, outputs: Any, present: Tensor) -> Tensor:
        # Padding counts as zeros, so the weights beyond the batch's length can be left out.
        flat = (self.narrow(outputs[0]) * present[..., None]).flatten(1)
        read: Tensor = self.finish(
            linear(flat, self.flat.weight[:, : flat.shape[1]], self.flat.bias)
        )
        return read


class _Lstm(nn.Module):
    """The state after each gloss's last token."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(width, _LSTM_WIDTH, num_layers=4, dropout=0.1, batch_first=True)
        for name, weights in self.lstm.named_parameters():
            if name.startswith("weight_ih"):  # at torch's scale, little gets through four layers
                nn.init.normal_(
                    weights, std=(3 if name[-1] != "0" else 1) / weights.shape[1] ** 0.5
                )
        self.finish = nn.Sequential(nn.LayerNorm(_LSTM_WIDTH), nn.Linear(_LSTM_WIDTH, width))

    def forward(self, outputs: Any, present: Tensor) -> Tensor:
        with torch.autocast(present.device.type, enabled=False):  # not all hardware has it
            states = self.lstm(outputs[0].float())[0]
        read: Tensor = self.finish(states[torch.arange(len(states)), present.sum(1) - 1])
        return read


def train(train: Entries, dev: Entries | None, settings: Settings, folder: Path) -> None:
    weigh = None
    if settings.rank_weighted:
        known = [torch.tensor(each).float().unique(dim=0) for each in train.vectors.values()]
        weigh = partial(rank_weights, known=[normalize(each) for each in known])
    fine_tune(
        _PART, settings.encoder, _decoder(settings), train, dev, settings, folder,
        weigh=weigh, freeze_after=settings.freeze_after,
    )  # fmt: skip


def load(folder: Path, settings: Settings, dimensions: Mapping[str, int]) -> Predictor:
    return load_fine_tuned(_PART, _decoder(settings), folder, settings, dimensions)


@torch.no_grad()
def rank_weights(predicted: Tensor, targets: Tensor, known: list[Tensor]) -> Tensor:
    """min(rank, 100) / 100, with ranks from 1 among the `known` unit vectors of each target."""
    sizes, weights = [each.shape[1] for each in known], []
    parts = predicted.split(sizes, 1), targets.split(sizes, 1)
    for n, (guesses, own) in enumerate(zip(*parts, strict=True)):
        known[n], guesses = known[n].to(guesses.device), normalize(guesses)
        with torch.autocast(guesses.device.type, enabled=False):
            nearer = guesses @ known[n].T > (guesses * normalize(own)).sum(1, keepdim=True) + 1e-5
        weights.append((1 + nearer.sum(1)).clamp(max=_WORST_RANK) / _WORST_RANK)
    return torch.stack(weights).mean(0)


def _decoder(settings: Settings) -> Pooling:
    return _Lstm if settings.decoder == "lstm" else partial(_Linear, max_tokens=settings.max_tokens)
