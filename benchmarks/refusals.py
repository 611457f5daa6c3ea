"""How soon input past each limit is refused, with the address space capped at 1 GB."""

import gzip
import resource
import shlex
import subprocess
import time
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain, repeat
from pathlib import Path

import xlsxwriter

from benchmarks.measuring import CODWOE, Rows, Setup
from codwoe_kit.files import limits

CAP = 10**9
MEBIBYTE = 2**20
SCORE = "score {} --gold gold.json"
BUILD = "data build --dictionary {} --lang en --words-only --out task"
INDEX = "index --dictionary arramooz --lang ar --out index --words {}"


def write(path: Path, pieces: Iterable[bytes]) -> str:
    """Packed as the name says."""
    if path.suffix == ".zip":
        with (
            zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            archive.open("upload.json", "w", force_zip64=True) as member,
        ):
            member.writelines(pieces)
    else:
        with gzip.open(path, "wb", 1) if path.suffix == ".gz" else path.open("wb") as stream:
            stream.writelines(pieces)
    return path.name


def too_many(value: bytes, length: int, key: bytes = b"sgns") -> Iterator[bytes]:
    item = b'%b{"id":"ar.%d","' + key + b'":[' + b",".join([value] * length) + b"]}\n"
    count = min(limits.NUMBERS // length, limits.ITEMS) + 1
    return chain((item % (b"," if n else b"[", n) for n in range(count)), [b"]"])


def cases(folder: Path) -> Iterator[tuple[str, str, str]]:
    """What is past its limit, the command, and the file."""
    mebibytes = limits.BYTES // MEBIBYTE + 1
    with (folder / "huge.json").open("wb") as stream:
        stream.truncate(limits.BYTES + 1)
    yield "upload: size", SCORE, "huge.json"
    with zipfile.ZipFile(folder / "many.zip", "w") as archive:
        for number in range(50 * limits.FILES):
            archive.writestr(f"{number}.json", "")
    yield "upload: files", SCORE, "many.zip"
    for name, pieces in {
        "unpacked size": repeat(b" " * MEBIBYTE, mebibytes),
        "nesting": repeat(b"[" * MEBIBYTE, 1000),
        "one item's size": chain([b'[{"id":"'], repeat(b"a" * MEBIBYTE, 1000)),
        "items": too_many(b"0", 1),
        "numbers": too_many(b"0", 300),
        "numbers, all NaN": too_many(b"NaN", 300),
        "ranked words": too_many(b'"a"', 1000, b"words"),
    }.items():
        yield f"upload: {name}", SCORE, write(folder / "upload.zip", pieces)

    header, row = [b"word,gloss\n"], b"cat,a small pet\n"
    rows = chain(header, repeat(row * (MEBIBYTE // len(row)), mebibytes))
    yield "dictionary: senses", BUILD, write(folder / "rows.csv.gz", rows)
    line = write(folder / "line.csv.gz", repeat(b"a" * MEBIBYTE, mebibytes))
    yield "dictionary: one line", BUILD, line
    yield "dictionary: XML nesting", BUILD, write(folder / "d.xml.gz", repeat(b"<a>" * 10**6, 99))
    with xlsxwriter.Workbook(folder / "far.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["word", "gloss"])
        sheet.write("XFD1048576", "a stray cell")
    yield "dictionary: a sheet's cells", BUILD, "far.xlsx"
    yield "word list: one line", INDEX, line
    yield "vectors: one line", SCORE.format("gold.json") + " --vocabulary {}", line


def run(setup: Setup) -> Rows:
    write(setup.scratch / "gold.json", [b'[{"id": "ar.1", "word": "a", "sgns": [1, 2]}]'])
    rows = []
    for name, command, file in cases(setup.scratch):
        started = time.perf_counter()
        done = subprocess.run(
            [CODWOE, *shlex.split(command.format(file))],
            cwd=setup.scratch,
            capture_output=True,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
        )
        took, said = time.perf_counter() - started, done.stderr.strip().rpartition("\n")[2]
        refused = done.returncode == 1 and "limit" in said
        rows += [{"past": name, "seconds": f"{took:.1f}", "refused": "yes" if refused else said}]
    return rows
