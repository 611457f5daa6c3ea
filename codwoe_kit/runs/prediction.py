"""A trained model, as Python code uses it. See docs/models.md."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, cast

from codwoe_kit.arabic.word_keys import distinct_words
from codwoe_kit.errors import InputError, listed
from codwoe_kit.extras import naming_missing_extra
from codwoe_kit.files.display import html_table
from codwoe_kit.files.items.array_like import WithIds, as_plain, is_pandas
from codwoe_kit.files.items.entries import VECTORS, Entries, checked_entries
from codwoe_kit.files.items.in_memory import items_from_plain
from codwoe_kit.files.items.unchecked import ID
from codwoe_kit.files.sources import PathLike, as_path
from codwoe_kit.files.spreadsheets.word_lists import read_word_list
from codwoe_kit.global_state import restoring_random_state, restoring_settings
from codwoe_kit.runs.arguments import as_texts
from codwoe_kit.runs.gloss_files import GLOSS, numbered_glosses
from codwoe_kit.runs.model_folder import TrainedModel, find_model, open_model
from codwoe_kit.runs.recipes import Recipe, load_recipe


class Model:
    """What `load_model` returns."""

    def __init__(self, trained: TrainedModel, system: str) -> None:
        self._trained = trained
        self.system = system
        self.language = trained.manifest.language
        self.dimensions = dict(trained.manifest.dimensions)
        self.targets = trained.track.targets(self.dimensions)

    def predict(self, glosses: str | Iterable[Any] | Entries) -> dict[str, Any]:
        """`{target: matrix}` with a row for each gloss, or `{"words": lists}`, best word first.

        `glosses` is one text, a list, array or Series of texts, a DataFrame with a column `gloss`,
        or a split. A definition model takes a split or vectors, and gives `{"gloss": texts}`.
        """
        with naming_missing_extra(), restoring_settings():
            answers = WithIds(self._trained.predict(self._questions(glosses)).columns)
        if isinstance(glosses, Entries):
            answers.ids = glosses.ids
        elif is_pandas(glosses) and "id" in getattr(glosses, "columns", ()):
            ids = cast(Any, glosses)["id"].tolist()
            answers.ids = ids if all(ID.fullmatch(str(name)) for name in ids) else ()
        return answers

    def _questions(self, glosses: object) -> Entries:
        track = self._trained.track
        if isinstance(glosses, str) and os.path.isfile(glosses):  # noqa: PTH113  (any text may come)
            raise InputError(
                f"{glosses}: is a file; pass its lines as a list, or use `codwoe predict --input`"
            )

        if not isinstance(glosses, Entries) and list(track.public) == [VECTORS]:
            return self._vectors(glosses)
        if not isinstance(glosses, Entries):
            self._trained.check_reads_glosses("glosses", "pass a split, as load_split returns it")
            return numbered_glosses("glosses", as_texts(glosses, "glosses", GLOSS), self.language)
        split, source = glosses, glosses.source or "glosses"
        items = Entries(split.language, split.ids, split.vectors, split.texts, source)
        items = items.only(track.public)
        if not all(items.vectors if key == VECTORS else key in items.texts for key in track.public):
            raise InputError(
                f"{source}: holds no {track.wording.questions}; pass a split that has them"
            )
        return items

    def _vectors(self, given: object) -> Entries:
        def only_name(_: object) -> str:
            name, *others = self.dimensions
            if others:
                raise InputError(f"vectors: pass a matrix under each of {listed(self.dimensions)}")
            return name

        plain = as_plain("vectors", given, only_name)
        items = items_from_plain("vectors", plain, (), self.language)
        return checked_entries(items, items.dimensions, [VECTORS])

    def __repr__(self) -> str:
        about = f"system={self.system!r}, language={self.language!r}"
        return f"Model({about}, targets={self.targets})"

    def _repr_html_(self) -> str:
        about = {"system": self.system, "language": self.language}
        rows: list[dict[str, object]] = [{**about, "target": each} for each in self.targets]
        for row, target in zip(rows, self.targets, strict=True):
            if target in self.dimensions:
                row["dimensions"] = self.dimensions[target]
        return html_table(rows)


def load_model(
    folder: PathLike,
    *,
    system: PathLike | None = None,
    device: str | None = None,
    candidates: Iterable[str] | PathLike | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Model:
    """Open a model's folder, or that of the run that holds it.

    `system` is the folder of the system.py that trained it, if that is your own; its code is run.
    `device` is cuda, mps or cpu, and by default the best one here.
    `candidates` are the words, or a file of them, for a model that ranks words to choose among.
    `settings` choose the translator of a model that translates.
    """
    place, manifest = find_model(as_path(folder, "folder"))
    if not isinstance(settings, Mapping | None):
        raise InputError('settings: pass a dict, such as {"translations": "table.csv"}')
    overrides = {
        key: os.fspath(value) if isinstance(value, os.PathLike) else value
        for key, value in (settings or {}).items()
    }
    if device is not None:
        overrides["device"] = str(device)
    with naming_missing_extra(), restoring_settings(), restoring_random_state():
        words = () if candidates is None else _distinct_candidates(candidates, manifest.language)
        recipe = None if system is None else load_recipe(str(as_path(system, "system")))
        trained = open_model(place, overrides, recipe, words)
    return Model(trained, recipe.name if recipe else manifest.system)


def load_trained(folder: Path, recipe: Recipe, candidates: Sequence[str] = ()) -> TrainedModel:
    """The model that `recipe` has just trained, with that recipe's device and translator."""
    given = {k: v for k, v in asdict(recipe.settings).items() if k in recipe.declared.AT_PREDICTION}
    return open_model(folder, given, recipe, candidates)


def _distinct_candidates(given: object, language: str) -> list[str]:
    if isinstance(given, str | os.PathLike):
        words = read_word_list(as_path(given, "candidates"))
    else:
        words = as_texts(given, "candidates", "word")
    if not (distinct := distinct_words(words, language)):
        raise InputError("candidates: all are blank; pass at least one word")
    return distinct
