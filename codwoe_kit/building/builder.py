"""From a dictionary and its sources of vectors to a task, by the KSAA-RD method."""

import operator
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from codwoe_kit.arabic.stemming import Stemmer
from codwoe_kit.arabic.word_keys import loose_key
from codwoe_kit.building.fallback import comes_from_gloss, find_targets
from codwoe_kit.building.headword_forms import without_headword
from codwoe_kit.building.overlap import Keys, definition_keys, headword_keys, text_keys, vector_keys
from codwoe_kit.building.saving import as_entries, save_task
from codwoe_kit.building.senses import Dictionary, Rejected, Sense, why_rejected
from codwoe_kit.building.splits import HELD_OUT_SHARE, split_apart, split_at_random
from codwoe_kit.errors import InputError, log_note
from codwoe_kit.files.items.entries import HEADWORD_KEYS, read_entries
from codwoe_kit.files.output.build_cache import BuildCache
from codwoe_kit.files.word_vectors import Float32s, WordVectors
from codwoe_kit.tracks.common.tasks import find_task

if TYPE_CHECKING:
    from codwoe_kit.building.contextual import HeadwordEncoder


@dataclass(frozen=True)
class TaskPlan:
    dictionary: Dictionary
    language: str
    vectors: WordVectors | None = None
    ngram_vectors: WordVectors | None = None
    stemmers: Sequence[Stemmer] = ()
    encoder: "HeadwordEncoder | None" = None
    seed: int = 0
    paper_splits: bool = False
    keep_out: Collection[str] = ()
    """The `loose_key`s of headwords that the task must not hold."""


@dataclass(frozen=True)
class Summary:
    items: dict[str, int]
    targets: dict[str, int]
    steps: dict[str, int]
    stemmers: list[str]
    rejected: dict[str, int]


def held_out_headwords(folder: Path) -> set[str]:
    """Of another task's dev and test splits."""
    task = find_task(folder)
    found = set()
    for source in filter(None, (task.dev, task.gold or task.test)):
        split = read_entries(source, HEADWORD_KEYS, vectors=False)
        words = split.every_headword("to keep its words out")
        found |= {loose_key(word, task.language) for word in words}
    return found


def build_task(plan: TaskPlan, folder: Path, cache: BuildCache) -> Summary:
    rejected = list(plan.dictionary.rejected)
    senses = _usable(plan, rejected)
    vectors, steps = _targets(plan, senses, cache) if senses else ({}, [])
    reasons = {}
    for target, matrix in vectors.items():
        for row in np.flatnonzero(~matrix.any(axis=1)).tolist():
            reasons[row] = f"no '{target}' vector could be found for it"
    rejected += [Rejected(senses[row], reason) for row, reason in sorted(reasons.items())]
    kept = [row for row in range(len(senses)) if row not in reasons]
    if not kept:
        raise _too_few(plan, "no sense is usable", rejected)

    kept_senses = [senses[row] for row in kept]
    kept_steps = [steps[row] for row in kept] if steps else []
    from_gloss = [row for row, step in enumerate(kept_steps) if comes_from_gloss(step)]
    if plan.paper_splits:
        splits = split_at_random(len(kept), plan.seed)
    else:
        shared = _shared_texts(kept_senses, plan.language)
        for matrix in vectors.values():
            keys = vector_keys(matrix)
            shared.append([keys[row] for row in kept])
        splits = split_apart(shared, plan.seed, from_gloss)
    held_out = min(len(splits["dev"]), len(splits["test"]))
    why = (
        f"of {len(kept):,} usable senses, {len(from_gloss):,} have their vector from their gloss "
        "and stay in train, and senses that share a word, a definition or a vector stay together"
    )
    if not held_out:
        raise _too_few(plan, f"too few senses for dev and test: {why}", rejected)
    if held_out < 0.9 * HELD_OUT_SHARE * len(kept) - 1:
        log_note(f"dev and test are smaller than {HELD_OUT_SHARE:.0%}: {why}")

    entries = as_entries(senses, vectors, steps, plan.language)
    summary = Summary(
        {name: len(rows) for name, rows in splits.items()},
        entries.dimensions,
        dict(Counter(kept_steps).most_common()),
        [stemmer.origin for stemmer in plan.stemmers],
        dict(Counter(each.reason for each in rejected).most_common()),
    )
    splits = {name: [kept[row] for row in rows] for name, rows in splits.items()}
    save_task(folder, entries, splits, rejected, _description(plan, summary))
    return summary


def _usable(plan: TaskPlan, rejected: list[Rejected]) -> list[Sense]:
    """Each sense once, with its headword taken out of its gloss."""
    usable: dict[tuple[str, str], Sense] = {}
    for sense in plan.dictionary.senses:
        hidden = _hide_headword(sense, plan.language)
        word, gloss = (loose_key(text, plan.language) for text in (hidden.word, hidden.asked.gloss))
        if not gloss:
            rejected.append(Rejected(sense, "the gloss is only the headword"))
        elif (word, gloss) in usable:
            rejected.append(Rejected(sense, "repeats an earlier word and gloss"))
        elif word in plan.keep_out:
            rejected.append(Rejected(sense, "another task holds this headword out"))
        else:
            usable[word, gloss] = hidden
    return list(usable.values())


def _hide_headword(sense: Sense, language: str) -> Sense:
    if sense.english:
        gloss = without_headword(sense.english.gloss, sense.word, language)
        english = replace(sense.english, gloss=gloss, definition=sense.english.gloss)
        sense = replace(sense, english=_hide_headword(english, "en"))
    if (gloss := without_headword(sense.gloss, sense.word, language)) == sense.gloss:
        return sense
    return replace(sense, gloss=gloss, definition=sense.definition or sense.gloss)


def _shared_texts(senses: Sequence[Sense], language: str) -> list[Keys]:
    """The keys of the headwords and definitions, on each side of a cross-lingual dictionary."""
    sides = [(senses, language)]
    if senses[0].english:
        sides.append(([sense.asked for sense in senses], "en"))
    shared = []
    for side, code in sides:
        words = [sense.word for sense in side]
        published = definition_keys(words, [sense.gloss for sense in side], code)
        original = text_keys([sense.definition for sense in side], code)
        shared += [headword_keys(words, code), list(map(operator.add, published, original))]
    return shared


def _targets(
    plan: TaskPlan, senses: Sequence[Sense], cache: BuildCache
) -> tuple[dict[str, Float32s], list[str]]:
    """Rows of zeros mark the senses that a source could not serve."""
    vectors: dict[str, Float32s] = {}
    steps: list[str] = []
    if plan.vectors:
        vectors["sgns"], steps = find_targets(
            senses, plan.vectors, plan.ngram_vectors, plan.stemmers, plan.language
        )
    if plan.encoder:
        vectors[plan.encoder.target] = plan.encoder.encode([s.word for s in senses], cache)
    return vectors, steps


def _too_few(plan: TaskPlan, cause: str, rejected: Sequence[Rejected]) -> InputError:
    name = plan.dictionary.origin["name"]
    return InputError(f"{name}: {cause}", *why_rejected(name, rejected))


def _description(plan: TaskPlan, summary: Summary) -> dict[str, object]:
    description: dict[str, object] = {
        "seed": plan.seed,
        "splits": "random" if plan.paper_splits else "leak-free",
        "headwords_kept_out": len(plan.keep_out),
        "dictionary": plan.dictionary.origin,
        "rejected": summary.rejected,
    }
    if plan.vectors:
        description["sgns"] = {
            "vectors": plan.vectors.origin,
            **({"ngram_vectors": plan.ngram_vectors.origin} if plan.ngram_vectors else {}),
            "stemmers": summary.stemmers,
            "steps": summary.steps,
        }
    if plan.encoder:
        description["encoder"] = plan.encoder.origin
    return description
