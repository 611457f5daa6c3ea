"""Takes items and matrices in memory, so that they get the checks of a file."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from codwoe_kit.errors import InputError, quoted, safe_excerpt
from codwoe_kit.files.items.array_like import Plain, as_plain
from codwoe_kit.files.items.unchecked import UncheckedItems, collect_items

Data = Any
"""A path, a split, a list of items, `{target: matrix}`, or anything that `as_plain` takes."""


def items_from_memory(
    source: str, given: Data, texts: Collection[str], language: str = "und"
) -> UncheckedItems:
    """For data that answers no items, such as the gold. A bare matrix has the target "vector"."""
    return items_from_plain(source, as_plain(source, given, lambda _: "vector"), texts, language)


def items_from_plain(
    source: str,
    data: Plain,
    texts: Collection[str],
    language: str = "und",
    ids: Sequence[str] | None = None,
) -> UncheckedItems:
    """The rows of columns belong to `ids`, or else are numbered from 1. No matrix is copied."""
    if not isinstance(data, Mapping):
        return collect_items(source, data, texts)
    items = collect_items(source, [dict.fromkeys(data) | {"id": f"{language}.1"}])
    items.texts = {key: [] for key in texts}
    for name, values in data.items():
        key, about = str(name).lower(), quoted(name)
        try:
            rows = values if key in texts and isinstance(values, list) else np.asarray(values)
        except ValueError:
            raise InputError(f"{source}: the rows of {about} differ in length") from None
        except (TypeError, RuntimeError) as error:
            raise InputError(f"{source}: {about} is no array ({safe_excerpt(error)})") from None
        if isinstance(rows, np.ndarray) and rows.ndim < (1 if key in texts else 2):
            raise InputError(f"{source}: {about} is not a matrix, one row for each item")
        ids = [f"{language}.{row + 1}" for row in range(len(rows))] if ids is None else ids
        if len(rows) != len(ids):
            raise InputError(
                f"{source}: {about} has {len(rows)} rows, not {len(ids)}: one for each item"
            )
        items.set_column(key, rows)
    if not ids:
        raise InputError(f"{source}: holds no items")
    items.ids = list(ids)
    items.texts = {key: values or [None] * len(ids) for key, values in items.texts.items()}
    return items
