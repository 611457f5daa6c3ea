"""How the training loop judges a network that predicts vectors."""

from collections.abc import Mapping

from codwoe_kit.files.items.columns import Vectors
from codwoe_kit.systems.parts.settings import NetworkSettings
from codwoe_kit.tracks.common.gold import load_gold
from codwoe_kit.tracks.common.scoring import score
from codwoe_kit.tracks.vectors import TRACK
from codwoe_kit.training.batching import Inputs
from codwoe_kit.training.loop import Evaluation, predict


def on_dev(inputs: Inputs, vectors: Mapping[str, Vectors]) -> Evaluation:
    gold, keys = load_gold(vectors), [metric.key for metric in NetworkSettings.METRICS]
    dimensions = {target: matrix.shape[1] for target, matrix in vectors.items()}
    return Evaluation(
        lambda network: score(predict(network, inputs, dimensions), gold, metrics=keys).results,
        NetworkSettings.METRICS,
        TRACK.deciding,
    )
