"""Checks the texts that a user passes from Python."""

from collections.abc import Iterable, Mapping, Set
from typing import Any

from codwoe_kit.errors import InputError, Problems, listed, safe_excerpt


def as_texts(given: Any, name: str, column: str) -> list[str]:
    """Of one text, a series of them, or a DataFrame's `column`. Rows count by position."""
    if hasattr(given, "columns"):
        if len(fitting := [c for c in given.columns if str(c).lower() == column]) != 1:
            raise InputError(
                f"{name}: the table needs one column '{column}' (it has: {listed(given.columns)}); "
                f'pass the column that holds the texts, as in table["{column}"]'
            )
        given = given[fitting[0]]
    values = given.tolist() if hasattr(given, "tolist") else given
    values = [values] if isinstance(values, str) else values
    if not isinstance(values, Iterable) or isinstance(values, Mapping | Set | bytes):
        raise InputError(
            f"{name}: pass a list, an array or a Series of texts, not {type(given).__name__}"
        )
    texts, problems = list(values), Problems()
    for row, value in enumerate(texts):
        if not isinstance(value, str):
            problems.add("some are not texts", f"position {row} is {safe_excerpt(repr(value), 30)}")
    if problems.counts:
        advice = 'pass one str for each; in pandas, dropna() or fillna("") mends missing ones'
        raise InputError(f"{problems.sentences(name)[0]}; {advice}")
    if not texts:
        raise InputError(f"{name}: is empty; pass at least one text")
    return list(map(str, texts))
