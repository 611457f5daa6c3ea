"""Trains skip-gram vectors with negative sampling."""

from collections.abc import Iterable

from gensim.models import KeyedVectors, Word2Vec
from gensim.models.callbacks import CallbackAny2Vec
from tqdm import tqdm


def train_sgns(
    sentences: Iterable[list[str]], *, dimension: int, epochs: int, min_count: int, seed: int
) -> KeyedVectors:
    """One worker thread, since with more the same seed gives different vectors."""
    with tqdm(total=epochs, desc="word vectors", unit="epoch", disable=None, leave=False) as bar:

        class Progress(CallbackAny2Vec):  # type: ignore[misc]
            def on_epoch_end(self, model: Word2Vec) -> None:
                bar.update()

        return Word2Vec(
            sentences,
            sg=1,
            vector_size=dimension,
            epochs=epochs,
            min_count=min_count,
            seed=seed,
            workers=1,
            callbacks=[Progress()],
        ).wv
