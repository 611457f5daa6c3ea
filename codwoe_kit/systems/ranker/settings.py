"""The ranker's settings."""

import re
from dataclasses import dataclass

from codwoe_kit.systems.parts.encoders import EncoderSettings
from codwoe_kit.training.settings import comma_separated

_NUMBER = r"\s*(-?\d*\.?\d+(?:e-?\d+)?)\s*"
_RIVAL = re.compile(rf"([\w.+-]+)\s*:{_NUMBER}/{_NUMBER}")


@dataclass(frozen=True)
class Settings(EncoderSettings):
    encoder: str = (
        "sentence-transformers/LaBSE,sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    )
    cache: str = ""
    """A folder that keeps the encoded texts for other runs on the task."""
    rank_only: bool = False
    rival: str = ""
    """Another system's dev scores to stay as good as, as TARGET:MSE/COSINE with commas between."""
    kept: float = 0.75
    """With no rival, the share to keep of its best gain in cosine and MSE over the mean vector."""
    max_tokens: int = 64
    epochs: int = 4
    batch_size: int = 256
    learning_rate: float = 2e-3
    warmup: float = 1.0
    weight_decay: float = 0.1

    MOST_ENCODERS = 4

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("kept", 0 <= self.kept <= 1, "from 0 to 1")
        sound = len(self.rivals) == len(comma_separated(self.rival))
        self.require("rival", sound, "like sgns:0.017/0.66,electra:0.15/0.64 (MSE/cosine)")
        self.require("rival", not (self.rival and self.rank_only), "empty with rank_only")

    @property
    def rivals(self) -> dict[str, tuple[float, float]]:
        found = map(_RIVAL.fullmatch, comma_separated(self.rival.lower()))
        return {each[1]: (float(each[2]), float(each[3])) for each in found if each}
