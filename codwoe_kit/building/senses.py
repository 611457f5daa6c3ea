"""A dictionary's senses, and glosses that do not give their headword away."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from codwoe_kit.arabic.forms import is_form_of
from codwoe_kit.arabic.normalising import words


@dataclass(frozen=True)
class Sense:
    word: str
    gloss: str
    pos: str


def without_headword(gloss: str, headwords: Collection[str]) -> str:
    """Drop the clauses that use a headword or, if all of them do, only the word itself."""

    def gives_away(text: str) -> bool:
        return any(is_form_of(token, word) for token in words(text) for word in headwords)

    if not gives_away(gloss):
        return gloss
    clauses = [clause.strip() for clause in re.split("[،,؛;]", gloss)]
    kept = [clause for clause in clauses if clause and not gives_away(clause)]
    if not kept:
        kept = [" ".join(t for t in clause.split() if not gives_away(t)) for clause in clauses]
    return "، ".join(filter(None, kept))
