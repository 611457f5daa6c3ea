"""Trains skip-gram vectors with negative sampling."""

import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors, Word2Vec
from gensim.models.word2vec import LineSentence
from tqdm import tqdm

from codwoe_kit.arabic.word_keys import loose_key
from codwoe_kit.errors import InputError, log
from codwoe_kit.files.archives import format_suffix
from codwoe_kit.files.digests import describe_file
from codwoe_kit.files.output.atomic import PARTIAL, atomic_write, check_room
from codwoe_kit.files.output.build_cache import BuildCache
from codwoe_kit.files.text import open_text
from codwoe_kit.files.word_vectors import WordVectors

_SAVING_SHARE = 0.02
"""Of the time. Where epochs are short beside a save, not every one is saved."""


@dataclass(frozen=True)
class SgnsSettings:
    dimension: int
    epochs: int
    min_count: int
    seed: int
    language: str


def train_on_corpus(corpus: Path, settings: SgnsSettings, cache: BuildCache) -> WordVectors:
    def lines() -> Iterator[str]:
        with open_text(corpus) as stream:
            yield from stream

    return train_sgns(lines(), settings, describe_file(corpus), cache)


def train_sgns(
    lines: Iterable[str], settings: SgnsSettings, corpus: dict[str, str], cache: BuildCache
) -> WordVectors:
    """One worker thread, since with more the same seed gives different vectors."""
    options = {"vector_size": settings.dimension, "min_count": settings.min_count}
    model = Word2Vec(sg=1, seed=settings.seed, workers=1, **options)
    method = {"gensim": version("gensim"), **asdict(settings)}
    with tempfile.TemporaryDirectory(prefix=PARTIAL, dir=cache.folder) as scratch:
        tokenised = Path(scratch, "corpus.txt")
        with atomic_write(tokenised) as draft, draft.open("w", encoding="utf-8") as stream:
            stream.writelines(loose_key(line, settings.language) + "\n" for line in lines)
        sentences = LineSentence(str(tokenised))
        model.build_vocab(sentences)
        if not len(model.wv):
            raise InputError(
                f"{corpus['name']}: no word occurs {settings.min_count} times; lower --min-count"
            )
        check_room(cache.folder, 4 * model.wv.vectors.nbytes)  # two matrices, saved twice
        log.info(f"Training vectors for {len(model.wv):,} words on {model.corpus_total_words:,}")
        _run_epochs(model, sentences, settings.epochs, cache, [describe_file(tokenised), method])
    return WordVectors(model.wv.key_to_index, model.wv.vectors, {"corpus": corpus, **method})


def _run_epochs(
    model: Word2Vec, sentences: LineSentence, epochs: int, cache: BuildCache, key: object
) -> None:
    """With the random state saved too, a resumed training ends with the very same vectors."""
    rates, done, due = np.linspace(model.alpha, model.min_alpha, epochs + 1), 0, 0.0
    if saved := cache.load(key):
        model.wv.vectors[:], model.syn1neg[:] = saved["words"], saved["contexts"]
        done, position = saved["progress"].tolist()
        model.random.set_state(("MT19937", saved["random"], position))
        log.info(f"Resuming after epoch {done}")
    for epoch in tqdm(range(done, epochs), unit="epoch", disable=None, leave=False):
        model.train(
            sentences,
            total_examples=model.corpus_count,
            epochs=1,
            start_alpha=rates[epoch],
            end_alpha=rates[epoch + 1],
        )
        if (started := time.monotonic()) >= due or epoch + 1 == epochs:
            _, random, position, *_ = model.random.get_state()
            state = {"random": random, "progress": np.array([epoch + 1, position])}
            cache.save(key, {"words": model.wv.vectors, "contexts": model.syn1neg, **state})
            due = started + (time.monotonic() - started) / _SAVING_SHARE


def save_vectors(path: Path, vectors: WordVectors) -> None:
    """word2vec's binary format for a name in .bin, else its text format."""
    keyed = KeyedVectors(vectors.matrix.shape[1])
    keyed.add_vectors(list(vectors.rows), vectors.matrix)
    with atomic_write(path) as draft:
        keyed.save_word2vec_format(str(draft), binary=format_suffix(path) == ".bin")
