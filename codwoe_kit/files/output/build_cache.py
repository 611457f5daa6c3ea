"""Keeps the finished parts of a long build, so that the same command goes on after a kill."""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from codwoe_kit.errors import InputError, log, plural
from codwoe_kit.files.output import atomic
from codwoe_kit.files.word_vectors import Float32s
from codwoe_kit.launch import is_main_process

NamedArrays = dict[str, NDArray[Any]]

CACHE = "cache"
"""The subfolder that a system's training keeps its parts in."""

_LOCK = ".lock"
_SUFFIX = ".part.safetensors"
_TEXTS = 4096
"""In one saved part."""
_PROBES = 4


@dataclass(frozen=True)
class BuildCache:
    """A key names all that a part was made from, so changed inputs never meet an old part."""

    folder: Path

    def load(self, key: object) -> NamedArrays | None:
        with suppress(InputError), atomic.report_if_damaged(path := self._path(key)):
            return load_file(path)
        return None

    def save(self, key: object, arrays: NamedArrays) -> None:
        with atomic.atomic_write(self._path(key)) as draft:
            save_file({name: np.ascontiguousarray(each) for name, each in arrays.items()}, draft)

    def encoded(
        self,
        encode: Callable[[Sequence[str]], Float32s],
        texts: Sequence[str],
        about: object = None,
    ) -> Float32s:
        """`encode(texts)`, part by part.

        The model is identified by what it makes of a few texts, and by `about`.
        """
        from tqdm import tqdm

        distinct = sorted(dict.fromkeys(texts), key=len, reverse=True)
        probe = encode(distinct[:: -(-len(distinct) // _PROBES)])
        model = [hashlib.sha256(probe.tobytes()).hexdigest(), about]
        vectors = np.empty((len(distinct), *probe.shape[1:]), np.float32)
        if not self._path([model, distinct[(len(distinct) - 1) // _TEXTS * _TEXTS :]]).exists():
            log.info(f"encoding {plural(len(distinct), 'text')}")
        with tqdm(None, "encoding", len(distinct), leave=False, unit="text", disable=None) as bar:
            for start in range(0, len(distinct), _TEXTS):
                some = distinct[start : start + _TEXTS]
                if not (part := self.load([model, some])):
                    self.save([model, some], part := {"vectors": encode(some)})
                vectors[start : start + _TEXTS] = part["vectors"]
                bar.update(len(some))
        rows = {text: row for row, text in enumerate(distinct)}
        return vectors[[rows[text] for text in texts]]

    def remove(self) -> None:
        if is_main_process():
            shutil.rmtree(self.folder, ignore_errors=True)

    def _path(self, key: object) -> Path:
        return self.folder / (hashlib.sha256(json.dumps(key).encode()).hexdigest()[:16] + _SUFFIX)


@contextmanager
def resumable(out: Path) -> Iterator[BuildCache]:
    """The parts lie in OUT.unfinished until the block has ended without an error."""
    out = out.resolve()
    folder = out.with_name(f"{out.name}.unfinished")
    claimed = False
    try:
        with lock_folder(folder, "another process is building this"):
            claimed = True
            atomic.remove_drafts_beside(out)
            if any(folder.glob(f"*{_SUFFIX}")):
                log.info(f"going on from the finished parts in {folder.name}")
            yield BuildCache(folder)
            for part in list(folder.glob(f"*{_SUFFIX}")):
                part.unlink()
    finally:
        if claimed:
            with suppress(OSError):  # it stays while it holds anything
                (folder / _LOCK).unlink(missing_ok=True)
                folder.rmdir()


@contextmanager
def lock_folder(folder: Path, busy: str) -> Iterator[None]:
    """Work in a folder alone, having removed what a killed process left half-written there."""
    atomic.check_writable(folder)
    lock = FileLock(folder / _LOCK, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"{folder}: {busy}") from None
    try:
        atomic.remove_drafts(folder)
        yield
    finally:
        lock.release()
