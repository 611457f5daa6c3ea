"""A re-implementation of Abed's system: multilingual BERT, an attention layer and augmentation."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from torch import Tensor, nn

from codwoe_kit.errors import listed, log
from codwoe_kit.files.items.entries import Entries
from codwoe_kit.systems import Predictor
from codwoe_kit.systems.parts.augmentation import CHANGES, Synonyms, augment, find_synonyms
from codwoe_kit.systems.parts.encoders import EncoderSettings, mean_state
from codwoe_kit.systems.parts.fine_tuning import fine_tune, load_fine_tuned

_PART = "network"


@dataclass(frozen=True)
class Settings(EncoderSettings):
    augmentations: tuple[str, ...] = ("deletion", "swapping")
    augmented: float = 0.5
    """The share of glosses that each epoch changes."""
    synonyms: str = ""
    """A dictionary, such as a WordNet folder, whose words with one gloss are synonyms."""

    FILES = ("encoder", "synonyms")

    def __post_init__(self) -> None:
        super().__post_init__()
        known = {*self.augmentations} <= {*CHANGES}
        self.require("augmentations", known, f"among {listed(CHANGES)}")
        self.require("augmented", 0 <= self.augmented <= 1, "from 0 to 1")


class _Attention(nn.Module):
    """Self-attention added to the encoder's states, then their mean."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention = nn.MultiheadAttention(width, math.gcd(width, 8), batch_first=True)

    def forward(self, outputs: Any, present: Tensor) -> Tensor:
        states = outputs[0]
        attended, _ = self.attention(states, states, states, ~present, need_weights=False)
        return mean_state(states + attended, present)


def train(train: Entries, dev: Entries | None, settings: Settings, folder: Path) -> None:
    needs_synonyms = {"replacement", "insertion"} & set(changes := settings.augmentations)
    synonyms = _synonyms(train, settings) if needs_synonyms else {}
    vary = partial(augment, changes=changes, share=settings.augmented, synonyms=synonyms)
    fine_tune(
        _PART, settings.encoder, _Attention, train, dev, settings, folder,
        vary if changes else None,
    )  # fmt: skip


def load(folder: Path, settings: Settings, dimensions: Mapping[str, int]) -> Predictor:
    return load_fine_tuned(_PART, _Attention, folder, settings, dimensions)


def _synonyms(train: Entries, settings: Settings) -> Synonyms:
    """Without a dictionary, the training headwords that share a gloss or an Arabic word."""
    if settings.synonyms:
        from codwoe_kit.building.dictionaries import read_dictionary

        senses = read_dictionary(Path(settings.synonyms)).senses
        found = find_synonyms((sense.word, sense.gloss) for sense in senses)
    else:
        found = find_synonyms(
            (word, meaning)
            for key in ("gloss", "arword")
            for word, meaning in zip(train.texts["word"], train.texts[key], strict=True)
            if word and meaning
        )
    log.info(f"synonyms for {len(found):,} words, from {settings.synonyms or train.source}")
    return found
