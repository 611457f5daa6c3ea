"""Fits the estimates to a task, with their settings chosen on dev."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from codwoe_kit.arabic.normalising import strip_marks
from codwoe_kit.arabic.word_keys import loose_key
from codwoe_kit.errors import log
from codwoe_kit.files.items.columns import Vectors
from codwoe_kit.files.items.entries import Entries
from codwoe_kit.systems.ranker.estimates import FittedEstimators, MixerInputs, start_estimators
from codwoe_kit.systems.ranker.features import Features
from codwoe_kit.systems.ranker.ridge import FOLDS, Ridge
from codwoe_kit.systems.ranker.space import Space, find_space, smooth_rank
from codwoe_kit.training.checkpoints import Tensors

_PENALTIES = (3.0, 10.0, 30.0, 100.0)
_FALLBACK_WEIGHTS = (1.0, 0.15)
"""One regression for each: fallback items teach the vectors of gloss words, not of headwords."""
_JUDGED = 4000
"""The dev items that choose a regression's settings."""


def find_headwords(train: Entries) -> dict[str, int]:
    """Each headword that the vectors belong to, with the first row that has it."""
    return {word: row for row, word in reversed(list(enumerate(_words(train)))) if word}


def mixer_vectors(train: Entries, dev: Entries | None, target: str) -> Vectors:
    """The vectors of the items that `fit_estimates` gives held-out evidence for."""
    vectors: Vectors = train.vectors[target][non_fallback_mask(train, dev, target).numpy()]
    return vectors


def fit_estimates(
    train: Entries,
    dev: Entries | None,
    glosses: Features,
    headwords: Features,
    dev_glosses: Features,
    seed: int,
) -> tuple[FittedEstimators, dict[str, MixerInputs]]:
    """The lessons with all that was learnt, and held-out evidence for the usual training items."""
    items = torch.tensor([*range(len(train)), *find_headwords(train).values()])
    words = _word_numbers(train)[items]
    folds = torch.from_numpy(np.random.default_rng(seed).permutation(len(train)) % FOLDS)[words]
    usual = {target: non_fallback_mask(train, dev, target) for target in train.vectors}
    fallback = ~torch.stack(list(usual.values())).all(0)[items]
    estimators = start_estimators(glosses, headwords)
    memory = estimators.memory
    spaces, offsets = {}, {}
    for target, each in train.vectors.items():
        vectors = torch.tensor(each, dtype=torch.float32)
        spaces[target] = find_space(vectors[usual[target]])
        offsets[target] = memory[f"{target}/offsets"] = spaces[target].offsets(vectors)[items]
        memory |= {f"{target}/{name}": value for name, value in vars(spaces[target]).items()}

    estimates: dict[str, Tensors] = {target: {} for target in offsets}
    for (name, x), (_, x_words), (_, x_dev) in zip(
        estimators.regressors(glosses),
        estimators.regressors(headwords, "headword"),
        estimators.regressors(dev_glosses[:_JUDGED]),
        strict=True,
    ):
        ridge = Ridge(torch.cat([x, x_words]), offsets, folds, fallback)
        for target, space in spaces.items():
            solved = []
            for n, weight in enumerate(_FALLBACK_WEIGHTS[: 1 if usual[target].all() else None]):
                tried = {penalty: ridge.solve(target, penalty, weight) for penalty in _PENALTIES}
                penalty = _PENALTIES[1]
                if dev:
                    truth = torch.tensor(dev.vectors[target][:_JUDGED], dtype=torch.float32)
                    penalty = min(tried, key=lambda each: _rank(x_dev @ tried[each], truth, space))
                log.info(f"{target}, {name}: penalty {penalty:g}, fallback weight {weight:g}")
                solved.append(tried[penalty])
                held_out = torch.empty(len(train), len(space.centre))
                for fold in range(FOLDS):
                    inside = folds[: len(train)] == fold
                    held_out[inside] = x[inside] @ ridge.solve(target, penalty, weight, fold)
                estimates[target][f"{name} #{n}"] = held_out
            memory[f"{target}/{name}"] = torch.stack(solved)
    neighbours = estimators.neighbours(glosses, (words[: len(train)], words))
    evidence = estimators.completed(estimates, neighbours)
    return estimators, {target: each.take(usual[target]) for target, each in evidence.items()}


def non_fallback_mask(train: Entries, dev: Entries | None, target: str) -> Tensor:
    """Which training items got their vector as dev's did. Only `sgns` has a fallback."""
    steps = set(dev.texts["step"] if dev else ["word"])
    usual = torch.tensor([step in steps for step in train.texts["step"]])
    return usual if target == "sgns" and usual.sum() > 1 else torch.ones_like(usual)


def _rank(offsets: Tensor, truth: Tensor, space: Space) -> float:
    return float(smooth_rank(offsets * space.whitening(0.3), normalize(truth) @ space.axes).mean())


def _words(train: Entries) -> list[str]:
    return [strip_marks(word or "") for word in train.headwords]


def _word_numbers(train: Entries) -> Tensor:
    """Items get one number if they share a headword or, where there is none, a vector."""
    vectors = train.vectors.get("sgns", next(iter(train.vectors.values())))
    keys = [
        loose_key(word, train.language) or row.tobytes()
        for word, row in zip(_words(train), vectors, strict=True)
    ]
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    return torch.tensor([numbers[key] for key in keys])
