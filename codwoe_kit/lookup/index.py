"""Opens an index, and finds the words that fit a description. torch is imported on opening."""

from importlib import import_module
from itertools import islice
from numbers import Integral
from pathlib import Path

import numpy as np

from codwoe_kit.arabic.normalising import words
from codwoe_kit.arabic.word_keys import word_key
from codwoe_kit.building.senses import tidy
from codwoe_kit.errors import InputError, listed, quoted
from codwoe_kit.extras import naming_missing_extra
from codwoe_kit.files import limits
from codwoe_kit.files.display import html_table
from codwoe_kit.files.items.columns import Vectors
from codwoe_kit.files.output.atomic import report_if_damaged, stored_json
from codwoe_kit.files.sources import PathLike, as_path
from codwoe_kit.global_state import restoring_random_state, restoring_settings
from codwoe_kit.lookup.filters import Filters, letters
from codwoe_kit.lookup.lexicon import Lexicon
from codwoe_kit.lookup.matches import Match, Matches

FORMAT_VERSION = 1
MANIFEST, LEXICON, VECTORS = "index.json", "lexicon.json", "vectors.safetensors"
LONGEST_QUERY = 1000


class Index:
    """What `load_index` returns. Threads may share one; their queries take turns."""

    def __init__(self, folder: Path, device: str = "auto") -> None:
        self.language, self.dictionary, parts = _read_manifest(folder)
        with naming_missing_extra("lookup"):
            import_module("simplemma")  # else the first search would report its lack as damage
            from codwoe_kit.lookup.query_models import open_query_models
            from codwoe_kit.lookup.word_scores import WordScorer
            from codwoe_kit.training.checkpoints import load_tensors

        with stored_json(folder / LEXICON) as saved:
            lexicon = self.lexicon = Lexicon(**saved)
            owners = [word for word, _, _ in lexicon.senses]
            self._starts = np.searchsorted(owners, np.arange(len(lexicon.words) + 1))
            self._pos = np.array([word_key(pos) for _, _, pos in lexicon.senses], object)
            self.parts_of_speech: list[str] = sorted(set(self._pos) - {""})
            self._letters = [letters(word, self.language) for word in lexicon.words]
        models = open_query_models(folder, parts, lexicon.words, device)
        vectors = load_tensors(folder / VECTORS)[0]
        with report_if_damaged(folder / LEXICON):
            self._scorer = WordScorer(lexicon, self.language, models, vectors)
        with report_if_damaged(folder / VECTORS):
            self.search("a word", 1)  # also spares the first query the models' warming up

    def search(
        self,
        text: str,
        k: int = 10,
        *,
        pos: str | None = None,
        length: int | None = None,
        starts: str | None = None,
        pattern: str | None = None,
    ) -> Matches:
        """The `k` words that fit the description best, each once.

        The filters keep the words that have this part of speech, `length` letters, this beginning,
        or this spelling, where ? is one letter and * any number.
        """
        query = self._checked(text, k)
        filters = Filters(pos or "", length or 0, starts or "", pattern or "")
        if (pos := word_key(filters.pos)) and pos not in self.parts_of_speech:
            choices = listed(self.parts_of_speech)
            raise InputError(f"no part of speech {quoted(pos)}; this dictionary has {choices}")
        count = int(k) if filters == Filters() else limits.RANKED
        scores, senses = self._scorer(query, count, self._pos == pos if pos else None)
        fits = filters.spelling(self.language)
        order = np.argsort(-scores)[: np.count_nonzero(scores > -np.inf)]
        rows = islice((row for row in map(int, order) if fits(self._letters[row])), int(k))
        return Matches(self._match(row, float(scores[row]), senses) for row in rows)

    def __repr__(self) -> str:
        return f"Index({', '.join(f'{key}={value!r}' for key, value in self._about().items())})"

    def _repr_html_(self) -> str:
        return html_table([self._about() | {"pos": listed(self.parts_of_speech)}])

    def _about(self) -> dict[str, object]:
        count = len(self.lexicon.words)
        return {"dictionary": self.dictionary, "language": self.language, "words": count}

    def _checked(self, description: object, count: object) -> str:
        if not isinstance(description, str):
            kind = type(description).__name__
            raise InputError(f"text: pass one description as a str, not {kind}")
        if len(description) > LONGEST_QUERY:
            raise InputError(
                f"the description is longer than the limit of {LONGEST_QUERY:,} characters"
            )
        if not isinstance(count, Integral) or not 1 <= int(count) <= limits.RANKED:
            raise InputError(f"the number of results, k, must be from 1 to {limits.RANKED:,}")
        if not words(query := tidy(description, self.language)):
            raise InputError("describe the word: the description holds no letters")
        return query

    def _match(self, row: int, score: float, senses: Vectors) -> Match:
        start, end = self._starts[row : row + 2]
        gloss = pos = ""
        if start < end:
            _, number, pos = self.lexicon.senses[start + int(senses[start:end].argmax())]
            gloss = self.lexicon.glosses[number]
        return Match(self.lexicon.words[row], gloss, pos, round(score, 3))


def load_index(folder: PathLike, *, device: str | None = None) -> Index:
    """Open what `codwoe index` built. `device` is cuda, mps or cpu, and by default the best."""
    with restoring_settings(), restoring_random_state():
        return Index(as_path(folder, "folder"), str(device or "auto"))


def _read_manifest(folder: Path) -> tuple[str, str, list[str]]:
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder}: not an index (it has no {MANIFEST}); see codwoe index --help")
    with stored_json(folder / MANIFEST) as saved:
        if saved["format_version"] == FORMAT_VERSION:
            return str(saved["language"]), str(saved["dictionary"]), list(saved["models"])
    raise InputError(f"{folder}: this index's format needs a newer codwoe-kit")
