"""LMF XML: ISO 24613 with `feat` elements, and WordNet-LMF with attributes and synsets."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from codwoe_kit.building.dictionaries.wordnets import without_examples
from codwoe_kit.building.senses import Sense
from codwoe_kit.errors import InputError
from codwoe_kit.files import limits
from codwoe_kit.files.archives import open_bytes

_TEXT = ("text", "writtenform", "gloss", "definition")
_POS = ("partofspeech", "pos")
_LANGUAGE = ("language", "languageidentifier", "{http://www.w3.org/xml/1998/namespace}lang")
_EXAMPLES = ("example", "senseexample", "statement", "context")
_REPRESENTATIONS = ("formrepresentation", "textrepresentation")


def read(path: Path) -> list[Sense]:
    senses: list[tuple[Sense, str]] = []
    synsets: dict[str, list[tuple[str, str]]] = {}
    settled = 0  # the senses of the lexicons that have ended
    try:
        with open_bytes(path) as stream:
            for element in _elements(stream, path):
                if len(senses) > limits.ITEMS:
                    break  # enough to be refused for
                if element.tag == "lexicalentry":
                    senses += _senses(element, f"entry {element.get('id') or len(senses) + 1}")
                    element.clear()
                elif element.tag == "synset":
                    synsets[element.get("id", "")] = _definitions(element)
                    element.clear()
                elif element.tag == "lexicon":
                    language = _feature(element, _LANGUAGE)
                    senses[settled:] = [
                        (replace(sense, language=sense.language or language), synset)
                        for sense, synset in senses[settled:]
                    ]
                    settled = len(senses)
    except InputError:
        raise
    except DefusedXmlException as error:
        raise InputError(f"{path}: declares XML entities, which are not read") from error
    except (ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path}: not valid XML ({error})") from error
    if not senses:
        raise InputError(f"{path}: holds no LexicalEntry, so it is not an LMF dictionary")
    return [
        replace(sense, gloss=sense.gloss or _best(synsets.get(synset, []), sense.language))
        for sense, synset in senses
    ]


def _elements(stream: IO[bytes], path: Path) -> Iterator[Element]:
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
    language = _feature(entry, _LANGUAGE) or _feature(lemma, _LANGUAGE)
    for sense in list(entry.iter("sense")) or [Element("sense")]:
        name, gloss = sense.get("id") or entry.get("id", ""), _best(_definitions(sense), language)
        found = Sense(_text(lemma), gloss, pos, name, place, language=language)
        yield found, sense.get("synset", "")


def _definitions(element: Element) -> list[tuple[str, str]]:
    """Each with its language, if it names one."""
    found = [(_feature(each, _LANGUAGE), _text(each)) for each in element.findall("definition")]
    found.append(("", _feature(element, ("definition", "gloss"))))
    return [(language, without_examples(text)) for language, text in found if text]


def _best(definitions: list[tuple[str, str]], language: str) -> str:
    """The first in the headword's language, else the first."""
    own = [text for tag, text in definitions if tag in ("", language) or not language]
    return next(iter(own or [text for _, text in definitions]), "")


def _text(element: Element | None) -> str:
    if element is None:
        return ""
    inner = (_feature(child, _TEXT) for child in element if child.tag in _REPRESENTATIONS)
    running = "".join(_running_text(element)) if (element.text or "").strip() else ""
    return _feature(element, _TEXT) or next(filter(None, inner), running)


def _running_text(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        if child.tag not in _EXAMPLES:
            yield from _running_text(child)
        yield child.tail or ""


def _feature(element: Element | None, names: tuple[str, ...]) -> str:
    if element is None:
        return ""
    features = [(f.get("att", ""), f.get("val", "")) for f in element.findall("feat")]
    return next((v for k, v in [*element.items(), *features] if k.lower() in names and v), "")
