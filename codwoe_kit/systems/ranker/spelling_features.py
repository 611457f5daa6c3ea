"""What a text's spelling tells without an encoder, as hashed counts."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import chain, combinations

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import HashingVectorizer

from codwoe_kit.arabic.normalising import WORD, fold_letters, strip_marks, words

_MOST_WORDS = 256
_ARTICLE = re.compile("^[وف]?(?:[بك]?ال|لل)(?=...)")
_STRONG_LETTER = re.compile("[ب-غف-ه]")
_NEVER_AN_AFFIX = re.compile("[بث-غف-ك]")
_TOKEN = re.compile(rf"{WORD.pattern}|\S")


def count(analyse: Callable[[str], list[str]], texts: Sequence[str]) -> csr_matrix:
    hashing = HashingVectorizer(
        analyzer=analyse, n_features=2**18, alternate_sign=False, norm=None, dtype=np.float32
    )
    return hashing.transform(texts)


def pieces(text: str) -> list[str]:
    found = words(fold_letters(text[: 32 * _MOST_WORDS].casefold()))[:_MOST_WORDS]
    return list(chain.from_iterable(map(_word_pieces, found)))


def shapes(text: str) -> list[str]:
    """Its length, its words' patterns, and the affixes of each word that opens a clause.

    A gloss tends to open with a word of its headword's form: a verbal noun for a verbal noun.
    """
    tokens = _TOKEN.findall(strip_marks(text[: 32 * _MOST_WORDS]).casefold())[:40]
    found = [f"n{min(len(tokens), 12)}"]
    for at, token in enumerate(tokens):
        inside = _STRONG_LETTER.sub("C", token[1:-1][:16])
        pattern = "~" + _NEVER_AN_AFFIX.sub("C", token[0] + inside + token[1:][-1:])
        if at and WORD.match(tokens[at - 1]):
            found.append(pattern)
            continue
        alone = not WORD.match("".join(tokens[at + 1 : at + 2]))
        affixes = [f"<{token[:1]}", f"<{token[:2]}", f">{token[-1:]}", f">{token[-2:]}"]
        parts = [token, pattern, pattern + "+$"[alone], *affixes]
        found += [("," if at else "^") + part for part in parts]
    return found


@lru_cache(maxsize=2**16)
def _word_pieces(word: str) -> list[str]:
    """The word, its runs of two to four letters and, in Arabic, every root that it may have."""
    marked = f"<{word[:32]}>"
    runs = [marked[at : at + n] for n in (2, 3, 4) for at in range(len(marked) - n + 1)]
    strong = _STRONG_LETTER.findall(_ARTICLE.sub("", word))[:8]
    roots = combinations(strong, min(3, len(strong))) if strong else ()
    return [marked, *runs, *("#" + "".join(root) for root in roots)]
