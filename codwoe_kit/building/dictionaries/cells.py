"""Cells that hold more than one thing: several lemmas, or a gloss with its examples."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from codwoe_kit.arabic.normalising import WORD
from codwoe_kit.building.dictionaries.wordnets import EXAMPLE_START
from codwoe_kit.building.senses import EXAMPLE, ReadRow, Sense
from codwoe_kit.errors import InputError, log_note, plural, quoted, safe_excerpt

_OUTSIDE_BRACKETS = r"(?![^()]{0,100}\))"
_MARK = re.compile(rf"(?:[|;؛،\n]|(?<!\d),|,(?!\d)){_OUTSIDE_BRACKETS}")
"""What may stand between lemmas: not the comma of 1,000, nor anything in brackets."""
_LONGEST_LEMMA = {";": 3, "؛": 3, "\n": 3, "،": 1}
"""In words. With longer parts, the cell may as well be a saying."""
_ENTITY = re.compile(r"&#?\w+;")
_FEW, _RARE = 3, 0.02
"""So many cells, or such a share of them, may be names and sayings that have a comma."""
_AFTER_SEMICOLON = re.compile(r'[;؛]\s*(?:e\.g\.,?\s*)?["“«]')
_WORDNET_SHARE = 0.1


@dataclass(frozen=True)
class Cleaning:
    separators: str | None = None
    """The characters between lemmas. With None, a cell is split only where it is plainly a list."""
    first_lemma: bool = False
    placeholders: Collection[str] = ()
    """Besides the usual ones."""
    examples_in_gloss: bool = False


def split_lemmas(
    rows: Sequence[ReadRow], cleaning: Cleaning, placeholders: Collection[str], path: Path
) -> Iterator[ReadRow]:
    """A sense for each headword in a cell. Further English lemmas become its `synonyms`."""
    senses = [each for each in rows if isinstance(each, Sense)]
    sides = [s.word for s in senses], [s.english.word if s.english else "" for s in senses]
    own, english = (_lists(senses, cells, cleaning.separators, path) for cells in sides)
    if several := [sense.word for sense in senses if len(own.get(sense.word, ())) > 1]:
        log_note(
            f"{path}: several lemmas in {plural(len(several), 'row')}, such as "
            f"{quoted(several[0])}; {'the first' if cleaning.first_lemma else 'each'} gets a "
            "sense. --lemma-separator none keeps cells whole"
        )

    def with_first(sense: Sense, lemmas: list[str]) -> Sense:
        first, *others = [each for each in lemmas if each not in placeholders] or lemmas
        return replace(sense, word=first, synonyms=tuple(others))

    for row in rows:
        if isinstance(row, Sense) and row.english and row.english.word in english:
            row = replace(row, english=with_first(row.english, english[row.english.word]))
        if not isinstance(row, Sense) or row.word not in own:
            yield row
        elif cleaning.first_lemma:
            yield with_first(row, own[row.word])
        else:
            yield from (replace(row, word=lemma) for lemma in own[row.word])


def _lists(
    senses: Sequence[Sense], cells: Sequence[str], separators: str | None, path: Path
) -> dict[str, list[str]]:
    """The lemmas of each cell that is a list."""
    if separators is None:
        lists = {cell: _plain_list(cell) for cell in cells if _MARK.search(cell)}
        unclear = [
            (sense.place, cell)
            for sense, cell in zip(senses, cells, strict=True)
            if any(map(_MARK.search, lists.get(cell, ())))
        ]
        if unclear:
            _report(unclear, "".join(_MARK.findall(" ".join(lists))), len(cells), path)
    else:
        mark = re.compile(rf"[|{re.escape(separators)}]{_OUTSIDE_BRACKETS}")
        lists = {cell: _parts(mark, cell) for cell in cells if separators and mark.search(cell)}
    return {cell: lemmas for cell, lemmas in lists.items() if lemmas not in ([cell], [])}


def _plain_list(cell: str) -> list[str]:
    if "|" in cell:
        return [lemma for part in _parts(re.compile(r"\|"), cell) for lemma in _plain_list(part)]
    longest = min((_LONGEST_LEMMA.get(mark, 0) for mark in _MARK.findall(cell)), default=0)
    parts = _parts(_MARK, cell)
    plain = not _ENTITY.search(cell) and all(len(part.split()) <= longest for part in parts)
    return parts if plain else [cell]


def _parts(mark: re.Pattern[str], cell: str) -> list[str]:
    return [part.strip() for part in mark.split(cell) if WORD.search(part)]


def _report(unclear: Sequence[tuple[str, str]], marks: str, count: int, path: Path) -> None:
    """Where bars separate the lemmas, or few cells are unclear, their commas are likely real."""
    (place, cell), others = unclear[0], "".join(sorted(set(marks) - {"|", "\n"}) or ";")
    cause = (
        f"{path}: a comma or semicolon in the headword of {plural(len(unclear), 'row')} may "
        f"separate lemmas, or be part of one ({safe_excerpt(place)}: {quoted(cell)})"
    )
    split = f"--lemma-separator '{others}' splits there"
    if "|" not in marks and len(unclear) > max(_FEW, _RARE * count):
        raise InputError(f"{cause}; {split}, and --lemma-separator none keeps cells whole")
    log_note(f"{cause}. It is kept as part of it; {split}")


def examples_apart(rows: Sequence[ReadRow], path: Path) -> list[ReadRow]:
    """Moves what is quoted after a gloss's semicolon to the sense's example.

    Where that is common, the glosses are a wordnet's, and its other ways to begin one count too.
    """
    asked = [each.asked.gloss for each in rows if isinstance(each, Sense)]
    common = sum(map(bool, map(_AFTER_SEMICOLON.search, asked))) > _WORDNET_SHARE * len(asked)
    start = EXAMPLE_START if common else _AFTER_SEMICOLON

    def apart(sense: Sense) -> tuple[Sense, list[str]]:
        examples: list[str] = []
        if sense.english:
            english, examples = apart(sense.english)
            sense = replace(sense, english=english) if examples else sense
        if found := start.search(sense.gloss):
            examples.append(sense.gloss[found.end() - 1 :])
            sense = replace(sense, gloss=sense.gloss[: found.start()].strip(" ;"))
        return sense, examples

    moved, result = 0, list(rows)
    for number, row in enumerate(rows):
        if isinstance(row, Sense) and (parts := apart(row))[1]:
            others = dict(row.others)
            others[EXAMPLE] = "; ".join(filter(None, [others.get(EXAMPLE), *parts[1]]))
            result[number] = replace(parts[0], others=tuple(others.items()))
            moved += 1
    if moved:
        log_note(
            f"{path}: quoted examples are taken out of the gloss in {plural(moved, 'row')}, "
            "into the column 'example'; "
            "--examples-in-gloss leaves them in"
        )
    return result
