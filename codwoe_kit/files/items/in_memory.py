"""Turns items and matrices in memory into a table, so that they get the checks of a file."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from codwoe_kit.errors import InputError, safe_excerpt
from codwoe_kit.files.items.unchecked import UncheckedItems, collect_items

Arrays = Mapping[str, ArrayLike]
"""A matrix for each target, with one row for each item."""
Items = Sequence[Mapping[str, Any]]
"""What `json.load` gives for a file."""


def table_from_memory(
    source: str,
    data: Arrays | Items,
    *,
    language: str,
    ids: Sequence[str] | None = None,
    texts: Sequence[str] = (),
) -> UncheckedItems:
    """The rows of matrices belong to `ids`, or else are numbered from 1."""
    if not isinstance(data, Mapping):
        return collect_items(source, data, texts)
    matrices = {}
    for target, rows in data.items():
        try:
            matrix = matrices[target] = np.asarray(rows)
        except ValueError:
            raise InputError(
                f"{source}: the rows of '{safe_excerpt(target)}' differ in length"
            ) from None
        if matrix.ndim < 2:
            raise InputError(
                f"{source}: '{safe_excerpt(target)}' is not a matrix, one row for each item"
            )
        if ids is None:
            ids = [f"{language}.{row + 1}" for row in range(len(matrix))]
        if len(matrix) != len(ids):
            raise InputError(
                f"{source}: '{safe_excerpt(target)}' has {len(matrix)} rows, not {len(ids)}"
            )
    items = (
        {"id": name} | {target: matrix[row] for target, matrix in matrices.items()}
        for row, name in enumerate(ids or ())
    )
    return collect_items(source, items)
