"""Reads the words and vectors of a gensim model, such as AraVec's, without running its code.

The file is a pickle. Every class and function that it names becomes an inert record here.
"""

import pickle
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from codwoe_kit.errors import InputError, safe_excerpt
from codwoe_kit.files.archives import open_bytes


class _Record:
    """Stands for any object, and only keeps what the pickle would have made it from."""

    arguments: tuple[Any, ...] = ()
    state: Any = None

    def __init__(self, *arguments: Any, **_: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def __setitem__(self, key: Any, value: Any) -> None:
        pass

    def append(self, value: Any) -> None:
        pass


class _InertUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> type[_Record]:
        return _Record


def read_gensim_model(path: Path) -> tuple[list[str], NDArray[np.float32]]:
    """From gensim 1 to 4: a whole model, or its keyed vectors alone."""
    with open_bytes(path) as stream:
        try:
            fields, prefix = _InertUnpickler(stream, encoding="latin1").load().state, path.name
            if "wv" in fields:
                fields, prefix = fields["wv"].state, f"{prefix}.wv"
            return _vectors(fields, path.with_name(prefix))
        except FileNotFoundError as error:
            raise InputError(f"{error.filename}: missing; it belongs beside {path.name}") from error
        except (InputError, MemoryError):
            raise
        except Exception as error:  # a pickle can fail in any way
            raise InputError(
                f"{path}: not readable as gensim vectors ({safe_excerpt(error)})"
            ) from error


def _vectors(fields: dict[str, Any], prefix: Path) -> tuple[list[str], NDArray[np.float32]]:
    def matrix(name: str) -> NDArray[np.float32]:
        if name not in fields.get("__numpys", ()):
            return np.array(_array(fields[name]), np.float32)
        if (packed := prefix.with_name(f"{prefix.name}.{name}.npz")).exists():
            with np.load(packed, allow_pickle=False) as arrays:
                return np.asarray(arrays["val"], np.float32)
        return np.asarray(np.load(f"{prefix}.{name}.npy", allow_pickle=False), np.float32)

    stored = {name for name, value in fields.items() if value} | {*fields.get("__numpys", ())}
    listing = next(key for key in ("index_to_key", "index2word", "index2entity") if key in stored)
    words = [word if isinstance(word, str) else "" for word in fields[listing]]
    name = next(name for name in ("vectors", "syn0", "vectors_vocab") if name in stored)
    vectors = matrix(name)
    if name == "vectors_vocab" and fields["bucket"]:  # gensim 4 leaves FastText's sums out
        from gensim.models.fasttext import ft_ngram_hashes

        pieces = matrix("vectors_ngrams")
        for row, word in enumerate(words):
            rows = ft_ngram_hashes(word, fields["min_n"], fields["max_n"], fields["bucket"])
            vectors[row] = (vectors[row] + pieces[rows].sum(axis=0)) / (len(rows) + 1)
    if vectors.ndim != 2 or len(vectors) < len(words):
        raise ValueError("its words and vectors do not match")
    return words, vectors[: len(words)]


def _array(record: _Record) -> NDArray[Any]:
    """From what numpy stores of one, under any pickle protocol."""
    if record.state:
        _, shape, dtype, fortran, data = record.state
        order = "F" if fortran else "C"
    else:
        data, dtype, shape, order = record.arguments
    if isinstance(data, _Record):
        data = data.arguments[0]
    data = data.encode("latin1") if isinstance(data, str) else data
    kind = {"f2": "f2", "f4": "f4", "f8": "f8"}[dtype.arguments[0]]
    array: Any = np.frombuffer(data, dtype.state[1] + kind)
    return np.asarray(array.reshape(shape, order=order))
