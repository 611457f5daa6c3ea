"""Stemmers: CAMeL Tools, Farasa, and simplemma, which needs no data. Each gives the lemma."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from codwoe_kit.arabic.normalising import strip_marks
from codwoe_kit.errors import InputError, listed, quoted, safe_excerpt

STEMMERS = ("camel", "farasa", "simplemma")

_CAMEL_DATA = "calima-msa-r13"
_NO_CATALOGUE = '{"version": "0", "packages": {}, "components": {}}'

Batch = Callable[[Sequence[str]], Sequence[str]]


@dataclass(frozen=True)
class Stemmer:
    name: str
    origin: str
    """The library's version and its data, for the record."""
    _batch: Batch = field(repr=False)
    _known: dict[str, str] = field(default_factory=dict, repr=False)

    def stem(self, tokens: Iterable[str]) -> list[str]:
        """One stem for each token, without diacritics. An unknown token comes back as it is."""
        bare = ["".join(strip_marks(token).split()) for token in tokens]
        if new := [token for token in dict.fromkeys(bare) if token and token not in self._known]:
            self._known.update(zip(new, map(strip_marks, self._batch(new)), strict=True))
        return [self._known.get(token, token) for token in bare]


def load_stemmer(
    name: str = "simplemma", data: str | os.PathLike[str] | None = None, *, language: str = "ar"
) -> Stemmer:
    """`data` is a morphology database for camel (default: its MSA one), or the jar for farasa."""
    if name not in STEMMERS:
        raise InputError(f"unknown stemmer {quoted(name)}; choose from {listed(STEMMERS)}")
    if name == "simplemma":
        return _simplemma(language)
    if language != "ar":
        raise InputError(f"the {name} stemmer is for Arabic, not {quoted(language)}")
    path = Path(data) if data else None
    if path and not path.is_file():
        raise InputError(f"{path}: no such file, so the {name} stemmer cannot run")
    return _camel(path) if name == "camel" else _farasa(path)


def stemmers_at_hand(language: str, camel_db: Path | None, farasa_jar: Path | None) -> list[str]:
    """CAMeL and Farasa where they are set up, else simplemma if it knows the language."""
    camel = camel_db or (language == "ar" and find_spec("camel_tools") and _camel_database())
    chosen = ["camel"] * bool(camel) + ["farasa"] * bool(farasa_jar)
    return chosen or ["simplemma"] * (language in simplemma_languages())


def _version(package: str) -> str:
    from importlib.metadata import version  # slow to import, and every command imports this file

    return f"{package} {version(package)}"


def simplemma_languages() -> Iterable[str]:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return SUPPORTED_LANGUAGES


def lemma(word: str, language: str) -> str:
    """By simplemma. The word itself, if that is not installed or does not know the language."""
    lemmatize = _lemmatizer(language.partition("-")[0])
    return lemmatize(word) if lemmatize and word else word


@cache
def _lemmatizer(language: str) -> Callable[[str], str] | None:
    if not find_spec("simplemma") or language not in simplemma_languages():
        return None
    from simplemma import lemmatize

    return lambda word: lemmatize(word, language)


def _simplemma(language: str) -> Stemmer:
    if language not in simplemma_languages():
        raise InputError(f"simplemma does not know the language {quoted(language)}")
    origin = _version("simplemma")
    return Stemmer("simplemma", origin, lambda tokens: [lemma(t, language) for t in tokens])


def _camel_home() -> Path:
    usual = "~/AppData/Roaming/camel_tools" if sys.platform == "win32" else "~/.camel_tools"
    return Path(os.environ.get("CAMELTOOLS_DATA", usual)).expanduser()


def _camel_database() -> Path | None:
    path = _camel_home() / "data" / "morphology_db" / _CAMEL_DATA / "morphology.db"
    return path if path.is_file() else None


@contextmanager
def _camel_offline() -> Iterator[None]:
    """Importing camel_tools downloads a catalogue unless it finds one."""
    if (_camel_home() / "catalogue.json").is_file():
        yield
        return
    before = os.environ.get("CAMELTOOLS_DATA")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "catalogue.json").write_text(_NO_CATALOGUE)
        os.environ["CAMELTOOLS_DATA"] = folder
        try:
            yield
        finally:
            del os.environ["CAMELTOOLS_DATA"]
            os.environ.update({"CAMELTOOLS_DATA": before} if before else {})


def _camel(database: Path | None) -> Stemmer:
    with _camel_offline():
        from camel_tools.morphology.analyzer import Analyzer
        from camel_tools.morphology.database import MorphologyDB

    if not (path := database or _camel_database()):
        raise InputError(f"CAMeL's data is missing; run: camel_data -i disambig-mle-{_CAMEL_DATA}")
    try:
        analyzer = Analyzer(MorphologyDB(str(path), "a"))
        if not analyzer._db.stem_hash:
            raise ValueError("it has no stems")
    except Exception as error:  # its parser raises many kinds
        raise InputError(
            f"{path}: not a CAMeL morphology database ({safe_excerpt(error)})"
        ) from error

    def likeliest(token: str) -> str:
        found = [each for each in analyzer.analyze(token) if each["source"] in ("lex", "spvar")]
        best = min(found, key=_unlikelihood, default={"lex": token})
        return re.sub(r"[-_].*", "", best["lex"]).replace("ٱ", "ا") or token

    origin = f"{_version('camel-tools')} with {path.name if database else _CAMEL_DATA}"
    return Stemmer("camel", origin, lambda tokens: [likeliest(token) for token in tokens])


def _unlikelihood(analysis: dict[str, Any]) -> tuple[float, str]:
    """The spelling breaks ties, since the analyser's order differs between runs."""
    likelihood = analysis.get("pos_lex_logprob")
    return -likelihood if isinstance(likelihood, float) else 99.0, analysis["lex"]


def _farasa(jar: Path | None) -> Stemmer:
    from farasa.stemmer import FarasaStemmer

    if jar is None:  # without one, farasapy would download it with TLS verification off
        raise InputError("the farasa stemmer needs FarasaSegmenterJar.jar; give it by --farasa-jar")
    if not shutil.which("java"):
        raise InputError("the farasa stemmer needs Java, and there is no 'java' on the PATH")

    class Lemmatiser(FarasaStemmer):  # type: ignore[misc]
        @property
        def command(self) -> list[str]:
            return [*super().command, "-l", "true"]  # farasapy drops this when given a jar

    def batch(tokens: Sequence[str]) -> list[str]:
        try:
            farasa = Lemmatiser(logging_level="CRITICAL", binary_path=jar.resolve(), cache=False)
            lines = [line.strip() for line in farasa.stem("\n".join(tokens)).split("\n")]
        except Exception as error:  # farasapy raises plain Exception
            raise InputError(f"{jar}: Farasa could not run ({safe_excerpt(error, 200)})") from error
        if len(lines) != len(tokens) or not all(lines):
            count = sum(map(bool, lines))
            raise InputError(f"{jar}: Farasa gave {count} stems for {len(tokens)} words")
        return lines

    batch(["كتاب"])  # a broken jar is an error even if no word turns out to need it
    return Stemmer("farasa", f"{_version('farasapy')} with {jar.name}", batch)
