"""Gold, checked and prepared once so that any number of submissions can be scored against it."""

import hashlib
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from codwoe_kit.errors import GoldError, InputError, Problems, safe_excerpt
from codwoe_kit.files.display import html_table
from codwoe_kit.files.items.entries import Entries, checked_entries
from codwoe_kit.files.items.in_memory import Data, items_from_memory
from codwoe_kit.files.sources import PathLike, Source, as_paths
from codwoe_kit.scoring.parallel import share_out
from codwoe_kit.scoring.ranking import Rows
from codwoe_kit.tracks import TRACKS, kind_of, scoring_tracks
from codwoe_kit.tracks.common.interface import Scorer, Track
from codwoe_kit.tracks.common.matching import Expected
from codwoe_kit.tracks.common.splits import SECRET_TEXTS, peek_split, read_split, with_answers
from codwoe_kit.tracks.common.subtasks import name_subtasks
from codwoe_kit.tracks.common.tasks import find_gold
from codwoe_kit.version import __version__

LABELS = ("step", "pos")
"""What the gold may say of an item, to break scores down by."""
_TEXTS = (*LABELS, "gloss")


class Gold:
    """The right answers, for one language or subtask, or several. Make one with `load_gold`."""

    def __init__(self, files: Iterable[Entries]) -> None:
        with blaming_gold():
            self.entries = {entries.part: entries for entries in name_subtasks(list(files))}
            for entries in self.entries.values():
                _check_repeats(entries)
        self.tracks = {part: scoring_tracks(each) for part, each in self.entries.items()}
        self._scorers: dict[tuple[str, str], Scorer] = {}
        self._fingerprints: dict[str, str] = {}

    def __repr__(self) -> str:
        return f"<Gold: {'; '.join(each.summary for each in self.entries.values())}>"

    def _repr_html_(self) -> str:
        return html_table([{"gold": e.source, "holds": e.summary} for e in self.entries.values()])

    def labels(self, part: str) -> dict[str, Sequence[str | None]]:
        """What it says of each item beside the answer."""
        entries = self.entries[part]
        texts = {
            key: entries.texts[key] for key in ("gloss", *LABELS[::-1]) if key in entries.texts
        }
        return {"word": entries.headwords, **texts}

    def expected(self) -> list[Expected]:
        return [Expected(each, self.tracks[each.part]) for each in self.entries.values()]

    def track_of(self, part: str, target: str) -> Track:
        dimensions = self.entries[part].dimensions
        return next(each for each in self.tracks[part] if target in each.targets(dimensions))

    def scorer(self, part: str, target: str) -> Scorer:
        if (part, target) not in self._scorers:
            prepare = self.track_of(part, target).scorer
            self._scorers[part, target] = prepare(self.entries[part], target)
        return self._scorers[part, target]

    def signature(self, parts: Collection[str], tracks: Collection[Track]) -> str:
        files = [self.entries[part] for part in sorted(parts)]
        digest = hashlib.sha256(" ".join(map(self._fingerprint, sorted(parts))).encode())
        pieces = [f"codwoe-kit:{__version__}", f"gold:{digest.hexdigest()[:12]}"]
        pieces.append(f"items:{sum(map(len, files))}")
        for track in filter(tracks.__contains__, TRACKS.values()):
            pieces += track.signature([f for f in files if track in self.tracks[f.part]])
        return "|".join(dict.fromkeys(pieces))

    def prepare(self) -> None:
        """Do now the work that the first score would otherwise do."""

        def work(worker: int, workers: int) -> None:
            for part, entries in self.entries.items():
                if worker == workers - 1:
                    self._fingerprint(part)
                if worker == 0:
                    for target in self.tracks[part][0].targets(entries.dimensions):
                        self.scorer(part, target)

        share_out(work, most=2)

    def resampling_clusters(self, part: str, target: str) -> Rows:
        """Numbers the scorer's clusters in the order of the ids, whatever that of the file."""
        ids, labels = self.entries[part].ids, self.scorer(part, target).clusters()
        numbers: dict[Hashable, int] = {}
        for row in sorted(range(len(ids)), key=ids.__getitem__):
            numbers.setdefault(labels[row], len(numbers))
        return np.array([numbers[label] for label in labels])

    def _fingerprint(self, part: str) -> str:
        if part not in self._fingerprints:
            self._fingerprints[part] = self.entries[part].fingerprint()
        return self._fingerprints[part]


def load_gold(
    gold: "Gold | Data | Sequence[PathLike]",
    *,
    language: str = "und",
    only: Collection[tuple[str, str]] | None = None,
) -> Gold:
    """Prepare gold from files, folders or zips, a split, a list of items, or `{target: matrix}`.

    `language` names the language of matrices, which have no ids to tell it. `only` spares
    reading a folder's files whose `kind_of` is another.
    """
    if isinstance(gold, Gold):
        return gold
    with blaming_gold():
        if paths := as_paths(gold):
            sources = [source for path in paths for source in find_gold(path)]
            if only and len(sources) > 1:
                kinds = {source: kind_of(peek_split(source)) for source in sources}
                if set(only) <= set(kinds.values()):
                    sources = [source for source in sources if kinds[source] in only]
            return read_gold(sources)
        if isinstance(gold, Entries):
            if not scoring_tracks(gold):
                raise InputError(f"{gold.source}: has no answers; pass the dev split as the gold")
            entries, keys = gold, list(gold.columns)
        else:
            items = items_from_memory("the gold", gold, (*_TEXTS, *SECRET_TEXTS), language)
            lengths = {key: column.usual_length() for key, column in items.columns.items()}
            is_columns = isinstance(gold, Mapping) and "id" not in gold
            entries = checked_entries(items, lengths if is_columns else items.dimensions)
            keys = list(items.keys)
        copies = {target: np.array(each, np.float64) for target, each in entries.vectors.items()}
        return Gold([with_answers(replace(entries, vectors=copies), keys)])


def read_gold(sources: Iterable[Source]) -> Gold:
    return Gold(read_split(source, _TEXTS) for source in sources)


@contextmanager
def blaming_gold() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise GoldError(*error.problems) from None


def _check_repeats(entries: Entries) -> None:
    problems = Problems()
    first_row: dict[str, int] = {}
    for row, name in enumerate(entries.ids):
        if (first := first_row.setdefault(name, row)) != row:
            for target, vectors in entries.vectors.items():
                if not np.array_equal(vectors[first], vectors[row]):
                    problems.add(f"one id has two different '{target}' vectors", safe_excerpt(name))
    if problems.counts:
        raise InputError(*problems.sentences(entries.source))
