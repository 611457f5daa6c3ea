"""Reads fastText's .bin, where a word's vector is the mean of its own row and its n-grams' rows.

A published model has 7 GB of rows, so they stay on disk and are read as they are needed.
"""

import io
import re
import struct
import tempfile
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from codwoe_kit.errors import InputError, log
from codwoe_kit.files.archives import COMPRESSIONS, is_archive, open_bytes
from codwoe_kit.files.output.atomic import check_room

_MAGIC = (793712314).to_bytes(4, "little")
_HEADER = struct.Struct("<4xi i24x4i12x 2i12xq")
"""Version; dimension, kind of model, buckets, n-gram lengths; entries, words, pruned n-grams."""
_ENTRY = re.compile(rb"([^\0]*)\0.{9}", re.DOTALL)
"""A word, its count and its kind."""
_MATRIX = struct.Struct("<?2q")
_LETTER = re.compile(rb".[\x80-\xbf]*", re.DOTALL)
_SUPERVISED, _END_OF_LINE, _CHUNK = 3, b"</s>", 2**20
_SIGNED = [byte if byte < 128 else byte + 0xFFFFFF00 for byte in range(256)]
"""fastText's hash takes each byte as a signed number."""


def is_fasttext(path: Path) -> bool:
    with open_bytes(path) as stream:
        return stream.read(len(_MAGIC)) == _MAGIC


class FastTextModel:
    def __init__(self, path: Path) -> None:
        self._path = path
        with open_bytes(path) as stream:
            try:
                rest = self._read_vocabulary(stream)
            except struct.error as error:
                raise self._damaged() from error
            if path.suffix.lower() in COMPRESSIONS or is_archive(path):
                self._file, self._start = self._unpacked(rest, stream), 0
            else:
                self._file, self._start = path.open("rb", buffering=0), stream.tell() - len(rest)
        weakref.finalize(self, self._file.close)
        if self._file.seek(0, io.SEEK_END) < self._start + self._size:
            raise self._damaged()

    def vector(self, row: int) -> NDArray[np.float32]:
        width, data = 4 * self.dimension, bytearray()
        for each in (row, *self._ngram_rows(self.words[row].encode(errors="surrogateescape"))):
            self._file.seek(self._start + each * width)
            data += self._file.read(width)
        with np.errstate(all="ignore"):  # the caller refuses what is out of range
            mean: NDArray[np.float32] = np.frombuffer(data, "<f4").reshape(-1, width // 4).mean(0)
        return mean

    def _read_vocabulary(self, stream: IO[bytes]) -> bytes:
        """Up to the first row. Returns what was read beyond that."""
        header = _HEADER.unpack(stream.read(_HEADER.size))
        version, self.dimension, kind, self._buckets, self._shortest, longest, *counts = header
        entries, count, pruned = counts
        self._longest = 0 if (version, kind) == (11, _SUPERVISED) or not self._buckets else longest
        if version not in (11, 12):
            raise InputError(f"{self._path}: an unknown version of fastText; give its .vec file")
        words, data, at = list[str](), b"", 0
        while len(words) < entries:
            if found := _ENTRY.match(data, at):
                words.append(found[1].decode(errors="surrogateescape"))
                at = found.end()
            elif len(data) - at < _CHUNK and (more := stream.read(_CHUNK)):
                data, at = data[at:] + more, 0
            else:
                raise self._damaged()
        data = data[at:] + stream.read(_MATRIX.size)
        if pruned >= 0 or data[:1] == b"\1":
            raise InputError(
                f"{self._path}: is a quantised fastText model (.ftz), whose vectors are only "
                "approximate; give the .bin or .vec file that it was made from"
            )
        shape = _MATRIX.unpack_from(data)[1:]
        sound = min(self.dimension - 1, self._buckets, count - 1, entries - count) >= 0
        if not sound or shape != (count + self._buckets, self.dimension):
            raise self._damaged()
        self.words, self._size = words[:count], 4 * shape[0] * shape[1]  # labels follow the words
        return data[_MATRIX.size :]

    def _unpacked(self, start: bytes, stream: IO[bytes]) -> IO[bytes]:
        """A packed file cannot be read out of order."""
        folder = Path(tempfile.gettempdir())
        check_room(folder, self._size)
        log.info(f"Unpacking {self._path} in {folder}; to spare that, give the unpacked file")
        file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115  (it lives as long as the model)
        weakref.finalize(self, file.close)
        file.write(start)
        while file.tell() < self._size and (more := stream.read(16 * _CHUNK)):
            file.write(more)
        return file

    def _ngram_rows(self, word: bytes) -> Iterator[int]:
        """By the FNV-1a hash of each run of letters in <word>."""
        letters = [] if word == _END_OF_LINE else _LETTER.findall(b"<%b>" % word)
        for start in range(len(letters)):
            value = 2166136261
            for length, letter in enumerate(letters[start : start + max(self._longest, 0)], 1):
                for byte in letter:
                    value = (value ^ _SIGNED[byte]) * 16777619 & 0xFFFFFFFF
                if length >= self._shortest and (length > 1 or 0 < start < len(letters) - 1):
                    yield len(self.words) + value % self._buckets

    def _damaged(self) -> InputError:
        return InputError(f"{self._path}: is a fastText model that is cut short or damaged")
