"""Makes an upload of what Python code holds, and refuses the slips that would score wrongly."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from codwoe_kit.errors import InputError, listed, quoted
from codwoe_kit.files.items.array_like import as_plain, is_pandas, row_count
from codwoe_kit.files.items.entries import VECTORS, Entries
from codwoe_kit.files.items.in_memory import Data, items_from_plain
from codwoe_kit.files.items.unchecked import UncheckedItems
from codwoe_kit.tracks import TRACKS, track_of
from codwoe_kit.tracks.common.matching import ANSWER_TEXTS
from codwoe_kit.tracks.common.uploads import Upload


def upload_in_memory(name: str, answers: Data, *asked: Entries) -> Upload:
    """Rows without ids answer the `asked` items in their order."""
    sizes = {target: size for each in asked for target, size in each.dimensions.items()}
    hint = getattr(answers, "name", None)
    plain = as_plain(name, answers, partial(_target_of, name, hint, asked, sizes))
    if isinstance(plain, dict):  # of two tracks' gold, the keys tell which is answered
        keys = {str(key).lower() for key in plain}
        fitting = (e for e in asked if keys & {*track_of(e).targets(e.dimensions)})
        asked = tuple(fitting) or asked
    if isinstance(plain, list) or not asked:
        upload = Upload([items_from_plain(name, plain, ANSWER_TEXTS)])
    elif asked[1:]:
        parts = listed(each.part for each in asked)
        raise InputError(f"matrices need the gold of one language or subtask, not {parts}")
    else:
        items = items_from_plain(name, plain, ANSWER_TEXTS, asked[0].language, asked[0].ids)
        upload = Upload([items], has_ids=False)
    if is_pandas(answers) and answers.ndim == 2:
        _check_no_rival_column(upload.files[0], sizes)
        if not upload.has_ids and "gloss" in answers and "gloss" in asked[0].texts:
            _check_order(name, list(map(str, answers["gloss"])), asked[0].glosses)
    return upload


def _check_no_rival_column(items: UncheckedItems, sizes: dict[str, int]) -> None:
    """Predictions that were added to a split's own table stand beside the right answers."""
    given = items.dimensions
    for key in given.keys() - sizes.keys():
        if rivals := [target for target in sizes if given.get(target) == given[key]]:
            raise InputError(
                f"{items.source}: has vectors under both {quoted(rivals[0])} and {quoted(key)}; "
                f"pass only the predictions, as in table.set_index('id')[{quoted(key)}]"
            )


def _check_order(source: str, glosses: list[str], asked: list[str]) -> None:
    if glosses != asked and sorted(glosses) == sorted(asked):
        raise InputError(f"{source}: its glosses are in another order; keep the 'id' column")


def _target_of(
    source: str, hint: object, asked: Sequence[Entries], sizes: dict[str, int], first: Any
) -> str:
    """Of answers that come without one: the only target that their first row can be for."""
    tracks = [t for e in asked for t in (track_of(e), *track_of(e).also_scores)] or TRACKS.values()
    borrowing = [track for each in asked for track in TRACKS.values() if track.borrows(each)]
    texts = [track for track in (*tracks, *borrowing) if track.answer_key != VECTORS]
    if isinstance(first[0] if row_count(first) else first, str) and texts:
        ranked = bool(row_count(first))  # a list for each item, and not one text
        return min(texts, key=lambda track: bool(track.candidates) != ranked).answer_key
    if isinstance(hint, str) and hint in sizes:
        return hint
    fitting = [target for target, size in sizes.items() if size == row_count(first)]
    if len(chosen := fitting or list(sizes)) == 1:
        return chosen[0]
    advice = f"{source}: name its target, as in {{'{next(iter(chosen), 'sgns')}': matrix}}"
    known = listed(f"{target} has {size} numbers" for target, size in sizes.items())
    raise InputError(f"{advice} ({known})" if sizes else advice)
