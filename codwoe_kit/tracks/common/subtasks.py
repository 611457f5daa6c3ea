"""Names the subtasks of one language, which would otherwise share their score keys."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePath

from codwoe_kit.errors import InputError
from codwoe_kit.files.items.entries import Entries
from codwoe_kit.tracks import TRACKS, kind_of, track_of
from codwoe_kit.tracks.common.tasks import CROSS_LINGUAL, names_two_languages


def name_subtasks(files: Sequence[Entries]) -> list[Entries]:
    """By the names that a bundle gave them, else by their kinds, else by their folders."""
    named = list(files)
    for language, track in set(map(kind_of, files)):
        rows = [row for row, file in enumerate(files) if kind_of(file) == (language, track)]
        if len(rows) == 1:
            if track and sum(file.language == language for file in files) > 1:
                named[rows[0]] = replace(files[rows[0]], subtask=TRACKS[track].subtask)
            continue
        ways = ([way(files[row]) for row in rows] for way in (_given_name, _kind, _folder))
        names = next((each for each in ways if len(set(each) - {""}) == len(rows)), None)
        if not names or len({frozenset(files[row].ids) for row in rows}) < len(rows):
            sources = " and ".join(files[row].source for row in rows)
            raise InputError(
                f"{sources}: several files for '{language}'; name the one to use. "
                "Subtasks need folders and ids of their own"
            )
        for row, name in zip(rows, names, strict=True):
            named[row] = replace(files[row], subtask=name)
    return named


def _given_name(file: Entries) -> str:
    found = re.fullmatch(rf"{re.escape(file.language)}-([\w-]+)", PurePath(file.source).parent.name)
    return found[1] if found else ""


def _kind(file: Entries) -> str:
    crossing = any(file.texts.get("arword", ())) or names_two_languages(PurePath(file.source))
    return CROSS_LINGUAL if crossing else track_of(file).subtask


def _folder(file: Entries) -> str:
    return re.sub(r"[^a-z0-9]+", "-", Path(file.source).resolve().parent.name.lower()).strip("-")
