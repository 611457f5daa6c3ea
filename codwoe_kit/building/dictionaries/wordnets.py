"""Princeton WordNet's database files, and IndoWordNet's. Each word of a synset is one sense."""

import re
from collections.abc import Iterator
from pathlib import Path

from codwoe_kit.building.senses import Rejected, Sense
from codwoe_kit.errors import InputError, listed
from codwoe_kit.files.text import read_lines

_PARTS = {"noun": "n", "verb": "v", "adj": "adj", "adv": "adv"}
_SYNSET = re.compile(r"(\d{8}) \d\d ([nvasr]) ([0-9a-f]{2}) ([^|]*)\|(.*)", re.DOTALL)
EXAMPLE_START = re.compile(r'(?:[;؛:,]|(?<=\)))\s*(?:e\.g\.,?\s*)?["“«]')
_INDO_SYNSET = re.compile(r"(\d+)\t([^\t]*)\t([^\t]*)\t([A-Za-z]*)\s*")


def without_examples(gloss: str) -> str:
    """WordNet quotes its examples after the definition, and they use the headword."""
    return re.split(EXAMPLE_START, gloss, maxsplit=1)[0].strip(" ;\n")


def read_wordnet(folder: Path) -> Iterator[Sense | Rejected]:
    folder = folder / "dict" if (folder / "dict").is_dir() else folder
    files = {p: pos for name, pos in _PARTS.items() if (p := folder / f"data.{name}").exists()}
    if not files:
        raise InputError(f"{folder}: holds no data.noun or the like, so it is not a WordNet folder")
    for path, pos in files.items():
        for place, line in _lines(path):
            if line.startswith(" "):  # the licence
                continue
            if not (synset := _SYNSET.match(line)):
                yield Rejected(Sense("", line[:200], place=place), "not a WordNet synset")
                continue
            offset, kind, count, fields, gloss = synset.groups()
            for lemma in fields.split()[: 2 * int(count, 16) : 2]:
                word = re.sub(r"\((?:a|p|ip)\)$", "", lemma).replace("_", " ")
                yield Sense(word, without_examples(gloss), pos, f"{offset}-{kind}", place)


def indowordnet_files(folder: Path) -> list[Path]:
    return sorted([*folder.glob("all.*"), *folder.glob("synsets/all.*")])


def is_indowordnet(path: Path) -> bool:
    """They are named all.<language>."""
    return bool(re.fullmatch(r"all\.(?!xls[xm]$)[a-z]{4,}", path.name.lower()))


def read_indowordnet(path: Path) -> Iterator[Sense | Rejected]:
    files = indowordnet_files(path) if path.is_dir() else [path]
    if len(files) != 1:
        raise InputError(f"{path}: name one language's file ({listed(f.name for f in files)})")
    for place, line in _lines(files[0]):
        if not (synset := _INDO_SYNSET.fullmatch(line)):
            yield Rejected(Sense("", line[:200], place=place), "not id, words, gloss and pos")
            continue
        name, lemmas, gloss, pos = (part if part != "null" else "" for part in synset.groups())
        for lemma in lemmas.split(","):
            yield Sense(lemma.replace("_", " "), re.split(r':\s*"', gloss)[0], pos, name, place)


def _lines(path: Path) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(read_lines(path), 1):
        if line.strip():
            yield f"{path.name} line {number}", line
