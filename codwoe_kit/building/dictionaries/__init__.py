"""Reads a dictionary in any of the supported formats."""

from collections.abc import Iterable, Mapping
from functools import cache
from itertools import islice
from pathlib import Path

from langcodes import Language, tag_is_valid

from codwoe_kit.arabic.word_keys import word_key
from codwoe_kit.building.dictionaries import arramooz, lmf, tabular, wordnets
from codwoe_kit.building.senses import Dictionary, ReadRow, Rejected, Sense, sort_out
from codwoe_kit.errors import InputError, listed, log_note, safe_excerpt
from codwoe_kit.files import limits
from codwoe_kit.files.digests import describe_file
from codwoe_kit.files.sources import SUFFIXES
from codwoe_kit.files.spreadsheets import WORKBOOKS, kind_of


def read_dictionary(
    path: Path,
    kind: str | None = None,
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
    language: str = "",
) -> Dictionary:
    """`path` may be the word "arramooz". Without `kind`, the name tells the format.

    Senses that the file marks as in another language than `language` are set aside.
    """
    if path == Path("arramooz") and not path.is_file():
        return arramooz.read(arramooz.read_articles())
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    kind = kind or _kind(path)
    if columns and kind not in ("table", "json"):
        log_note(f"--column is not used, since {path} is not a table")
    if sheet and (kind != "table" or kind_of(path) not in WORKBOOKS):
        log_note(f"--sheet is not used, since {path} is not a workbook")
    found: Iterable[ReadRow]
    if kind == "wordnet":
        found = wordnets.read_wordnet(path)
    elif kind == "indowordnet":
        found = wordnets.read_indowordnet(path)
    elif kind == "lmf":
        found = lmf.read(path)
    else:
        found = tabular.read(path, columns or {}, sheet, as_json=kind == "json")
    if _language_of(language):
        found = _in_language(list(islice(found, limits.ITEMS + 1)), language, path)
    elif language:
        log_note(f"'{language}' is no language code, such as ar, so no language's rules apply")
    return sort_out(found, describe_file(path) | {"format": kind}, language)


def _kind(path: Path) -> str:
    if path.is_dir():
        return "indowordnet" if wordnets.indowordnet_files(path) else "wordnet"
    if (suffix := kind_of(path)) in (".xml", ".lmf"):
        return "lmf"
    if suffix in SUFFIXES:
        return "json"
    return "indowordnet" if wordnets.is_indowordnet(path) else "table"


def _in_language(found: list[ReadRow], language: str, path: Path) -> list[ReadRow]:
    tags = {each.language for each in found if isinstance(each, Sense)}
    if len(names := {word_key(tag) for tag in tags if not _language_of(tag)} - {""}) > 1:
        raise InputError(
            f"{path}: its entries are marked with several languages ({listed(sorted(names))}); "
            f"write them as codes such as '{language}', or rename the column if it means "
            "something else"
        )
    others = {tag for tag in tags if _language_of(tag) not in ("", _language_of(language))}
    if tags and others == tags:
        raise InputError(f"{path}: its words are in {listed(sorted(tags))}, not '{language}'")
    for row, each in enumerate(found if others else ()):
        if isinstance(each, Sense) and each.language in others:
            found[row] = Rejected(each, f"in another language ({safe_excerpt(each.language)})")
    return found


@cache
def _language_of(tag: str) -> str:
    """The same for ar, ara, arb and ar-EG. Empty for what is not a language tag."""
    if not tag_is_valid(tag := tag.strip()):
        return ""
    return Language.get(tag).prefer_macrolanguage().language or ""
