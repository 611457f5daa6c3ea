"""The ranker's steps taken apart, so that one fit of its estimates serves many mixers."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch

from codwoe_kit import score
from codwoe_kit.files.items.columns import Vectors
from codwoe_kit.files.items.entries import Entries
from codwoe_kit.runs.recipes import load_recipe
from codwoe_kit.systems import ranker
from codwoe_kit.systems.ranker.estimates import MixerInputs
from codwoe_kit.systems.ranker.features import Features
from codwoe_kit.systems.ranker.fitting import fit_estimates, mixer_vectors
from codwoe_kit.systems.ranker.mixer import Mixer
from codwoe_kit.systems.ranker.space import Space
from codwoe_kit.systems.ranker.tradeoff import choose_cosine_weight, mix, train_mixer

CACHE = "runs/encoded"
ABLATIONS = {
    "everything": "^$",
    "without the second encoder's regression": "encoder 2",
    "without word pieces": "pieces",
    "without the kernel on meaning and shape": "kernel",
    "without neighbours": "neighbours",
    "without the regressions that play down fallback items": "#1",
}
"""What the names of the estimates that each leaves out contain."""


@dataclass(frozen=True, eq=False)
class Trial:
    """One seed's estimates for one target."""

    target: str
    seed: int
    vectors: Vectors
    dev_vectors: Vectors
    space: Space
    held_out: MixerInputs
    on_dev: MixerInputs
    on_test: MixerInputs

    def learn(self, recipe: str, left_out: str = "^$") -> Mixer:
        settings = replace(load_recipe(recipe).settings, seed=self.seed)
        evidence, vectors = _without(self.held_out, left_out), {self.target: self.vectors}
        with tempfile.TemporaryDirectory() as scratch:
            return train_mixer(self.space, evidence, vectors, settings, Path(scratch, "c"))[0]

    def priced(self, mixer: Mixer, rival: Sequence[float] = ()) -> Vectors:
        """Test predictions at the price that dev chooses."""
        truth = {self.target: self.dev_vectors}
        settings = ranker.Settings(rival={self.target: tuple(rival)} if rival else {})
        choose_cosine_weight(mixer, self.on_dev, truth, self.vectors, settings)
        return mix(mixer, self.on_test)

    def curve(self, mixer: Mixer) -> Iterator[dict[str, float]]:
        for weight in np.linspace(0, 1, 11):
            mixer.cosine_weight.fill_(weight)
            yield self._judge(mix(mixer, self.on_dev))

    def dev_rank(self, left_out: str = "^$") -> float:
        mixer = self.learn("ranker-rank-only", left_out)
        return self._judge(mix(mixer, _without(self.on_dev, left_out)))["rnk"]

    def ablate(self) -> dict[str, float]:
        ranks = {name: self.dev_rank(left_out) for name, left_out in ABLATIONS.items()}
        mean = torch.stack(list(self.on_dev.estimates.values())).mean(0)
        for name, each in {
            "mean, whitened": mean * self.space.whitening(0.3),
            "mean": mean + self.space.centre,
        }.items():
            scores = self._judge((each @ self.space.axes.T).numpy())
            ranks[f"no mixer: the estimates' {name}"] = scores["rnk"]
        return ranks

    def _judge(self, predicted: Vectors) -> dict[str, float]:
        return score({"dev": predicted}, {"dev": self.dev_vectors}).results[0].means


def encode(train: Entries, dev: Entries, test: Entries) -> list[Features]:
    """Training glosses, headwords, dev and test. Test is read as a trained model reads it."""
    settings = ranker.Settings(cache=CACHE)
    with tempfile.TemporaryDirectory() as scratch:
        texts = ranker.encode_task(train, dev, settings, Path(scratch))
        return [*texts, ranker.open_encoders(Path(scratch), settings)(test.glosses)]


def trials(train: Entries, dev: Entries, texts: list[Features], seed: int) -> Iterator[Trial]:
    estimators, held_out = fit_estimates(train, dev, texts[0], texts[1], texts[2], seed)
    evidence = [held_out, *(estimators.evidence(each, list(held_out)) for each in texts[2:])]
    for target in held_out:
        vectors = mixer_vectors(train, dev, target), dev.vectors[target]
        yield Trial(
            target, seed, *vectors, estimators.space(target), *(e[target] for e in evidence)
        )


def _without(evidence: MixerInputs, pattern: str) -> MixerInputs:
    parts = vars(evidence).values()
    return MixerInputs(*({k: v for k, v in p.items() if not re.search(pattern, k)} for p in parts))
