"""A re-implementation of the organisers' baseline: one small transformer for each target."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch

from codwoe_kit.files.items.columns import Vectors
from codwoe_kit.files.items.entries import Entries
from codwoe_kit.launch import is_main_process
from codwoe_kit.systems import Predictor
from codwoe_kit.systems.parts.evaluation import on_dev
from codwoe_kit.systems.parts.settings import NetworkSettings
from codwoe_kit.systems.parts.token_vocabulary import TokenVocabulary, load_token_vocabulary
from codwoe_kit.systems.parts.transformer_network import Network, boosting_embeddings
from codwoe_kit.training.batching import Inputs
from codwoe_kit.training.checkpoints import Progress, Tensors
from codwoe_kit.training.hardware import pick_device
from codwoe_kit.training.loop import Examples, fit, predict_each
from codwoe_kit.training.network_files import restore_network, train_network


@dataclass(frozen=True)
class Settings(NetworkSettings):
    layers: int = 4
    heads: int = 4
    dropout: float = 0.3
    fold: bool = False
    min_count: int = 1
    embedding_boost: float = 1.0
    """The word embeddings' learning rate, as a multiple of the other weights'."""
    start_simple: bool = False
    start_from: str = ""
    """A trained model whose weights and vocabulary to begin with."""

    FILES = ("start_from",)
    READS_GLOSSES_ONLY = True

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_positive("layers", "heads", "min_count", "embedding_boost")
        self.require("dropout", 0 <= self.dropout <= 0.99, "from 0 to 0.99")


def train(train: Entries, dev: Entries | None, settings: Settings, folder: Path) -> None:
    known = TokenVocabulary([], settings.fold)
    if settings.start_from:
        known = load_token_vocabulary(Path(settings.start_from))
    vocabulary = known.extended(train.glosses, settings.min_count)
    inputs = vocabulary.encode(train.glosses, settings.max_tokens)
    dev_inputs = vocabulary.encode(dev.glosses if dev else [], settings.max_tokens)

    def learn(target: str, checkpoint: Path) -> Progress:
        network = _untrained(vocabulary, inputs, train.vectors[target], target, settings)
        progress = fit(
            network,
            Examples(inputs, {target: train.vectors[target]}),
            on_dev(dev_inputs, {target: dev.vectors[target]}) if dev else None,
            settings,
            checkpoint=checkpoint,
            label=target,
            groups=boosting_embeddings(network, settings.learning_rate * settings.embedding_boost),
        )
        if is_main_process():
            vocabulary.save(folder)
        return progress

    for target in train.vectors:
        train_network(folder, target, settings.device, partial(learn, target))


def load(folder: Path, settings: Settings, dimensions: Mapping[str, int]) -> Predictor:
    vocabulary = load_token_vocabulary(folder)
    networks = {}
    for target, dimension in dimensions.items():
        network = _network(vocabulary, dimension, settings)
        restore_network(network, folder, target)
        networks[target] = network.to(pick_device(settings.device))
    return lambda glosses: predict_each(
        networks, vocabulary.encode(glosses, settings.max_tokens), dimensions
    )


def _network(vocabulary: TokenVocabulary, dimension: int, settings: Settings) -> Network:
    return Network(
        len(vocabulary),
        dimension,
        layers=settings.layers,
        heads=settings.heads,
        dropout=settings.dropout,
        length=settings.max_tokens,
    )


def _untrained(
    vocabulary: TokenVocabulary, inputs: Inputs, vectors: Vectors, target: str, settings: Settings
) -> Network:
    torch.manual_seed(settings.seed)
    network = _network(vocabulary, vectors.shape[1], settings)

    def add_new_words(weights: Tensors) -> None:
        old = weights["embedding.weight"]
        weights["embedding.weight"] = torch.cat([old, network.embedding.weight[len(old) :]])

    if settings.start_from:
        restore_network(network, Path(settings.start_from), target, add_new_words)
    elif settings.start_simple:
        network.start_simple(torch.tensor(vectors), inputs.lengths.mean())
    return network
