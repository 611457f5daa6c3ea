"""Counts what the splits of a task built from WordNet share, with none of the kit's code.

Definitions are looked up by each item's `source_id` in WordNet's own files, so they are compared
as they stood before any headword was taken out.
"""

import argparse
import json
import re
from collections.abc import Callable, Hashable
from itertools import combinations
from pathlib import Path
from typing import Any

Item = dict[str, Any]


def plain(text: str) -> str:
    return " ".join(re.findall("[a-z0-9]+", text.lower()))


def read_definitions(wordnet: Path) -> dict[str, str]:
    """By offset and part of speech, up to the first quoted example."""
    found = {}
    for path in wordnet.glob("data.*"):
        for line in path.read_text().splitlines():
            if not line.startswith(" "):
                offset, _, pos, _ = line.split(maxsplit=3)
                found[f"{offset}-{pos}"] = plain(re.split(r'[;:] *"', line.partition("|")[2])[0])
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordnet", type=Path)
    parser.add_argument("task", type=Path)
    args = parser.parse_args()
    definitions = read_definitions(args.wordnet)
    keys: dict[str, Callable[[Item], Hashable]] = {
        "synset": lambda item: item["source_id"],
        "definition": lambda item: definitions[item["source_id"]],
        "published gloss": lambda item: plain(item["gloss"]),
        "headword": lambda item: plain(item["word"]),
        "vector": lambda item: tuple(round(number, 4) for number in item["sgns"]),
    }
    splits = {
        name: json.loads((args.task / f"{name}.json").read_bytes())
        for name in ("train", "dev", "test.gold")
    }
    total = 0
    for kind, key in keys.items():
        values = {name: list(map(key, items)) for name, items in splits.items()}
        for earlier, later in combinations(splits, 2):
            count = sum(map(set(values[earlier]).__contains__, values[later]))
            print(f"{count:6,} of {len(values[later]):,} in {later}: {kind} also in {earlier}")
            total += count
    raise SystemExit(total > 0)


if __name__ == "__main__":
    main()
