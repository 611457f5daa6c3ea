"""What every dictionary is read into: senses, and the rows that could not be used."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from itertools import islice

from codwoe_kit.arabic.normalising import WORD
from codwoe_kit.arabic.word_keys import plain_letters, visible
from codwoe_kit.errors import InputError, Problems, safe_excerpt
from codwoe_kit.files import limits

EXAMPLE = "example"
"""The column that examples count as, wherever a dictionary has them."""
PLACEHOLDERS = ("GAP", "GAP!", "PSEUDOGAP", "PSEUDOGAP!", "N/A", "n/a")
"""In this very letter case. Those without a letter, such as - and ?, need no listing."""

_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|NAME\?|REF!|VALUE!|DIV/0!|NUM!|NULL!)")
_LONGEST = {"word": limits.WORD_LENGTH, "gloss": 20_000}


@dataclass(frozen=True, slots=True)
class Sense:
    word: str
    gloss: str
    pos: str = ""
    id: str = ""
    place: str = ""
    """Where its dictionary has it, such as "row 7"."""
    english: "Sense | None" = None
    """On the cross-lingual track, the sense whose gloss is asked."""
    definition: str = ""
    """The gloss as the dictionary has it, if the headword has since been taken out."""
    language: str = ""
    """The headword's, if the dictionary says."""
    synonyms: tuple[str, ...] = ()
    """Further lemmas, which get no sense of their own but must not show in the gloss."""
    others: tuple[tuple[str, str], ...] = ()
    """The name and text of each further column."""

    @property
    def asked(self) -> "Sense":
        return self.english or self


@dataclass(frozen=True, slots=True)
class Rejected:
    sense: Sense
    reason: str


ReadRow = Sense | Rejected


@dataclass(frozen=True)
class Dictionary:
    senses: list[Sense]
    rejected: list[Rejected]
    origin: dict[str, str] = field(default_factory=dict)
    """For task.toml."""
    files: list[dict[str, str]] = field(default_factory=list)
    """The origin of each, if it was joined from several."""


def sort_out(
    found: Iterable[ReadRow],
    origin: dict[str, str],
    language: str = "",
    placeholders: Collection[str] = (),
) -> Dictionary:
    """Tidy the white space and Unicode form, and set aside senses with a part missing."""
    rows = list(islice(found, limits.ITEMS + 1))
    if len(rows) > limits.ITEMS:
        raise InputError(f"{origin['name']}: more than the limit of {limits.ITEMS:,} senses")
    dictionary = Dictionary([], [], origin)
    rows.reverse()
    while rows:  # letting each go as its tidy copy is made
        each = rows.pop()
        if isinstance(each, Rejected):
            dictionary.rejected.append(each)
        elif reason := _fault(sense := _tidied(each, language, placeholders), placeholders):
            dictionary.rejected.append(Rejected(sense, reason))
        else:
            dictionary.senses.append(sense)
    return dictionary


def why_rejected(name: str, rejected: Iterable[Rejected]) -> list[str]:
    problems = Problems()
    for each in rejected:
        problems.add(f"left out: {each.reason}", safe_excerpt(each.sense.place))
    return problems.sentences(name)


def check_usable(dictionary: Dictionary) -> None:
    if not dictionary.senses:
        name = dictionary.origin["name"]
        raise InputError(f"{name}: no sense is usable", *why_rejected(name, dictionary.rejected))


def tidy(text: str, language: str = "") -> str:
    text = text.encode(errors="replace").decode()  # JSON can hold half a surrogate pair
    return plain_letters(visible(text), language)


def _tidied(sense: Sense, language: str, placeholders: Collection[str]) -> Sense:
    word, gloss, pos = (tidy(text, language) for text in (sense.word, sense.gloss, sense.pos))
    synonyms = tuple(tidy(each, language) for each in sense.synonyms) if sense.synonyms else ()
    if english := sense.english and _tidied(sense.english, "en", ()):  # these two may be missing
        english = replace(english, word="") if english.word in placeholders else english
        gloss = "" if gloss in placeholders else gloss
    parts = tidy(sense.id), sense.place, english, sense.definition
    return Sense(word, gloss, pos, *parts, synonyms=synonyms, others=sense.others)


def _fault(sense: Sense, placeholders: Collection[str]) -> str:
    for part, text in (("word", sense.word), ("gloss", sense.asked.gloss)):
        if not WORD.search(text):
            return f"no {part}"
        if text in placeholders:
            return f"the {part} is a placeholder"
        if _SPREADSHEET_ERROR.fullmatch(text):
            return f"the {part} is a spreadsheet error"
        if len(text) > _LONGEST[part]:
            return f"the {part} is longer than {_LONGEST[part]:,} characters"
    return ""
