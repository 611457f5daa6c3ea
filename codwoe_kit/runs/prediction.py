"""Opens a model folder, and predicts with it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import cast

import numpy as np

from codwoe_kit.errors import InputError, listed, safe_excerpt
from codwoe_kit.files.items.columns import Vectors
from codwoe_kit.files.items.entries import Entries
from codwoe_kit.files.manifests import CANDIDATES, MANIFEST, Manifest, finished_manifest
from codwoe_kit.files.output.atomic import stored_json
from codwoe_kit.files.teams import SYSTEM
from codwoe_kit.runs.input_digests import changed_code, is_same_system
from codwoe_kit.runs.recipes import Recipe, make_settings, parse_settings
from codwoe_kit.systems.interface import (
    Predictor,
    WordRanker,
    WordSystem,
    import_system,
    ranks_words,
)

_TRANSLATORS = {"translations", "translation_model", "translator"}
_AT_PREDICTION = {"device", "translator_url", "translation_cache", *_TRANSLATORS}
_NEVER_TRUSTED = _AT_PREDICTION - {"translations", "translation_model"}

RANKED = 100
"""The words that a system ranks for each gloss of an upload."""


@dataclass(frozen=True)
class Model:
    manifest: Manifest
    predictor: Predictor
    ranker: WordRanker | None = None

    def predict(self, items: Entries) -> Entries:
        if items.language != self.manifest.language:
            raise InputError(
                f"{items.source}: its ids are for the language '{items.language}', "
                f"but the model predicts vectors for '{safe_excerpt(self.manifest.language)}'"
            )
        if self.ranker:
            return Entries(items.language, items.ids, ranked=self.ranker(items.glosses, RANKED))
        return Entries(
            items.language, items.ids, self._checked(self.predictor(items.glosses), items)
        )

    def _checked(self, predicted: object, items: Entries) -> dict[str, Vectors]:
        checked = {}
        for target, length in self.manifest.dimensions.items():
            found = predicted.get(target) if isinstance(predicted, Mapping) else None
            try:
                matrix = np.asarray(found)
            except (TypeError, ValueError, RuntimeError):
                matrix = np.empty(())
            if matrix.shape != (len(items), length) or matrix.dtype.kind not in "fiu":
                raise InputError(
                    f"the predictor must return a dict whose '{target}' is an array of "
                    f"{len(items)} x {length} numbers, one row for each gloss"
                    + f", not {' x '.join(map(str, matrix.shape))}"
                    * bool(matrix.shape)
                )
            checked[target] = matrix.astype(np.result_type(matrix, np.float32), copy=False)
        return checked


def load_model(
    folder: Path,
    overrides: Mapping[str, str] | None = None,
    recipe: Recipe | None = None,
    candidates: Sequence[str] = (),
) -> Model:
    """Nothing that a model says of itself runs code, sends text away or names a file to write.

    Those come from `overrides`, or from `recipe`, which is the one that trained it.
    A model that ranks words chooses among `candidates`, else among those that it trained with.
    """
    manifest = finished_manifest(folder)
    if recipe and not is_same_system(manifest, recipe):
        raise InputError(f"{folder}: was trained by another system, or another version of its code")
    if recipe and (changed := changed_code(manifest.inputs or {}, recipe, ".py")):
        raise InputError(
            f"{folder}: was trained by another version of its code ({listed(changed)}); "
            "restore that, or train again"
        )
    if not recipe and manifest.system.startswith(SYSTEM):
        raise InputError(
            f"{folder}: needs the {SYSTEM} that trained it; if you trust that code, "
            "name its folder with --system"
        )
    system = recipe.system if recipe else import_system(manifest.system)
    if fixed := set(overrides or ()) - _AT_PREDICTION:
        raise InputError(
            f"a trained model's {listed(sorted(fixed))} cannot be set; "
            f"only {listed(sorted(_AT_PREDICTION))} can"
        )
    texts = {k: v for k, v in (overrides or {}).items() if k != "device" or k in manifest.settings}
    dropped = _AT_PREDICTION if _TRANSLATORS & set(texts) else _NEVER_TRUSTED
    values = {key: value for key, value in manifest.settings.items() if key not in dropped}
    settings = make_settings(system, values | parse_settings(system, texts))
    if manifest.dimensions:
        return Model(manifest, system.load(folder, settings, manifest.dimensions))
    if not ranks_words(settings):
        raise InputError(f"{folder / MANIFEST}: damaged, since it names no target")
    if not candidates:
        with stored_json(folder / CANDIDATES) as saved:
            candidates = list(map(str, saved))
    ranker = cast(WordSystem, system).load_ranker(folder, settings, candidates)
    return Model(manifest, lambda glosses: {}, ranker)


def load_trained(folder: Path, recipe: Recipe, candidates: Sequence[str] = ()) -> Model:
    """The model that `recipe` has just trained, with that recipe's device and translator."""
    given = {key: value for key, value in asdict(recipe.settings).items() if key in _AT_PREDICTION}
    return load_model(folder, given, recipe, candidates)
