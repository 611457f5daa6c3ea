"""Long builds that are killed, or run out of room, and are then repeated."""

import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock
from hypothesis import given
from hypothesis import strategies as st

from codwoe_kit.files.output import build_cache
from codwoe_kit.files.output.build_cache import BuildCache
from codwoe_kit.systems.parts.sentence_encoder import SentenceEncoder
from tests.lookup_support import write_dictionary, write_reader
from tests.support import TINY, write, write_leak_free_task

KIT = [sys.executable, "-m", "codwoe_kit"]
BUILD = ["data", "build", "--dictionary", "in/d.csv", "--lang", "en", "--stemmers", "none"]
BUILD += ["--corpus", "in/corpus.txt", "--dimension", "32", "--epochs", "12"]


@pytest.fixture(autouse=True)
def _inputs():
    random = np.random.default_rng(0)
    lines = (" ".join(f"w{n}" for n in row) for row in random.integers(500, size=(2000, 12)))
    write("in/corpus.txt", "\n".join(lines))
    write("in/d.csv", "word,gloss\n" + "".join(f"w{n},w{n + 200}\n" for n in range(200)))


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def names():
    return sorted(path.name for path in Path().iterdir())


def kill_at(pattern, *command):
    with subprocess.Popen([*KIT, *command]) as process:
        while process.poll() is None and not any(Path().glob(pattern)):
            time.sleep(0.002)
        process.kill()
    assert process.returncode == -signal.SIGKILL


def test_a_killed_build_goes_on_to_the_files_of_an_unbroken_one(codwoe):
    kill_at("task.unfinished/*.safetensors", *BUILD, "--out", "task")
    assert not Path("task").exists()
    assert "Resuming after epoch" in codwoe(*BUILD, "--out", "task").err
    assert "Resuming" not in codwoe(*BUILD, "--out", "whole").err
    assert contents("task") == contents("whole")
    assert names() == ["in", "task", "whole"]


def test_vectors_outlast_a_refusal_but_serve_no_other_corpus_or_seed(codwoe):
    write("in/d.csv", "word,gloss\nw1,w2")
    tiny = [*BUILD, "--out", "task"]
    assert "too few senses" in codwoe(*tiny).err
    assert "Resuming after epoch 12" in codwoe(*tiny).err
    assert "Resuming" not in codwoe(*tiny, "--seed", "1").err
    write("in/corpus.txt", Path("in/corpus.txt").read_text() + " w1")
    assert "Resuming" not in codwoe(*tiny).err


def test_two_builds_of_one_task_do_not_meet_and_no_other_file_is_removed(codwoe):
    mine = write("task.unfinished/notes.txt", "mine")
    with FileLock("task.unfinished/.lock"):
        assert "another process is building" in codwoe(*BUILD, "--out", "task").err
    assert codwoe(*BUILD[:-1], "1", "--out", "task").status == 0
    assert list(mine.parent.iterdir()) == [mine]


def test_a_killed_index_leaves_no_draft_behind_once_it_is_built(codwoe):
    command = ["index", "--dictionary", write_dictionary("in"), "--lang", "en", "--out", "index"]
    command += ["--encoder", write_reader("in/reader"), "--masked-model", "none"]
    kill_at(".partial-*", *command)
    assert "not an index" in codwoe("lookup", "pet", "--index", "index").err
    assert codwoe(*command).status == 0
    assert names() == ["in", "index"]


def test_an_interrupted_index_encodes_no_finished_part_again(codwoe, monkeypatch):
    command = ["index", "--dictionary", write_dictionary("in"), "--lang", "en"]
    command += ["--encoder", write_reader("in/reader"), "--masked-model", "none", "--out"]
    encode, parts = SentenceEncoder.__call__, []

    def watched(self, texts):
        parts.extend([texts] * (len(texts) == 20))
        if len(parts) == 3 and parts[-1] is texts:
            raise KeyboardInterrupt
        return encode(self, texts)

    monkeypatch.setattr(build_cache, "_TEXTS", 20)
    monkeypatch.setattr(SentenceEncoder, "__call__", watched)
    assert codwoe(*command, "index").status == 130
    assert codwoe(*command, "index").status == 0
    assert [parts.count(part) for part in parts[:3]] == [1, 1, 2]
    codwoe(*command, "whole")
    assert len({Path(each, "vectors.safetensors").read_bytes() for each in ("index", "whole")}) == 1


@given(st.lists(st.text("ab", max_size=4), min_size=1), st.integers(1, 3))
def test_parts_give_each_text_this_encoders_vector(texts, scale):
    def encode(some):
        return np.array([[scale, len(text), text.count("a")] for text in some], np.float32)

    assert np.array_equal(BuildCache(Path("parts")).encoded(encode, texts), encode(texts))


def test_a_damaged_part_is_made_again():
    parts = BuildCache(Path("parts"))
    parts.save("key", {"x": np.ones(9)})
    (path,) = parts.folder.iterdir()
    write(path, path.read_bytes()[:-8])
    assert parts.load("key") is None


@pytest.mark.parametrize("job", ["train", "build", "bundle", "map"])
def test_a_write_that_finds_no_room_is_named_and_leaves_nothing_half_written(codwoe, toy_task, job):
    write("in/v.txt", "".join(f"w{n} {n} 1\n" for n in range(400)))
    write("in/t.csv", "text,translation\n" + "".join(f"w{n},w{n}\n" for n in range(200)))
    mapping = ["--english", "in/d.csv", "--translations", "in/t.csv", "--out", "out/sheet.xlsx"]
    words = ["--dictionary", "in/d.csv", "--vectors", "in/v.txt", "--lang", "en"]
    command = {
        "train": ["train", "transformer", "--task", toy_task, *TINY, "--out", "out/model"],
        "build": ["data", "build", *words, "--out", "out/task"],
        "bundle": ["bundle", "--task", write_leak_free_task("in/task"), "--out", "out/bundle.zip"],
        "map": ["data", "map", *words, *mapping],
    }[job]
    done = subprocess.run(
        [sys.executable, "-B", *KIT[1:], *command],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert f"error: {Path('out').resolve()}" in done.stderr
    assert "cannot be written (File too large)" in done.stderr
    assert "Traceback" not in done.stderr
    left = {path.name for path in Path("out").rglob("*")}
    assert left <= {"model", "training.unfinished", "model.json", ".lock"}
    assert codwoe(*command).status == 0


def test_a_folder_that_cannot_be_made_is_refused_before_any_work(codwoe, toy_task):
    blocked = write("file", "") / "out"
    for command in (BUILD, ["run", "transformer", "--task", toy_task]):
        outcome = codwoe(*command, "--out", blocked)
        assert "cannot be written to" in outcome.err
        assert outcome.err.count("\n") == 1
