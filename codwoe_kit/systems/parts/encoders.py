"""What the systems on a pretrained encoder share: its setting, and glosses as its tokens."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from torch import Tensor, nn
from transformers import AutoConfig

from codwoe_kit.arabic.normalising import strip_marks
from codwoe_kit.errors import plural
from codwoe_kit.training.batching import PADDING, TokenInputs
from codwoe_kit.training.pretrained import load_pretrained, loading, save_pretrained
from codwoe_kit.training.settings import LoopSettings, comma_separated

ADVICE = "choose another with --set encoder=NAME, a Hugging Face name or a local folder"

_CHARACTERS_PER_TOKEN = 32
"""Bounds the text that a tokenizer is given, far above what its tokens can cover."""


@dataclass(frozen=True)
class EncoderSettings(LoopSettings):
    encoder: str = ""
    max_tokens: int = 256

    MOST_ENCODERS = 1
    FILES: ClassVar[tuple[str, ...]] = ("encoder",)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("encoder", bool(self.encoders), "a Hugging Face name or a local folder")
        most = self.MOST_ENCODERS
        self.require("encoder", len(self.encoders) <= most, f"at most {plural(most, 'name')}")
        self.require("max_tokens", 3 <= self.max_tokens <= 4096, "from 3 to 4096")

    @property
    def encoders(self) -> list[str]:
        return comma_separated(self.encoder)

    def remark(self, track: str) -> str:
        return name_encoders(self.encoder)


def name_encoders(setting: str) -> str:
    """Fit to publish: without the folders above an encoder's own."""
    return "encoder " + ", ".join(Path(name).resolve().name for name in comma_separated(setting))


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
