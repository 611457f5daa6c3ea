"""What the systems on a pretrained encoder share: its setting, and glosses as its tokens."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from torch import Tensor, nn
from transformers import AutoConfig

from codwoe_kit.arabic.normalising import strip_marks
from codwoe_kit.systems.parts.settings import NetworkSettings
from codwoe_kit.training.batching import PADDING, TokenInputs
from codwoe_kit.training.pretrained import load_pretrained, loading, save_pretrained

ADVICE = "choose another with --set encoder=NAME, a Hugging Face name or a local folder"

_CHARACTERS_PER_TOKEN = 32
"""Bounds the text that a tokenizer is given, far above what its tokens can cover."""


@dataclass(frozen=True)
class EncoderSettings(NetworkSettings):
    encoder: str = ""

    FILES: ClassVar[tuple[str, ...]] = ("encoder",)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("encoder", bool(self.encoder), "a Hugging Face name or a local folder")

    def remark(self, cross_lingual: bool) -> str:
        return name_encoders([self.encoder])


def name_encoders(names: Iterable[str]) -> str:
    """Fit to publish: without the folders above an encoder's own."""
    return "encoder " + ", ".join(Path(name).resolve().name for name in names)


def check_encoders(names: Iterable[str]) -> None:
    """Refuse a missing one now, not after hours spent on the others."""
    for name in names:
        with loading(name, ADVICE):
            AutoConfig.from_pretrained(name, trust_remote_code=False)


def token_limit(model: Any, wanted: int) -> int:
    positions: int = getattr(model.config, "max_position_embeddings", None) or wanted + 2
    return min(wanted, positions - 2)  # RoBERTa keeps two for itself


def as_read(glosses: Sequence[str], max_tokens: int) -> list[str]:
    """Without Arabic diacritics, which the encoders were not trained on."""
    return [strip_marks(gloss[: max_tokens * _CHARACTERS_PER_TOKEN]) for gloss in glosses]


class Encoder(nn.Module):
    def __init__(
        self, name: str, max_tokens: int, device: str = "cpu", head: str = "AutoModel"
    ) -> None:
        super().__init__()
        self.tokenizer, self.model = load_pretrained(name, device, head, ADVICE)
        self.width: int = self.model.config.hidden_size
        self.max_tokens = token_limit(self.model, max_tokens)

    def save(self, folder: Path) -> None:
        save_pretrained(folder, self.tokenizer, self.model)

    def tokenize(self, glosses: Sequence[str]) -> TokenInputs:
        """Each token's number plus one, since an encoder's token 0 is not always its padding."""
        texts = as_read(glosses, self.max_tokens)
        rows = self.tokenizer(texts, truncation=True, max_length=self.max_tokens)["input_ids"]
        return TokenInputs([[token + 1 for token in row or [0]] for row in rows])

    def forward(self, tokens: Tensor, **options: bool) -> tuple[Any, Tensor]:
        """The model's outputs, and which positions are not padding."""
        present = tokens != PADDING
        ids = (tokens - 1).masked_fill(~present, self.tokenizer.pad_token_id or 0)
        model = self.model.get_encoder() if self.model.config.is_encoder_decoder else self.model
        return model(input_ids=ids, attention_mask=present.long(), **options), present


def mean_state(states: Tensor, present: Tensor) -> Tensor:
    return (states * present[..., None]).sum(1) / present.sum(1, keepdim=True)
