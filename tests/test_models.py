"""Models and indexes as a notebook uses them."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

from codwoe_kit import InputError, load_split
from codwoe_kit.cli import main
from codwoe_kit.lookup.index import load_index
from codwoe_kit.runs.prediction import load_model
from tests.lookup_support import MARKUP, write_index
from tests.support import ROOT, TINY, read, settings, write, write_cross_lingual_task

RANKS_BY_OVERLAP = """
import os, random
from dataclasses import dataclass
import numpy

@dataclass
class Settings:
    predicts = "words"

def train(train, dev, settings, folder):
    pass

def load(folder, settings, candidates):
    random.seed(0), numpy.random.seed(0), os.chdir(folder)
    best = lambda gloss: sorted(candidates, key=lambda word: word not in gloss)
    return lambda glosses: {"words": [best(gloss) for gloss in glosses]}
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory, toy_task):
    folder = tmp_path_factory.mktemp("models") / "run"
    assert main(["run", "transformer", "--task", str(toy_task), "--out", str(folder), *TINY]) == 0
    return folder


@pytest.fixture(scope="module")
def model(run):
    return load_model(str(run), device=torch.device("cpu"))


@pytest.fixture(scope="module")
def index_folder(tmp_path_factory):
    return write_index(tmp_path_factory.mktemp("index"))


@pytest.fixture(scope="module")
def index(index_folder):
    return load_index(str(index_folder))


@pytest.fixture
def word_ranker(codwoe, word_task):
    write("mine/system.py", RANKS_BY_OVERLAP)
    assert codwoe("train", "mine", "--task", word_task, "--out", "model").status == 0


def python(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_every_form_of_glosses_gives_the_predictions_of_the_run(run, model, toy_task):
    split = load_split(toy_task, "test")
    glosses, saved = split.glosses, read(run / "predictions.json")
    series = pd.Series(glosses, range(len(glosses), 0, -1))
    forms = [glosses, tuple(glosses), iter(glosses), np.array(glosses), series, split]
    for form in (*forms, series.astype("category"), series.to_frame("Gloss")):
        predicted = model.predict(form)
        assert list(predicted) == model.targets == ["sgns", "electra"]
        for target, matrix in predicted.items():
            np.testing.assert_allclose(matrix, [row[target] for row in saved], atol=1e-5)
    one = load_model(run / "model").predict(glosses[3])["sgns"]
    np.testing.assert_allclose(one, [saved[3]["sgns"]], atol=1e-4)


@pytest.mark.parametrize(
    ("glosses", "cause"),
    [
        (["w1", None], "position 1 is None.*fillna"),
        (pd.Series(["w1", "w2", np.nan]), "position 2 is nan"),
        (np.array([["w1"], ["w2"]]), "one str for each"),
        ([], "at least one text"),
        (pd.DataFrame({"text": ["w1"]}), r"one column 'gloss' \(it has: text\)"),
        ({"w1", "w2"}, "not set"),
        ({"gloss": ["w1"]}, "not dict"),
        (None, "not NoneType"),
    ],
)
def test_bad_glosses_are_refused_with_what_to_pass(model, glosses, cause):
    with pytest.raises(InputError, match=f"^glosses: .*{cause}"):
        model.predict(glosses)


def test_a_split_that_does_not_fit_is_refused(model, toy_task):
    split = load_split(toy_task, "dev")
    with pytest.raises(InputError, match="pass a split that has them"):
        model.predict(replace(split, texts={}))
    with pytest.raises(InputError, match="the model is for 'ar'"):
        model.predict(replace(split, language="en"))


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"folder": "nowhere"}, "not a model folder"),
        ({"folder": None}, "folder: pass a str or a Path"),
        ({"device": "tpu"}, "no device 'tpu'"),
        ({"candidates": ["dog"]}, "candidates="),
        ({"candidates": []}, "candidates: is empty"),
        ({"candidates": [" "]}, "candidates: all are blank"),
        ({"settings": {"layers": 9}}, "layers cannot be set"),
        ({"settings": "layers=9"}, "settings: pass a dict"),
    ],
)
def test_bad_arguments_are_named(run, given, cause):
    with pytest.raises(InputError, match=cause):
        load_model(**{"folder": run} | given)


def test_ones_own_system_runs_only_if_it_is_named(codwoe, toy_task):
    shutil.copytree(ROOT / "submissions/template", "mine")
    codwoe("run", "mine", "--task", toy_task, "--out", "run", "--set", "features=64")
    with pytest.raises(InputError, match="system=FOLDER"):
        load_model("run")
    model = load_model("run", system=Path("mine"), device="cpu")
    predicted = model.predict(read(toy_task / "test.json")[0]["gloss"])
    np.testing.assert_allclose(predicted["sgns"][0], read("run/predictions.json")[0]["sgns"])
    assert repr(model) == "Model(system='mine', language='ar', targets=['sgns', 'electra'])"
    assert '>electra</td><td dir="auto">10<' in model._repr_html_()


@pytest.mark.usefixtures("word_ranker")
def test_a_model_that_ranks_words_chooses_among_the_candidates():
    assert load_model("model", system="mine").predict("is h1 k2")["words"][0][0] == "h1 k2"
    for candidates in (pd.Series(["dog", "cat", "Dog"]), str(write("words.txt", "dog\ncat\n"))):
        model = load_model("model", system="mine", candidates=candidates)
        assert model.predict(["a cat", "a dog"]) == {"words": [["cat", "dog"], ["dog", "cat"]]}


def test_a_translator_is_chosen_by_settings(codwoe, encoders):
    task = write_cross_lingual_task(Path("english"))
    glosses = {row["gloss"] for file in task.iterdir() for row in read(file)}
    lines = [f"{gloss},{gloss.replace('e', 'w')}" for gloss in glosses]
    table = write("t.csv", "\n".join(["text,translation", *lines]))
    given = settings(encoder=encoders[0], translations=table, epochs=1, precision="fp32")
    outcome = codwoe("run", "rosetta-stone", "--task", task, "--out", "run", *given)
    assert outcome.status == 0, outcome.err
    first, saved = read(task / "test.json")[0]["gloss"], read("run/predictions.json")[0]
    with pytest.raises(InputError, match="settings="):
        load_model("run", settings={"translations": ""}).predict(first)
    predicted = load_model("run", settings={"translations": table.rename("moved.csv")}).predict(
        first
    )
    np.testing.assert_allclose(predicted["sgns"][0], saved["sgns"], atol=1e-4)


def test_an_index_from_sentence_transformers_6_opens_under_any_version(index_folder):
    path = shutil.copytree(index_folder, Path("index")) / "encoder/modules.json"
    kind = "sentence_transformers.base.modules.normalize.Normalize"
    write(path, [*read(path), {"idx": 2, "name": "2", "path": "2_Normalize", "type": kind}])
    path.with_name("2_Normalize").mkdir()
    assert load_index("index").search("furry pet that purrs")[0].word == "cat"


def test_an_index_finds_words_and_shows_them(index):
    matches = index.search("furry pet that barks", np.int64(3))
    assert (len(matches), matches[0].word, matches[:1][-1].pos) == (3, "dog", "n")
    assert repr(matches[:1]) == "Matches(1 word: dog)"
    table = matches.to_pandas()
    assert table.to_dict("records") == [vars(match) for match in matches]
    assert [match.word for match in index.search("pet", k=5, pos="v", starts="c")] == ["chase"]
    none = index.search("pet", starts="zz")
    assert not none
    assert list(none.to_pandas()) == list(table) == ["word", "gloss", "pos", "score"]
    assert repr(index) == "Index(dictionary='dictionary.tsv', language='en', words=49)"
    assert "adj, n, v" in index._repr_html_()
    page = index.search("script alert 2 script markup", 49)._repr_html_()
    assert MARKUP not in page
    assert "&lt;img" in page
    assert (page.count("<tr>"), "The first 30 of 49" in page) == (31, True)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"text": ["pet", "star"]}, "text: pass one description"),
        ({"text": np.nan}, "text: pass one description"),
        ({"k": 2.5}, "k, must be from 1"),
        ({"k": 0}, "k, must be from 1"),
        ({"pos": ["n", "v"]}, "pos: pass one str"),
        ({"length": "3"}, "length must be a whole number"),
    ],
)
def test_a_bad_search_is_refused(index, given, cause):
    with pytest.raises(InputError, match=cause):
        index.search(**{"text": "pet"} | given)


@pytest.mark.parametrize("package", ["torch", "simplemma"])
def test_a_missing_extra_is_named_with_its_command(run, index_folder, package):
    calls = [f"load_index({str(index_folder)!r})"]
    calls += [f"load_model({str(run)!r})"] if package == "torch" else []
    printed = python(f"""
import sys
sys.modules[{package!r}] = None
from codwoe_kit import InputError
from codwoe_kit.lookup.index import load_index
from codwoe_kit.runs.prediction import load_model
for call in {calls}:
    try:
        eval(call)
    except InputError as error:
        print(error)
""")
    start = f"this needs {package}; in the kit's folder, run: pip install"
    assert printed.splitlines() == [f"{start} '.[lookup]'", f"{start} '.[train]'"][: len(calls)]


@pytest.mark.usefixtures("word_ranker")
def test_loading_leaves_the_state_of_the_notebook_alone(run, index_folder):
    printed = python(f"""
import json, logging, os, random
import huggingface_hub.utils, numpy, torch, transformers
from codwoe_kit.lookup.index import load_index
from codwoe_kit.runs.prediction import load_model

def state():
    logs = [logging.getLogger(name) for name in (None, "codwoe_kit", "transformers")]
    return json.dumps({{
        "logging": [(log.level, len(log.handlers), log.propagate) for log in logs],
        "bars": transformers.logging.is_progress_bar_enabled(),
        "hub": huggingface_hub.utils.are_progress_bars_disabled(),
        "torch": [torch.get_num_threads(), torch.is_grad_enabled(), torch.get_rng_state().tolist()],
        "random": [random.getstate(), numpy.random.get_state()[1].tolist()],
        "folder": os.getcwd(),
    }})

huggingface_hub.utils.disable_progress_bars()
print(state())
load_model({str(run)!r}).predict("w1")
load_model("model", system="mine").predict("w1")
load_index({str(index_folder)!r}).search("pet")
print(state())
""")
    before, after = map(json.loads, printed.splitlines())
    assert [key for key in before if before[key] != after[key]] == []
