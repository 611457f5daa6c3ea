"""A re-implementation of NLTK's English Punkt model (Kiss and Strunk, 2006), which ends sentences.

Punkt also has a table of how 20,000 words were capitalised, which is a download. It decides only
whether a capitalised word after an initial, an abbreviation or an ellipsis begins a sentence.
Here the commonest opening words do, and all others count as names.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

_ABBREVIATIONS = frozenset(
    """
    c d e f g h k l m n p r s t v w
    jan feb aug sep sept oct nov dec tues wed fri yr a.m p.m a.d
    adm col dr gen jr lt maj messrs mr mrs ms prof rep reps sen sr st ph.d m.b.a
    bros cie co corp cos inc ltd a.g b.v n.v s.a s.p.a l.p ave chg ct ft mg sw vs
    ala ariz calif colo conn fla ga ill kan ky mich minn nev ok okla ore pa tenn va vt wash wis
    d.c l.a n.c n.d n.h n.j n.m n.y r.i s.c w.va u.k u.n u.s u.s.a u.s.s.r
    a.a a.c a.h a.m.e a.s a.t b.f c.i.t c.o.m.b c.v d.h d.w e.f e.h e.l e.m f.g f.j g.d g.f g.k
    h.c h.f h.m i.m.s j.b j.c j.j j.k j.p j.r l.f m.d.c m.j p.a.m r.a r.h r.j r.k r.t s.a.y s.g
    s.s t.j w.c w.r w.w
    """.split()  # noqa: SIM905
)
_OPENERS = frozenset(
    """
    the this these there it he they i some most many both in among under despite according
    if when while since although though but yet nor so thus even however indeed instead
    meanwhile moreover nevertheless nonetheless separately similarly sales
    """.split()  # noqa: SIM905
)
"""Begin a sentence even after an abbreviation."""
_COMMON_WORDS = _OPENERS - {"i"} | frozenset(
    """
    a an any one all each other that those its his her their she we you who which what
    to of for from with by on at as or and not no also see used often usually is are was
    """.split()  # noqa: SIM905
)
"""Begin one after an initial too."""

_MARK = r"""[)";}\]*:@'({\[?!]"""
_RUN = r"-{2,}|\.{2,}|(?:\.\s){2,}\."
_CANDIDATE = re.compile(rf"[.?!](?=({_MARK}|\s+(\S+)))")
_WORD = re.compile(rf"""{_RUN}|[^\s("`{{\[:;&#*@)}}\],-]\S*?(?=,?(?:\s|$|{_MARK}|{_RUN}))|\S""")
_CLOSERS = re.compile(r"""["')\]}]+(?=\s|--|$)""")
_INITIAL = re.compile(r"[^\W\d]\.")
_NUMBER = re.compile(r"-?[.,]?\d[\d,.-]*")


def split_sentences(text: str) -> list[str]:
    starts = [0]
    for candidate, before in reversed(list(_candidates_backwards(text))):
        words = _WORD.findall(before + candidate[0] + candidate[1])
        if any(_ends_sentence(word, following) for word, following in pairwise(words)):
            start = candidate.start(2) if candidate[2] else candidate.end()
            closers = _CLOSERS.match(text, start)  # they belong to the sentence that they close
            starts.append(max(starts[-1], closers.end() if closers else start))
    first, *others = (text[start:end].rstrip() for start, end in pairwise([*starts, len(text)]))
    return [first, *map(str.lstrip, others)]


def _candidates_backwards(text: str) -> Iterator[tuple[re.Match[str], str]]:
    """Each mark that may end a sentence, with the word before it. A mark in that word is none."""
    free = len(text)
    for candidate in reversed(list(_CANDIDATE.finditer(text))):
        if candidate.end() <= free:
            *earlier, word = text[: candidate.start()].rsplit(maxsplit=1) or [""]
            free = len(earlier[0]) if earlier else 0
            yield candidate, word


def _ends_sentence(word: str, following: str) -> bool:
    if not word.endswith("."):
        return word in ("?", "!")
    capital = following.lower().removesuffix(".") if following[0].isupper() else ""
    goes_on = following[0].islower() or following in (";", ":", ",", ".", "!", "?")
    is_ellipsis = word.endswith("..")
    is_abbreviation = word[:-1].lower().rpartition("-")[2] in _ABBREVIATIONS
    if _INITIAL.fullmatch(word):
        return not is_abbreviation and (capital in _COMMON_WORDS if capital else not goes_on)
    if is_ellipsis or is_abbreviation:
        return capital in _OPENERS
    return not (goes_on and _NUMBER.fullmatch(word))
