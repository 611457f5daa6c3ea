"""The list that a task's answers are chosen from, as the task and its models keep it."""

import json
from collections.abc import Sequence
from itertools import islice

from codwoe_kit.errors import InputError
from codwoe_kit.files import limits
from codwoe_kit.files.items.json_stream import read_items
from codwoe_kit.files.sources import Source

CANDIDATES_FILE = "candidates.json"


def candidates_as_json(candidates: Sequence[str]) -> str:
    return json.dumps(candidates, ensure_ascii=False, indent=0) + "\n"


def read_candidates(source: Source | None) -> list[str]:
    found = list(islice(read_items(source), limits.ITEMS + 1)) if source else []
    if source and (len(found) > limits.ITEMS or not all(isinstance(w, str) for w in found)):
        raise InputError(f"{source.name}: expected a list of at most {limits.ITEMS:,} texts")
    return found
