"""Someone else's model or task is data: whatever it holds, no code from it runs."""

import os
import pickle
import shutil
import sys
from pathlib import Path

import pytest

from tests.support import read, settings, write


class Marker:
    def __reduce__(self):
        return os.mkdir, ("ran",)


@pytest.fixture(scope="module")
def trained(tmp_path_factory, toy_task, encoders):
    from codwoe_kit.cli import main

    folder = tmp_path_factory.mktemp("foreign")
    for system, more in (("qamosy", {"widths": 8}), ("abed", {})):
        given = settings(encoder=encoders[0], epochs=1, device="cpu", **more)
        command = ["train", system, "--task", toy_task, "--out", folder / system, *given]
        assert main(list(map(str, command))) == 0
    return folder


def change(path, **values):
    write(path, read(path) | values)


def own_model_class(encoder):
    classes = {"AutoConfig": "theirs.Class", "AutoModel": "theirs.Class"}
    change(encoder / "config.json", model_type="theirs", auto_map=classes)


def own_tokenizer(encoder):
    classes = {"AutoTokenizer": ["theirs.Class"] * 2}
    change(encoder / "tokenizer_config.json", tokenizer_class="Class", auto_map=classes)


def pickled_weights(encoder):
    (encoder / "model.safetensors").unlink()
    write(encoder / "pytorch_model.bin", pickle.dumps(Marker(), 2))


def own_module(encoder):
    write(encoder / "modules.json", [{"idx": 0, "name": "0", "path": "", "type": "theirs.Class"}])


def own_module_in_a_router(encoder):
    router = "sentence_transformers.models.Router"
    write(encoder / "modules.json", [{"idx": 0, "name": "0", "path": "", "type": router}])
    routes = {"types": {"0": "theirs.Class"}, "structure": {"query": ["0"]}, "parameters": {}}
    write(encoder / "router_config.json", routes)


def asks_for_trust(encoder):
    own_model_class(encoder)
    trust = {"trust_remote_code": True}
    options = {f"{key}_args": trust for key in ("model", "config", "tokenizer")}
    write(encoder / "sentence_bert_config.json", options | trust)


def own_system(encoder):
    change(encoder.parent / "model.json", system="theirs")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("system", ["qamosy", "abed"])
@pytest.mark.parametrize(
    "tamper",
    [
        own_model_class,
        own_tokenizer,
        pickled_weights,
        own_module,
        own_module_in_a_router,
        asks_for_trust,
        own_system,
    ],
)
def test_a_model_runs_no_code(codwoe, trained, toy_task, monkeypatch, system, tamper):
    (encoder,) = shutil.copytree(trained / system, Path("model")).glob("*encoder")
    write(encoder / "theirs.py", "import os\nos.mkdir('ran')")
    monkeypatch.syspath_prepend(encoder)  # as for someone who runs Python inside the folder
    tamper(encoder)
    outcome = codwoe("predict", "model", "--input", toy_task / "test.json", "--out", "up.json")
    assert not Path("ran").exists()
    assert "theirs" not in sys.modules
    assert Path("up.json").exists() == (outcome.status == 0)


def test_a_task_runs_no_code(codwoe, toy_task):
    shutil.copytree(toy_task, "task")
    write("task/system.py", "import os\nos.mkdir('ran')")
    write("task/vectors.model", pickle.dumps(Marker()))
    write("task/task.toml", 'format_version = 1\n[sgns.vectors]\nname = "vectors.model"')
    assert codwoe("run", "transformer", "--task", "task", *settings(epochs=1)).status == 0
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("name", "start", "command"),
    [
        ("x/model.json", "", ["predict", "x", "--input", "x/test.json", "--out", "up.json"]),
        ("x/task.toml", "a = ", ["data", "audit", "x"]),
        ("x/recipe.toml", "a = ", ["train", "x", "--task", "x", "--out", "model"]),
        ("x/index.json", "", ["lookup", "pet", "--index", "x"]),
    ],
)
def test_endless_nesting_is_refused_with_the_files_name(codwoe, toy_task, name, start, command):
    shutil.copytree(toy_task, "x")
    write(name, start + "[" * 100_000)
    assert f"error: {name}: " in codwoe(*command).err
