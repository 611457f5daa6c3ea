from dataclasses import dataclass

import pytest
from hypothesis import settings

from codwoe_kit.cli import main
from tests.support import write_toy_task

settings.register_profile("kit", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("kit")


@dataclass
class Outcome:
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def _work_in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def codwoe(capsys):
    """Runs the command in this process, which spares each test the import of torch."""

    def call(*args):
        capsys.readouterr()
        try:
            status = main([str(arg) for arg in args])
        except SystemExit as stop:
            status = stop.code
        return Outcome(status, *capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def toy_task(tmp_path_factory):
    return write_toy_task(tmp_path_factory.mktemp("tasks") / "toy")
