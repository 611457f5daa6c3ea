"""A re-implementation of Rosetta Stone's system: the best subset of several fine-tuned BERTs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import Any, cast

import numpy as np
from torch import Tensor, nn

from codwoe_kit.errors import InputError, listed, log
from codwoe_kit.files.items.columns import Matrices, Vectors
from codwoe_kit.files.items.entries import Entries
from codwoe_kit.files.manifests import copy_model, finished_manifest
from codwoe_kit.files.output.atomic import atomic_write, stored_json, write_json
from codwoe_kit.launch import is_main_process
from codwoe_kit.systems import Predictor
from codwoe_kit.systems.parts.encoders import check_encoders, name_encoders
from codwoe_kit.systems.parts.fine_tuning import fine_tune, load_fine_tuned
from codwoe_kit.systems.parts.settings import NetworkSettings, make_settings
from codwoe_kit.systems.parts.translation import TranslationSettings, translated
from codwoe_kit.tracks.common.gold import load_gold
from codwoe_kit.tracks.common.scoring import score
from codwoe_kit.training.hardware import processes
from codwoe_kit.training.network_files import weights_path

_ENSEMBLE = "ensemble.json"
_MONOLINGUAL = "monolingual"


@dataclass(frozen=True)
class Settings(NetworkSettings, TranslationSettings):
    encoder: tuple[str, ...] = ()
    """One for each member."""
    monolingual: str = ""
    """A trained model to predict with, in place of training members."""

    FILES = ("encoder", "monolingual", "translations", "translation_model")
    READS_GLOSSES_ONLY = True

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("encoder", 0 < len(self.encoder) <= 8, "from 1 to 8 names")
        self.check_translation()

    def remark(self, cross_lingual: bool) -> str:
        text = name_encoders(self.encoder)
        if self.monolingual:
            text = (
                f"monolingual model, {name_encoders(_settings_of(Path(self.monolingual)).encoder)}"
            )
        return f"{text}; glosses untranslated" if cross_lingual and not self.translate else text


class _Pooled(nn.Module):
    """BERT's pooled output, or the first token's state where an encoder has no pooler."""

    def __init__(self, width: int) -> None:
        super().__init__()

    def forward(self, outputs: Any, present: Tensor) -> Tensor:
        pooled: Tensor | None = outputs.get("pooler_output")
        return outputs[0][:, 0] if pooled is None else pooled


def train(train: Entries, dev: Entries | None, settings: Settings, folder: Path) -> None:
    settings.require_translator()
    if settings.monolingual:
        _adopt(Path(settings.monolingual), train, folder)
        return
    members = {f"member-{n}": encoder for n, encoder in enumerate(settings.encoder, 1)}
    check_encoders(e for name, e in members.items() if not weights_path(folder, name).exists())
    with processes(settings.device).main_process_first():  # the others then find them cached
        train = _translated(train, settings)
        dev = dev and _translated(dev, settings)
    for name, encoder in members.items():
        fine_tune(name, encoder, _Pooled, train, dev, settings, folder)
    if is_main_process():
        tried = _try_subsets(list(members), dev, settings, folder) if dev else {}
        chosen = {target: list(members) for target in train.vectors}
        for target, subsets in tried.items():
            chosen[target] = max(subsets, key=_merit)["members"]
            log.info(f"{target}: averaging {listed(chosen[target])}")
        write_json(folder / _ENSEMBLE, {"members": members, "chosen": chosen, "dev": tried})


def load(folder: Path, settings: Settings, dimensions: Mapping[str, int]) -> Predictor:
    settings.require_translator()
    if settings.monolingual:
        inner = _settings_of(folder / _MONOLINGUAL, device=settings.device)
        untranslating = load(folder / _MONOLINGUAL, inner, dimensions)
    else:
        untranslating = _load_ensemble(folder, settings, dimensions)

    def predictor(glosses: Sequence[str]) -> dict[str, Vectors]:
        vectors = untranslating(translated(glosses, settings))
        return {target: vectors[target] for target in dimensions}

    return predictor


def _settings_of(model: Path, **given: str) -> Settings:
    values = Settings.for_prediction(finished_manifest(model).settings, given)
    return cast(Settings, make_settings(Settings, values))


def _load_ensemble(folder: Path, settings: Settings, dimensions: Mapping[str, int]) -> Predictor:
    with stored_json(folder / _ENSEMBLE) as saved:
        chosen = {target: list(saved["chosen"][target]) for target in dimensions}
    names = sorted(set().union(*chosen.values()))
    members = {name: load_fine_tuned(name, _Pooled, folder, settings, dimensions) for name in names}

    def predictor(glosses: Sequence[str]) -> dict[str, Vectors]:
        each = {name: member(glosses) for name, member in members.items()}
        return {target: _average(each, subset, target) for target, subset in chosen.items()}

    return predictor


def _translated(entries: Entries, settings: Settings) -> Entries:
    return replace(entries, texts={"gloss": translated(entries.glosses, settings)})


def _adopt(source: Path, train: Entries, folder: Path) -> None:
    """Keep a copy, so that this model outlives the other."""
    found = finished_manifest(source)
    if found.system != "rosetta-stone" or found.settings.get("translate"):
        raise InputError(f"{source}: is not a rosetta-stone model of the monolingual track")
    if found.language != train.language or not train.dimensions.items() <= found.dimensions.items():
        raise InputError(f"{source}: does not predict the targets of {train.source}")
    if is_main_process() and not (folder / _MONOLINGUAL).exists():
        with atomic_write(folder / _MONOLINGUAL) as draft:
            copy_model(source, draft)


def _try_subsets(
    names: Sequence[str], dev: Entries, settings: Settings, folder: Path
) -> dict[str, list[dict[str, Any]]]:
    """For each target, the dev scores of every subset, smallest first."""
    each = {
        name: load_fine_tuned(name, _Pooled, folder, settings, dev.dimensions)(dev.glosses)
        for name in names
    }
    gold = load_gold(dev.vectors)
    tried: dict[str, list[dict[str, Any]]] = {target: [] for target in dev.vectors}
    for size in range(1, len(names) + 1):
        for subset in combinations(names, size):
            averages = {target: _average(each, subset, target) for target in dev.vectors}
            for result in score(averages, gold).results:
                tried[result.target].append({"members": list(subset), **result.means})
    return tried


def _average(each: Mapping[str, Matrices], subset: Sequence[str], target: str) -> Vectors:
    average: Vectors = np.mean([each[name][target] for name in subset], axis=0)
    return average


def _merit(scores: Mapping[str, Any]) -> float:
    return float(np.mean([1 - scores["MSE"], scores["cos"], 1 - scores["rnk"]]))
