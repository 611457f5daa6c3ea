"""A re-implementation of Qamosy's system: frozen SBERT vectors and a "semi-decoder" on top."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

import torch
from torch import nn

from codwoe_kit.files.items.entries import Entries
from codwoe_kit.files.output.build_cache import CACHE, BuildCache
from codwoe_kit.launch import is_main_process
from codwoe_kit.systems import Predictor
from codwoe_kit.systems.parts.encoders import EncoderSettings
from codwoe_kit.systems.parts.evaluation import on_dev
from codwoe_kit.systems.parts.heads import Output
from codwoe_kit.systems.parts.sentence_encoder import SentenceEncoder
from codwoe_kit.training.batching import FeatureInputs
from codwoe_kit.training.checkpoints import Progress
from codwoe_kit.training.dropout import Dropout
from codwoe_kit.training.hardware import pick_device, processes
from codwoe_kit.training.loop import Examples, fit, predict_each
from codwoe_kit.training.network_files import restore_network, train_network, weights_path

_ENCODER = "encoder"


@dataclass(frozen=True)
class Settings(EncoderSettings):
    widths: tuple[int, ...] = (4096, 2048, 1024, 512)
    dropout: float = 0.2

    READS_GLOSSES_ONLY = True

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("widths", all(0 < w <= 2**14 for w in self.widths), "from 1 to 16384")
        self.require("dropout", 0 <= self.dropout <= 0.99, "from 0 to 0.99")


def train(train: Entries, dev: Entries | None, settings: Settings, folder: Path) -> None:
    def learn(target: str, checkpoint: Path) -> Progress:
        torch.manual_seed(settings.seed)
        network, output = _semi_decoder(features.shape[1], target, train.dimensions, settings)
        examples = Examples(FeatureInputs(features[: len(train)]), {target: train.vectors[target]})
        dev_inputs = FeatureInputs(features[len(train) :])
        held_out = on_dev(dev_inputs, {target: dev.vectors[target]}) if dev else None
        output.start(examples.vectors)
        return fit(
            network, examples, held_out, settings, checkpoint=checkpoint, label=target,
            loss=output.loss,
        )  # fmt: skip

    cache = BuildCache(folder / CACHE)
    if not all(weights_path(folder, target).exists() for target in train.vectors):
        encoder = SentenceEncoder(settings.encoder, settings.max_tokens, settings.device)
        glosses = [*train.glosses, *(dev.glosses if dev else ())]
        with processes(settings.device).main_process_first():
            features = cache.encoded(lambda some: encoder(some).numpy(), glosses)
        if is_main_process():
            encoder.save(folder / _ENCODER)
    for target in train.vectors:
        train_network(folder, target, settings.device, partial(learn, target))
    cache.remove()


def load(folder: Path, settings: Settings, dimensions: Mapping[str, int]) -> Predictor:
    saved = str((folder / _ENCODER).resolve())
    encoder = SentenceEncoder(saved, settings.max_tokens, settings.device)
    width = encoder([""]).shape[1]
    networks = {}
    for target in dimensions:
        network, _ = _semi_decoder(width, target, dimensions, settings)
        restore_network(network, folder, target)
        networks[target] = network.to(pick_device(settings.device))
    return lambda glosses: predict_each(
        networks, FeatureInputs(encoder(glosses).numpy()), dimensions
    )


def _semi_decoder(
    width: int, target: str, dimensions: Mapping[str, int], settings: Settings
) -> tuple[nn.Module, Output]:
    widths = [width, *settings.widths]
    hidden = [
        module
        for sizes in pairwise(widths)
        for module in (nn.Linear(*sizes), nn.GELU(), Dropout(settings.dropout))
    ]
    output = Output(widths[-1], {target: dimensions[target]})
    return nn.Sequential(nn.LayerNorm(width), *hidden, output), output
