"""What Windows does differently, shown on Linux."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.lookup_support import write_dictionary, write_reader
from tests.support import items, write

MAPS = Path("/proc/self/maps")


@pytest.mark.skipif(not MAPS.exists(), reason="needs Linux's list of mapped files")
def test_no_file_of_an_index_is_mapped_when_its_folder_is_renamed(codwoe, monkeypatch):
    replace, mapped = Path.replace, {}

    def watched(path, target):
        mapped[path.name] = [line for line in MAPS.read_text().splitlines() if f"{path}/" in line]
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", watched)
    # In any other precision the weights are copied, and their files closed.
    monkeypatch.setattr("codwoe_kit.lookup.query_models.pick_precision", lambda _: "fp32")
    reader = write_reader(Path("reader"))
    given = ["--dictionary", write_dictionary("."), "--encoder", reader, "--masked-model", reader]
    assert codwoe("index", *given, "--lang", "en", "--device", "cpu", "--out", "index").status == 0
    assert mapped["index"] == []


def test_a_folder_is_not_renamed_onto_an_empty_one(codwoe, monkeypatch):
    replace = Path.replace

    def as_on_windows(path, target):
        if Path(target).is_dir():
            raise PermissionError(target)
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    Path("task").mkdir()
    given = "--dictionary", write_dictionary("."), "--lang", "en", "--words-only"
    assert codwoe("data", "build", *given, "--out", "task").status == 0
    assert Path("task/train.json").is_file()


def test_redirected_arabic_is_utf_8_whatever_the_code_page():
    def run(*args, **more):
        code = "import sys; [s.reconfigure(encoding='cp1252') for s in (sys.stdout, sys.stderr)]"
        command = [sys.executable, "-c", f"{code}; import codwoe_kit.__main__", *args]
        env = {key: text for key, text in os.environ.items() if key != "PYTHONIOENCODING"}
        return subprocess.run(command, env=env | more, capture_output=True)

    gold = write("gold.json", items(دلالة=3))
    assert "دلالة".encode() in run("score", gold, "--gold", gold).stdout
    assert "مفقود".encode() in run("score", "مفقود.json", "--gold", gold).stderr
    assert "مجهول".encode() in run("مجهول").stderr
    assert rb"\u062f" in run("score", gold, "--gold", gold, PYTHONIOENCODING="cp1252").stdout
