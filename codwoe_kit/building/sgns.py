"""Trains skip-gram vectors with negative sampling."""

import logging
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path

from gensim.models import KeyedVectors, Word2Vec
from gensim.models.callbacks import CallbackAny2Vec
from gensim.models.word2vec import LineSentence
from tqdm import tqdm

from codwoe_kit.arabic.normalising import normalise, words
from codwoe_kit.errors import InputError
from codwoe_kit.files.origin import describe_file
from codwoe_kit.files.output import whole
from codwoe_kit.files.text import kind_of, open_text
from codwoe_kit.files.word_vectors import WordVectors

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SgnsSettings:
    dimension: int
    epochs: int
    min_count: int
    seed: int


def train_on_corpus(corpus: Path, settings: SgnsSettings) -> WordVectors:
    def lines() -> Iterator[str]:
        with open_text(corpus) as stream:
            yield from stream

    return train_sgns(lines(), settings, describe_file(corpus))


def train_sgns(lines: Iterable[str], settings: SgnsSettings, corpus: dict[str, str]) -> WordVectors:
    """One worker thread, since with more the same seed gives different vectors."""
    model = Word2Vec(
        sg=1,
        vector_size=settings.dimension,
        min_count=settings.min_count,
        seed=settings.seed,
        workers=1,
    )
    with tempfile.TemporaryDirectory() as scratch:
        tokenised = Path(scratch, "corpus.txt")
        with tokenised.open("w", encoding="utf-8") as stream:
            stream.writelines(" ".join(words(normalise(line.casefold()))) + "\n" for line in lines)
        sentences = LineSentence(str(tokenised))
        model.build_vocab(sentences)
        if not len(model.wv):
            raise InputError(
                f"{corpus['name']}: no word occurs {settings.min_count} times; lower --min-count"
            )
        log.info(f"Training vectors for {len(model.wv):,} words on {model.corpus_total_words:,}")
        with tqdm(total=settings.epochs, unit="epoch", disable=None, leave=False) as bar:

            class Progress(CallbackAny2Vec):  # type: ignore[misc]
                def on_epoch_end(self, model: Word2Vec) -> None:
                    bar.update()

            model.train(
                sentences,
                total_examples=model.corpus_count,
                epochs=settings.epochs,
                callbacks=[Progress()],
            )
    origin = {"corpus": corpus, "gensim": version("gensim"), **asdict(settings)}
    return WordVectors(model.wv.key_to_index, model.wv.vectors, origin)


def save_vectors(path: Path, vectors: WordVectors) -> None:
    """word2vec's binary format for a name in .bin, else its text format."""
    keyed = KeyedVectors(vectors.matrix.shape[1])
    keyed.add_vectors(list(vectors.rows), vectors.matrix)
    with whole(path) as draft:
        keyed.save_word2vec_format(str(draft), binary=kind_of(path) == ".bin")
