"""Numbers the words of glosses."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from codwoe_kit.arabic.normalising import fold_letters
from codwoe_kit.files.output.atomic import stored_json, write_json
from codwoe_kit.training.batching import PADDING, TokenInputs

BEGIN, END, UNKNOWN, FIRST_WORD = range(PADDING + 1, PADDING + 5)

_FILE = "vocabulary.json"
_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~،؛؟«»“”„…।]")


@dataclass(frozen=True)
class TokenVocabulary:
    words: Sequence[str]
    fold: bool
    """Whether to ignore letter case, punctuation, and Arabic diacritics and letter variants."""

    def __len__(self) -> int:
        return FIRST_WORD + len(self.words)

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words, FIRST_WORD)}

    def split(self, gloss: str) -> list[str]:
        text = _PUNCTUATION.sub(" ", fold_letters(gloss.casefold())) if self.fold else gloss
        return text.split()

    def extended(self, glosses: Iterable[str], min_count: int) -> "TokenVocabulary":
        counts = Counter(word for gloss in glosses for word in self.split(gloss))
        new = [w for w, n in counts.most_common() if n >= min_count and w not in self.numbers]
        return TokenVocabulary([*self.words, *new], self.fold)

    def encode(self, glosses: Iterable[str], length: int) -> TokenInputs:
        """At most `length` tokens for each gloss, with the marks of its beginning and end."""
        kept = (self.split(gloss)[: length - 2] for gloss in glosses)
        numbered = ((self.numbers.get(word, UNKNOWN) for word in words) for words in kept)
        return TokenInputs([[BEGIN, *numbers, END] for numbers in numbered])

    def decode(self, numbers: Iterable[int]) -> str:
        """Without the marks."""
        return " ".join(self.words[each - FIRST_WORD] for each in numbers if each >= FIRST_WORD)

    def save(self, folder: Path) -> None:
        write_json(folder / _FILE, {"fold": self.fold, "words": self.words})


def load_token_vocabulary(folder: Path) -> TokenVocabulary:
    with stored_json(folder / _FILE) as saved:
        return TokenVocabulary(**saved)
