"""Our own system: estimates from frozen encoders, blended for the task's own metric."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from codwoe_kit.errors import listed, log
from codwoe_kit.files.items.columns import Vectors
from codwoe_kit.files.items.entries import Entries
from codwoe_kit.files.output.atomic import check_writable, report_if_damaged
from codwoe_kit.files.output.build_cache import CACHE, BuildCache
from codwoe_kit.launch import is_main_process
from codwoe_kit.systems import Predictor
from codwoe_kit.systems.parts.encoders import Encoder, check_encoders
from codwoe_kit.systems.ranker.estimates import FittedEstimators
from codwoe_kit.systems.ranker.features import Features, make_features, summarise, summarise_once
from codwoe_kit.systems.ranker.fitting import find_headwords, fit_estimates, mixer_vectors
from codwoe_kit.systems.ranker.settings import Settings as Settings
from codwoe_kit.systems.ranker.tradeoff import choose_cosine_weight, mix, new_mixer, train_mixer
from codwoe_kit.training.checkpoints import Progress, load_tensors, save_tensors
from codwoe_kit.training.hardware import PRECISION_TYPES, pick_device, pick_precision, processes
from codwoe_kit.training.network_files import restore_network, train_network, weights_path

_MEMORY = "lessons.safetensors"
_BLOCK = 8192
"""Glosses predicted at once."""


def train(train: Entries, dev: Entries | None, settings: Settings, folder: Path) -> None:
    settings.require("rival", {*settings.rival} <= {*train.vectors}, f"for {listed(train.vectors)}")
    settings.require("rival", bool(dev or not settings.rival), "empty where there is no dev file")
    if not all(weights_path(folder, target).exists() for target in train.vectors):
        _train(train, dev, settings, folder)
    BuildCache(folder / CACHE).remove()


def _train(train: Entries, dev: Entries | None, settings: Settings, folder: Path) -> None:
    with processes(settings.device).main_process_first():
        glosses, headwords, dev_glosses = encode_task(train, dev, settings, folder)
    estimators, held_out = fit_estimates(train, dev, glosses, headwords, dev_glosses, settings.seed)
    if is_main_process():
        save_tensors(folder / _MEMORY, estimators.memory)
    judged = held_out
    if dev and not settings.rank_only:
        judged = estimators.evidence(dev_glosses, list(train.vectors))

    def learn(target: str, checkpoint: Path) -> Progress:
        vectors = mixer_vectors(train, dev, target)
        mixer, progress = train_mixer(
            estimators.space(target), held_out[target], {target: vectors}, settings, checkpoint
        )
        if not settings.rank_only:
            truth = dev.vectors[target] if dev else vectors
            choose_cosine_weight(mixer, judged[target], {target: truth}, vectors, settings)
            log.info(f"{target}: weight of cosine {float(mixer.cosine_weight):.2f}")
        progress.best = mixer.state_dict()
        return progress

    for target in train.vectors:
        train_network(folder, target, settings.device, partial(learn, target))


def load(folder: Path, settings: Settings, dimensions: Mapping[str, int]) -> Predictor:
    read = open_encoders(folder, settings)
    estimators = FittedEstimators(load_tensors(folder / _MEMORY)[0])
    with report_if_damaged(folder / _MEMORY):
        sample = estimators.evidence(read([""]), list(dimensions))
        mixers = {key: new_mixer(estimators.space(key), each) for key, each in sample.items()}
    for target, mixer in mixers.items():
        restore_network(mixer, folder, target)

    def predictor(glosses: Sequence[str]) -> dict[str, Vectors]:
        blocks: dict[str, list[Vectors]] = {target: [] for target in mixers}
        for at in range(0, len(glosses), _BLOCK):
            block = read(glosses[at : at + _BLOCK])
            for target, each in estimators.evidence(block, list(mixers)).items():
                blocks[target].append(mix(mixers[target], each))
        return {target: np.concatenate(each) for target, each in blocks.items()}

    return predictor


def encode_task(
    train: Entries, dev: Entries | None, settings: Settings, folder: Path
) -> tuple[Features, Features, Features]:
    """The training glosses, their headwords and dev's glosses. Encoders are saved in `folder`."""
    headwords = list(find_headwords(train))
    texts = [*train.glosses, *headwords, *(dev.glosses if dev else ())]
    check_encoders(settings.encoder)
    precision = pick_precision(pick_device(settings.device), settings.precision)
    cache, states = Path(settings.cache or folder / CACHE), []
    check_writable(cache)
    for number, name in enumerate(settings.encoder):
        encoder = Encoder(name, settings.max_tokens, settings.device)
        if is_main_process():
            encoder.save(_encoder_path(folder, number))
        states.append(summarise_once(encoder, texts, PRECISION_TYPES[precision], BuildCache(cache)))
    features, size, end = make_features(states, texts), len(train), len(train) + len(headwords)
    return features[:size], features[size:end], features[end:]


def open_encoders(folder: Path, settings: Settings) -> Callable[[Sequence[str]], Features]:
    encoders = [
        Encoder(str(_encoder_path(folder, n).resolve()), settings.max_tokens, settings.device)
        for n in range(len(settings.encoder))
    ]
    return lambda texts: make_features([summarise(each, texts) for each in encoders], texts)


def _encoder_path(folder: Path, number: int) -> Path:
    return folder / f"encoder-{number + 1}"
