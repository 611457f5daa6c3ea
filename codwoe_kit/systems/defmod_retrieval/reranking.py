"""Minimum Bayes risk decoding: of several drafts, takes the one most like the retrieved glosses."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from codwoe_kit.errors import InputError
from codwoe_kit.systems.defmod_retrieval.rewriting import RewritingSettings
from codwoe_kit.tracks.definitions import mover_model, mover_score, why_no_mover_score

_VARIANTS = [(1, 1), (0.6, 1), (1.3, 1), (1, 2.5), (0.6, 2.5), (0.3, 2.5)]
"""Each draft's length and rarity, as multiples of the settings'."""


def draft_settings(settings: RewritingSettings) -> list[RewritingSettings]:
    if why := why_no_mover_score():
        raise InputError(f"the setting 'rerank' needs MoverScore, but {why}")
    return [
        replace(settings, length=settings.length * length, rarity=settings.rarity * rarity)
        for length, rarity in _VARIANTS
    ]


def best_drafts(drafts: Sequence[Sequence[str]], retrieved: Sequence[Sequence[str]]) -> list[str]:
    """For each item, by the mean MoverScore against its retrieved glosses."""
    mover = mover_score()
    texts = list(dict.fromkeys(text for own in (*drafts, *retrieved) for text in own))
    encoded = mover.open_encoder(mover_model())(texts)
    vectors = {texts[row]: each.astype(np.float16) for row, each in encoded}  # half the memory

    def best(own: Sequence[str], glosses: Sequence[str]) -> str:
        others = [vectors[gloss].astype(np.float32) for gloss in glosses]
        ours = {text: vectors[text].astype(np.float32) for text in own}
        return max(ours, key=lambda text: sum(mover.pair_score(ours[text], g) for g in others))

    return list(map(best, drafts, retrieved))
