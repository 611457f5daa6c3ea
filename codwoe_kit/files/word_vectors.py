"""Word vectors from a file, and finding a word among them."""

import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from codwoe_kit.arabic.normalising import normalise, strip_marks, words
from codwoe_kit.errors import InputError, shown
from codwoe_kit.files import limits
from codwoe_kit.files.columns import in_range
from codwoe_kit.files.origin import describe_file
from codwoe_kit.files.text import kind_of, read_lines

Floats = NDArray[np.float32]

_KINDS = {".bin": "binary", ".mdl": "gensim", ".model": "gensim", ".kv": "gensim"}
_HEADER = re.compile(r"(\d+)\s+(\d+)\s*")
_OTHER_FORMAT = "if it is in another format, give --vectors-format binary or gensim"


@dataclass(frozen=True, eq=False)
class WordVectors:
    rows: Mapping[str, int]
    matrix: Floats
    origin: Mapping[str, object] = field(default_factory=dict)

    def find(self, token: str) -> int | None:
        """The row of the token as written, else without diacritics, else normalised."""
        for form in _forms(token):
            if (row := self.rows.get(form)) is not None and self.matrix[row].any():
                return row
        return None

    def find_phrase(self, text: str) -> int | None:
        """As `find`, with a phrase's words joined by _."""
        row = self.find("_".join(text.split()))
        return self.find("_".join(words(text))) if row is None else row


def _forms(token: str) -> Iterator[str]:
    """One at a time, since most tokens are found as they are written."""
    yield token
    yield strip_marks(token)
    yield normalise(token)
    yield normalise(token.casefold())


def load_vectors(path: Path, kind: str | None = None) -> WordVectors:
    """A gensim file is a pickle, so it is opened only if its name or `kind` says that it is one."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    kind = kind or _KINDS.get(kind_of(path), "text")
    keys, matrix = _read_text(path) if kind == "text" else _read_with_gensim(path, kind)
    if not matrix.size:
        raise InputError(f"{path}: holds no vectors")
    if not in_range(matrix):
        word = next(key for key, row in zip(keys, matrix, strict=True) if not in_range(row))
        raise InputError(
            f"{path}: the vector of '{shown(word)}' holds NaN "
            f"or a value beyond +-{limits.MAGNITUDE:,}"
        )
    rows: dict[str, int] = {}
    for row, key in enumerate(keys):
        rows.setdefault(key, row)
    return WordVectors(rows, matrix, describe_file(path))


def _read_text(path: Path) -> tuple[Sequence[str], Floats]:
    """word2vec's text format, or GloVe's, which lacks the header."""
    import simdjson

    keys, numbers, parser = [], bytearray(), simdjson.Parser()
    stream = read_lines(path, advice=_OTHER_FORMAT)
    with warnings.catch_warnings(), np.errstate(over="ignore"):
        warnings.simplefilter("error")  # numpy 1 only warns at text that is not a number
        lines = ((number, line) for number, line in enumerate(stream, 1) if not line.isspace())
        if (first := next(lines, None)) is None:
            return [], np.zeros((0, 0), np.float32)
        header = _HEADER.fullmatch(first[1])
        size = int(header[2]) if header else len(first[1].split()) - 1
        for number, line in lines if header else chain([first], lines):
            key, vector = _parse_line(line, size, parser)
            if vector is None:
                raise InputError(
                    f"{path}: line {number} is not a word and {size} numbers; {_OTHER_FORMAT}"
                )
            keys.append(key)
            numbers += vector.data
    if header and int(header[1]) > len(keys):
        raise InputError(
            f"{path}: holds {len(keys):,} of {int(header[1]):,} words; it is cut short"
        )
    return keys, np.frombuffer(numbers, np.float32).reshape(len(keys), size)


def _parse_line(line: str, size: int, parser: Any) -> tuple[str, Floats | None]:
    key, _, rest = line.lstrip(" ").replace("\t", " ").partition(" ")
    while True:
        try:
            vector = _numbers(rest, parser)
        except (ValueError, DeprecationWarning):  # a few keys hold spaces
            more, _, rest = rest.partition(" ")
            key += f"_{more}"
            if key.count("_") < 10:
                continue
            return key, None
        return key, vector if len(vector) == size > 1 else None


def _numbers(text: str, parser: Any) -> Floats:
    """As JSON where they are written so, which is eight times quicker than numpy's parser."""
    if "," not in text and "[" not in text:
        with suppress(ValueError, RuntimeError, TypeError):
            doubles = parser.parse(f"[{text.strip().replace(' ', ',')}]").as_buffer(of_type="d")
            return np.frombuffer(doubles).astype(np.float32)
    return np.fromstring(text, np.float32, sep=" ")


def _read_with_gensim(path: Path, kind: str) -> tuple[Sequence[str], Floats]:
    from gensim.models import KeyedVectors

    name = str(path.resolve())  # gensim would take some relative names for addresses
    try:
        if kind == "binary":
            loaded = KeyedVectors.load_word2vec_format(name, binary=True, unicode_errors="replace")
        else:
            loaded = KeyedVectors.load(name)
        vectors = getattr(loaded, "wv", loaded)
        return vectors.index_to_key, np.asarray(vectors.vectors, np.float32)
    except FileNotFoundError as error:
        raise InputError(f"{error.filename}: is missing; it belongs beside {path.name}") from error
    except Exception as error:  # a pickle can fail in any way
        raise InputError(f"{path}: not readable as {kind} vectors ({shown(error)})") from error
