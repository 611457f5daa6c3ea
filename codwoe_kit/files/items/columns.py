"""Collects what the items of a file hold under one key, and checks it as a target's vectors."""

import re
from array import array
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from codwoe_kit.errors import Problems
from codwoe_kit.files import limits

Vectors = NDArray[np.floating[Any]]
"""One row for each item."""
Matrices = Mapping[str, Vectors]
"""One for each target."""

_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_NUMBER_TEXT = re.compile(rf"\s*{_NUMBER}\s*")
_VECTOR_TEXT = re.compile(
    rf"\s*(?:[a-z]*\()?\[[\[\s]*{_NUMBER}[,;\s]+{_NUMBER}|(?=.*\.\d)(?:{_NUMBER}[,;\s]+){{3}}{_NUMBER}"
)
"""A list in brackets, or a row of decimals. Not "1, 2", which CODWOE has as a label."""
_NOT_NUMBERS = {
    type(None): "holds null",
    bool: "holds true or false instead of numbers",
    str: "holds text instead of numbers",
    list: "holds nested lists instead of one list of numbers",
    dict: "holds objects instead of numbers",
}


def in_range(numbers: Vectors) -> bool:
    """Whether there is no NaN, no Infinity and no value beyond the limit."""
    return bool(-limits.MAGNITUDE <= numbers.min() <= numbers.max() <= limits.MAGNITUDE)


class VectorColumn:
    """Faults are only recorded here, since an extra key may hold anything."""

    def __init__(self) -> None:
        self.numbers: Any = bytearray()
        self.dtype: DTypeLike = np.float64
        self.rows = array("i")
        self.lengths = array("i")
        self.faults: dict[str, array[int]] = {}
        self.vector_like = 0
        self.other = 0

    def set_matrix(self, matrix: Vectors) -> None:
        """Take every item's numbers at once."""
        self.dtype = np.float32 if matrix.dtype in (np.float16, np.float32) else np.float64
        self.numbers, self.vector_like = np.ascontiguousarray(matrix, self.dtype), len(matrix)
        self.rows = array("i", range(len(matrix)))
        self.lengths = array("i", matrix.shape[1:]) * len(matrix)

    def add(self, row: int, value: Any) -> int:
        """Take one item's value. Returns how many numbers were stored."""
        if isinstance(value, memoryview) and (length := len(value)):
            self.numbers += value
            self.rows.append(row)
            self.lengths.append(length)
            self.vector_like += 1
            return length
        if isinstance(value, np.ndarray | np.generic):
            value = _from_numpy(value)
            if isinstance(value, memoryview):
                return self.add(row, value)
        if isinstance(value, list | tuple):
            return self._add_list(row, value)
        if isinstance(value, memoryview):
            self._fault(row, "is an empty list", vector_like=None)
        elif value is None:
            self._fault(row, "is null", vector_like=None)
        elif isinstance(value, str) and _VECTOR_TEXT.match(value[:200]):
            self._fault(row, "is one string instead of a list of numbers", vector_like=True)
        else:
            self._fault(row, "is not a list of numbers", vector_like=False)
        return 0

    def _add_list(self, row: int, values: Any) -> int:
        if len(values) == 1 and isinstance(values[0], list):
            values = values[0]
        kinds = {kind for kind in set(map(type, values)) if not _is_number(kind)}
        if not kinds:
            try:
                return self.add(row, memoryview(array("d", values)))
            except OverflowError:
                return self.add(row, memoryview(array("d", [1e300] * len(values))))
        first = values[0]
        while isinstance(first, list) and first:
            first = first[0]
        words = isinstance(first, str) and not _NUMBER_TEXT.fullmatch(first[:200])
        for cause in sorted({_NOT_NUMBERS.get(kind, _NOT_NUMBERS[dict]) for kind in kinds}):
            self._fault(row, cause, vector_like=not words and not isinstance(first, dict))
        return 0

    def _fault(self, row: int, cause: str, *, vector_like: bool | None) -> None:
        self.faults.setdefault(cause, array("i")).append(row)
        self.vector_like += vector_like is True
        self.other += vector_like is False

    def usual_length(self) -> int:
        return Counter(self.lengths).most_common(1)[0][0] if self.lengths else 0

    def looks_like_target(self) -> bool:
        """Whether this is meant as a target, for files that nothing else tells us about."""
        if not self.vector_like or self.vector_like < self.other:
            return False
        if self.lengths.count(self.usual_length()) * 2 >= len(self.lengths):
            return True
        numbers = np.frombuffer(self.numbers)  # whole numbers in ragged lists are token ids
        return not np.array_equal(numbers, np.round(numbers))

    def check(
        self, key: str, length: int, count: int, label: Callable[[int], str], problems: Problems
    ) -> None:
        """Record why this is not one vector of `length` numbers for each of `count` items."""
        rows, lengths = np.asarray(self.rows), np.asarray(self.lengths)
        absent = np.ones(count, bool)
        absent[rows] = False
        found = {cause: np.asarray(at) for cause, at in self.faults.items()}
        for at in found.values():
            absent[at] = False
        found["is on some items only; it is missing"] = np.flatnonzero(absent)
        numbers = np.frombuffer(self.numbers, self.dtype)
        limit = limits.MAGNITUDE
        if len(numbers) and not in_range(numbers):
            starts = np.cumsum(lengths) - lengths
            for cause, wrong in {
                "holds NaN": np.isnan(numbers),
                "holds Infinity": np.isinf(numbers),
                f"holds a value beyond +-{limit:,}": np.isfinite(numbers)
                & ((numbers > limit) | (numbers < -limit)),
            }.items():
                found[cause] = rows[np.logical_or.reduceat(wrong, starts)]
        for cause, at in found.items():
            for row in at.tolist():
                problems.add(f"'{key}' {cause}", label(row))
        for index in np.flatnonzero(lengths != length).tolist():
            problems.add(
                f"'{key}' has the wrong length, expected {length} numbers",
                f"{label(self.rows[index])} has {self.lengths[index]}",
            )

    def vectors(self) -> Vectors:
        """The matrix, once `check` has found nothing."""
        return np.frombuffer(self.numbers, self.dtype).reshape(len(self.rows), -1)


def _is_number(kind: type) -> bool:
    return kind is not bool and issubclass(kind, int | float | np.integer | np.floating)


def _from_numpy(value: Any) -> Any:
    if value.dtype.kind in "fiu" and value.ndim == 1:
        return np.ascontiguousarray(value, np.float64).data
    return value.tolist()
