"""Scores every word of an index for a description."""

import threading
from collections import defaultdict

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import normalize

from codwoe_kit.arabic.normalising import words
from codwoe_kit.arabic.word_keys import word_key
from codwoe_kit.files.items.columns import Vectors
from codwoe_kit.lookup.lexicon import Lexicon, lemma_key
from codwoe_kit.lookup.query_models import QueryModels
from codwoe_kit.tracks.words import WORDS
from codwoe_kit.training.checkpoints import Tensors

# A word's score adds up these weights times what they name. docs/lookup.md says how they were set.
_GLOSS, _WORD = 10.0, 6.0
_SAME_GLOSS, _SAME_FROM = 40.0, 0.8
_FREQUENCY, _MOST_FREQUENT = 0.5, 5.0
_DEFINED, _INFLECTED = 0.6, -1.5
_IN_QUERY, _LEMMA_IN_QUERY = -3.5, -5.0
_ONE_TOKEN, _FIRST_TOKEN = 5.4, 0.38


class WordScorer:
    """Threads may share one; their queries take turns."""

    def __init__(
        self, lexicon: Lexicon, language: str, models: QueryModels, vectors: Tensors
    ) -> None:
        self.lexicon, self.language = lexicon, language
        self._owner = torch.tensor([word for word, _, _ in lexicon.senses])
        self._gloss = torch.tensor([gloss for _, gloss, _ in lexicon.senses])
        self._inflected = torch.tensor(lexicon.inflected, dtype=torch.long)
        self._by_key, self._by_lemma = defaultdict(list), defaultdict(list)
        for row, (word, lemma) in enumerate(zip(lexicon.words, lexicon.lemmas, strict=True)):
            self._by_key[word_key(word, language)].append(row)
            self._by_lemma[lemma].append(row)
        self._lock = threading.Lock()
        self._models, self._vectors = models, vectors

    def __call__(
        self, query: str, count: int, senses_wanted: NDArray[np.bool_] | None
    ) -> tuple[Vectors, Vectors]:
        """A score for each word and for each sense; minus infinity for those that are ruled out.

        A model that ranks words scores only its first `count`.
        """
        with self._lock, torch.inference_mode():
            wanted = torch.tensor(True if senses_wanted is None else senses_wanted)
            if self._models.ranker:
                senses = torch.zeros(len(self._owner)).where(wanted, -torch.inf)
                scores = self._ranked(query, count)
            else:
                scores, senses = self._scored(query, wanted)
            if senses_wanted is not None:
                scores[self._best(senses) == -torch.inf] = -torch.inf
        return scores.numpy(), senses.numpy()

    def _scored(self, query: str, wanted: Tensor) -> tuple[Tensor, Tensor]:
        """A score for each word, and the likeness of each sense that is `wanted`."""
        assert self._models.embed
        known = self._vectors
        vector = normalize(self._models.embed([query]) - known["centre"])[0]
        # In the float16 that they are stored in: reading memory is what takes the time.
        vector = vector.to(known["glosses"].dtype)
        glosses, spelled = ((known[key] @ vector).float() for key in ("glosses", "words"))
        senses = glosses[self._gloss].where(wanted, -torch.inf)
        best = self._best(senses)
        by_gloss = _DEFINED + _GLOSS * best + _SAME_GLOSS * (best - _SAME_FROM).clamp(min=0)
        scores = by_gloss.where(best > -torch.inf, 0) + _WORD * spelled
        common = _FREQUENCY * known["frequency"].clamp(max=_MOST_FREQUENT)
        scores += common
        if self._models.masked:
            chances = self._models.masked(query)[known["first token"]]
            chances = (chances + _ONE_TOKEN).where(known["one token"], _FIRST_TOKEN * chances)
            scores += common + chances
        scores[self._inflected] += _INFLECTED
        used = words(query)
        for rows_of, keys, weight in (
            (self._by_key, (word_key(word, self.language) for word in used), _IN_QUERY),
            (self._by_lemma, (lemma_key(word, self.language) for word in used), _LEMMA_IN_QUERY),
        ):
            scores[[row for key in set(keys) for row in rows_of.get(key, ())]] += weight
        return scores, senses

    def _ranked(self, query: str, count: int) -> Tensor:
        """Minus each word's place in a trained model's list."""
        assert self._models.ranker
        scores = torch.full((len(self.lexicon.words),), -torch.inf)
        for place, word in enumerate(self._models.ranker([query], count)[WORDS][0]):
            alike = self._by_key[word_key(word, self.language)]
            scores[[row for row in alike if self.lexicon.words[row] == word]] = -place
        return scores

    def _best(self, senses: Tensor) -> Tensor:
        none = torch.full((len(self.lexicon.words),), -torch.inf)
        return none.scatter_reduce_(0, self._owner, senses, "amax")
