"""Reads a dictionary in any of the supported formats."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path

from langcodes import Language, tag_is_valid

from codwoe_kit.arabic.word_keys import word_key
from codwoe_kit.building.dictionaries import arramooz, cells, lmf, tabular, wiktextract, wordnets
from codwoe_kit.building.senses import (
    PLACEHOLDERS,
    Dictionary,
    ReadRow,
    Rejected,
    Sense,
    sort_out,
    tidy,
)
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
    cleaning: cells.Cleaning | None = None,
) -> Dictionary:
    """`path` may be the word "arramooz". Without `kind`, the name tells the format.

    Senses that the file marks as in another language than `language` are set aside.
    """
    if path == Path("arramooz") and not path.is_file():
        return arramooz.read(arramooz.read_articles())
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    kind, cleaning = kind or _kind(path), cleaning or cells.Cleaning()
    is_table = kind in ("table", "json")
    if columns and not is_table:
        log_note(f"--column is not used, since {path} is not a table")
    if (cleaning.separators or cleaning.first_lemma) and not is_table:
        log_note(f"--lemma-separator and --first-lemma are not used, since {path} is not a table")
    if sheet and (kind != "table" or kind_of(path) not in WORKBOOKS):
        log_note(f"--sheet is not used, since {path} is not a workbook")
    found: Iterable[ReadRow]
    if kind == "wordnet":
        found = wordnets.read_wordnet(path)
    elif kind == "indowordnet":
        found = wordnets.read_indowordnet(path)
    elif kind == "lmf":
        found = lmf.read(path)
    elif kind == "wiktextract":
        found = wiktextract.read(path, lambda code: _is_wiktionary_code(code, language))
    else:
        found = tabular.read(path, columns or {}, sheet, as_json=kind == "json")
    found = list(islice(found, limits.ITEMS + 1))
    if _language_of(language):
        found = _in_language(found, language, path)
    elif language:
        log_note(f"'{language}' is no language code, such as ar, so no language's rules apply")
    placeholders = {tidy(text, language) for text in cleaning.placeholders}
    if kind != "wiktextract":  # which defines these very words
        placeholders |= _usual_placeholders(found)
    if is_table and not cleaning.examples_in_gloss:
        found = cells.examples_apart(found, path)
    found = cells.split_lemmas(found, cleaning, placeholders, path) if is_table else iter(found)
    return sort_out(found, describe_file(path) | {"format": kind}, language, placeholders)


def with_part_of_speech(dictionary: Dictionary, pos: str) -> Dictionary:
    """For the senses that have none."""

    def filled(sense: Sense) -> Sense:
        english = sense.english and filled(sense.english)
        return replace(sense, pos=sense.pos or sense.asked.pos or pos, english=english)

    if all(sense.pos or sense.asked.pos for sense in dictionary.senses):
        log_note(f"--pos is not used, since every sense in {dictionary.origin['name']} has its own")
    senses = list(map(filled, dictionary.senses))
    return replace(dictionary, senses=senses, origin=dictionary.origin | {"pos": pos})


def join_dictionaries(paths: Sequence[Path], parts: Sequence[Dictionary]) -> Dictionary:
    """The place of each sense then names its file."""
    if len(parts) == 1:
        return parts[0]
    names = [part.origin["name"] for part in parts]
    joined = Dictionary([], [], {"name": ", ".join(names)}, [part.origin for part in parts])
    for path, name, part in zip(paths, names, parts, strict=True):
        label = name if names.count(name) == 1 else f"{path.resolve().parent.name}/{name}"
        joined.senses.extend(_in_file(sense, label) for sense in part.senses)
        joined.rejected.extend(Rejected(_in_file(r.sense, label), r.reason) for r in part.rejected)
    sides = {bool(p.senses[0].english): p.origin["name"] for p in parts if p.senses}
    if len(sides) > 1:
        raise InputError(
            f"{sides[True]} is cross-lingual, with an 'arword' column, and {sides[False]} is not; "
            "build a task from each, the second with --split-like"
        )
    if len(joined.senses) > limits.ITEMS:
        raise limits.exceeded(joined.origin["name"], limits.ITEMS, "senses")
    return joined


def _in_file(sense: Sense, name: str) -> Sense:
    return replace(sense, place=f"{name} {sense.place.removeprefix(f'{name} ')}")


def _usual_placeholders(found: Sequence[ReadRow]) -> set[str]:
    """Where headwords are printed in capitals, GAP is one."""
    capitals = sum(isinstance(each, Sense) and each.word.isupper() for each in found)
    return set(PLACEHOLDERS) - ({"GAP"} if capitals > 0.9 * len(found) else set())


def _kind(path: Path) -> str:
    if path.is_dir():
        return "indowordnet" if wordnets.indowordnet_files(path) else "wordnet"
    if (suffix := kind_of(path)) in (".xml", ".lmf"):
        return "lmf"
    if suffix in SUFFIXES:
        return "wiktextract" if wiktextract.is_wiktextract(path) else "json"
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
def _is_wiktionary_code(code: str, language: str) -> bool:
    """Wiktionary's codes with a hyphen, such as zh-min-nan, are languages of their own."""
    if not language or code == language:
        return True
    return "-" not in code and _language_of(code) == _language_of(language) != ""


@cache
def _language_of(tag: str) -> str:
    """The same for ar, ara, arb and ar-EG. Empty for what is not a language tag."""
    if not tag_is_valid(tag := tag.strip()):
        return ""
    return Language.get(tag).prefer_macrolanguage().language or ""
