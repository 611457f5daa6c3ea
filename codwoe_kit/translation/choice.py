"""Translates English texts in whichever of the three ways a user chose."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from codwoe_kit.translation.cache import translate_all
from codwoe_kit.translation.offline import local_model, read_translations

SERVICES = ("google", "deepl", "libre")


@dataclass(frozen=True)
class TranslatorChoice:
    """One of a table, a local model and a service."""

    translations: str = ""
    translation_model: str = ""
    translator: str = ""
    translator_url: str = ""


TRANSLATOR_KEYS = tuple(vars(TranslatorChoice()))


def translate(
    texts: Sequence[str], choice: TranslatorChoice, language: str, cache: Path
) -> dict[str, str]:
    """Empty text where there is no translation."""
    if choice.translations:
        return read_translations(Path(choice.translations), texts)
    if choice.translation_model:
        return translate_all(texts, local_model(choice.translation_model), cache)
    from codwoe_kit.translation.services import service

    translator = service(choice.translator, "en", language, choice.translator_url)
    return translate_all(texts, translator, cache)
