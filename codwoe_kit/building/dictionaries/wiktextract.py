"""Wiktextract's JSON Lines, as on kaikki.org: an object for each word, in any mix of languages."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import orjson

from codwoe_kit.building.senses import EXAMPLE, ReadRow, Rejected, Sense
from codwoe_kit.errors import InputError, listed, log_note, plural
from codwoe_kit.files.text import open_text

_LINE = 2**26
"""Characters. A common word's translations and inflections run past the limit for tables."""
_POINTERS = {"form-of", "alt-of", "romanization", "soft-redirect"}
"""Tags and parts of speech of senses that only point to another word."""
_LEADING_REDIRECTS = 10_000


def is_wiktextract(path: Path) -> bool:
    """By its first entry that is no redirect."""
    with open_text(path) as stream:
        if not stream.read(100).lstrip().startswith("{"):
            return False
    for _, entry in islice(_entries(path), _LEADING_REDIRECTS):
        if not entry or "redirect" not in entry:
            return {"lang_code", "senses"} <= set(entry or ())
    return False


def read(path: Path, is_wanted: Callable[[str], bool]) -> Iterator[ReadRow]:
    """Other languages and inflected forms run to millions, so they are counted and not listed."""
    others: Counter[str] = Counter()
    pointers = words = 0
    for place, entry in _entries(path):
        if entry is None:
            yield Rejected(Sense("", "", place=place), "not a JSON object")
        elif "word" not in entry:  # a redirect
            continue
        elif not is_wanted(code := _text(entry.get("lang_code"))):
            others[code] += 1
        else:
            words += 1
            for sense in _objects(entry.get("senses")) or [{}]:
                if _points_elsewhere(entry) or _points_elsewhere(sense):
                    pointers += 1
                else:
                    yield _sense(entry, sense, place)
    if others and not words:
        codes = listed(code for code, _ in others.most_common())
        raise InputError(f"{path}: has no word in the language of --lang, only in {codes}")
    if others or pointers:
        log_note(
            f"{path}: passed over {plural(others.total(), 'word')} in other languages, and "
            f"{plural(pointers, 'sense')} of the kind 'plural of' or 'alternative form of'"
        )


def _sense(entry: dict[str, Any], sense: dict[str, Any], place: str) -> Sense:
    """A subsense's glosses begin with those of the senses above it."""
    gloss = _text((_list(sense.get("glosses")) or [""])[-1])
    examples = "; ".join(
        filter(None, (_text(e.get("text")) for e in _objects(sense.get("examples"))))
    )
    word, pos, name = map(_text, (entry["word"], entry.get("pos"), sense.get("id")))
    return Sense(word, gloss, pos, name, place, others=((EXAMPLE, examples),) if examples else ())


def _points_elsewhere(part: dict[str, Any]) -> bool:
    labels = map(_text, [part.get("pos"), *_list(part.get("tags"))])
    return bool(part.get("form_of") or part.get("alt_of")) or not _POINTERS.isdisjoint(labels)


def _entries(path: Path) -> Iterator[tuple[str, dict[str, Any] | None]]:
    with open_text(path) as stream:
        for number, line in enumerate(iter(lambda: stream.readline(_LINE + 1), ""), 1):
            if line.isspace():
                continue
            try:
                entry = orjson.loads(line)
            except ValueError:
                entry = None
            yield f"line {number}", entry if isinstance(entry, dict) else None
            if len(line) > _LINE:
                raise InputError(f"{path}: line {number} is longer than {_LINE:,} characters")


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _objects(value: object) -> list[dict[str, Any]]:
    return [each for each in _list(value) if isinstance(each, dict)]
