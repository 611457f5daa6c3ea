"""Opens an index, and finds the words that fit a description."""

import threading
from collections import defaultdict
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from codwoe_kit.arabic.normalising import words
from codwoe_kit.arabic.word_keys import word_key
from codwoe_kit.building.senses import tidy
from codwoe_kit.errors import InputError, listed, quoted
from codwoe_kit.files import limits
from codwoe_kit.files.items.columns import Vectors
from codwoe_kit.files.output.atomic import report_if_damaged, stored_json
from codwoe_kit.lookup.filters import Filters, letters
from codwoe_kit.lookup.lexicon import Lexicon, lemma_key
from codwoe_kit.lookup.query_models import open_query_models
from codwoe_kit.tracks.words import WORDS
from codwoe_kit.training.checkpoints import load_tensors

FORMAT_VERSION = 1
MANIFEST, LEXICON, VECTORS = "index.json", "lexicon.json", "vectors.safetensors"
LONGEST_QUERY = 1000
_ANY = Filters()

# A word's score adds up these weights times what they name. docs/lookup.md says how they were set.
_GLOSS, _WORD = 10.0, 6.0
_SAME_GLOSS, _SAME_FROM = 40.0, 0.8
_FREQUENCY, _MOST_FREQUENT = 0.5, 5.0
_DEFINED, _INFLECTED = 0.6, -1.5
_IN_QUERY, _LEMMA_IN_QUERY = -3.5, -5.0
_ONE_TOKEN, _FIRST_TOKEN = 5.4, 0.38


@dataclass(frozen=True)
class Match:
    word: str
    gloss: str
    """The sense that fits best; empty for a listed word that the dictionary lacks."""
    pos: str
    score: float


class Index:
    """Threads may share one; their queries take turns."""

    def __init__(self, folder: Path, device: str = "auto") -> None:
        self.language, self.dictionary, parts = _read_manifest(folder)
        with stored_json(folder / LEXICON) as saved:
            lexicon = self.lexicon = Lexicon(**saved)
            self._owner = torch.tensor([word for word, _, _ in lexicon.senses])
            self._gloss = torch.tensor([gloss for _, gloss, _ in lexicon.senses])
            self._inflected = torch.tensor(lexicon.inflected, dtype=torch.long)
            self._starts = np.searchsorted(self._owner.numpy(), np.arange(len(lexicon.words) + 1))
            self._pos = np.array([word_key(pos) for _, _, pos in lexicon.senses], object)
            self.parts_of_speech: list[str] = sorted(set(self._pos) - {""})
            self._letters = [letters(word, self.language) for word in lexicon.words]
            self._by_key, self._by_lemma = defaultdict(list), defaultdict(list)
            for row, (word, lemma) in enumerate(zip(lexicon.words, lexicon.lemmas, strict=True)):
                self._by_key[word_key(word, self.language)].append(row)
                self._by_lemma[lemma].append(row)
        self._models = open_query_models(folder, parts, lexicon.words, device)
        self._lock = threading.Lock()
        self._vectors = load_tensors(folder / VECTORS)[0]
        with report_if_damaged(folder / VECTORS):
            self.search("a word", 1)  # also spares the first query the models' warming up

    def search(self, description: str, count: int = 10, filters: Filters = _ANY) -> list[Match]:
        """The best words first, each once."""
        query, pos = self._checked(description, count), word_key(filters.pos)
        if pos and pos not in self.parts_of_speech:
            choices = listed(self.parts_of_speech)
            raise InputError(f"no part of speech {quoted(pos)}; this dictionary has {choices}")
        with self._lock, torch.inference_mode():
            wanted = torch.from_numpy(self._pos == pos) if pos else torch.tensor(True)
            if self._models.ranker:
                senses = torch.zeros(len(self._owner)).where(wanted, -torch.inf)
                narrowed = filters != _ANY
                scores = self._ranked(query, limits.RANKED if narrowed else count)
            else:
                scores, senses = self._scored(query, wanted)
            if pos:
                scores[self._best(senses) == -torch.inf] = -torch.inf
        fits, values, likeness = filters.spelling(self.language), scores.numpy(), senses.numpy()
        order = np.argsort(-values)[: np.count_nonzero(values > -np.inf)]
        rows = islice((row for row in map(int, order) if fits(self._letters[row])), count)
        return [self._match(row, float(values[row]), likeness) for row in rows]

    def _checked(self, description: str, count: int) -> str:
        if len(description) > LONGEST_QUERY:
            raise InputError(
                f"the description is longer than the limit of {LONGEST_QUERY:,} characters"
            )
        if not 1 <= count <= limits.RANKED:
            raise InputError(f"the number of results must be from 1 to {limits.RANKED:,}")
        if not words(query := tidy(description, self.language)):
            raise InputError("describe the word: the description holds no letters")
        return query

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
        scores = torch.full((len(self._letters),), -torch.inf)
        for place, word in enumerate(self._models.ranker([query], count)[WORDS][0]):
            alike = self._by_key[word_key(word, self.language)]
            scores[[row for row in alike if self.lexicon.words[row] == word]] = -place
        return scores

    def _best(self, senses: Tensor) -> Tensor:
        none = torch.full((len(self._letters),), -torch.inf)
        return none.scatter_reduce_(0, self._owner, senses, "amax")

    def _match(self, row: int, score: float, senses: Vectors) -> Match:
        start, end = self._starts[row : row + 2]
        gloss = pos = ""
        if start < end:
            _, number, pos = self.lexicon.senses[start + int(senses[start:end].argmax())]
            gloss = self.lexicon.glosses[number]
        return Match(self.lexicon.words[row], gloss, pos, round(score, 3))


def _read_manifest(folder: Path) -> tuple[str, str, list[str]]:
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder}: not an index (it has no {MANIFEST}); see codwoe index --help")
    with stored_json(folder / MANIFEST) as saved:
        if saved["format_version"] == FORMAT_VERSION:
            return str(saved["language"]), str(saved["dictionary"]), list(saved["models"])
    raise InputError(f"{folder}: this index's format needs a newer codwoe-kit")
