"""Builds an index: the lexicon, its vectors, and copies of the models that read a query."""

import gc
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
import wordfreq
from torch.nn.functional import normalize

from codwoe_kit.arabic.normalising import WORD
from codwoe_kit.building.senses import Dictionary, check_usable, why_rejected
from codwoe_kit.errors import InputError, log_note
from codwoe_kit.files.manifests import copy_model, finished_manifest
from codwoe_kit.files.output.atomic import atomic_write, write_json
from codwoe_kit.files.output.build_cache import BuildCache
from codwoe_kit.files.teams import SYSTEM
from codwoe_kit.lookup import query_models
from codwoe_kit.lookup.index import FORMAT_VERSION, LEXICON, MANIFEST, VECTORS
from codwoe_kit.lookup.lexicon import Lexicon, make_lexicon
from codwoe_kit.lookup.query_models import ENCODER, MASKED, MODEL, QueryModels
from codwoe_kit.training.checkpoints import Tensors, save_tensors
from codwoe_kit.version import __version__

ENGLISH_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
ENGLISH_MASKED = "answerdotai/ModernBERT-base"
MULTILINGUAL_ENCODER = "sentence-transformers/LaBSE"


@dataclass(frozen=True)
class IndexPlan:
    dictionary: Dictionary
    language: str
    words: Sequence[str] | None = None
    encoder: str | None = None
    masked: str | None = None
    """None is the language's default, and empty text is no such model."""
    model: Path | None = None
    device: str = "auto"


def build_index(plan: IndexPlan, folder: Path, cache: BuildCache) -> Lexicon:
    lexicon = _lexicon(plan)
    english = plan.language.partition("-")[0] == "en"
    encoder = plan.encoder or (ENGLISH_ENCODER if english else MULTILINGUAL_ENCODER)
    masked = ENGLISH_MASKED * (english and not plan.model) if plan.masked is None else plan.masked
    names = {MODEL: _system_of(plan.model, masked)} if plan.model else {ENCODER: encoder}
    names |= {MASKED: masked} if masked else {}
    with atomic_write(folder) as draft:
        draft.mkdir()
        if plan.model:
            copy_model(plan.model, draft / MODEL)
        query_models.copy_pretrained(names.get(ENCODER, ""), masked, draft)
        models = query_models.open_query_models(draft, list(names), lexicon.words, plan.device)
        save_tensors(draft / VECTORS, _vectors(lexicon, models, plan, cache))
        # Windows cannot rename a folder while the weights in it are mapped.
        del models
        gc.collect()
        write_json(draft / LEXICON, vars(lexicon))
        manifest = {"format_version": FORMAT_VERSION, "kit_version": __version__}
        shown_names = {part: Path(name).resolve().name for part, name in names.items()}
        about = {"language": plan.language, "dictionary": plan.dictionary.origin["name"]}
        write_json(draft / MANIFEST, manifest | about | {"models": shown_names})
    return lexicon


def _lexicon(plan: IndexPlan) -> Lexicon:
    check_usable(plan.dictionary)
    name = plan.dictionary.origin["name"]
    for reason in why_rejected(name, plan.dictionary.rejected):
        log_note(f"{reason}")
    lexicon = make_lexicon(plan.dictionary.senses, plan.words, plan.language)
    if not lexicon.senses:
        raise InputError(f"{name}: defines none of the listed words")
    return lexicon


def _system_of(model: Path, masked: str) -> str:
    manifest = finished_manifest(model)
    if manifest.system.startswith(SYSTEM):
        raise InputError(f"{model}: needs its own {SYSTEM}, and an index runs no code")
    if masked and not manifest.dimensions:
        raise InputError(f"{model}: ranks words itself, so --masked-model does not apply")
    return manifest.system


@torch.no_grad()
def _vectors(lexicon: Lexicon, models: QueryModels, plan: IndexPlan, cache: BuildCache) -> Tensors:
    if not (embed := models.embed):
        return {}
    glosses, words = lexicon.glosses, lexicon.words
    trained = plan.model and vars(finished_manifest(plan.model))
    vectors = torch.from_numpy(
        cache.encoded(lambda some: embed(some).numpy(), [*glosses, *words], trained)
    )
    # A trained model's vectors all lie near their mean, so only the offsets tell them apart.
    centre = vectors[: len(glosses)].mean(0) * bool(plan.model)
    units = normalize(vectors.sub_(centre), out=vectors).half()
    tensors = {"centre": centre, "glosses": units[: len(glosses)], "words": units[len(glosses) :]}
    tensors["frequency"] = torch.tensor(_frequencies(words, plan.language))
    if models.masked:
        tensors["first token"], tensors["one token"] = models.masked.spell(words)
    return tensors


def _frequencies(words: Sequence[str], language: str) -> list[float]:
    """On the Zipf scale. A phrase counts as rarer than wordfreq's guess from its words."""
    code = language.partition("-")[0]
    try:
        found = [wordfreq.zipf_frequency(word, code) for word in words]
    except (LookupError, ValueError, ImportError):  # Chinese, Japanese and Korean need a segmenter
        log_note(f"no word frequencies for '{language}', so common words are not favoured")
        return [0.0] * len(words)
    phrases = (len(WORD.findall(word)) > 1 for word in words)
    return [max(0.0, zipf - 2 * phrase) for zipf, phrase in zip(found, phrases, strict=True)]
