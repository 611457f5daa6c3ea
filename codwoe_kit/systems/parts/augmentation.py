"""Small random changes to glosses, which leave their meaning much as it was."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
from numpy.random import Generator

from codwoe_kit.arabic.normalising import WORD
from codwoe_kit.arabic.word_keys import loose_key

Synonyms = Mapping[str, Sequence[str]]
"""For each `loose_key` of a word, the other words of its meaning."""

_PLAIN = frozenset(
    WORD.findall(
        "a all an and any are as at be by can do for from has have he in is it its may no not of "
        "on one or so some that the their to was which who will with"
    )
)
"""English function words, whose namesakes in a dictionary (inch, angstrom) mean something else."""


def find_synonyms(meanings: Iterable[tuple[str, object]]) -> Synonyms:
    """From pairs of a word and anything that stands for its meaning."""
    groups: dict[object, set[str]] = defaultdict(set)
    for word, meaning in meanings:
        groups[meaning].add(word)
    found: dict[str, set[str]] = defaultdict(set)
    for group in groups.values():
        if 1 < len(group) <= 50:  # a larger group shares a placeholder, not a meaning
            keys = {word: loose_key(word) for word in group}
            for key in set(keys.values()) - _PLAIN:
                found[key] |= {word for word in group if keys[word] != key}
    return {key: sorted(others) for key, others in found.items() if others}


def _synonym(words: list[str], synonyms: Synonyms, random: Generator) -> tuple[int, str] | None:
    choices = [(at, found) for at, w in enumerate(words) if (found := synonyms.get(loose_key(w)))]
    if not choices:
        return None
    at, found = choices[random.integers(len(choices))]
    return at, found[int(random.integers(len(found)))]


def _replace(words: list[str], synonyms: Synonyms, random: Generator) -> None:
    if drawn := _synonym(words, synonyms, random):
        words[drawn[0]] = drawn[1]


def _insert(words: list[str], synonyms: Synonyms, random: Generator) -> None:
    if drawn := _synonym(words, synonyms, random):
        words.insert(random.integers(len(words) + 1), drawn[1])


def _delete(words: list[str], synonyms: Synonyms, random: Generator) -> None:
    if len(words) > 1:
        del words[random.integers(len(words))]


def _swap(words: list[str], synonyms: Synonyms, random: Generator) -> None:
    if len(words) > 1:
        one, other = random.choice(len(words), 2, replace=False)
        words[one], words[other] = words[other], words[one]


CHANGES: dict[str, Callable[[list[str], Synonyms, Generator], None]] = {
    "replacement": _replace,
    "insertion": _insert,
    "deletion": _delete,
    "swapping": _swap,
}


def augment(
    glosses: Sequence[str],
    random: Generator,
    changes: Sequence[str],
    share: float,
    synonyms: Synonyms,
) -> list[str]:
    """Changes `share` of the glosses, each in one way, once for every ten words."""
    varied = list(glosses)
    for row in np.flatnonzero(random.random(len(glosses)) < share).tolist():
        words = glosses[row].split()[:512]
        change = CHANGES[changes[int(random.integers(len(changes)))]]
        for _ in range(max(1, len(words) // 10)):
            change(words, synonyms, random)
        varied[row] = " ".join(words)
    return varied
