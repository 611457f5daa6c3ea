"""What a competition publishes and keeps secret of each of its tasks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import IO, Any

from codwoe_kit.arabic.word_keys import word_key
from codwoe_kit.errors import InputError, safe_excerpt
from codwoe_kit.files.candidates import CANDIDATES_FILE, candidates_as_json, read_candidates
from codwoe_kit.files.items.entries import Entries
from codwoe_kit.files.items.json_stream import read_items
from codwoe_kit.files.items.writing import copy_items, dump_entries
from codwoe_kit.tracks import scoring_tracks, track_of
from codwoe_kit.tracks.common.gold import Gold
from codwoe_kit.tracks.common.interface import Track
from codwoe_kit.tracks.common.matching import marked_ids
from codwoe_kit.tracks.common.splits import read_split
from codwoe_kit.tracks.common.tasks import Task

Writer = Callable[[IO[bytes]], None]

_MEANINGS = {
    "id": "Names the item. Your upload repeats it",
    "word": "The word that the gloss defines",
    "gloss": "The definition",
    "pos": "The word's part of speech",
    "arword": "The word's translation: the headword that the answers belong to",
    "argloss": "That headword's own definition",
    "arpos": "That headword's part of speech",
    "enid": "The sense's id in the English dictionary",
    "source_id": "The sense's id in the source dictionary",
    "example": "An example of the word's use",
    "step": "Where its `sgns` vector is from: `word` is the headword's own, `gloss` the mean over "
    "the gloss's words, and a longer name the same after stemming",
}


@dataclass(frozen=True, eq=False)
class Subtask:
    task: Task
    train: Entries
    dev: Entries
    test: Entries
    folder: str
    """What the names of its files begin with: nothing, if it is the only one."""

    @property
    def track(self) -> Track:
        return self.task.track

    @property
    def targets(self) -> list[str]:
        return self.track.targets(self.test.dimensions)

    @cached_property
    def sample(self) -> Entries:
        """A valid upload for dev, made from train alone."""
        answers = self.track.reference(self.train, len(self.dev))
        return self.dev.with_columns({target: answers[target] for target in self.targets})

    @property
    def has_unseen_words(self) -> bool:
        seen, asked = (
            {
                word_key(word or "", self.task.language)
                for split in splits
                for word in split.headwords
            }
            for splits in ([self.train, self.dev], [self.test])
        )
        return "" not in seen and seen.isdisjoint(asked)

    def public_files(self) -> dict[str, Writer | str]:
        assert self.task.dev
        files: dict[str, Writer | str] = {
            "train.json": partial(copy_items, self.task.train, self.train),
            "dev.json": partial(copy_items, self.task.dev, self.dev),
        }
        if make := self.track.candidates:  # sorted, lest their order tell which were added
            listed = read_candidates(self.task.candidates) or make(
                [self.train, self.dev, self.test]
            )
            files[CANDIDATES_FILE] = candidates_as_json(sorted(set(listed)))
        return {self.folder + name: content for name, content in files.items()}

    def secret_file(self, split: Entries) -> Writer:
        keys = [key for track in scoring_tracks(self.test) for key in track.secret]
        return partial(dump_entries, split.only(keys))

    def fields(self) -> Iterator[tuple[str, str, str, bool]]:
        """Each key that has values in train: its meaning, an example, and whether test has it."""
        examples: dict[str, Any] = {}
        for item in read_items(self.task.train):
            examples |= {k: v for k, v in item.items() if k not in examples and v not in (None, "")}
        public = {"id", *self.test.only(self.track.public).columns}
        for key, value in examples.items():
            meaning = _MEANINGS.get(name := key.lower(), "As in the source dictionary")
            if name in self.train.vectors:
                meaning = f"The headword's vector: {self.train.dimensions[name]} numbers"
                value = f"[{', '.join(f'{n:.3f}' for n in self.train.vectors[name][0, :3])}, ...]"
            value = self.train.ids[0] if name == "id" else value
            value = value.tolist() if isinstance(value, memoryview) else value
            yield key, meaning, safe_excerpt(value, 80), name in public


def _marked(split: Entries, track: Track) -> Entries:
    return replace(split, ids=marked_ids(split.ids, track)) if track.borrows(split) else split


def read_subtasks(tasks: Sequence[Task]) -> list[Subtask]:
    subtasks = []
    for task in tasks:
        if task.dev is None or task.gold is None:
            raise InputError(f"{task.train.name}: a bundle needs dev and the test gold beside it")
        sources = task.train, task.dev, task.gold
        train, dev, test = (read_split(source, (), task.track.public) for source in sources)
        train, dev = (_marked(split, task.track) for split in (train, dev))
        for public in (train, dev):
            alike = public.language == test.language and track_of(public) is track_of(test)
            if not alike or test.dimensions.items() - public.dimensions.items():
                cause = "their language, track or targets differ"
                raise InputError(f"{public.source} and {test.source}: {cause}")
        subtasks.append(Subtask(task, train, dev, test, ""))
    Gold(each.dev for each in subtasks)  # refuses what the platform would
    named = Gold(each.test for each in subtasks).entries.values()
    return [
        replace(each, test=test, folder=f"{test.part}/" if tasks[1:] else "")
        for each, test in zip(subtasks, named, strict=True)
    ]
