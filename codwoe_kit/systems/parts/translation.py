"""Translate-then-predict: English glosses in the language that a model was trained on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from codwoe_kit.errors import InputError, log_note, plural
from codwoe_kit.systems.parts.settings import SystemSettings
from codwoe_kit.translation.choice import SERVICES, TRANSLATOR_KEYS, TranslatorChoice, translate

_CHARACTERS = 2000
"""Of a gloss; services refuse much longer texts."""


@dataclass(frozen=True)
class TranslationSettings(TranslatorChoice, SystemSettings):
    translate: bool = False
    translate_to: str = "ar"
    translation_cache: str = "runs/translations.jsonl"

    LOCAL = (*SystemSettings.LOCAL, "translation_cache")
    NEVER_STORED = ("translator_url",)  # an address may hold a password
    AT_PREDICTION = ("device", "translation_cache", *TRANSLATOR_KEYS)

    @classmethod
    def for_prediction(cls, stored: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
        """The ways that send nothing away stay, unless another is given."""
        local = {key: stored.get(key, "") for key in ("translations", "translation_model")}
        other = {*local, "translator"} & set(given)
        return super().for_prediction(stored, given) | ({} if other else local)

    @property
    def ways(self) -> list[str]:
        return [way for way in (self.translations, self.translation_model, self.translator) if way]

    def check_translation(self) -> None:
        if self.translator:
            self.require_one_of("translator", SERVICES)
        if len(self.ways) > 1:
            raise InputError("set only one of translations, translation_model and translator")
        self.require("translate", self.translate or not self.ways, "true to use a translator")

    def require_translator(self) -> None:
        if self.translate and not self.ways:
            raise InputError(
                "the glosses are to be translated, and none is sent anywhere unless you say so:",
                "--set translations=FILE          a table with the columns text and translation",
                "--set translation_model=NAME     a local model (Helsinki-NLP/opus-mt-en-ar)",
                "--set translator=google          or deepl, or libre with translator_url=URL",
                "--set translate=false            a multilingual encoder reads them as they are",
                'in Python: load_model(folder, settings={"translations": FILE}), and so on',
            )


def translated(glosses: Sequence[str], settings: TranslationSettings) -> list[str]:
    """A gloss that gets no translation stays as it is."""
    if not settings.translate:
        return list(glosses)
    settings.require_translator()
    texts = [" ".join(gloss[:_CHARACTERS].split()) for gloss in glosses]
    cache = Path(settings.translation_cache)
    found = translate(list(filter(None, texts)), settings, settings.translate_to, cache)
    if missing := sum(not translation for translation in found.values()):
        if missing > max(10, len(found) / 2):
            raise InputError(
                f"{settings.ways[0]}: no translation for {missing:,} of {len(found):,}"
            )
        log_note(f"no translation for {plural(missing, 'text')}, left in English")
    return [found.get(text) or text for text in texts]
