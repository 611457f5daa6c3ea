"""Trains a mixer, and finds on dev how much cosine it may give up for rank."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import torch

from codwoe_kit.files.columns import Vectors
from codwoe_kit.scoring.gold import load_gold
from codwoe_kit.scoring.scores import score
from codwoe_kit.systems.ranker.estimates import Evidence
from codwoe_kit.systems.ranker.mixer import Mixer
from codwoe_kit.systems.ranker.space import Space
from codwoe_kit.training.batching import FeatureInputs
from codwoe_kit.training.checkpoints import Progress
from codwoe_kit.training.loop import Examples, fit, predict
from codwoe_kit.training.settings import LoopSettings


def new_mixer(space: Space, evidence: Evidence) -> Mixer:
    clues = sum(each.shape[1] for each in evidence.clues.values())
    return Mixer(space, len(evidence.estimates), clues)


def train_mixer(
    space: Space,
    evidence: Evidence,
    vectors: Mapping[str, Vectors],
    settings: LoopSettings,
    checkpoint: Path,
) -> tuple[Mixer, Progress]:
    """In float32: the cosines that decide a rank differ by less than bfloat16 can tell."""
    torch.manual_seed(settings.seed)
    mixer = new_mixer(space, evidence)
    (label,) = vectors
    examples = Examples(FeatureInputs(evidence.side_by_side().numpy()), vectors)
    settings = replace(settings, precision="fp32")
    return mixer, fit(
        mixer, examples, None, settings, checkpoint=checkpoint, label=label, loss=mixer.loss
    )


def mix(mixer: Mixer, evidence: Evidence) -> Vectors:
    inputs = FeatureInputs(evidence.side_by_side().numpy())
    return predict(mixer, inputs, {"": len(mixer.space.centre)})[""]


def choose_care(
    mixer: Mixer, evidence: Evidence, truth: Vectors, mean: Vectors, kept: float
) -> None:
    """Set the least `care` that keeps the share `kept` of the gain over the mean vector.

    The gain is that in cosine and in MSE which the mixer has where it cares most.
    """
    gold = load_gold({"dev": truth})

    def merits(predicted: Vectors) -> torch.Tensor:
        means = score({"dev": predicted}, gold).results[0].means
        return torch.tensor([means["cos"], -means["MSE"]])

    def merits_at(care: float) -> torch.Tensor:
        mixer.care.fill_(care)
        return merits(mix(mixer, evidence))

    best = merits_at(1.0)
    constant = merits(mean[None].repeat(len(truth), 0))
    floors = best - (1 - kept) * (best - constant).clamp(min=0)
    low, high = 0.0, 1.0
    for _ in range(7):
        middle = (low + high) / 2
        low, high = (low, middle) if (merits_at(middle) >= floors).all() else (middle, high)
    mixer.care.fill_(high)
