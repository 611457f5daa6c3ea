"""Reads a dictionary in any of the supported formats."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from codwoe_kit.building.dictionaries import arramooz, lmf, tabular, wordnets
from codwoe_kit.building.senses import Dictionary, Rejected, Sense, sort_out
from codwoe_kit.errors import InputError
from codwoe_kit.files.origin import describe_file
from codwoe_kit.files.sources import SUFFIXES
from codwoe_kit.files.text import kind_of


def read_dictionary(
    path: Path,
    kind: str | None = None,
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
) -> Dictionary:
    """`path` may be the word "arramooz". Without `kind`, the name tells the format."""
    if path == Path("arramooz") and not path.is_file():
        return arramooz.read(arramooz.read_articles())
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    kind = kind or _kind(path)
    found: Iterable[Sense | Rejected]
    if kind == "wordnet":
        found = wordnets.read_wordnet(path)
    elif kind == "indowordnet":
        found = wordnets.read_indowordnet(path)
    elif kind == "lmf":
        found = lmf.read(path)
    else:
        found = tabular.read(path, columns or {}, sheet, as_json=kind == "json")
    return sort_out(found, describe_file(path) | {"format": kind})


def _kind(path: Path) -> str:
    if path.is_dir():
        return "indowordnet" if wordnets.indowordnet_files(path) else "wordnet"
    if kind_of(path) in (".xml", ".lmf"):
        return "lmf"
    if path.suffix.lower() in SUFFIXES:
        return "json"
    return "indowordnet" if wordnets.is_indowordnet(path) else "table"
