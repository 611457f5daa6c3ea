"""The overview paper's table of the data: a column for each split of each task."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from codwoe_kit.arabic.normalising import words
from codwoe_kit.arabic.word_keys import word_key
from codwoe_kit.errors import safe_excerpt
from codwoe_kit.files.items.entries import HEADWORD_KEYS, Entries, read_entries
from codwoe_kit.leaderboard.paper import plain_label
from codwoe_kit.leaderboard.text_tables import Cell, Heading, TextTable
from codwoe_kit.tracks.common.splits import peek_split
from codwoe_kit.tracks.common.tasks import Task

_LABELS = {"pos": "part of speech", "step": "step"}
_MOST_VALUES = 8


def data_table(tasks: Sequence[Task]) -> TextTable:
    columns, headings, notes = [], [Heading("statistic")], []
    for task in tasks:
        sources = {"train": task.train, "dev": task.dev, "test": task.gold or task.test}
        for name, source in sources.items():
            if source:
                split = read_entries(source, ("gloss", *HEADWORD_KEYS, *_LABELS))
                columns.append(_figures(split))
                headings.append(Heading(f"{task.name} {name}" if tasks[1:] else name, True))
        sizes = peek_split(task.train).dimensions.items()
        asked = task.track.targets(dict(sizes))
        targets = ", ".join(f"{key} ({size} numbers)" for key, size in sizes if key in asked)
        notes.append(f"Asked for in {task.name}: {targets or task.track.wording.answers}.")
    found = Counter[str]()
    for column in columns:
        found.update({name: int(cell.value or 0) + 1 for name, cell in column.items()})
    names = [name for name in found if ":" not in name]
    for title in _LABELS.values():
        names += [n for n, _ in found.most_common() if n.startswith(f"{title}:")][:_MOST_VALUES]
    rows = [[Cell(name), *(column.get(name, Cell("")) for column in columns)] for name in names]
    caption = " ".join(["The data. Shares are in percent of a split's items.", *notes])
    return TextTable(headings, rows, caption)


def _figures(split: Entries) -> dict[str, Cell]:
    def count(value: int) -> Cell:
        return Cell(f"{value:,}", value)

    def decimal(value: float) -> Cell:
        return Cell(f"{value:.1f}", value)

    figures = {"items": count(len(split))}
    if all(split.headwords):
        keys = [word_key(word or "", split.language) for word in split.headwords]
        figures["distinct headwords"] = count(len(set(keys)))
        figures["multiword headwords, %"] = decimal(100 * fmean(" " in key for key in keys))
    if any(split.glosses):
        figures["words in a gloss, mean"] = decimal(fmean(len(words(g)) for g in split.glosses))
    for label, title in _LABELS.items():
        for value, items in Counter(map(plain_label, filter(None, split.texts[label]))).items():
            figures[f"{title}: {safe_excerpt(value, 20)}, %"] = decimal(100 * items / len(split))
    return figures
