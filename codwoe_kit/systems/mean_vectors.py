"""A re-implementation of Kuo, Engin and Cheng's baseline: the mean of a gloss's word vectors."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file

from codwoe_kit.arabic.normalising import normalise, words
from codwoe_kit.errors import InputError
from codwoe_kit.files.items.columns import Vectors
from codwoe_kit.files.items.entries import Entries
from codwoe_kit.files.output.atomic import atomic_write, report_if_damaged, stored_json, write_json
from codwoe_kit.files.word_vectors import Float32s, WordVectors, load_vectors
from codwoe_kit.launch import is_main_process
from codwoe_kit.scoring.ranking import to_unit
from codwoe_kit.systems import Predictor
from codwoe_kit.systems.parts.settings import SystemSettings
from codwoe_kit.tracks.words import USUAL_LENGTH, WORDS

_WORDS, _VECTORS = "words.json", "vectors.safetensors"
_LEARNT, _PIECES = "learnt", "pieces"
_PIECE_LENGTHS = 3, 6
_BUCKETS = 2**18
_MOST_CHARACTERS = 20_000
_BLOCK = 256
_PURPOSE = "to train this system"


@dataclass(frozen=True)
class Settings(SystemSettings):
    vectors: str = ""
    """The word2vec or GloVe file that the target came from. Default: the training headwords'."""
    learn: str = ""
    """Or "skip-gram" or "fasttext": train vectors on the dictionary, and rank words by them."""
    dimension: int = 100
    epochs: int = 10
    seed: int = 0

    FILES = ("vectors",)

    def __post_init__(self) -> None:
        self.require_one_of("learn", ("", "skip-gram", "fasttext"))
        self.require("learn", not (self.learn and self.vectors), "empty where 'vectors' is set")
        self.require("dimension", 1 < self.dimension <= 1024, "from 2 to 1024")
        self.require("seed", 0 <= self.seed < 2**32, "0 or more")
        self.require_positive("epochs")

    @property
    def predicts(self) -> str:
        return "words" if self.learn else "vectors"

    def remark(self, cross_lingual: bool) -> str:
        if self.learn:
            return f"{self.learn} vectors trained on the dictionary"
        return f"vectors {Path(self.vectors).name or 'of the training headwords'}"


def train(train: Entries, dev: Entries | None, settings: Settings, folder: Path) -> None:
    if not is_main_process():
        return
    if settings.learn:
        rows, matrices = _learn(train, settings)
    elif settings.vectors:
        given = load_vectors(Path(settings.vectors))
        rows, matrices = given.rows, dict.fromkeys(train.vectors, given.matrix)
        if list(train.dimensions.values()) != [given.matrix.shape[1]]:
            raise InputError(
                f"{settings.vectors}: serves one target of {given.matrix.shape[1]} numbers; "
                "choose it with --target"
            )
    else:
        keys = ("_".join(_tokens(word)) for word in train.every_headword(_PURPOSE))
        first = {key: row for row, key in reversed(list(enumerate(keys)))}
        rows = {key: row for row, key in enumerate(first)}
        matrices = {t: v[list(first.values())].astype(np.float32) for t, v in train.vectors.items()}
    write_json(folder / _WORDS, rows)
    with atomic_write(folder / _VECTORS) as draft:
        save_file(matrices, draft)


def load(folder: Path, settings: Settings, dimensions_or_candidates: Any) -> Predictor:
    if settings.learn:
        return _load_ranker(folder, dimensions_or_candidates)
    rows, matrices = _open(folder)
    with report_if_damaged(folder / _VECTORS):
        spaces = {key: WordVectors(rows, matrices[key]) for key in dimensions_or_candidates}
    return lambda glosses: {target: _means(glosses, space) for target, space in spaces.items()}


def _load_ranker(folder: Path, candidates: Sequence[str]) -> Predictor:
    rows, matrices = _open(folder)
    with report_if_damaged(folder / _VECTORS):
        space = WordVectors(rows, matrices[_LEARNT])
    guess = _from_pieces(matrices[_PIECES]) if _PIECES in matrices else None
    units = to_unit(_means(candidates, space, guess))

    def ranker(glosses: Sequence[str], count: int = USUAL_LENGTH) -> dict[str, list[list[str]]]:
        means, ranked, count = _means(glosses, space, guess), [], min(count, len(units))
        for start in range(0, len(means), _BLOCK):
            for far in -means[start : start + _BLOCK] @ units.T:
                best = np.argpartition(far, count - 1)[:count]
                ranked.append([candidates[n] for n in best[np.lexsort((best, far[best]))]])
        return {WORDS: ranked}

    return ranker


def _means(
    texts: Iterable[str], space: WordVectors, guess: Callable[[str], Float32s] | None = None
) -> Vectors:
    """A text with no known word gets the mean of all words."""
    centre, means = space.matrix.mean(0), []
    for text in texts:
        tokens = words(text[:_MOST_CHARACTERS].casefold())
        found = [(token, _row_of(token, space)) for token in tokens]
        vectors = [space.matrix[row] for _, row in found if row is not None]
        vectors += [guess(normalise(token)) for token, row in found if row is None and guess]
        means.append(np.mean(vectors, 0) if vectors else centre)
    return np.array(means)


def _row_of(token: str, space: WordVectors) -> int | None:
    """This is the model's tokenizer, so any change would alter what stored models predict."""
    rows = (space.rows.get(form) for form in (token, normalise(token)))
    return next((row for row in rows if row is not None and space.matrix[row].any()), None)


def _tokens(text: str) -> list[str]:
    return words(normalise(text.casefold()))


def _learn(train: Entries, settings: Settings) -> tuple[Mapping[str, int], dict[str, Float32s]]:
    """Each headword and its gloss are one sentence. One thread, so that the seed decides."""
    from gensim.models import FastText, Word2Vec

    pairs = zip(train.every_headword(_PURPOSE), train.glosses, strict=True)
    sentences = [_tokens(f"{word} {gloss}") for word, gloss in pairs]
    options = {"vector_size": settings.dimension, "epochs": settings.epochs, "seed": settings.seed}
    options |= {"sg": 1, "min_count": 1, "workers": 1}
    if settings.learn == "skip-gram":
        learnt = Word2Vec(sentences, **options).wv
        return learnt.key_to_index, {_LEARNT: learnt.vectors}
    least, most = _PIECE_LENGTHS
    learnt = FastText(sentences, min_n=least, max_n=most, bucket=_BUCKETS, **options).wv
    return learnt.key_to_index, {_LEARNT: learnt.vectors, _PIECES: learnt.vectors_ngrams}


def _from_pieces(pieces: Float32s) -> Callable[[str], Float32s]:
    """FastText's vector for a word that it never saw."""
    from gensim.models.fasttext import ft_ngram_hashes

    return lambda word: pieces[ft_ngram_hashes(word, *_PIECE_LENGTHS, len(pieces))].mean(0)


def _open(folder: Path) -> tuple[dict[str, int], dict[str, Float32s]]:
    with stored_json(folder / _WORDS) as saved:
        rows = dict(saved)
    with report_if_damaged(folder / _VECTORS):
        return rows, load_file(folder / _VECTORS)
