"""The cross-lingual mapping aid (KSAA-RD, section 4.1): Arabic candidates for English senses."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from codwoe_kit.arabic.normalising import words
from codwoe_kit.arabic.word_keys import loose_key
from codwoe_kit.building.senses import Sense
from codwoe_kit.files.word_vectors import WordVectors

COLUMNS = ["enId", "word", "pos", "gloss", "translation", "chosen"]
COLUMNS += ["arword", "arpos", "argloss", "id", "similarity"]

_BLOCK_CELLS = 2**24


def candidate_rows(
    english: Sequence[Sense],
    translations: Mapping[str, str],
    arabic: Sequence[Sense],
    vectors: WordVectors,
    neighbours: int,
    language: str,
) -> Iterator[list[str]]:
    """An English sense with no candidate gets one row all the same, for people to fill in."""
    lemmas: dict[str, list[Sense]] = defaultdict(list)
    for sense in arabic:
        lemmas[loose_key(sense.word, language)].append(sense)
    near = _nearest(set(translations.values()), vectors, neighbours, language)
    for number, sense in enumerate(english, 1):
        translation = translations.get(sense.word, "")
        start = [sense.id or f"en.{number}", sense.word, sense.pos, sense.gloss, translation, ""]
        similarity = {loose_key(translation, language): 1.0}
        for word, cosine in near.get(translation, ()):
            similarity.setdefault(loose_key(word, language), cosine)
        rows = [
            [*start, match.word, match.pos, match.gloss, match.id, f"{cosine:.3f}"]
            for word, cosine in similarity.items()
            for match in lemmas.get(word, ())
        ]
        yield from rows or [start + [""] * (len(COLUMNS) - len(start))]


def _nearest(
    texts: Iterable[str], vectors: WordVectors, count: int, language: str
) -> dict[str, list[tuple[str, float]]]:
    """For each text, the nearest words besides itself, with their cosines."""
    queries = {text: rows for text in sorted(texts) if (rows := _rows_of(text, vectors, language))}
    keys = {row: key for key, row in vectors.rows.items()}
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors.matrix, vectors.matrix)).clip(min=1e-30)
    taken = min(count + 1, len(lengths))
    near = {}
    names, step = list(queries), max(16, _BLOCK_CELLS // len(lengths))
    for start in range(0, len(names), step):
        block = names[start : start + step]
        means = np.array([vectors.matrix[queries[name]].mean(axis=0) for name in block])
        means /= np.linalg.norm(means, axis=1, keepdims=True).clip(min=1e-30)
        for name, cosines in zip(block, means @ vectors.matrix.T / lengths, strict=True):
            top = np.flatnonzero(cosines >= np.partition(cosines, -taken)[-taken])
            best = top[np.lexsort((top, -cosines[top]))][:taken].tolist()
            others = [row for row in best if [row] != queries[name] and row in keys][:count]
            near[name] = [(keys[row], float(cosines[row])) for row in others]
    return near


def _rows_of(text: str, vectors: WordVectors, language: str) -> list[int]:
    """The phrase's own vector, else those of its words."""
    whole = vectors.find(text, language)
    rows = [vectors.find(word, language) for word in words(text)] if whole is None else [whole]
    return [row for row in rows if row is not None]
