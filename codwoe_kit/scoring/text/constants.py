"""Searches for the one answer that scores best when it is given for every item."""

from collections import Counter
from collections.abc import Callable, Sequence

Words = tuple[str, ...]
MeanScores = Callable[[Sequence[Words]], Sequence[float]]

_WORDS = 12
_OPENINGS = 80
_LONGEST = 16


def best_constant(glosses: Sequence[Sequence[str]], mean_scores: MeanScores) -> str:
    """Climbs from the empty text and from the best of the usual openings, a word at a time."""
    words = Counter(word for gloss in glosses for word in dict.fromkeys(gloss))
    openings = Counter(tuple(gloss[:n]) for gloss in glosses for n in range(1, len(gloss[:5]) + 1))
    common = [word for word, _ in words.most_common(_WORDS)]
    starts = [[Words()], [Words(), *(each for each, _ in openings.most_common(_OPENINGS))]]
    return " ".join(max(_climb(start, common, mean_scores) for start in starts)[1])


def _climb(texts: list[Words], words: list[str], mean_scores: MeanScores) -> tuple[float, Words]:
    """Inserts the word that raises the score most, until none does."""
    best = -float("inf"), Words()
    while texts and (found := max(zip(mean_scores(texts), texts, strict=True)))[0] > best[0]:
        _, text = best = found
        places = range(len(text) + 1 if len(text) < _LONGEST else 0)
        texts = [(*text[:at], word, *text[at:]) for at in places for word in words]
    return best
