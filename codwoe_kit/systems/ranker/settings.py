"""The ranker's settings."""

from dataclasses import dataclass, field

from codwoe_kit.systems.parts.encoders import name_encoders
from codwoe_kit.systems.parts.settings import NetworkSettings, SystemSettings


@dataclass(frozen=True)
class Settings(NetworkSettings):
    encoder: tuple[str, ...] = (
        "sentence-transformers/LaBSE",
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    )
    cache: str = ""
    """A folder that keeps the encoded texts for other runs on the task."""
    rank_only: bool = False
    rival: dict[str, tuple[float, ...]] = field(default_factory=dict)
    """For each target, another system's dev MSE and cosine, to stay as good as."""
    kept: float = 0.75
    """With no rival, the share to keep of its best gain in cosine and MSE over the mean vector."""
    max_tokens: int = 64
    epochs: int = 4
    batch_size: int = 256
    learning_rate: float = 2e-3
    warmup: float = 1.0
    weight_decay: float = 0.1

    FILES = ("encoder",)
    LOCAL = (*SystemSettings.LOCAL, "cache")

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("kept", 0 <= self.kept <= 1, "from 0 to 1")
        self.require("encoder", 0 < len(self.encoder) <= 4, "from 1 to 4 names")
        sound = all(len(scores) == 2 for scores in self.rival.values())
        self.require("rival", sound, "an MSE and a cosine, as in sgns:0.017/0.66")
        self.require("rival", not (self.rival and self.rank_only), "empty with rank_only")

    def remark(self, cross_lingual: bool) -> str:
        return name_encoders(self.encoder)
