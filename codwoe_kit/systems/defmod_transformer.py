"""A re-implementation of CODWOE's definition-modelling baseline."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from codwoe_kit.errors import InputError, listed, quoted
from codwoe_kit.files import limits
from codwoe_kit.files.items.columns import Matrices, Vectors
from codwoe_kit.files.items.entries import Entries
from codwoe_kit.launch import is_main_process
from codwoe_kit.scoring.metrics import Metric
from codwoe_kit.scoring.results import Result
from codwoe_kit.systems import Predictor
from codwoe_kit.systems.parts.gloss_decoder import GlossDecoder
from codwoe_kit.systems.parts.settings import SystemSettings, Values
from codwoe_kit.systems.parts.token_vocabulary import TokenVocabulary, load_token_vocabulary
from codwoe_kit.systems.parts.transformer_network import boosting_embeddings
from codwoe_kit.tracks.definitions import GLOSS
from codwoe_kit.training.batching import Inputs, sorted_batches
from codwoe_kit.training.checkpoints import Progress
from codwoe_kit.training.hardware import pick_device
from codwoe_kit.training.inference import predicting
from codwoe_kit.training.loop import Evaluation, Examples, fit
from codwoe_kit.training.network_files import restore_network, train_network
from codwoe_kit.training.settings import LoopSettings

_CROSS_ENTROPY = Metric("xent", "cross-entropy", True, "The mean loss of a gloss's tokens")
_LOGITS = {"cpu": 2**23, "cuda": 2**27}
"""The most that a batch computes at once outside training."""
_DECODED = {"cpu": 512, "cuda": 2048}
"""The most glosses written at once. Each keeps up to 2 MB of keys and values."""


@dataclass(frozen=True)
class Settings(LoopSettings, SystemSettings):
    source: str = ""
    """The vectors that it reads. By default sgns, or else the first."""
    width: int = 256
    layers: int = 4
    heads: int = 4
    dropout: float = 0.3
    min_count: int = 1
    max_tokens: int = 256
    embedding_boost: float = 1.0
    """The word embeddings' learning rate, as a multiple of the other weights'."""
    start_simple: bool = False
    """Begin with the words' frequencies, and scale the vectors to the size of the positions'."""
    beam: int = 1

    predicts = "definitions"
    READS_GLOSSES_ONLY = True
    LOCAL = (*SystemSettings.LOCAL, "beam")
    AT_PREDICTION = (*SystemSettings.AT_PREDICTION, "beam")

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_positive("width", "layers", "heads", "min_count", "embedding_boost")
        self.require("width", self.width % self.heads == 0, "a multiple of heads")
        self.require("dropout", 0 <= self.dropout <= 0.99, "from 0 to 0.99")
        self.require("max_tokens", 3 <= self.max_tokens <= 4096, "from 3 to 4096")
        self.require("beam", 1 <= self.beam <= 256, "from 1 to 256")
        self.require_one_of("keep", (_CROSS_ENTROPY.key, "last"))

    @classmethod
    def for_prediction(cls, stored: Values, given: Values) -> dict[str, Any]:
        return super().for_prediction(stored, {"beam": stored.get("beam", 1), **given})


def train(train: Entries, dev: Entries | None, settings: Settings, folder: Path) -> None:
    source = _source(settings, train.dimensions)
    vocabulary = TokenVocabulary([], fold=False).extended(train.glosses, settings.min_count)
    inputs = vocabulary.encode(train.glosses, settings.max_tokens)

    def learn(checkpoint: Path) -> Progress:
        torch.manual_seed(settings.seed)
        network = _network(vocabulary, train.dimensions[source], settings)
        if settings.start_simple:
            counts = inputs.counts(len(vocabulary)) + 1
            network.output.bias.data.copy_((counts / counts.sum()).log())
            network.scale.fill_(1 / (float(train.vectors[source].std()) or 1))
        evaluation = None
        if dev:
            tokens = vocabulary.encode(dev.glosses, settings.max_tokens)
            results = partial(_on_dev, tokens, dev.vectors[source])
            evaluation = Evaluation(results, [_CROSS_ENTROPY], [_CROSS_ENTROPY])
        progress = fit(
            network,
            Examples(inputs, {source: train.vectors[source]}),
            evaluation,
            settings,
            checkpoint=checkpoint,
            label=source,
            groups=boosting_embeddings(network, settings.learning_rate * settings.embedding_boost),
            loss=None,
        )
        if is_main_process():
            vocabulary.save(folder)
        return progress

    train_network(folder, source, settings.device, learn)


def load(folder: Path, settings: Settings, dimensions: Mapping[str, int]) -> Predictor:
    source, vocabulary = _source(settings, dimensions), load_token_vocabulary(folder)
    network, device = (
        _network(vocabulary, dimensions[source], settings),
        pick_device(settings.device),
    )
    restore_network(network, folder, source)
    network.to(device).eval()

    @predicting()
    def define(vectors: Matrices) -> dict[str, list[str]]:
        size = max(
            1,
            min(_rows_at_once(network), _DECODED.get(device.type, _DECODED["cpu"]))
            // settings.beam,
        )
        batches = torch.tensor(vectors[source], dtype=torch.float32, device=device).split(size)
        glosses = [
            vocabulary.decode(tokens)[: limits.ANSWER_LENGTH]
            for batch in tqdm(batches, "decoding", leave=False, delay=2, disable=None)
            for tokens in network.decode(batch, settings.beam)
        ]
        return {GLOSS: glosses}

    return define


def _source(settings: Settings, dimensions: Mapping[str, int]) -> str:
    source = settings.source.lower() or ("sgns" if "sgns" in dimensions else next(iter(dimensions)))
    if source not in dimensions:
        raise InputError(f"the task has no vectors {quoted(source)}; it has {listed(dimensions)}")
    return source


def _network(vocabulary: TokenVocabulary, dimension: int, settings: Settings) -> GlossDecoder:
    return GlossDecoder(
        len(vocabulary),
        dimension,
        width=settings.width,
        layers=settings.layers,
        heads=settings.heads,
        dropout=settings.dropout,
        length=settings.max_tokens,
    )


def _rows_at_once(network: Any) -> int:
    most = _LOGITS.get(network.scale.device.type, _LOGITS["cpu"])
    return max(1, int(most // network.output.out_features))


@predicting()
def _on_dev(inputs: Inputs, vectors: Vectors, network: Any) -> list[Result]:
    network.eval()
    device, losses = network.scale.device, np.empty(len(vectors))
    for rows in sorted_batches(inputs.lengths, _rows_at_once(network)):
        given = torch.tensor(vectors[rows], dtype=torch.float32, device=device)
        losses[rows] = network.losses(inputs.batch(rows).to(device), given).sum(1).cpu().numpy()
    per_item = {_CROSS_ENTROPY.key: losses / (inputs.lengths - 1).mean()}
    return [Result("", GLOSS, [], per_item, {}, [_CROSS_ENTROPY], "", "")]
