"""Gold, checked and prepared once so that any number of submissions can be scored against it."""

import hashlib
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from codwoe_kit.errors import GoldError, InputError, Problems, safe_excerpt
from codwoe_kit.files.digests import value_digest
from codwoe_kit.files.items.columns import Vectors
from codwoe_kit.files.items.entries import Entries, checked_answers, read_answers
from codwoe_kit.files.items.in_memory import Arrays, Items, table_from_memory
from codwoe_kit.files.items.unchecked import peek_items
from codwoe_kit.files.sources import Source
from codwoe_kit.files.split_names import split_named
from codwoe_kit.files.submissions import Expected
from codwoe_kit.files.tasks import find_gold
from codwoe_kit.scoring.metrics import Comparison
from codwoe_kit.scoring.ranking import Directions, Rows, find_directions, rank_targets

PathLike = str | os.PathLike[str]

LABELS = ("step", "pos")
"""What the gold may say of an item, to break scores down by."""
_TEXTS = (*LABELS, "word", "arword")


class Gold:
    """The right vectors, for one language or several. Make one with `load_gold`."""

    def __init__(self, files: Iterable[Entries]) -> None:
        self.entries: dict[str, Entries] = {}
        with _blaming_gold():
            for entries in files:
                if other := self.entries.get(entries.language):
                    raise InputError(
                        f"{other.source} and {entries.source}: two gold files for "
                        f"'{entries.language}'; name the one to use"
                    )
                _check_repeats(entries)
                self.entries[entries.language] = entries
        self._directions: dict[tuple[str, str], Directions] = {}
        self._fingerprints: dict[str, str] = {}

    def expected(self) -> dict[str, Expected]:
        return {
            language: Expected(
                each.ids, each.dimensions, all(each.headwords), split_named(each.source)
            )
            for language, each in self.entries.items()
        }

    def words(self, language: str) -> list[str]:
        with _blaming_gold():
            return self.entries[language].every_headword("to score words")

    def word_fingerprint(self, languages: Collection[str]) -> str:
        pairs = [
            sorted(zip(self.entries[each].ids, self.words(each), strict=True))
            for each in sorted(languages)
        ]
        return value_digest(pairs)

    def fingerprint(self, languages: Collection[str]) -> str:
        for language in set(languages) - set(self._fingerprints):
            self._fingerprints[language] = self.entries[language].fingerprint()
        parts = [self._fingerprints[language] for language in sorted(set(languages))]
        return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:12]

    def compare(self, language: str, target: str, predicted: Vectors) -> Comparison:
        """Compare checked predictions, given in the order of the gold's items."""
        truth = self.entries[language].vectors[target]
        squared_error = np.empty(len(truth))
        for start in range(0, len(truth), 256):
            block = slice(start, start + 256)
            error = np.subtract(predicted[block], truth[block], dtype=np.float64)
            squared_error[block] = np.einsum("ij,ij->i", error, error) / truth.shape[1]
        placed = rank_targets(predicted, self._prepared(language, target))
        return Comparison(truth.shape[1], squared_error, *placed)

    def prepare(self) -> None:
        """Do now the work that the first score would otherwise do."""
        with ThreadPoolExecutor(1) as beside:
            beside.submit(self.fingerprint, self.entries)
            for language, entries in self.entries.items():
                for target in entries.vectors:
                    self._prepared(language, target)

    def units(self, language: str, target: str) -> Rows:
        """Numbers the items so that those of one word, which share a vector, get one number."""
        entries = self.entries[language]
        words = self._prepared(language, target).of_item
        unknown = ~entries.vectors[target].any(axis=1)  # zero vectors are not one word
        labels = np.where(unknown, -1 - np.arange(len(words)), words)
        first: dict[int, int] = {}  # in the order of the ids, so that the file's order is no matter
        for row in sorted(range(len(entries)), key=entries.ids.__getitem__):
            first.setdefault(labels[row], len(first))
        return np.array([first[label] for label in labels])

    def _prepared(self, language: str, target: str) -> Directions:
        if (language, target) not in self._directions:
            vectors = self.entries[language].vectors[target]
            self._directions[language, target] = find_directions(vectors)
        return self._directions[language, target]


def load_gold(
    gold: PathLike | Arrays | Items,
    *,
    language: str = "und",
    only: Collection[str] | None = None,
) -> Gold:
    """Prepare gold from a file, a folder or zip, a list of items, or `{target: matrix}`.

    `language` names the language of matrices, which have no ids to tell it. `only` spares
    reading a folder's files for other languages.
    """
    with _blaming_gold():
        if not isinstance(gold, str | os.PathLike):
            table = table_from_memory("the gold", gold, language=language, texts=_TEXTS)
            dimensions = table.dimensions()
            if isinstance(gold, Mapping):
                dimensions = {key: each.usual_length() for key, each in table.columns.items()}
            return Gold([checked_answers(table, dimensions)])
        sources = find_gold(Path(gold))
        if only and len(sources) > 1:
            languages = [peek_items(source).language for source in sources]
            if set(only) <= set(languages):
                sources = [s for s, lang in zip(sources, languages, strict=True) if lang in only]
        return read_gold(sources)


def read_gold(sources: Iterable[Source]) -> Gold:
    return Gold(read_answers(source, _TEXTS) for source in sources)


@contextmanager
def _blaming_gold() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise GoldError(*error.problems) from None


def _check_repeats(entries: Entries) -> None:
    problems = Problems()
    first_row: dict[str, int] = {}
    for row, name in enumerate(entries.ids):
        if (first := first_row.setdefault(name, row)) != row:
            for target, vectors in entries.vectors.items():
                if not np.array_equal(vectors[first], vectors[row]):
                    problems.add(f"one id has two different '{target}' vectors", safe_excerpt(name))
    if problems.counts:
        raise InputError(*problems.sentences(entries.source))
