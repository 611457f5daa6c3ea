"""Which of a team's uploads is its last. Files carry no sure sign, so the reason is published."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from codwoe_kit.arabic.word_keys import word_key
from codwoe_kit.errors import InputError
from codwoe_kit.leaderboard.team_folders import TeamFile, natural_order
from codwoe_kit.scoring.results import Scores

Accepted = Mapping[TeamFile, Scores]

_COUNTED = re.compile(
    r"(?:^|[^a-z])(?:run|v|ver|version|sub|submission|upload|try|attempt|entry|round|final"
    r"|preds?|predictions?|results?)[\W_]*$|(?:^|/)[\W_]*$"
)
"""What stands before a number that counts uploads. In bert_768 or lr3 it is a setting."""


def in_order(accepted: Accepted, order: str | None) -> Iterator[tuple[TeamFile, str]]:
    """Each team's uploads from first to last, each with the reason that it follows the others.

    `order` is name or time. Without it names decide, if they are numbered or the times agree.
    """
    teams = defaultdict(list)
    for file in accepted:
        teams[word_key(file.team.name)].append(file)
    doubts = []
    for files in teams.values():
        files.sort(key=_time if order == "time" else _name)
        guessed = set()
        for earlier, last in _rivals(files, accepted) if order is None else ():
            if not _numbered(earlier, last):
                guessed.add(last)
                if _time(earlier) > _time(last):
                    doubts.append(
                        f"{last.team_name}: {last.name} comes last by name, "
                        f"but {earlier.name} is the newer file"
                    )
        for file in files:
            reason = "is the newer file" if order == "time" else "comes later by name"
            yield file, reason + " (a guess: the names are not numbered)" * (file in guessed)
    if doubts:
        raise InputError(
            "cannot tell which upload is a team's last. Give --order time or --order name, "
            "or number the files (1.zip, 2.zip):",
            *dict.fromkeys(doubts),
        )


def _rivals(files: list[TeamFile], accepted: Accepted) -> Iterator[tuple[TeamFile, TeamFile]]:
    """The last upload for each language and target, after each other one that scores otherwise."""
    tables = defaultdict(list)
    for file in files:
        for result in accepted[file].results:
            tables[result.part, result.target].append((file, result.means))
    for *others, (last, scores) in tables.values():
        yield from ((file, last) for file, means in others if means != scores)


def _numbered(one: TeamFile, other: TeamFile) -> bool:
    """Whether the names differ only in a count of uploads, or in a date with its year first."""
    ours, theirs = _name(one), _name(other)
    if ours[::2] != theirs[::2]:
        return False
    numbers = list(zip(ours[1::2], theirs[1::2], strict=True))
    differing = [at for at, (mine, yours) in enumerate(numbers) if mine != yours]
    before = numbers[: differing[0] + 1] if differing else []
    dated = any(re.fullmatch(r"20\d\d(?:\d{4})?", str(year)) for year, _ in before)
    return dated or (len(differing) == 1 and bool(_COUNTED.search(str(ours[2 * differing[0]]))))


def _name(file: TeamFile) -> list[object]:
    return natural_order(file.name)


def _time(file: TeamFile) -> int:
    return file.path.stat().st_mtime_ns
