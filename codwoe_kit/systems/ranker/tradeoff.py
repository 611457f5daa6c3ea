"""Trains a mixer, and finds on dev how much cosine it may give up for rank."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from codwoe_kit.errors import log
from codwoe_kit.files.items.columns import Matrices, Vectors
from codwoe_kit.files.items.entries import Entries
from codwoe_kit.systems.ranker.estimates import MixerInputs
from codwoe_kit.systems.ranker.mixer import Mixer
from codwoe_kit.systems.ranker.settings import Settings
from codwoe_kit.systems.ranker.space import Space
from codwoe_kit.tracks.common.gold import load_gold
from codwoe_kit.tracks.common.scoring import score
from codwoe_kit.tracks.vectors import TRACK
from codwoe_kit.training.batching import FeatureInputs
from codwoe_kit.training.checkpoints import Progress
from codwoe_kit.training.loop import Examples, fit, predict


def new_mixer(space: Space, evidence: MixerInputs) -> Mixer:
    similarities = sum(each.shape[1] for each in evidence.similarities.values())
    return Mixer(space, len(evidence.estimates), similarities)


def train_mixer(
    space: Space, evidence: MixerInputs, vectors: Matrices, settings: Settings, checkpoint: Path
) -> tuple[Mixer, Progress]:
    """In float32: the cosines that decide a rank differ by less than bfloat16 can tell."""
    torch.manual_seed(settings.seed)
    mixer = new_mixer(space, evidence)
    mixer.rank_only = settings.rank_only
    (label,) = vectors
    examples = Examples(FeatureInputs(evidence.side_by_side().numpy()), vectors)
    settings = replace(settings, precision="fp32")
    return mixer, fit(
        mixer, examples, None, settings, checkpoint=checkpoint, label=label, loss=mixer.loss
    )


def mix(mixer: Mixer, evidence: MixerInputs) -> Vectors:
    inputs = FeatureInputs(evidence.side_by_side().numpy())
    return predict(mixer, inputs, {"": len(mixer.space.centre)})[""]


def choose_cosine_weight(
    mixer: Mixer, evidence: MixerInputs, truth: Matrices, known: Vectors, settings: Settings
) -> None:
    """Set the least `cosine_weight` whose MSE and cosine are good enough.

    That is two standard errors better than the rival's, so that the lead lasts on another split.
    With no rival, it is the share `kept` of the way from the mean vector's to the mixer's best.
    """
    ((target, vectors),) = truth.items()
    gold = load_gold(truth)

    def merits(predicted: Vectors) -> Vectors:
        values = score({target: predicted}, gold).results[0].per_item
        return np.array([-values["MSE"], values["cos"]])

    def merits_at(cosine_weight: float) -> Vectors:
        mixer.cosine_weight.fill_(cosine_weight)
        return merits(mix(mixer, evidence))

    mean_vector = TRACK.reference(Entries("", [], {target: known}), len(vectors))[target]
    best, constant = merits_at(1.0), merits(mean_vector)
    gains = best - constant
    floors = best.mean(1) - (1 - settings.kept) * gains.mean(1).clip(min=0)
    if target in settings.rival:
        mse, cosine = settings.rival[target]
        floors = np.array([-mse, cosine]) + 2 * gains.std(1) / len(vectors) ** 0.5
        if (best.mean(1) < floors).any():
            log.info(f"{target}: no price clears the rival's MSE and cosine; taking the highest")
    low, high = 0.0, 1.0
    for _ in range(7):
        middle = (low + high) / 2
        enough = (merits_at(middle).mean(1) >= floors).all()
        low, high = (low, middle) if enough else (middle, high)
    mixer.cosine_weight.fill_(high)
