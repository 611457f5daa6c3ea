"""Turns predicted vectors into words."""

from collections.abc import Mapping
from numbers import Integral

from codwoe_kit.errors import InputError, listed
from codwoe_kit.files.items.entries import Entries, checked_entries
from codwoe_kit.files.items.in_memory import Data, items_from_memory
from codwoe_kit.scoring.nearest import SHOWN
from codwoe_kit.scoring.vocabulary import Vocabulary
from codwoe_kit.tracks.vectors import nearest_headwords


def nearest_words(predicted: Data, among: Entries | Vocabulary, k: int = SHOWN) -> list[list[str]]:
    """For each row, the `k` words of a split or a vocabulary that are nearest by cosine."""
    if isinstance(among, Vocabulary):
        sizes = {"sgns": among.vectors.matrix.shape[1]}
    elif not isinstance(among, Entries) or not (sizes := among.dimensions):
        raise InputError("pass the predictions, and a vocabulary or a split such as train")
    if not isinstance(k, Integral) or k < 1:
        raise InputError("k: pass a whole number above 0")
    items = items_from_memory(
        "the predictions", dict(predicted) if isinstance(predicted, Mapping) else predicted, ()
    )
    given = checked_entries(items, items.dimensions).vectors
    pairs = [(key, t) for key in given for t, size in sizes.items() if size == given[key].shape[1]]
    pairs = [(key, target) for key, target in pairs if key == target][:1] or pairs
    if len(pairs) != 1:
        known = listed(f"{target} has {size} numbers" for target, size in sizes.items())
        raise InputError(f"the predictions must be {{target: matrix}} for one of these: {known}")
    ((key, target),) = pairs
    if isinstance(among, Vocabulary):
        return among.nearest(given[key], k)
    return nearest_headwords(given[key], among, target, k)
