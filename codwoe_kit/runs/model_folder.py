"""Opens a model folder, and checks what its predictor answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from codwoe_kit.errors import InputError, listed, quoted
from codwoe_kit.files.candidates import CANDIDATES_FILE, read_candidates
from codwoe_kit.files.items.entries import VECTORS, Entries
from codwoe_kit.files.manifests import MANIFEST, Manifest, finished_manifest
from codwoe_kit.files.sources import one_source
from codwoe_kit.files.teams import SYSTEM
from codwoe_kit.runs.gloss_files import GLOSS
from codwoe_kit.runs.input_digests import changed_code, is_same_system
from codwoe_kit.runs.recipes import Recipe, predicted_track
from codwoe_kit.systems import Predictor, import_system
from codwoe_kit.systems.parts.settings import declared_by, make_settings
from codwoe_kit.tracks.common.interface import Track
from codwoe_kit.tracks.common.matching import Expected
from codwoe_kit.tracks.common.run_folders import MODEL
from codwoe_kit.tracks.common.uploads import check_upload
from codwoe_kit.tracks.common.uploads_in_memory import upload_in_memory


@dataclass(frozen=True)
class TrainedModel:
    manifest: Manifest
    track: Track
    predictor: Predictor

    def predict(self, items: Entries) -> Entries:
        """The answers, which have passed the check of any upload."""
        language, dimensions = self.manifest.language, self.manifest.dimensions
        if items.language != language:
            raise InputError(
                f"{items.source}: its ids are for the language '{items.language}', "
                f"but the model is for {quoted(language)}"
            )
        for key, length in dimensions.items() if VECTORS in self.track.public else ():
            if items.dimensions.get(key) != length:
                raise InputError(f"{items.source}: the model needs '{key}', of {length} numbers")
        found = self.predictor(*self.track.questions(items))
        targets = self.track.targets(dimensions)
        if not isinstance(found, Mapping) or set(targets) - set(found):
            raise InputError(f"the predictor must return a dict with the keys {listed(targets)}")
        upload = upload_in_memory("the predictor's answers", {t: found[t] for t in targets}, items)
        widths = {target: np.empty((0, length)) for target, length in dimensions.items()}
        expected = Expected(replace(items, vectors=widths), [self.track])
        return check_upload(upload, [expected]).files[0]

    def check_reads_glosses(self, source: str, advice: str) -> None:
        if list(self.track.public) != [GLOSS]:
            questions = self.track.wording.questions
            raise InputError(f"{source}: this model reads {questions}, not texts alone; {advice}")


def find_model(folder: Path) -> tuple[Path, Manifest]:
    """In that folder, or in the `model` of a run."""
    if not (folder / MANIFEST).exists() and (folder / MODEL).is_dir():
        folder /= MODEL
    return folder, finished_manifest(folder)


def open_model(
    folder: Path,
    overrides: Mapping[str, Any] | None = None,
    recipe: Recipe | None = None,
    candidates: Sequence[str] = (),
) -> TrainedModel:
    """Nothing that a model says of itself runs code, sends text away or names a file to write.

    Those come from `overrides`, or from `recipe`, which is the one that trained it.
    Where its track has candidates, it chooses among `candidates`, else those that it trained with.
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
            "name its folder with --system, or in Python with system=FOLDER"
        )
    system = recipe.system if recipe else import_system(manifest.system)
    declared = declared_by(system.Settings)
    if fixed := set(overrides or ()) - set(declared.AT_PREDICTION):
        raise InputError(
            f"a trained model's {listed(sorted(fixed))} cannot be set; "
            f"only {listed(sorted(declared.AT_PREDICTION))} can"
        )
    given = {k: v for k, v in (overrides or {}).items() if k != "device" or k in manifest.settings}
    settings = make_settings(system.Settings, declared.for_prediction(manifest.settings, given))
    if (track := predicted_track(settings)).candidates:
        candidates = candidates or read_candidates(one_source(folder / CANDIDATES_FILE))
    elif candidates:
        raise InputError(
            f"{folder}: predicts {track.wording.answers}, so --words does not apply, "
            "nor does candidates= in Python"
        )
    elif not track.targets(manifest.dimensions):
        raise InputError(f"{folder / MANIFEST}: damaged, since it names no target")
    predictor = system.load(folder, settings, candidates or manifest.dimensions)
    return TrainedModel(manifest, track, predictor)
