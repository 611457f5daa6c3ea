"""Reads large files with the gold in a second process, since parsing holds the GIL."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from codwoe_kit.errors import InputError
from codwoe_kit.launch import cores_to_fork_on
from codwoe_kit.scoring.parallel import forked
from codwoe_kit.tracks import kind_of
from codwoe_kit.tracks.common.gold import Gold, load_gold
from codwoe_kit.tracks.common.scoring import read_both
from codwoe_kit.tracks.common.splits import peek_split
from codwoe_kit.tracks.common.tasks import find_gold
from codwoe_kit.tracks.common.uploads import Submission, check_upload, read_upload

_WORTHWHILE_BYTES = 2**23


def read_files(
    submission: Path, gold: Sequence[Path], meanwhile: Callable[[], object] = lambda: None
) -> tuple[Submission, Gold]:
    """The same results and refusals as `read_both`. `meanwhile` may fill the wait for the gold."""
    if not _worthwhile(gold):
        return read_both(submission, gold)
    with forked(partial(load_gold, gold)) as wait:
        upload = read_upload(submission)
        meanwhile()
        loaded = wait()
    checked = check_upload(upload, loaded.expected())
    loaded.prepare()
    return checked, loaded


def _worthwhile(gold: Sequence[Path]) -> bool:
    """Of several languages or tracks, only the upload can tell which to read."""
    if cores_to_fork_on() > 1:
        with suppress(InputError):
            sources = [source for path in gold for source in find_gold(path)]
            large = sum(source.size for source in sources) >= _WORTHWHILE_BYTES
            return large and (
                len(sources) == 1 or len({kind_of(peek_split(s)) for s in sources}) == 1
            )
    return False
