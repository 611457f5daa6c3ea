"""A re-implementation of WordAlchemy (Mane et al.): T5 or mT5, fine-tuned to write the word."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from codwoe_kit.files.items.entries import Entries
from codwoe_kit.launch import is_main_process
from codwoe_kit.systems import Predictor
from codwoe_kit.systems.parts.beam_search import likeliest, make_trie
from codwoe_kit.systems.parts.encoders import Encoder, EncoderSettings
from codwoe_kit.systems.parts.fine_tuning import quicken_dropout
from codwoe_kit.tracks.words import USUAL_LENGTH, WORDS
from codwoe_kit.training.checkpoints import Progress
from codwoe_kit.training.inference import predicting
from codwoe_kit.training.loop import Examples, fit
from codwoe_kit.training.network_files import train_network

_PART = "network"
_WORD_TOKENS = 32
_IGNORED = -100


@dataclass(frozen=True)
class Settings(EncoderSettings):
    gloss_prefix: str = ""
    word_prefix: str = ""

    predicts = "words"


class _Network(nn.Module):
    """The decoder needs the answer, so the loss runs it. The mask rides beside the states."""

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, tokens: Tensor) -> Tensor:
        outputs, present = self.encoder(tokens)
        return torch.cat([outputs[0], present[..., None]], 2)

    def loss(self, encoded: Tensor, words: Tensor) -> Tensor:
        """The mean over the items of the word's negative log-probability."""
        counted = words != _IGNORED
        labels = words[:, : int(counted.sum(1).max())].long().contiguous()
        mean: Tensor = self.encoder.model(
            encoder_outputs=(encoded[..., :-1],),
            attention_mask=encoded[..., -1].long(),
            labels=labels,
            use_cache=False,
        ).loss
        return mean * counted.sum() / len(words)


def train(train: Entries, dev: Entries | None, settings: Settings, folder: Path) -> None:
    words = train.every_headword("to train this system")

    def learn(checkpoint: Path) -> Progress:
        torch.manual_seed(settings.seed)
        encoder = _open(settings.encoder, settings)
        quicken_dropout(encoder)
        labels = np.full((len(words), _WORD_TOKENS), _IGNORED, np.float32)
        for row, tokens in zip(labels, _spell(encoder.tokenizer, words, settings), strict=True):
            row[: len(tokens)] = tokens
        network = _Network(encoder)
        inputs = encoder.tokenize([_after(settings.gloss_prefix, each) for each in train.glosses])
        progress = fit(
            network, Examples(inputs, {WORDS: labels}), None, settings,
            checkpoint=checkpoint, label=Path(settings.encoder).name, loss=network.loss,
        )  # fmt: skip
        if is_main_process():
            encoder.save(folder / f"{_PART}.encoder")
        progress.best = {}
        return progress

    train_network(folder, _PART, settings.device, learn)


def load(folder: Path, settings: Settings, candidates: Sequence[str]) -> Predictor:
    encoder = _open(str((folder / f"{_PART}.encoder").resolve()), settings)
    trie = make_trie(_spell(encoder.tokenizer, candidates, settings))

    @predicting()
    def ranker(glosses: Sequence[str], count: int = USUAL_LENGTH) -> dict[str, list[list[str]]]:
        inputs = encoder.tokenize([_after(settings.gloss_prefix, each) for each in glosses])
        ranked, quiet = [], None if len(glosses) > 1 else True
        for row in tqdm(range(len(glosses)), "ranking", leave=False, disable=quiet):
            states = encoder(inputs.batch(np.array([row])).to(encoder.model.device))[0][0]
            ranked.append([candidates[n] for n in likeliest(encoder.model, states, trie, count)])
        return {WORDS: ranked}

    return ranker


def _open(name: str, settings: Settings) -> Encoder:
    return Encoder(name, settings.max_tokens, settings.device, head="AutoModelForSeq2SeqLM")


def _after(prefix: str, text: str) -> str:
    return f"{prefix} {text}" if prefix else text


def _spell(tokenizer: Any, words: Sequence[str], settings: Settings) -> list[list[int]]:
    """Each ends with the end mark, so none is the start of another."""
    texts = [_after(settings.word_prefix, word) for word in words]
    spelled = tokenizer(texts, add_special_tokens=False)["input_ids"]
    return [[*tokens[: _WORD_TOKENS - 1], tokenizer.eos_token_id] for tokens in spelled]
