"""A re-implementation of the organisers' baseline: one small transformer for each target."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch

from codwoe_kit.errors import InputError
from codwoe_kit.files.columns import Vectors
from codwoe_kit.files.entries import Entries
from codwoe_kit.files.output import write_json
from codwoe_kit.launch import is_main_process
from codwoe_kit.systems.interface import Predictor
from codwoe_kit.systems.transformer_network import Network
from codwoe_kit.systems.vocabulary import Vocabulary, load_vocabulary
from codwoe_kit.training.checkpoints import load_tensors, save_tensors
from codwoe_kit.training.hardware import pick_device, processes
from codwoe_kit.training.loop import Examples, fit, predict
from codwoe_kit.training.settings import LoopSettings


@dataclass(frozen=True)
class Settings(LoopSettings):
    layers: int = 4
    heads: int = 4
    dropout: float = 0.3
    max_tokens: int = 256
    fold: bool = False
    min_count: int = 1
    embedding_boost: float = 1.0
    """The word embeddings' learning rate, as a multiple of the other weights'."""
    start_simple: bool = False
    start_from: str = ""
    """A trained model whose weights and vocabulary to begin with."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_positive("layers", "heads", "min_count", "embedding_boost")
        self.require("dropout", 0 <= self.dropout <= 0.99, "from 0 to 0.99")
        self.require("max_tokens", 3 <= self.max_tokens <= 4096, "from 3 to 4096")


def train(train: Entries, dev: Entries | None, settings: Settings, folder: Path) -> None:
    everyone = processes(settings.device)
    known = Vocabulary([], settings.fold)
    if settings.start_from:
        known = load_vocabulary(Path(settings.start_from))
    vocabulary = known.extended(train.glosses, settings.min_count)
    inputs = vocabulary.encode(train.glosses, settings.max_tokens)
    dev_inputs = vocabulary.encode(dev.glosses if dev else [], settings.max_tokens)

    for target, vectors in train.vectors.items():
        checkpoint = folder / f"{target}.checkpoint.safetensors"
        if not _weights(folder, target).exists():
            examples = Examples(inputs, vectors)
            network = _untrained(vocabulary, examples, target, settings)
            others = [p for name, p in network.named_parameters() if name != "embedding.weight"]
            boosted = settings.learning_rate * settings.embedding_boost
            progress = fit(
                network,
                examples,
                Examples(dev_inputs, dev.vectors[target]) if dev else None,
                settings,
                checkpoint=checkpoint,
                label=target,
                groups=[{"params": others}, {"params": [network.embedding.weight], "lr": boosted}],
            )
            if is_main_process():
                vocabulary.save(folder)
                history = {"kept_epoch": progress.best_epoch, "epochs": progress.history}
                write_json(folder / f"{target}.history.json", history)
                save_tensors(_weights(folder, target), progress.best)
        everyone.wait_for_everyone()
        if is_main_process():
            checkpoint.unlink(missing_ok=True)


def load(folder: Path, settings: Settings, dimensions: Mapping[str, int]) -> Predictor:
    vocabulary = load_vocabulary(folder)
    networks = {}
    for target, dimension in dimensions.items():
        network = _network(vocabulary, dimension, settings)
        _restore(network, _weights(folder, target))
        networks[target] = network.to(pick_device(settings.device))

    def predictor(glosses: Sequence[str]) -> dict[str, Vectors]:
        inputs = vocabulary.encode(glosses, settings.max_tokens)
        return {target: predict(network, inputs) for target, network in networks.items()}

    return predictor


def _weights(folder: Path, target: str) -> Path:
    return folder / f"{target}.weights.safetensors"


def _network(vocabulary: Vocabulary, dimension: int, settings: Settings) -> Network:
    return Network(
        len(vocabulary),
        dimension,
        layers=settings.layers,
        heads=settings.heads,
        dropout=settings.dropout,
        length=settings.max_tokens,
    )


def _untrained(
    vocabulary: Vocabulary, examples: Examples, target: str, settings: Settings
) -> Network:
    torch.manual_seed(settings.seed)
    network = _network(vocabulary, examples.vectors.shape[1], settings)
    if settings.start_from:
        _restore(network, _weights(Path(settings.start_from), target), new_words=True)
    elif settings.start_simple:
        network.start_simple(torch.tensor(examples.vectors), examples.inputs.lengths.mean())
    return network


def _restore(network: Network, path: Path, *, new_words: bool = False) -> None:
    weights, _ = load_tensors(path)
    try:
        if new_words:
            old = weights["embedding.weight"]
            weights["embedding.weight"] = torch.cat([old, network.embedding.weight[len(old) :]])
        network.load_state_dict(weights)
    except (KeyError, RuntimeError) as error:
        raise InputError(f"{path}: these weights do not fit the settings and targets") from error
