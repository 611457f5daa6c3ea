"""Our definition model: retrieves the glosses of the nearest vectors, and rewrites them into one.

A small network and the retrieved glosses say how likely each word is to be in the right gloss.
A beam search then strings likely words together, along word pairs that the training glosses have.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from codwoe_kit.errors import InputError
from codwoe_kit.files import limits
from codwoe_kit.files.items.columns import Matrices
from codwoe_kit.files.items.entries import Entries
from codwoe_kit.launch import is_main_process
from codwoe_kit.scoring.text.tokens import tokenise
from codwoe_kit.systems import Predictor
from codwoe_kit.systems.defmod_retrieval.reranking import best_drafts, draft_settings
from codwoe_kit.systems.defmod_retrieval.rewriting import Rewriter, RewritingSettings
from codwoe_kit.systems.parts.settings import SystemSettings
from codwoe_kit.systems.parts.token_vocabulary import (
    FIRST_WORD,
    TokenVocabulary,
    load_token_vocabulary,
)
from codwoe_kit.tracks.definitions import GLOSS
from codwoe_kit.training.batching import PADDING, TokenInputs
from codwoe_kit.training.checkpoints import Progress, load_tensors, save_tensors
from codwoe_kit.training.dropout import Dropout
from codwoe_kit.training.hardware import pick_device
from codwoe_kit.training.inference import predicting
from codwoe_kit.training.loop import Examples, fit
from codwoe_kit.training.network_files import restore_network, train_network
from codwoe_kit.training.settings import LoopSettings

_NETWORK, _MEMORY = "words", "glosses.safetensors"
_LONGEST = 64
"""Tokens kept of a training gloss."""
_BLOCK_CELLS = 2**24


@dataclass(frozen=True)
class Settings(RewritingSettings, LoopSettings, SystemSettings):
    epochs: int = 8
    batch_tokens: int = 4096
    learning_rate: float = 4e-3
    warmup: float = 0.6
    weight_decay: float = 0.05
    width: int = 512
    words: int = 8000
    """How many of the commonest words the network predicts. Rarer ones are only retrieved."""
    neighbours: int = 100
    rerank: int = 0
    """Choose among several drafts by their MoverScore against so many neighbours' glosses."""

    predicts = "definitions"
    READS_GLOSSES_ONLY = True

    def __post_init__(self) -> None:
        LoopSettings.__post_init__(self)
        RewritingSettings.__post_init__(self)
        self.require_positive("width", "words", "neighbours")
        self.require("rerank", 0 <= self.rerank <= self.neighbours, "from 0 to neighbours")


class _BagOfWords(nn.Module):
    """From a vector to a distribution over the words of its gloss."""

    def __init__(self, dimension: int, width: int, words: int) -> None:
        super().__init__()
        self.output = nn.Linear(width, words)
        hidden = nn.Linear(dimension, width), nn.GELU(), Dropout(0.2)
        self.layers = nn.Sequential(Dropout(0.05), *hidden, self.output)

    def logits(self, units: Tensor) -> Tensor:
        found: Tensor = self.layers(units * units.shape[1] ** 0.5)
        return found

    def forward(self, words: Tensor, units: Tensor) -> Tensor:
        scores = self.logits(units).float().log_softmax(1).gather(1, words)
        return -(scores * (words != PADDING)).sum() / len(words)


def train(train: Entries, dev: Entries | None, settings: Settings, folder: Path) -> None:
    if settings.rerank:
        draft_settings(settings)  # refuses now what predicting would
    spaced = [" ".join(tokenise(gloss)[:_LONGEST]) for gloss in train.glosses]
    vocabulary = TokenVocabulary([], fold=False).extended(spaced, 1)
    if not vocabulary.words:
        raise InputError(f"{train.source}: its glosses hold no words")
    glosses = [[vocabulary.numbers[word] for word in gloss.split()] for gloss in spaced]
    size = min(len(vocabulary), FIRST_WORD + settings.words)
    bags = TokenInputs([sorted({n for n in gloss if n < size}) or [PADDING] for gloss in glosses])
    centres = {f"centre/{key}": torch.tensor(each.mean(0)) for key, each in train.vectors.items()}
    units = _units(train.vectors, centres)

    def learn(checkpoint: Path) -> Progress:
        torch.manual_seed(settings.seed)
        network = _BagOfWords(units.shape[1], settings.width, size)
        network.output.bias.data.copy_(((bags.counts(size) + 0.01) / len(glosses)).log())
        examples = Examples(bags, {_NETWORK: units.numpy()})
        progress = fit(
            network, examples, None, settings, checkpoint=checkpoint, label=_NETWORK, loss=None
        )
        if is_main_process():
            vocabulary.save(folder)
            memory = {"units": units, "lengths": torch.tensor(list(map(len, glosses)))}
            memory["tokens"] = torch.tensor([word for gloss in glosses for word in gloss])
            save_tensors(folder / _MEMORY, memory | centres)
        return progress

    train_network(folder, _NETWORK, settings.device, learn)


def load(folder: Path, settings: Settings, dimensions: Mapping[str, int]) -> Predictor:
    vocabulary, (memory, _) = load_token_vocabulary(folder), load_tensors(folder / _MEMORY)
    device, size = pick_device(settings.device), min(len(vocabulary), FIRST_WORD + settings.words)
    network = _BagOfWords(sum(dimensions.values()), settings.width, size)
    restore_network(network, folder, _NETWORK)
    network.to(device).eval()
    known = memory["units"].to(device)
    rewriter = Rewriter(vocabulary, memory["tokens"].numpy(), memory["lengths"].numpy())
    styles = draft_settings(settings) if settings.rerank else [settings]

    @predicting()
    def define(vectors: Matrices) -> dict[str, list[str]]:
        asked = _units({key: vectors[key] for key in dimensions}, memory)
        distinct, of_item = asked.unique(dim=0, return_inverse=True)  # senses share their vector
        blocks = distinct.split(max(1, _BLOCK_CELLS // max(size, len(known))))
        drafts, retrieved = [], []
        for block in tqdm(blocks, "rewriting", leave=False, delay=2, disable=None):
            cosines, rows = (block.to(device) @ known.T).topk(min(settings.neighbours, len(known)))
            shares = network.logits(block.to(device)).softmax(1)
            for found in zip(
                *(each.cpu().numpy() for each in (shares, rows, cosines)), strict=True
            ):
                drafts.append([rewriter(style, *found) for style in styles])
                retrieved.append(list(map(rewriter.gloss, found[1][: settings.rerank])))
        glosses = best_drafts(drafts, retrieved) if settings.rerank else [own[0] for own in drafts]
        return {GLOSS: [glosses[number][: limits.ANSWER_LENGTH] for number in of_item.tolist()]}

    return define


def _units(vectors: Matrices, centres: Mapping[str, Tensor]) -> Tensor:
    """Every kind of vector, centred and at one length, side by side."""
    parts = [
        torch.from_numpy(np.array(vectors[key])) - centres[f"centre/{key}"]
        for key in sorted(vectors)
    ]
    units = [nn.functional.normalize(part.float(), dim=1) for part in parts]
    return torch.cat(units, 1).div(len(units) ** 0.5)
