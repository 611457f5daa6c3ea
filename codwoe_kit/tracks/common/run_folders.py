"""Finds the predictions in the folder that `codwoe run` leaves."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from codwoe_kit.files.items.entries import Entries
from codwoe_kit.files.items.unchecked import peek_items
from codwoe_kit.files.sources import one_source
from codwoe_kit.files.split_names import split_named

MODEL, PREDICTIONS_FILE, DEV_PREDICTIONS = "model", "predictions.json", "dev.predictions.json"


def is_run(given: Any) -> bool:
    if not isinstance(given, str | os.PathLike):
        return False
    return Path(given, MODEL).is_dir() and Path(given, PREDICTIONS_FILE).is_file()


def predictions_in(folder: Path, asked: Iterable[Entries] = ()) -> Path:
    """Those for dev if they answer what is asked, and otherwise those for test."""
    for_dev, for_test = folder / DEV_PREDICTIONS, folder / PREDICTIONS_FILE
    for items in asked if for_dev.is_file() else ():
        dev, test = (
            peek_items(one_source(file)).ids[0] in items.ids for file in (for_dev, for_test)
        )
        if dev and (not test or split_named(items.source) == "dev"):  # official ids may repeat
            return for_dev
    return for_test
