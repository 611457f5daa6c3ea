"""Reads the file that Codabench's "Download selected submissions" gives, zipped or unpacked."""

import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from codwoe_kit.errors import InputError, listed, log, plural, safe_excerpt
from codwoe_kit.files import archives, limits
from codwoe_kit.files.items.entries import Entries
from codwoe_kit.files.items.unchecked import peek_items
from codwoe_kit.files.sources import find_upload
from codwoe_kit.leaderboard.scored_uploads import FoundUploads, Refusal
from codwoe_kit.tracks import kind_of
from codwoe_kit.tracks.common.gold import Gold
from codwoe_kit.tracks.common.tasks import OWN_ID

_NAME = re.compile(r"(\d{1,18})_(.+?)_PhaseId(\d{1,18})_\d{4}-\d\d-\d\d.\d\d-\d\d_(.*)")
"""The upload's number, user, phase, time and file name. The time has no hour, so tells no order."""
_FAILED = "failed.txt"
"""Lists the uploads that the browser could not fetch."""
_Sample = list[list[str]]
"""For some uploads of a phase, the first id of each file."""


@dataclass(frozen=True)
class PlatformUpload:
    number: int
    team_name: str
    phase: int
    name: str
    size: int
    member: archives.Member = field(compare=False)
    note: str = ""

    def why_unused(self, refusal: str) -> str | None:
        return None

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        if self.size > limits.BYTES:
            raise archives.too_large(self.name)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "upload" + PurePath(self.name).suffix[:10])
            with (
                archives.read_errors(self.name),
                self.member.opener() as stream,
                path.open("wb") as copy,
            ):
                shutil.copyfileobj(stream, copy, 2**20)
            yield path


def is_download(path: Path) -> bool:
    """A team's folder may hold files with such names too, but one folder down."""
    if not path.is_dir():
        return archives.is_archive(path)
    return any(each.is_file() and _NAME.fullmatch(each.name) for each in path.iterdir())


def read_download(path: Path, gold: Gold, phase: int | None) -> FoundUploads:
    """The uploads of one phase: unless `phase` names it, the one that answers the gold."""
    members = _in_folder(path) if path.is_dir() else archives.list_members(path)
    phases, others, failed = defaultdict(list), [], ""
    for member in (each for each in members if not archives.is_leftover(each.path)):
        if found := _NAME.fullmatch(member.path.name):
            number, team = int(found[1]), safe_excerpt(found[2], 255)
            name = safe_excerpt(f"{number}_{found[4]}", 255)
            upload = PlatformUpload(number, team, int(found[3]), name, member.size, member)
            phases[upload.phase].append(upload)
        elif member.path.name == _FAILED:
            with archives.read_errors(path), member.opener() as stream:
                failed = stream.read(2**24).decode(errors="replace")
        else:
            others.append(
                Refusal("", safe_excerpt(member.path, 255), "is no upload of Codabench's")
            )
    if not phases:
        found_names = listed(each.upload for each in others)
        raise InputError(
            f"{path}: is not Codabench's bulk_submissions.zip, whose files have names like "
            f"12_amal_PhaseId3_2027-04-02_15-30_run.zip (found: {found_names}). "
            "Unpack a zip of teams' folders first, and score one upload with `codwoe score`"
        )
    ids = {name for entries in gold.entries.values() for name in entries.ids}
    samples = {key: _sample(each) for key, each in phases.items() if phase in (None, key)}
    for sample in samples.values():
        _check_subtasks(path, sample, ids)
    phase = _answering(path, samples, ids) if phase is None else phase
    if phase not in phases:
        raise InputError(f"{path}: has no phase {phase}; choose from {listed(sorted(phases))}")
    if lost := [found[0] for found in _NAME.finditer(failed) if int(found[3]) == phase]:
        headline = f"{path}: its {_FAILED} says that it lacks uploads; download it again:"
        raise InputError(headline, *(safe_excerpt(each, 200) for each in lost))
    log.info(f"Ranking the {plural(len(phases[phase]), 'upload')} of phase {phase}")
    for other in sorted(phases.keys() - {phase}):
        count = plural(len(phases[other]), "upload")
        others.append(Refusal("", f"phase {other}", f"{count}, not of the ranked phase"))
    idle = {upload.team_name for each in phases.values() for upload in each}
    idle -= {upload.team_name for upload in phases[phase]}
    others += [Refusal(team, "", "has uploads only in another phase") for team in sorted(idle)]
    return FoundUploads(sorted(set(phases[phase]), key=lambda each: each.number), [], others)


def by_number(accepted: Iterable[PlatformUpload]) -> Iterator[tuple[PlatformUpload, str]]:
    return ((upload, "was uploaded later") for upload in accepted)


def _in_folder(folder: Path) -> list[archives.Member]:
    files = (path for path in sorted(folder.iterdir()) if not path.is_dir())
    return [
        archives.Member(PurePath(f.name), f.stat().st_size, archives.opener_of(f)) for f in files
    ]


def _answering(path: Path, samples: Mapping[int, _Sample], ids: set[str]) -> int:
    """Phases have only numbers, so some uploads of each are asked which items they answer."""
    fitting = [
        phase
        for phase, sample in sorted(samples.items())
        if sample and 2 * sum(not ids.isdisjoint(each) for each in sample) >= len(sample)
    ]
    if len(samples) == 1 or len(fitting) == 1:
        return (fitting or list(samples))[0]
    raise InputError(
        f"{path}: the uploads of {'several phases' if fitting else 'no phase'} answer the gold's "
        f"items. Check --gold, or choose one with --phase: {listed(fitting or sorted(samples))}"
    )


def _check_subtasks(path: Path, sample: _Sample, ids: set[str]) -> None:
    """Without one subtask's gold, every upload that answers it would be refused whole."""
    tasks = set(map(_task_of, ids))
    others = [[name for name in each if _task_of(name) not in tasks] for each in sample]
    if (lacking := [each[0] for each in others if each])[1:] and 2 * len(lacking) >= len(sample):
        raise InputError(
            f"{path}: many uploads answer a task that no --gold is for, with ids such as "
            f"{safe_excerpt(lacking[0])}. Give --gold once for each subtask of the competition"
        )


def _task_of(name: str) -> str:
    start, _, number = name.rpartition(".")
    if OWN_ID.fullmatch(name):
        return f"{start}.{number[:9]}"
    return ".".join(kind_of(Entries(name.partition(".")[0], [name])))


def _sample(uploads: Sequence[PlatformUpload]) -> _Sample:
    return list(filter(None, map(_first_ids, uploads[:: -(-len(uploads) // 8)])))


def _first_ids(upload: PlatformUpload) -> list[str]:
    with suppress(InputError), upload.on_disk() as path:
        return [name for source in find_upload(path)[0] if (name := peek_items(source).ids[0])]
    return []
