"""A re-implementation of UWB's system: add up the vectors of the headwords that a gloss uses."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save

from codwoe_kit.arabic.normalising import WORD
from codwoe_kit.errors import InputError
from codwoe_kit.files.items.columns import Vectors
from codwoe_kit.files.items.entries import VECTORS, Entries
from codwoe_kit.files.output.atomic import atomic_write, report_if_damaged, stored_json, write_json
from codwoe_kit.launch import is_main_process
from codwoe_kit.scoring.ranking import Rows
from codwoe_kit.systems import Predictor
from codwoe_kit.systems.parts.headwords import Headwords
from codwoe_kit.systems.parts.settings import SystemSettings
from codwoe_kit.tracks.common.splits import read_split
from codwoe_kit.tracks.common.tasks import find_task

_ENTRIES = "entries.json"
_VECTORS = "vectors.safetensors"
_ENGLISH = "/english"
"""No target has such a name."""
_MOST_WORDS = 128
"""Of the different headwords in one gloss."""


@dataclass(frozen=True)
class Settings(SystemSettings):
    seed: int = 0
    draws: int = 100
    english: str = ""
    """An English task to look the words up in; its vectors are then mapped to the targets."""

    FILES = ("english",)

    def __post_init__(self) -> None:
        self.require("seed", 0 <= self.seed < 2**32, "0 or more")
        self.require("draws", 1 <= self.draws <= 10_000, "from 1 to 10000")

    def remark(self, cross_lingual: bool) -> str:
        return "no English dictionary" if cross_lingual and not self.english else ""


def train(train: Entries, dev: Entries | None, settings: Settings, folder: Path) -> None:
    if not is_main_process():
        return
    dictionary = _english(Path(settings.english)) if settings.english else train
    words = dictionary.texts["word"]
    if not any(words):
        raise InputError(f"{dictionary.source}: has no 'word', which uwb looks words up by")
    saved = {target: _unit(vectors) for target, vectors in dictionary.vectors.items()}
    if settings.english:
        saved = {_ENGLISH: saved.get("sgns", next(iter(saved.values())))}
        headwords = Headwords(words, dictionary.glosses)
        sums = _sums(train.glosses, headwords, saved[_ENGLISH], settings).astype(np.float64)
        for target, vectors in train.vectors.items():
            saved[target] = np.linalg.lstsq(sums, vectors)[0].astype(np.float32, order="C")
    write_json(folder / _ENTRIES, {"words": words, "glosses": dictionary.glosses})
    with atomic_write(folder / _VECTORS) as draft:
        draft.write_bytes(save(saved))


def load(folder: Path, settings: Settings, dimensions: Mapping[str, int]) -> Predictor:
    with stored_json(folder / _ENTRIES) as entries:
        headwords = Headwords(entries["words"], entries["glosses"])
    with report_if_damaged(folder / _VECTORS):
        saved = load_file(folder / _VECTORS)
        matrices = {target: saved[target] for target in dimensions}
        english = saved[_ENGLISH] if settings.english else None

    def predictor(glosses: Sequence[str]) -> dict[str, Vectors]:
        if english is None:
            return {key: _sums(glosses, headwords, m, settings) for key, m in matrices.items()}
        sums = _sums(glosses, headwords, english, settings)
        return {target: sums @ mapping for target, mapping in matrices.items()}

    return predictor


def _english(folder: Path) -> Entries:
    return read_split(find_task(folder, "en").train, ["word"], ["gloss", VECTORS])


def _unit(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return (vectors / np.where(lengths > 0, lengths, 1)).astype(np.float32)


def _sums(
    glosses: Sequence[str], headwords: Headwords, units: Vectors, settings: Settings
) -> Vectors:
    @cache
    def senses(word: str) -> list[int]:
        """One row for each different vector."""
        rows = (row for row in headwords.find(word) if units[row].any())
        return list({units[row].tobytes(): row for row in rows}.values())

    sums = np.zeros((len(glosses), units.shape[1]), np.float32)
    draws = np.random.default_rng(settings.seed).random((settings.draws, _MOST_WORDS))
    for row, gloss in enumerate(glosses):
        if found := Counter(filter(senses, WORD.findall(gloss))).most_common(_MOST_WORDS):
            words, counts = zip(*found, strict=True)
            chosen = _closest(list(map(senses, words)), units, draws)
            sums[row] = np.sin(np.pi / 2 * np.array(counts) / counts[0]) @ units[chosen]
    return sums


def _closest(senses: Sequence[Sequence[int]], units: Vectors, draws: Vectors) -> Rows:
    """One sense of each word, with the smallest sum of angles between them.

    Every combination is tried if there are no more of them than draws.
    """
    sizes = [len(each) for each in senses]
    if len(sizes) == 1 or max(sizes) == 1:
        return np.array([each[0] for each in senses])
    if math.prod(sizes) <= len(draws):
        picks = np.array(list(product(*map(range, sizes))))
    else:
        picks = (draws[:, : len(sizes)] * sizes).astype(np.intp)
    combinations = np.concatenate(senses)[picks + np.cumsum([0, *sizes[:-1]])]
    rows, places = np.unique(combinations, return_inverse=True)
    places = places.reshape(combinations.shape)
    angles = np.arccos(np.clip(units[rows] @ units[rows].T, -1, 1))
    np.fill_diagonal(angles, 0)
    best: Rows = combinations[angles[places[:, :, None], places[:, None, :]].sum((1, 2)).argmin()]
    return best
