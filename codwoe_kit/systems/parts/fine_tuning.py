"""Fine-tunes a pretrained encoder under a head, and opens the result."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from codwoe_kit.files.items.entries import Entries
from codwoe_kit.launch import is_main_process
from codwoe_kit.systems import Predictor
from codwoe_kit.systems.parts.encoders import Encoder
from codwoe_kit.systems.parts.evaluation import on_dev
from codwoe_kit.systems.parts.heads import Output, Weigh
from codwoe_kit.systems.parts.settings import NetworkSettings
from codwoe_kit.training.batching import Inputs
from codwoe_kit.training.checkpoints import Progress
from codwoe_kit.training.dropout import Dropout
from codwoe_kit.training.hardware import pick_device
from codwoe_kit.training.loop import Examples, fit, predict
from codwoe_kit.training.network_files import restore_network, train_network

Pooling = Callable[[int], nn.Module]
"""From the encoder's width to a module that makes one vector of `Encoder`'s two results."""
Augment = Callable[[Sequence[str], np.random.Generator], Sequence[str]]


class _Head(nn.Module):
    def __init__(self, width: int, pooling: Pooling, dimensions: Mapping[str, int]) -> None:
        super().__init__()
        self.pooling = pooling(width)
        self.output = Output(width, dimensions)


class _Network(nn.Module):
    def __init__(self, encoder: Encoder, pooling: Pooling, dimensions: Mapping[str, int]) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = _Head(encoder.width, pooling, dimensions)
        self.frozen = False

    def forward(self, tokens: Tensor) -> Tensor:
        with torch.set_grad_enabled(torch.is_grad_enabled() and not self.frozen):
            encoded = self.encoder(tokens)
        vectors: Tensor = self.head.output(self.head.pooling(*encoded))
        return vectors


def fine_tune(
    name: str,
    encoder_name: str,
    pooling: Pooling,
    train: Entries,
    dev: Entries | None,
    settings: NetworkSettings,
    folder: Path,
    augment: Augment | None = None,
    *,
    weigh: Weigh | None = None,
    freeze_after: int = 0,
) -> None:
    """Train the part `name` of the model in `folder`, unless it is finished."""

    def learn(checkpoint: Path) -> Progress:
        torch.manual_seed(settings.seed)
        encoder = Encoder(encoder_name, settings.max_tokens)
        network = _Network(encoder, pooling, train.dimensions)
        network.head.output.start(train.vectors)
        quicken_dropout(encoder)
        inputs = encoder.tokenize(train.glosses)

        def vary(random: np.random.Generator) -> Inputs:
            return encoder.tokenize(augment(train.glosses, random)) if augment else inputs

        def freeze(epoch: int) -> None:
            if 0 < freeze_after <= epoch:
                network.frozen = True
                encoder.zero_grad(set_to_none=True)  # the optimiser then passes over them

        with _training_only(encoder.model, inputs.distinct() - 1):
            progress = fit(
                network,
                Examples(inputs, train.vectors, vary),
                on_dev(encoder.tokenize(dev.glosses), dev.vectors) if dev else None,
                settings,
                checkpoint=checkpoint,
                label=f"{name} ({Path(encoder_name).name})",
                loss=partial(network.head.output.loss, weigh=weigh),
                before_epoch=freeze,
            )
        if is_main_process():
            encoder.save(folder / f"{name}.encoder")
        progress.best = network.head.state_dict()
        return progress

    train_network(folder, name, settings.device, learn)


def load_fine_tuned(
    name: str,
    pooling: Pooling,
    folder: Path,
    settings: NetworkSettings,
    dimensions: Mapping[str, int],
) -> Predictor:
    encoder = Encoder(str((folder / f"{name}.encoder").resolve()), settings.max_tokens)
    network = _Network(encoder, pooling, dimensions)
    restore_network(network.head, folder, name)
    network.to(pick_device(settings.device))
    return lambda glosses: predict(network, encoder.tokenize(glosses), dimensions)


class _SomeRows(nn.Module):
    """An embedding table of which only some rows are weights."""

    table: Tensor
    slots: Tensor

    def __init__(self, table: Tensor, tokens: Tensor) -> None:
        super().__init__()
        self.rows = nn.Parameter(table[tokens])
        slots = torch.full((len(table),), -1).index_copy(0, tokens, torch.arange(len(tokens)))
        self.register_buffer("table", table, persistent=False)
        self.register_buffer("slots", slots, persistent=False)

    def forward(self, tokens: Tensor) -> Tensor:
        slots = self.slots[tokens]
        trained = nn.functional.embedding(slots.clamp(min=0), self.rows)
        return torch.where(slots[..., None] >= 0, trained, self.table[tokens])


@contextmanager
def _training_only(model: Any, tokens: Tensor) -> Iterator[None]:
    """Train only the embeddings of `tokens`.

    The others get no gradient, yet in a multilingual encoder they are most of the weights that
    each step would update and each checkpoint would hold.
    """
    embedding = model.get_input_embeddings()
    if type(embedding) is not nn.Embedding or model.config.is_encoder_decoder:
        yield
        return
    some = _SomeRows(embedding.weight.detach(), tokens)
    model.set_input_embeddings(some)
    yield
    embedding.weight.detach()[tokens] = some.rows.detach().cpu()
    model.set_input_embeddings(embedding)


def quicken_dropout(network: nn.Module) -> None:
    for name, module in list(network.named_modules()):
        if isinstance(module, nn.Dropout):
            network.set_submodule(name, Dropout(module.p))
