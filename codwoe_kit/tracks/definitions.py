"""CODWOE's definition-modelling track: from a word's vector to its gloss."""

import os
import re
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property, lru_cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import PurePath
from typing import Any

import numpy as np

from codwoe_kit.errors import InputError, Problems, plural
from codwoe_kit.extras import naming_missing_extra
from codwoe_kit.files import limits
from codwoe_kit.files.digests import value_digest
from codwoe_kit.files.items.entries import VECTORS, Entries
from codwoe_kit.files.items.unchecked import UncheckedItems
from codwoe_kit.scoring.metrics import Metric
from codwoe_kit.scoring.ranking import Floats
from codwoe_kit.scoring.text import tokens
from codwoe_kit.scoring.text.bleu import BleuIndex, Ngrams, bleu, overlap
from codwoe_kit.scoring.text.constants import Words, best_constant
from codwoe_kit.scoring.text.gloss_rank import GlossRanker
from codwoe_kit.tracks.common.interface import Track, Wording

GLOSS = "gloss"
MODEL = "distilbert/distilbert-base-multilingual-cased"
MODEL_VARIABLE = "CODWOE_MOVERSCORE_MODEL"
"""Names a local copy of the model, or is "none"."""

_OF_BOTH_TRACKS = re.compile(r"[^.]+\.(?:train|dev|trial)\.\d+")
_SAMPLE, _MOVER_SAMPLE = 2000, 200
"""How many glosses a constant is chosen on."""

MOVER_SCORE = Metric(
    "MoverScore",
    "MoverScore",
    False,
    "1 minus the cost of moving the answer's token vectors onto the right gloss's",
    bounds=(-100, 100),
    item_title="MoverScore",
    aliases=("MvSc",),
    optional=True,
    needs_model=True,
)
SENSE_BLEU = Metric(
    "BLEU_sense",
    "S-BLEU",
    False,
    "Sense BLEU: how many runs of one to four tokens the answer shares with the right gloss",
    item_title="S-BLEU",
)
LEMMA_BLEU = Metric(
    "BLEU_lemma",
    "L-BLEU",
    False,
    "Lemma BLEU: the best sense BLEU against any gold gloss of the same word and part of speech",
    optional=True,
)
GLOSS_RANK = Metric(
    "gloss_rank",
    "gloss rank",
    True,
    "The share of all gold glosses that are at least as like the answer as the right one is. "
    "Any constant answer gets 0.5 or worse",
    bounds=(1e-300, 100),
    item_title="gloss rank",
)


class _Scorer:
    """Each part of the gold is prepared when a metric first needs it."""

    def __init__(self, gold: Entries, target: str) -> None:
        self.gold = gold

    def __call__(self, answers: Sequence[str], metrics: Sequence[Metric]) -> dict[str, Floats]:
        found = self._bleu(answers) if {SENSE_BLEU, LEMMA_BLEU} & {*metrics} else {}
        if GLOSS_RANK in metrics:
            found[GLOSS_RANK] = self._ranker(answers)
        if MOVER_SCORE in metrics:
            found[MOVER_SCORE] = self._mover(answers)
        return {metric.key: found[metric] for metric in metrics}

    def clusters(self) -> list[Hashable]:
        """The senses of one word have one vector, and so get one answer."""
        return [word or row for row, word in enumerate(self.gold.headwords)]

    def _bleu(self, answers: Sequence[str]) -> dict[Metric, Floats]:
        """A word's senses share the scores of one answer against all their glosses."""
        read = lru_cache(maxsize=64)(lambda text: Ngrams(tokens.tokenise(text)))
        overlaps: list[list[int]] = []
        starts, (run, place) = list[int](), np.empty((2, len(answers)), np.intp)
        for rows in self._lemmas:
            runs: dict[str, int] = {}
            for number, row in enumerate(rows):
                if (text := answers[row]) not in runs:
                    runs[text] = len(starts)
                    starts.append(len(overlaps))
                    overlaps += [overlap(read(text), self._ngrams[each]) for each in rows]
                run[row], place[row] = runs[text], number
        *matches, gold_lengths, lengths = np.array(overlaps).T
        scores = bleu(matches, gold_lengths, lengths)
        best = np.maximum.reduceat(scores, starts)
        return {SENSE_BLEU: scores[np.take(starts, run) + place], LEMMA_BLEU: best[run]}

    @cached_property
    def _lemmas(self) -> list[list[int]]:
        rows = defaultdict(list)
        parts = self.gold.texts.get("pos") or [None] * len(self.gold)
        for row, lemma in enumerate(zip(self.clusters(), parts, strict=True)):
            rows[lemma].append(row)
        return list(rows.values())

    @cached_property
    def _ngrams(self) -> list[Ngrams]:
        return [Ngrams(tokens.tokenise(gloss)) for gloss in self.gold.glosses]

    @cached_property
    def _ranker(self) -> GlossRanker:
        return GlossRanker(self.gold.glosses)

    @cached_property
    def _mover(self) -> Any:
        return mover_score().MoverScorer(mover_model(), self.gold.glosses)


def mover_model() -> str:
    return os.environ.get(MODEL_VARIABLE) or MODEL


def mover_score() -> Any:
    """The module, which needs torch."""
    with naming_missing_extra("moverscore"):
        for name in ("ot", "transformers"):  # before the long import of torch
            if not find_spec(name):
                raise ModuleNotFoundError(name=name)
        return import_module("codwoe_kit.training.mover_score")


def _why_left_out(gold: Entries, metric: Metric) -> str:
    if metric == LEMMA_BLEU:
        return "" if all(gold.headwords) else "the gold does not name each item's word"
    return why_no_mover_score()


def why_no_mover_score() -> str:
    if mover_model().lower() == "none":
        return f"{MODEL_VARIABLE} is none"
    try:
        return str(mover_score().why_unusable(mover_model(), MODEL_VARIABLE))
    except InputError as error:
        return str(error)


def _read_answers(items: UncheckedItems, target: str, _: Mapping[str, int]) -> list[str]:
    problems = Problems()
    for row, gloss in enumerate(items.texts[GLOSS]):
        if gloss is None and row in items.lists.get(GLOSS, ()):
            problems.add(f"'{GLOSS}' is a list; join its tokens with spaces", items.label(row))
        elif gloss is None:
            problems.add(f"'{GLOSS}' is missing or not text", items.label(row))
        elif len(gloss) > limits.ANSWER_LENGTH:
            cause = f"'{GLOSS}' is longer than the limit of {limits.ANSWER_LENGTH:,} characters"
            problems.add(cause, items.label(row))
    if problems.counts:
        raise InputError(*problems.sentences(items.source))
    return [gloss or "" for gloss in items.texts[GLOSS]]


def _remark(glosses: Sequence[str]) -> str:
    if marked := sum("<seq>" in gloss or "</seq>" in gloss for gloss in glosses):
        return f"<seq> and </seq>, in {plural(marked, 'item')}, are scored as text; remove them"
    return ""


def _constant(known: Entries, metric: Metric) -> str:
    """Chosen for MoverScore, or else for sense BLEU."""
    every = tuple(sorted(known.glosses))  # whatever the order of the file
    return _search(every, mover_model() if metric == MOVER_SCORE else "")


@lru_cache(maxsize=2)
def _search(glosses: Sequence[str], model: str) -> str:
    words = list(map(tokens.tokenise, _sample(glosses, _SAMPLE)))
    if model:
        mover = mover_score().MoverScorer(model, _sample(glosses, _MOVER_SAMPLE))
        return best_constant(words, lambda texts: mover.of_constants([*map(" ".join, texts)]))
    index = BleuIndex(words)

    def mean_bleu(texts: Sequence[Words]) -> list[float]:
        return [float(index(tokens.tokenise(" ".join(each))).mean()) for each in texts]

    return best_constant(words, mean_bleu)


def _sample(glosses: Sequence[str], size: int) -> Sequence[str]:
    return glosses[:: -(-len(glosses) // size)]


def _signature(gold: Sequence[Entries]) -> list[str]:
    keys = GLOSS, "word", "pos"
    rows = [zip(each.ids, *each.only(keys).texts.values(), strict=True) for each in gold]
    model = (
        []
        if mover_model().lower() in (MODEL, "none")
        else [f"model:{PurePath(mover_model()).name}"]
    )
    return [tokens.SIGNATURE, f"glosses:{value_digest([sorted(r, key=str) for r in rows])}", *model]


def _gold_fault(gold: Entries) -> str:
    glosses = gold.texts.get(GLOSS, [None])
    return "" if None not in glosses and any(glosses) else "lacks a 'gloss'"


TRACK = Track(
    name="definitions",
    subtask="defmod",
    recognises=lambda split: ".defmod." in split.ids[0],
    borrows=lambda split: bool(_OF_BOTH_TRACKS.fullmatch(split.ids[0])),
    gold_fault=_gold_fault,
    public=[VECTORS],
    secret=[GLOSS, "word", "pos"],
    answer_key=GLOSS,
    keys_name_target=False,
    read_answers=_read_answers,
    remark=_remark,
    metrics=[MOVER_SCORE, SENSE_BLEU, LEMMA_BLEU, GLOSS_RANK],
    why_left_out=_why_left_out,
    deciding=[MOVER_SCORE, SENSE_BLEU, LEMMA_BLEU],
    rule="codwoe",
    cross_check=GLOSS_RANK,
    scorer=_Scorer,
    signature=_signature,
    reference=lambda known, count: {GLOSS: [_constant(known, SENSE_BLEU)] * count},
    best_constant=_constant,
    wording=Wording(
        task="Given a word's vector, write its definition (a gloss).",
        questions="vectors",
        answers="glosses",
        example='"A small domestic animal ."',
        refused=f"a gloss is not text of at most {limits.ANSWER_LENGTH:,} characters",
        reference="best constant",
        reference_does="gives every item the same answer, chosen without a look at the vectors",
        caveat="A constant answer can score well on BLEU and MoverScore. "
        "On gloss rank it cannot beat 0.5, which is chance.",
        clusters="words, each with all its senses",
    ),
)
