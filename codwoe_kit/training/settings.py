"""The settings of the training loop, which every trained system's settings extend."""

from dataclasses import dataclass

from codwoe_kit.errors import InputError

PRECISIONS = ("auto", "fp32", "bf16", "fp16")


class ValidatedSettings:
    """Refusals that name the setting, for a dataclass's `__post_init__`."""

    def require(self, name: str, holds: bool, allowed: str) -> None:
        if not holds:
            raise InputError(f"setting '{name}' must be {allowed}, not {getattr(self, name)!r}")

    def require_positive(self, *names: str) -> None:
        for name in names:
            self.require(name, 0 < getattr(self, name) < 2**32, "more than 0")

    def require_one_of(self, name: str, choices: tuple[str, ...]) -> None:
        self.require(name, getattr(self, name) in choices, f"one of {', '.join(choices)}")


@dataclass(frozen=True)
class LoopSettings(ValidatedSettings):
    seed: int = 0
    epochs: int = 20
    patience: int = 3
    """Stop after this many epochs without a better dev score; 0 never stops early."""
    minutes: float = 0.0
    """Start no epoch that would take the training past this time; 0 sets no limit."""
    keep: str = "last"
    """The dev metric that picks the epoch to keep, or "last"."""
    batch_tokens: int = 2048
    batch_size: int = 0
    """The most items in a batch; 0 leaves it to `batch_tokens`."""
    learning_rate: float = 1e-3
    schedule: str = "linear"
    """Or "constant". Linear warms up for `warmup` epochs, then falls to 0 by the last."""
    warmup: float = 0.2
    weight_decay: float = 0.01
    device: str = "auto"
    precision: str = "auto"

    def __post_init__(self) -> None:
        self.require_positive("epochs", "batch_tokens", "learning_rate")
        for name in ("seed", "patience", "minutes", "batch_size", "warmup", "weight_decay"):
            self.require(name, 0 <= getattr(self, name) < 2**32, "0 or more")
        self.require_one_of("schedule", ("constant", "linear"))
        self.require_one_of("precision", PRECISIONS)
