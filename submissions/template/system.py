"""A system to start from: ridge regression on the three-letter pieces of a gloss."""

from dataclasses import dataclass
from zlib import crc32

import numpy as np
from safetensors.numpy import load_file, save_file


@dataclass
class Settings:
    features: int = 4096
    penalty: float = 10.0


def featurise(glosses, settings):
    matrix = np.zeros((len(glosses), settings.features), np.float32)
    for row, gloss in enumerate(glosses):
        text = f"  {gloss.lower()} "
        pieces = [crc32(text[at : at + 3].encode()) for at in range(len(text) - 2)]
        matrix[row, np.array(pieces) % settings.features] = 1
    matrix[:, 0] = 100  # a bias, large enough to escape the penalty
    return matrix


def train(train, dev, settings, folder):
    x = featurise(train.glosses, settings)
    gram = x.T @ x + settings.penalty * np.eye(settings.features)
    weights = {target: np.linalg.solve(gram, x.T @ y) for target, y in train.vectors.items()}
    save_file(weights, folder / "weights.safetensors")


def load(folder, settings, dimensions):
    weights = load_file(folder / "weights.safetensors")
    return lambda glosses: {t: featurise(glosses, settings) @ w for t, w in weights.items()}
