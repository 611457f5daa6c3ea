"""LMF XML: ISO 24613 with `feat` elements, and WordNet-LMF with attributes and synsets."""

import gzip
import zlib
from collections.abc import Iterator
from dataclasses import replace
from io import BufferedIOBase
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from codwoe_kit.building.senses import Sense
from codwoe_kit.errors import InputError
from codwoe_kit.files import limits

_TEXT = ("text", "writtenform", "gloss", "definition")
_POS = ("partofspeech", "pos")
_REPRESENTATIONS = ("formrepresentation", "textrepresentation")


def read(path: Path) -> list[Sense]:
    senses: list[tuple[Sense, str]] = []
    synsets: dict[str, str] = {}
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            for element in _elements(stream, path):
                if len(senses) > limits.ITEMS:
                    break  # enough to be refused for
                if element.tag == "lexicalentry":
                    senses += _senses(element, f"entry {element.get('id') or len(senses) + 1}")
                    element.clear()
                elif element.tag == "synset":
                    synsets[element.get("id", "")] = _definition(element)
                    element.clear()
    except InputError:
        raise
    except DefusedXmlException as error:
        raise InputError(f"{path}: declares XML entities, which are not read") from error
    except (ParseError, LookupError, ValueError, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(f"{path}: not valid XML ({error})") from error
    if not senses:
        raise InputError(f"{path}: holds no LexicalEntry, so it is not an LMF dictionary")
    return [replace(s, gloss=s.gloss or synsets.get(synset, "")) for s, synset in senses]


def _elements(stream: BufferedIOBase, path: Path) -> Iterator[Element]:
    """Each as it ends, with its tag in lower case and without a namespace."""
    depth = 0
    for event, element in iterparse(stream, ("start", "end")):
        depth += 1 if event == "start" else -1
        if depth > limits.NESTING:
            raise InputError(f"{path}: nesting is deeper than the limit of {limits.NESTING} levels")
        if event == "end":
            element.tag = element.tag.rpartition("}")[2].lower()
            yield element


def _senses(entry: Element, place: str) -> Iterator[tuple[Sense, str]]:
    """Each sense with the id of its synset."""
    lemma = entry.find("lemma")
    pos = _feature(entry, _POS) or _feature(lemma, _POS)
    for sense in list(entry.iter("sense")) or [Element("sense")]:
        name = sense.get("id") or entry.get("id", "")
        yield Sense(_text(lemma), _definition(sense), pos, name, place), sense.get("synset", "")


def _definition(element: Element) -> str:
    return _text(element.find("definition")) or _feature(element, ("definition", "gloss"))


def _text(element: Element | None) -> str:
    if element is None:
        return ""
    inner = (_feature(child, _TEXT) for child in element if child.tag in _REPRESENTATIONS)
    running = "".join(element.itertext()) if (element.text or "").strip() else ""
    return _feature(element, _TEXT) or next(filter(None, inner), running)


def _feature(element: Element | None, names: tuple[str, ...]) -> str:
    if element is None:
        return ""
    features = [(f.get("att", ""), f.get("val", "")) for f in element.findall("feat")]
    return next((v for k, v in [*element.items(), *features] if k.lower() in names and v), "")
