"""Reads word vectors in word2vec's text and binary formats, GloVe's, and gensim's."""

import re
import warnings
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from codwoe_kit.errors import InputError, log_note, plural, quoted
from codwoe_kit.files import limits
from codwoe_kit.files.archives import open_bytes
from codwoe_kit.files.items.columns import in_range
from codwoe_kit.files.text import read_lines
from codwoe_kit.files.word_vectors.gensim_models import read_gensim_model

Float32s = NDArray[np.float32]

_HEADER = re.compile(r"(\d{1,12})\s+(\d{1,6})\s*")
_CONTROL = re.compile(rb"[\0-\x08\x0e-\x1f]")
"""About a twelfth of the bytes of float32 numbers, and next to none of a text's."""
_WRITTEN_NUMBER = re.compile(rb"[ \t][-+.]*\d[-+.\deE]*[\s,;]")
_LONGEST_WORD = 10_000
_BAD_BYTE = re.compile("[\udc80-\udcff]")


def read_vectors(path: Path, kind: str | None = None) -> tuple[list[str], Float32s]:
    readers = {"text": _read_text, "binary": _read_binary, "gensim": read_gensim_model}
    words, matrix = readers[kind or _kind(path)](path)
    if not matrix.size:
        raise InputError(f"{path}: holds no vectors")
    check_range(path, words, matrix)
    return readable_words(path, words), matrix


def check_range(path: Path, words: list[str], matrix: Float32s) -> None:
    if not in_range(matrix):
        word = next(key for key, row in zip(words, matrix, strict=True) if not in_range(row))
        raise InputError(
            f"{path}: the vector of {quoted(word)} holds NaN "
            f"or a value beyond +-{limits.MAGNITUDE:,}"
        )


def readable_words(path: Path, words: list[str]) -> list[str]:
    """A word is empty where the file's is white space or not UTF-8."""
    # word2vec cuts long words in the middle of a character. More than a few mean another encoding.
    if broken := [row for row, w in enumerate(words) if not w.isascii() and _BAD_BYTE.search(w)]:
        if len(broken) > max(2, len(words) // 20):
            raise InputError(f"{path}: {len(broken):,} words are not UTF-8; convert it to UTF-8")
        log_note(
            f"{path}: passed over {plural(len(broken), 'word')} that cannot be read as UTF-8"
            f" (the first is word {broken[0] + 1:,})"
        )
    readable = ["" if word.isspace() else word for word in words]
    for row in broken:
        readable[row] = ""
    return readable


def _kind(path: Path) -> str:
    """By its contents, since all three go by the name .bin."""
    with open_bytes(path) as stream:
        head = stream.read(2**16)
    if head.startswith(b"\x80"):
        return "gensim"
    first, _, rest = head.partition(b"\n")
    if not _HEADER.fullmatch(first.decode("latin1")) or not rest.strip():
        return "text"
    few_controls = len(_CONTROL.findall(rest)) * 100 <= len(rest)
    return "text" if few_controls and _WRITTEN_NUMBER.search(rest) else "binary"


def _read_binary(path: Path) -> tuple[list[str], Float32s]:
    """After the header: each word, a space, its float32 numbers and perhaps a line break."""
    words, numbers = list[str](), bytearray()
    with open_bytes(path) as stream:
        if not (header := _HEADER.fullmatch(stream.readline(100).decode("latin1"))):
            raise InputError(f"{path}: not word2vec's binary format, which begins with two numbers")
        count, size = int(header[1]), int(header[2])
        record = re.compile(rb"\n?([^ ]{0,%d}) (.{%d})" % (_LONGEST_WORD, 4 * size), re.DOTALL)
        data, at = b"", 0
        while len(words) < count:
            if found := record.match(data, at):
                words.append(found[1].decode(errors="surrogateescape").strip("\n"))
                numbers += found[2]
                at = found.end()
            elif len(data) - at < _LONGEST_WORD + 4 * size + 2 and (more := stream.read(2**22)):
                data, at = data[at:] + more, 0
            else:
                raise InputError(
                    f"{path}: holds {len(words):,} of {count:,} words in word2vec's binary format; "
                    "it is cut short or damaged"
                )
    return words, np.frombuffer(numbers, "<f4").reshape(len(words), size)


def _read_text(path: Path) -> tuple[list[str], Float32s]:
    """word2vec's text format, or GloVe's, which lacks the header."""
    import simdjson

    keys, numbers, parser = [], bytearray(), simdjson.Parser()
    stream = read_lines(path, errors="surrogateescape")
    with warnings.catch_warnings(), np.errstate(over="ignore"):
        warnings.simplefilter("error")  # numpy 1 only warns at text that is not a number
        lines = ((number, line) for number, line in enumerate(stream, 1) if not line.isspace())
        if (first := next(lines, None)) is None:
            return [], np.zeros((0, 0), np.float32)
        header = _HEADER.fullmatch(first[1])
        size = int(header[2]) if header else len(_parse_line(first[1], 0, parser)[1])
        for number, line in lines if header else chain([first], lines):
            key, vector = _parse_line(line, size, parser)
            if not len(vector) == size > 1:
                count = size if size > 1 else "its"
                raise InputError(
                    f"{path}: line {number} is not a word and {count} numbers, spaced apart"
                )
            keys.append(key)
            numbers += vector.data
    if header and int(header[1]) > len(keys):
        raise InputError(f"{path}: holds {len(keys):,} of {header[1]} words; it is cut short")
    return keys, np.frombuffer(numbers, np.float32).reshape(len(keys), size)


def _parse_line(line: str, size: int, parser: Any) -> tuple[str, Float32s]:
    """The word may be white space, hold spaces, or be indented."""
    parts, rest = list[str](), line.replace("\t", " ")
    while len(parts) < 10:
        part, _, rest = rest.partition(" ")
        parts.append(part)
        try:
            vector = _numbers(rest, parser)
        except (ValueError, DeprecationWarning):
            rest = rest.lstrip(" ")
            continue
        if len(vector) == size + 1 and size and not part:
            rest = rest.lstrip(" ")
            continue
        return "_".join(filter(None, parts)), vector
    return "", np.zeros(0, np.float32)


def _numbers(text: str, parser: Any) -> Float32s:
    """As JSON where they are written so, which is eight times quicker than numpy's parser."""
    if text.isascii() and "," not in text and "[" not in text:
        with suppress(ValueError, RuntimeError, TypeError):
            doubles = parser.parse(f"[{text.strip().replace(' ', ',')}]").as_buffer(of_type="d")
            return np.frombuffer(doubles).astype(np.float32)
    return np.fromstring(text, np.float32, sep=" ")
