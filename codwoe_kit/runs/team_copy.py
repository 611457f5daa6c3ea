"""Copies a run's upload to a team's folder, with its note for the leaderboard."""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from filecmp import cmp
from pathlib import Path

from codwoe_kit.errors import InputError, listed, log_note
from codwoe_kit.files.items.entries import Entries
from codwoe_kit.files.items.writing import write_entries
from codwoe_kit.files.output.atomic import atomic_write, stored_json, write_text
from codwoe_kit.files.output.ownership import Outputs, Purpose, check_output, is_replaceable
from codwoe_kit.files.teams import NOTE, UPLOAD
from codwoe_kit.files.text import read_text
from codwoe_kit.tracks.common.checking import check_format

SCORES = "scores.json"


@dataclass(frozen=True)
class TeamCopy:
    folder: Path
    """The team's folder for the task."""
    run: Path

    @property
    def upload(self) -> Path:
        return self.folder / UPLOAD

    def check(self) -> None:
        check_output(self.upload, self._purpose())

    def add(self, upload: Path, note: str, outputs: Outputs) -> None:
        """The targets that only the earlier copy has stay in it. A team's own note stays too."""
        purpose = self._purpose()
        draft = outputs.draft(self.upload, purpose)
        earlier, new = self._both(upload)
        if earlier and new and (kept := [t for t in earlier.columns if t not in new.columns]):
            log_note(f"{self.upload} keeps {listed(kept)} from an earlier run")
            write_entries(draft, new.with_columns(earlier.columns | new.columns))
            notes = {t: self._note_on(t) for t in kept} | dict.fromkeys(new.columns, note)
            if len(set(notes.values())) > 1:
                note = "\n".join(f"{target}: {text}" for target, text in sorted(notes.items()))
        else:
            with atomic_write(draft) as copy:
                shutil.copyfile(upload, copy)
        if is_replaceable(self.folder / NOTE, purpose):
            write_text(outputs.draft(self.folder / NOTE, purpose), f"{note}\n")

    def _both(self, upload: Path) -> tuple[Entries, Entries] | tuple[None, None]:
        """The earlier copy and the new upload, if they differ but answer the same items."""
        with suppress(InputError):
            if self.upload.is_file() and not cmp(self.upload, upload, shallow=False):
                earlier, new = (check_format(path).files[0] for path in (self.upload, upload))
                if list(earlier.ids) == list(new.ids):
                    return earlier, new
        return None, None

    def _note_on(self, target: str) -> str:
        lines = read_text(self.folder / NOTE).splitlines() if (self.folder / NOTE).is_file() else []
        own = (line.removeprefix(f"{target}: ") for line in lines if line.startswith(f"{target}: "))
        return next(own, " ".join(lines))

    def _purpose(self) -> Purpose:
        return Purpose("a copy of a run's upload", self._copied_by_version_0_2, recorded=True)

    def _copied_by_version_0_2(self, path: Path) -> bool:
        """That kept no record, so the run that it came from has to be at hand."""
        for upload in self.run.parent.glob(f"*/{UPLOAD}") if self.upload.is_file() else ():
            with suppress(InputError), stored_json(upload.with_name(SCORES)) as scores:
                if cmp(upload, self.upload, shallow=False) and (
                    path.name == UPLOAD or read_text(path).strip() == scores["note"]
                ):
                    return True
        return False
