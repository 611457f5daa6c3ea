"""Says where dev or test is unlike train, and why."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from codwoe_kit.building.senses import Sense
from codwoe_kit.building.splits import SPLITS, Splits
from codwoe_kit.errors import quoted

_STANDARD_ERRORS = 3.5
"""A smaller difference may well be chance."""
_COMMONEST = 12
_CHAINS = "long chains of senses that share words, definitions or vectors stay in train"

_Values = NDArray[np.float64]


def unlike_splits(
    senses: Sequence[Sense],
    steps: Sequence[str],
    splits: Splits,
    causes: Mapping[str, Collection[int]],
) -> dict[str, list[str]]:
    """The large differences, by likely cause. `causes` has the senses that each rule placed."""
    rows = {name: np.array(splits[name]) for name in SPLITS}
    found: dict[str, list[str]] = {}
    for label, values, is_share in _measures(senses, steps):
        odd = [
            n for n in ("test", "dev") if _differ(values[rows["train"]], values[rows[n]], is_share)
        ]
        if not odd:
            continue
        gaps = {_CHAINS: _gap(values, rows["train"], rows[odd[0]]) / 2}
        for cause, placed in causes.items():  # what is left of the difference without them
            train, other = (np.setdiff1d(rows[name], list(placed)) for name in ("train", odd[0]))
            gaps[cause] = _gap(values, train, other) if len(train) and len(other) else 0
        form = ".1%" if is_share else ".1f"
        means = ", ".join(f"{values[own].mean():{form}} in {name}" for name, own in rows.items())
        found.setdefault(min(gaps, key=gaps.__getitem__), []).append(f"{label}: {means}")
    return found


def _measures(senses: Sequence[Sense], steps: Sequence[str]) -> Iterator[tuple[str, _Values, bool]]:
    """Each with whether its mean is a share."""
    phrases = [" " in sense.word or "_" in sense.word for sense in senses]
    yield "multiword headwords", np.array(phrases, float), True
    parts = [sense.pos or sense.asked.pos for sense in senses]
    for name, labels in (("part of speech", parts), ("step", steps)):
        common = [label for label, _ in Counter(labels).most_common(_COMMONEST)]
        for label in common[1:] if len(common) == 2 else common:  # one of two tells the other
            yield f"{name} {quoted(label)}", np.array([x == label for x in labels], float), True
    lengths = [sense.asked.gloss.count(" ") + 1 for sense in senses]
    yield "words in a gloss", np.array(lengths, float), False


def _differ(train: _Values, other: _Values, is_share: bool) -> bool:
    """By more than chance, and by enough to matter: a share by half or by ten points."""
    low, high = sorted([train.mean(), other.mean()])
    error = np.concatenate([train, other]).std() * np.sqrt(1 / len(train) + 1 / len(other))
    large = high - low > np.clip(high / 2, 0.01, 0.1) if is_share else high > 1.2 * low
    return bool(large and high - low > _STANDARD_ERRORS * error)


def _gap(values: _Values, these: NDArray[np.int64], those: NDArray[np.int64]) -> float:
    return float(abs(values[these].mean() - values[those].mean()))
