"""From a dictionary and its sources of vectors to a task, by the KSAA-RD method."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from codwoe_kit.arabic.stemming import Stemmer
from codwoe_kit.arabic.word_keys import loose_key
from codwoe_kit.building.balance import unlike_splits
from codwoe_kit.building.fallback import comes_from_gloss, find_targets
from codwoe_kit.building.gloss_forms import as_written, hide_headword, in_either_form, shared_texts
from codwoe_kit.building.overlap import vector_keys
from codwoe_kit.building.saving import as_entries, other_columns, save_task
from codwoe_kit.building.senses import Dictionary, Rejected, Sense, why_rejected
from codwoe_kit.building.split_like import ASKED_IN_REVERSE, RECORD, EarlierTask, follow_splits
from codwoe_kit.building.splits import HELD_OUT_SHARE, SPLITS, Splits, split_apart, split_at_random
from codwoe_kit.building.subtasks import NamedSplit
from codwoe_kit.errors import InputError, log_note, quoted
from codwoe_kit.files.items.entries import HEADWORD_KEYS, Entries, read_entries
from codwoe_kit.files.output.atomic import atomic_write
from codwoe_kit.files.output.build_cache import BuildCache
from codwoe_kit.files.word_vectors import Float32s, WordVectors
from codwoe_kit.tracks import track_of
from codwoe_kit.tracks.common.tasks import find_task
from codwoe_kit.tracks.definitions import TRACK as DEFINITIONS

if TYPE_CHECKING:
    from codwoe_kit.building.contextual import HeadwordEncoder

_FROM_GLOSS = "senses whose word has no vector take their gloss's, and stay in train"
_GIVEN_AWAY = "its word has no vector, and one made from its gloss would give the answer away"
_SECOND_TEST = f"{DEFINITIONS.subtask} test"
_SPLIT_LIKE = "--split-like decides the split of the senses that the other task has too"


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
    split_like: Sequence[EarlierTask] = ()
    keep_columns: Sequence[str] = ()
    reverse_dictionary: bool = True
    definitions: bool = False
    """With both, the tasks share their train and dev items, and each has a test of its own."""


@dataclass(frozen=True)
class Summary:
    items: dict[str, int]
    targets: dict[str, int]
    steps: dict[str, int]
    stemmers: list[str]
    rejected: dict[str, int]
    dropped_columns: list[str]
    unlike: dict[str, list[str]]
    """Where dev or test differs from train, by the likely cause."""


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
    targets = ["sgns", *([plan.encoder.target] if plan.encoder else [])]
    columns, dropped = other_columns(senses, plan.keep_columns, targets)
    vectors, steps = _targets(plan, senses, cache) if senses else ({}, [])
    reasons = {}
    for target, matrix in vectors.items():
        for row in np.flatnonzero(~matrix.any(axis=1)).tolist():
            reasons[row] = f"no '{target}' vector could be found for it"
    if plan.definitions and senses and senses[0].english:
        raise InputError("definition modelling needs a dictionary in one language, not a mapping")
    if not plan.reverse_dictionary:
        reasons |= {row: _GIVEN_AWAY for row, step in enumerate(steps) if comes_from_gloss(step)}
    rejected += [Rejected(senses[row], reason) for row, reason in sorted(reasons.items())]
    kept = [row for row in range(len(senses)) if row not in reasons]
    if not kept:
        raise _too_few(plan, "no sense is usable", rejected)

    entries = as_entries(senses, vectors, steps, plan.language)
    entries = replace(entries, texts={**entries.texts, **columns})
    if plan.paper_splits:
        splits = _rows(kept, split_at_random(len(kept), plan.seed))
    else:
        splits, causes = _split_apart(plan, senses, entries, kept, steps, rejected)
    _check_sizes(plan, splits, steps, rejected)
    used = sorted(chain.from_iterable(splits.values()))
    summary = Summary(
        {name: len(rows) for name, rows in splits.items()},
        entries.dimensions,
        dict(Counter(steps[row] for row in used if steps).most_common()),
        [stemmer.origin for stemmer in plan.stemmers],
        dict(Counter(each.reason for each in rejected).most_common()),
        dropped,
        {} if plan.paper_splits else unlike_splits(senses, steps, splits, causes),
    )
    description = _description(plan, summary)
    tasks = {}
    if plan.reverse_dictionary:
        tasks[track_of(entries)] = entries, {name: splits[name] for name in SPLITS}
    if plan.definitions:
        tasks[DEFINITIONS] = _for_definitions(senses, entries, splits, steps)
    if len(tasks) > 1:
        summary.items[f"{DEFINITIONS.subtask} train"] = len(tasks[DEFINITIONS][1]["train"])
    with atomic_write(folder) as draft:
        for track, (items, own) in tasks.items():
            place = draft / subfolder(folder, track.subtask).name if len(tasks) > 1 else draft
            save_task(place, track, items, own, rejected, description)
    return summary


def _for_definitions(
    senses: Sequence[Sense], entries: Entries, splits: Splits, steps: Sequence[str]
) -> tuple[Entries, Splits]:
    """Its glosses are answers, so they keep their headwords."""
    glosses = [as_written(sense).gloss for sense in senses]
    train = [row for row in splits["train"] if not steps or not comes_from_gloss(steps[row])]
    own = {"train": train, "dev": splits["dev"], "test": splits.get(_SECOND_TEST, splits["test"])}
    return replace(entries, texts={**entries.texts, "gloss": glosses}), own


def subfolder(folder: Path, subtask: str) -> Path:
    """Where a build of both tracks puts each one's task."""
    return folder / f"{folder.resolve().name}-{subtask}"


def _split_apart(
    plan: TaskPlan,
    senses: Sequence[Sense],
    entries: Entries,
    kept: list[int],
    steps: Sequence[str],
    rejected: list[Rejected],
) -> tuple[Splits, dict[str, list[int]]]:
    """The splits of the `kept` senses, and those that each rule has left no choice for."""
    shared = shared_texts([senses[row] for row in kept], plan.language)
    if plan.definitions:
        shared.append(in_either_form([senses[row] for row in kept], plan.language))
    for matrix in entries.vectors.values():
        keys = vector_keys(matrix)
        shared.append([keys[row] for row in kept])
    from_gloss = [at for at, row in enumerate(kept) if steps and comes_from_gloss(steps[row])]
    causes = {_FROM_GLOSS: [kept[at] for at in from_gloss]}
    bound = dict.fromkeys(from_gloss, "train")
    if plan.split_like:
        written = as_entries([as_written(senses[row]) for row in kept], {}, [], plan.language)
        mapped = bool(senses[0].english)
        track = track_of(entries) if plan.reverse_dictionary else DEFINITIONS
        views = [
            NamedSplit("", each, plan.language, mapped) for each in (entries.take(kept), written)
        ]
        bound, left_out = follow_splits(views, shared, from_gloss, plan.split_like, track)
        rejected += [Rejected(senses[kept[at]], why) for at, why in sorted(left_out.items())]
        causes[_SPLIT_LIKE] = [kept[at] for at in bound.keys() - from_gloss]
        left = [at for at in range(len(kept)) if at not in left_out]
        if not left:
            raise _too_few(plan, "no sense is usable", rejected)
        bound = {now: bound[at] for now, at in enumerate(left) if at in bound}
        kept, shared = [kept[at] for at in left], [[keys[at] for at in left] for keys in shared]
    tests = ["test", _SECOND_TEST] if plan.definitions and plan.reverse_dictionary else ["test"]
    return _rows(kept, split_apart(shared, plan.seed, bound, tests)), causes


def _rows(kept: Sequence[int], splits: Splits) -> Splits:
    return {name: [kept[at] for at in places] for name, places in splits.items()}


def _check_sizes(
    plan: TaskPlan, splits: Splits, steps: Sequence[str], rejected: Sequence[Rejected]
) -> None:
    count = sum(map(len, splits.values()))
    from_gloss = sum(comes_from_gloss(steps[row]) for row in splits["train"] if steps)
    why = (
        f"of {count:,} usable senses, {from_gloss:,} have their vector from their gloss "
        "and stay in train, and senses that share a word, a definition or a vector stay together"
    )
    if plan.split_like:
        why += ", in the split that --split-like gives them"
    smaller, *_, larger = sorted(len(rows) for name, rows in splits.items() if name != "train")
    if smaller < 0.5 * HELD_OUT_SHARE * count and ASKED_IN_REVERSE in (r.reason for r in rejected):
        raise InputError(
            "the other task has published the glosses or vectors of nearly all these senses, so "
            "too few are left for a secret test. Build the two at once, with --track both"
        )
    if not smaller or not splits["train"]:
        lacking = "train" if smaller else "dev and test"
        raise _too_few(plan, f"too few senses for {lacking}: {why}", rejected)
    if smaller < 0.9 * HELD_OUT_SHARE * count - 1:
        log_note(f"dev and test are smaller than {HELD_OUT_SHARE:.0%}: {why}")
    if larger > 1.2 * HELD_OUT_SHARE * count + 1:
        log_note(f"dev or test is larger than {HELD_OUT_SHARE:.0%}: {why}")


def _usable(plan: TaskPlan, rejected: list[Rejected]) -> list[Sense]:
    """Each sense once, with its headword taken out of its gloss."""
    usable: dict[tuple[str, str], Sense] = {}
    cut = []
    for sense in plan.dictionary.senses:
        hidden = hide_headword(sense, plan.language)
        word, gloss = (loose_key(text, plan.language) for text in (hidden.word, hidden.asked.gloss))
        if not gloss:
            rejected.append(Rejected(sense, "the gloss is only the headword"))
        elif (word, gloss) in usable:
            rejected.append(Rejected(sense, "repeats an earlier word and gloss"))
        elif word in plan.keep_out:
            rejected.append(Rejected(sense, "another task holds this headword out"))
        else:
            usable[word, gloss] = hidden
            if hidden.asked.gloss != sense.asked.gloss:
                cut.append((sense.asked.gloss, hidden.asked.gloss))
    if cut and plan.reverse_dictionary:
        before, after = min(cut, key=lambda pair: len(pair[1]) / len(pair[0]))
        log_note(
            f"the headword is taken out of {len(cut):,} of the glosses; "
            f"at worst, {quoted(before)} becomes {quoted(after)}"
        )
    return list(usable.values())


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
    files = plan.dictionary.files
    description: dict[str, object] = {
        "seed": plan.seed,
        "splits": "random" if plan.paper_splits else "leak-free",
        "headwords_kept_out": len(plan.keep_out),
        **({"dictionaries": files} if files else {"dictionary": plan.dictionary.origin}),
        "rejected": summary.rejected,
    }
    if plan.split_like:
        description[RECORD] = [task.origin for task in plan.split_like]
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
