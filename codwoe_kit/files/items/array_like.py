"""Turns tensors, DataFrames, Series and bare matrices into plain columns or items.

They are known by their methods, so that neither torch nor pandas is imported.
"""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from codwoe_kit.errors import InputError, quoted
from codwoe_kit.files.items.entries import Entries
from codwoe_kit.files.items.unchecked import ID

ACCEPTED = "a matrix with a row for each item, {target: matrix}, a DataFrame, or a file's path"

Plain = dict[str, Any] | list[Any]
"""Columns whose rows have no ids, or a list of items."""


class WithIds(dict[str, Any]):
    """`{target: matrix}` that remembers which items its rows answer."""

    ids: Sequence[str] = ()


def as_plain(source: str, data: Any, target_of: Callable[[Any], str]) -> Plain:
    """`target_of` names the column, given its first row, if `data` is a single one."""
    if isinstance(data, Entries):
        data = {"id": data.ids, **data.columns}
    elif isinstance(data, WithIds) and all(row_count(c) == len(data.ids) for c in data.values()):
        data = {"id": data.ids, **data}
    elif is_pandas(data) and data.ndim == 2:
        data = _frame_columns(source, data)
    elif is_pandas(data):
        data = {None: data}
    elif isinstance(data, Mapping) and _is_by_id(data):
        data = {"id": list(data), None: list(data.values())}
    elif not isinstance(data, Mapping):
        if isinstance(data, bytes | set) or not isinstance(data, Iterable):
            raise InputError(f"{source}: is of the type {type(data).__name__}; pass {ACCEPTED}")
        rows = data if hasattr(data, "shape") else list(data)
        if isinstance(rows, list) and (not rows or any(isinstance(r, Mapping) for r in rows)):
            return list(map(_plain_item, rows))
        data = {None: rows}
    columns = {}
    for name, values in data.items():
        rows = _rows(source, values)
        columns[target_of(_first(source, rows)) if name is None else name] = rows
    if not any(str(name).lower() == "id" for name in columns):
        if not (ids := _ids_of_all(source, data.values())):
            return columns
        columns["id"] = ids
    lengths = {name: row_count(rows) for name, rows in columns.items()}
    if len(set(lengths.values())) > 1 or 0 in lengths.values():
        sizes = ", ".join(f"{quoted(name)} has {length}" for name, length in lengths.items())
        raise InputError(f"{source}: its columns need one row for each item, but {sizes}")
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def is_several(data: Any) -> bool:
    """Whether it lists whole sets of answers, and not one set's rows or items."""
    if not isinstance(data, list | tuple) or not data:
        return False
    if isinstance(first := data[0], Mapping):
        return not any(isinstance(value, str) for value in first.values())
    if isinstance(first, list | tuple):
        return bool(first) and not np.isscalar(first[0]) and getattr(first[0], "ndim", 1) > 0
    if isinstance(first, str | os.PathLike | Entries) or is_pandas(first):
        return True
    if getattr(first, "ndim", 0) == 1:
        return bool(first.dtype == object and len(first) and not np.isscalar(first[0]))
    return bool(getattr(first, "ndim", 0) and first.shape[0] > 1)


def row_count(rows: Any) -> int:
    return len(rows) if getattr(rows, "ndim", 0) or isinstance(rows, list | tuple) else 0


def is_pandas(data: Any) -> bool:
    return hasattr(data, "iloc")


def _is_by_id(data: Mapping[Any, Any]) -> bool:
    """A target may be named like an id, as w2v.300 is, but it holds a matrix."""
    if not data or not all(isinstance(key, str) and ID.fullmatch(key) for key in data):
        return False
    first = _plain(next(iter(data.values())))
    return not is_pandas(first) and np.iterable(first) and np.isscalar(_plain(next(iter(first), 0)))


def _frame_columns(source: str, frame: Any) -> dict[Any, Any]:
    """It has one column for each target, or one for each number of a vector."""
    if frame.empty:
        raise InputError(f"{source}: holds no items")
    if not frame.columns.is_unique:
        raise InputError(f"{source}: two of its columns have one name")
    columns, numbers = dict(frame.items()), frame.select_dtypes("number")
    listing = {name: each for name, each in columns.items() if row_count(_plain(each.iloc[0]))}
    has_ids = "id" in map(str.lower, map(str, columns)) or frame.index.dtype.kind not in "iu"
    if not listing and numbers.shape[1] > 1:
        texts = {name: each for name, each in columns.items() if has_ids and name not in numbers}
        return texts | {None: numbers}
    return columns if has_ids else listing or columns


def _ids_of_all(source: str, columns: Iterable[Any]) -> list[Any]:
    """From the columns' indexes. Empty if they only count the rows."""
    found = []
    for column in columns:
        by_id = is_pandas(column) and column.index.dtype.kind not in "iu"
        found.append(column.index.tolist() if by_id else [])
        if is_pandas(column) and not by_id and not column.index.is_monotonic_increasing:
            raise InputError(
                f"{source}: its index is out of order, and it has no ids. Keep the 'id' column; "
                "or, if its rows are in the items' order, call reset_index(drop=True)"
            )
    if any(each != found[0] for each in found):
        raise InputError(f"{source}: its columns differ in their index; join them in a DataFrame")
    return found[0] if found else []


def _rows(source: str, values: Any) -> Any:
    if is_pandas(values):
        values = values.to_numpy(float, na_value=np.nan) if _is_wide(values) else values.to_numpy()
    values = _plain(values)
    is_ragged = isinstance(values, np.ndarray) and values.dtype == object and values.ndim
    if not is_ragged and not isinstance(values, list | tuple):
        return values
    rows = list(map(_plain, values))
    if any(isinstance(row, np.ndarray) and row.ndim > 1 and len(row) > 1 for row in rows):
        raise InputError(
            f"{source}: holds several matrices; join batches with torch.cat or np.concatenate"
        )
    return [
        row[0] if isinstance(row, np.ndarray) and row.ndim == 2 and len(row) else row
        for row in rows
    ]


def _is_wide(values: Any) -> bool:
    return bool(values.ndim == 2 and all(each.kind in "fiu" for each in values.dtypes))


def _first(source: str, rows: Any) -> Any:
    if not row_count(rows):
        raise InputError(f"{source}: has no rows; pass {ACCEPTED}")
    return rows[0]


def _plain_item(item: Any) -> Any:
    return {key: _plain(v) for key, v in item.items()} if isinstance(item, Mapping) else item


def _plain(value: Any) -> Any:
    if hasattr(value, "detach") and not value.is_meta:  # torch; numpy has no bfloat16
        value = value.detach().cpu().to_dense()
        return (
            value.float() if value.element_size() < 4 and value.is_floating_point() else value
        ).numpy()
    return value.toarray() if hasattr(value, "toarray") else value  # scipy's sparse matrices
