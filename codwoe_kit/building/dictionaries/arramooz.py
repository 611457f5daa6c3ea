"""Reads the nouns of the `arramooz-pysqlite` package and cleans their definitions into glosses.

A definition runs `headword [root] (grammar). 1."example" : meaning. "example". 2. ...`, and many
are cut off in the middle. The gloss is the meaning after the colon, one for each number.
"""

import re
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial, reduce
from importlib.metadata import distribution, version
from pathlib import Path

from codwoe_kit.arabic.normalising import fold_letters, strip_marks, words
from codwoe_kit.building.headword_forms import find_headword, without_headword
from codwoe_kit.building.senses import Dictionary, Rejected, Sense, sort_out

PACKAGE = "arramooz-pysqlite"

_HEADER = re.compile(r'^([^"\[]{0,80})\[[^\]]*\]')
_PLURALS = re.compile(r'(?<![^\s.،(-])(?:جج|ج|مؤ|مث|مف|م)\s*:[^."(\d]*')
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_EXAMPLE = re.compile(r'"[^"]*"')
_LETTERED = re.compile(r"^\s*[أاب]\s*[.-]\s*")
_END = re.compile(r'[."!؟*=:(\[]|\w+\s*آية\s*\d')
_THAT_IS = re.compile(r"(^|، )أي(?:، | |$)")
_ONLY_A_NAME = re.compile(r"اسم علم(?: \w+)?")
_FILLERS = set(
    words(
        fold_letters(
            "في من إلى على عن مع ما لا أو و أي هو هي به بها له لها فيه فيها منه منها عليه عليها "
            "عنه عنها إليه إليها ذو ذات الذي التي كل غير أن إن كان لم قد تم ج ن"
        )
    )
)
_ADJECTIVES = ("صفة", "صيغة", "منسوب", "تفضيل", "اسم فاعل", "اسم مفعول")


@dataclass(frozen=True)
class Article:
    word: str
    pos: str
    text: str
    id: str = ""


def read(articles: Iterable[Article]) -> Dictionary:
    found: list[Sense | Rejected] = []
    for article in articles:
        whole = Sense(article.word, article.text, place=f"noun {article.id}")
        found += senses_of(article) or [Rejected(whole, "the definition gives no whole meaning")]
    return sort_out(found, {"name": PACKAGE, "version": version(PACKAGE)}, "ar")


def read_articles() -> list[Article]:
    path = Path(str(distribution(PACKAGE).locate_file("arramooz/data/arabicdictionary.sqlite")))
    query = (
        "SELECT id, vocalized, wordtype, definition FROM nouns WHERE definition != '' ORDER BY id"
    )
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as database:
        rows = database.execute(query).fetchall()
    return [
        Article(word.strip(), _part_of_speech(kind), _unquote(text), str(number))
        for number, word, kind, text in rows
    ]


def _part_of_speech(kind: str) -> str:
    return "adj" if any(name in kind for name in _ADJECTIVES) else "n"


def _unquote(text: str) -> str:
    """The database holds its definitions still quoted as CSV cells."""
    if text.startswith('"'):
        text = text[1:].removesuffix('"').replace('""', '"')
    return strip_marks(text)


def running_text(article: Article) -> str:
    """The headword and its definition, examples included, without roots, grammar and numbers."""
    text = _ASIDE.sub(" ", _HEADER.sub("", article.text))
    return f"{article.word} {re.sub(r'[0-9]+', ' ', text)}"


def senses_of(article: Article) -> list[Sense]:
    header = _HEADER.match(article.text)
    headwords = {strip_marks(article.word)}
    if header:  # its spelling may differ from the row's, and gives the word away all the same
        headwords |= {word for word in words(header[1].partition(":")[0]) if len(word) > 2}
    parts = _numbered(article.text[header.end() if header else 0 :])
    meanings = (_meaning(part, last=n == len(parts)) for n, part in enumerate(parts, 1))
    glosses = {_without(meaning, sorted(headwords)): meaning for meaning in meanings}
    return [
        Sense(article.word, gloss, article.pos, article.id, f"noun {article.id}", None, meaning)
        for gloss, meaning in glosses.items()
        if _says_something(gloss)
    ]


def _without(meaning: str, headwords: Collection[str]) -> str:
    """Drop the clauses that use a headword or, if all of them do, only the word itself."""
    clauses = meaning.split("، ")
    kept = [c for c in clauses if not any(find_headword(c, word, "ar") for word in headwords)]
    if not kept:
        kept = [reduce(partial(without_headword, language="ar"), headwords, c) for c in clauses]
    return "، ".join(filter(None, kept))


def _numbered(text: str) -> list[str]:
    """Split at 1., 2. and so on. Counting up tells them from the numbers inside a sense."""

    def cuts() -> Iterator[re.Match[str]]:
        last = 0
        for number in re.finditer(r"(?<!آية )(?<!\d)(\d\d?)\s*(?:\.|(?=[\":]))", text):
            if last < int(number[1]) <= last + 2:
                last = int(number[1])
                yield number

    starts, ends = [0], []
    for cut in cuts():
        ends.append(cut.start())
        starts.append(cut.end())
    return [text[start:end] for start, end in zip(starts, [*ends, len(text)], strict=True)]


def _meaning(part: str, *, last: bool) -> str:
    part = _PLURALS.sub(" ", _ASIDE.sub(" ", _EXAMPLE.sub('"', part)))
    _, colon, meaning = part.partition(":")
    meaning = _LETTERED.sub("", meaning.lstrip(" .:"))
    end = _END.search(meaning)
    if not colon:
        return ""
    if end:
        meaning = meaning[: end.start()]
    elif last:  # with nothing to close it, it was cut off: keep its whole clauses
        meaning = meaning.rpartition("،")[0]
    clauses = (" ".join(words(clause)) for clause in re.split("[،,؛]", meaning))
    return _THAT_IS.sub(r"\1", "، ".join(filter(None, clauses))).strip("، ")


def _says_something(gloss: str) -> bool:
    if _ONLY_A_NAME.fullmatch(gloss):
        return False
    return any(len(word) > 1 and word not in _FILLERS for word in words(fold_letters(gloss)))
