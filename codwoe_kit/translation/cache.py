"""Translates texts so that an interrupted run resumes without asking for anything twice."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from codwoe_kit.files.output.ownership import Purpose, check_output

_START = b'{"translator": '


def _is_cache(path: Path) -> bool:
    """A kill may have torn even its first line."""
    with path.open("rb") as stream:
        return _START.startswith(stream.read(len(_START)).partition(b"\n")[0] or b"?")


_CACHE = Purpose("a translation cache", _is_cache)


@dataclass(frozen=True)
class Translator:
    name: str
    """Tells its results in a cache from another translator's, or another language pair's."""
    translate: Callable[[Sequence[str]], Iterator[str]]
    """Yields each translation as soon as it has it; empty text where there is none."""


def translate_all(texts: Iterable[str], translator: Translator, cache: Path) -> dict[str, str]:
    check_output(cache, _CACHE)
    cache.parent.mkdir(parents=True, exist_ok=True)
    wanted = list(dict.fromkeys(texts))
    with cache.open("a+b") as stream:
        stream.seek(0)
        stored = stream.read()
        known = dict(_records(stored, translator.name))
        if stored and not stored.endswith(b"\n"):  # a kill tore the last line
            stream.write(b"\n")
        missing = [text for text in wanted if text not in known]
        results = zip(missing, translator.translate(missing) if missing else (), strict=True)
        for text, result in tqdm(results, "translating", len(missing), leave=False, disable=None):
            record = {"translator": translator.name, "text": text, "translation": result}
            stream.write(json.dumps(record).encode() + b"\n")
            stream.flush()
            os.fsync(stream.fileno())
            known[text] = result
    return {text: known[text] for text in wanted}


def _records(stored: bytes, name: str) -> Iterator[tuple[str, str]]:
    for line in stored.splitlines():
        with suppress(ValueError, KeyError, TypeError):
            record = json.loads(line)
            if record["translator"] == name:
                yield record["text"], record["translation"]
