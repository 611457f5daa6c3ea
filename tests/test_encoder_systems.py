"""The three systems on pretrained encoders, end to end on tiny real ones."""

import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file

from codwoe_kit.runs.model_folder import open_model
from codwoe_kit.runs.recipes import load_recipe
from codwoe_kit.systems.parts.augmentation import CHANGES, augment, find_synonyms
from codwoe_kit.training import loop
from tests.support import (
    ODD_GLOSSES,
    ROOT,
    in_two_processes,
    read,
    settings,
    write,
    write_cross_lingual_task,
)

QUICK = {"device": "cpu", "precision": "fp32", "batch_size": 32, "learning_rate": 0.005}


@pytest.fixture
def run(codwoe, encoders, toy_task):
    def call(team, *args, task=toy_task, out="run", **more):
        own = {"epochs": 8, "encoder": encoders[0]}
        own |= {"widths": "64,32"} if team == "qamosy" else {}
        folder = ROOT / "submissions" / team
        given = settings(**(QUICK | own | more))
        return codwoe("run", folder, "--task", task, "--out", out, *given, *args)

    return call


def ranks(folder="run"):
    scores = read(f"{folder}/scores.json")["scores"]
    return [value for key, value in scores.items() if key.startswith("rnk")]


@pytest.mark.parametrize(
    ("team", "kind"), [("rosetta-stone", 1), ("qamosy", 0), ("qamosy", 2), ("abed", 0), ("abed", 2)]
)
def test_learns_and_reloads_alone_and_answers_any_gloss(
    codwoe, run, encoders, toy_task, team, kind
):
    shutil.copytree(encoders[kind], "private/mine")
    outcome = run(team, encoder=Path("private/mine").resolve())
    assert outcome.status == 0, outcome.err
    assert max(ranks()) < 0.25
    assert f"{team}: re-implementation; encoder mine\n" in outcome.out

    shutil.rmtree("private")
    Path("run/model").rename("moved")
    assert (
        codwoe("predict", "moved", "--input", toy_task / "test.json", "--out", "p.json").status == 0
    )
    assert read("p.json") == read("run/predictions.json")
    suffixes = {path.suffix for path in Path("moved").rglob("[!.]*") if path.is_file()}
    assert suffixes == {".json", ".safetensors"}

    odd = write(
        "odd.json", [{"id": f"ar.{n}", "gloss": gloss} for n, gloss in enumerate(ODD_GLOSSES)]
    )
    assert codwoe("predict", "moved", "--input", odd, "--out", "odd.zip").status == 0
    assert codwoe("check-format", "odd.zip", "--test", odd).status == 0
    predictor = open_model(Path("moved")).predictor
    padded = predictor(["w1", "w2 w3 w4 w5 w6"])["sgns"][0]
    np.testing.assert_allclose(predictor(["w1"])["sgns"][0], padded, atol=1e-4)


def test_the_saved_member_is_the_kept_epoch_and_unseen_tokens_are_untouched(run, encoders):
    assert run("rosetta-stone", epochs=12, learning_rate=0.02).status == 0
    history = read("run/model/member-1.history.json")
    kept = history["epochs"][history["kept_epoch"] - 1]
    assert kept["cos"] == max(epoch["cos"] for epoch in history["epochs"])
    reloaded = read("run/model/ensemble.json")["dev"]["sgns"][0]
    assert reloaded["MSE"] == pytest.approx(kept["MSE_sgns"], rel=1e-5)
    before, after = (
        load_file(folder / "model.safetensors")["embeddings.word_embeddings.weight"]
        for folder in (encoders[0], Path("run/model/member-1.encoder"))
    )
    assert (before != after).any(1).tolist()[3:] == [False] * 3 + [True] * 20 + [False] * 20


def test_the_ensemble_averages_the_subset_that_is_best_on_dev(run, encoders, toy_task):
    blind = shutil.copytree(encoders[0], Path("blind"))
    write(blind / "tokenizer.json", (blind / "tokenizer.json").read_text().replace('"w', '"v'))
    task = shutil.copytree(toy_task, Path("task"), ignore=shutil.ignore_patterns("test*"))
    members = f"{encoders[0]}, blind,{encoders[1]}"
    assert run("rosetta-stone", task=task, encoder=members).status == 0
    ensemble, scores = read("run/model/ensemble.json"), read("run/scores.json")["scores"]
    for target, tried in ensemble["dev"].items():
        assert len(tried) == 7
        assert "member-2" not in ensemble["chosen"][target]
        got = {metric: scores[f"{metric}_ar_{target}"] for metric in ("MSE", "cos", "rnk")}
        best = max(each["cos"] - each["MSE"] - each["rnk"] for each in tried)
        assert got["cos"] - got["MSE"] - got["rnk"] == pytest.approx(best, abs=1e-5)


@pytest.mark.parametrize(("team", "parts"), [("rosetta-stone", 2), ("qamosy", 2), ("abed", 1)])
def test_an_interrupted_training_repeats_no_epoch_and_ends_the_same(
    run, encoders, monkeypatch, team, parts
):
    more = {"epochs": 3}
    more |= {"encoder": f"{encoders[0]},{encoders[1]}"} if team == "rosetta-stone" else {}
    assert run(team, out="whole", **more).status == 0
    real, epochs = loop._epoch, []

    def epoch(*args):
        epochs.append(args)
        if len(epochs) == 3 * parts - 1:
            raise KeyboardInterrupt
        return real(*args)

    monkeypatch.setattr(loop, "_epoch", epoch)
    assert run(team, **more).status == 130
    assert run(team, **more).status == 0
    assert len(epochs) == 3 * parts + 1
    assert read("run/predictions.json") == read("whole/predictions.json")
    assert not list(Path("run/model").glob("*checkpoint*"))


@pytest.mark.parametrize("team", ["rosetta-stone", "qamosy", "abed"])
def test_a_missing_checkpoint_shows_the_option_before_any_training(run, encoders, team):
    Path("empty").mkdir()
    outcome = run(team, encoder=f"{encoders[0]},empty" if team == "rosetta-stone" else "empty")
    assert outcome.status == 1
    assert "'empty' cannot be loaded; choose another with --set encoder=NAME" in outcome.err
    assert "epoch" not in outcome.err
    assert run(team, epochs=1).status == 0  # with no need for --overwrite


def test_two_processes_train_every_system_and_write_once(encoders, toy_task):
    for system in ("abed", "qamosy", "ranker", "rosetta-stone"):
        write(f"teams/{system}/recipe.toml", f'system = "{system}"\nbatch_tokens = 256')
    given = settings(**QUICK, encoder=encoders[0], epochs=5, widths=32)
    uploads = in_two_processes("submissions", "teams", "--task", toy_task, *given).split()
    assert len(uploads) == len(set(uploads)) == 4
    assert all(max(ranks(folder)) < 0.45 for folder in Path("runs/toy").iterdir())


def test_a_time_limit_stops_the_training(run):
    assert "another epoch would pass" in run("abed", minutes=1e-6).err
    assert len(read("run/model/network.history.json")["epochs"]) == 1


def test_a_trailing_comma_names_no_encoder():
    assert load_recipe("ranker", "rd", {"encoder": "a/b, "}).settings.remark(False) == "encoder b"


def test_recipes_hold_the_published_settings():
    rosetta = load_recipe("rosetta-stone").settings
    assert [name.split("/")[0] for name in rosetta.encoder] == [
        *("CAMeL-Lab", "CAMeL-Lab", "UBC-NLP", "aubmindlab")
    ]
    assert (rosetta.epochs, rosetta.batch_size, rosetta.learning_rate) == (20, 128, 1e-4)
    assert load_recipe("abed", "rd").settings.augmentations == ("deletion", "swapping")
    assert load_recipe("abed", "clrd").settings.augmentations == tuple(CHANGES)


def test_translate_then_predict(codwoe, run, server):
    server.unknown = set()
    arabic = write_cross_lingual_task(Path("arabic"), "لفظ")
    english = write_cross_lingual_task(Path("english"))
    assert run("rosetta-stone", task=arabic, out="mono", translate=False).status == 0
    assert "--set translator=google" in run("rosetta-stone", task=english).err

    libre = {"translator": "libre", "translator_url": server.url}
    outcome = run("rosetta-stone", task=english, monolingual="mono/model", **libre)
    assert "monolingual model, encoder bert\n" in outcome.out
    assert read("run/predictions.json") == read("mono/predictions.json")
    glosses = {row["gloss"] for name in ("dev", "test") for row in read(f"english/{name}.json")}
    assert sorted(server.answered) == sorted(glosses)
    assert server.url not in Path("run/model/model.json").read_text()

    shutil.rmtree("mono/model")
    predict = ["predict", "run/model", "--input", "english/test.json", "--out", "p.json"]
    assert "none is sent anywhere unless you say so" in codwoe(*predict).err
    table = "".join(f"{gloss},{gloss.replace('e', 'لفظ')}\n" for gloss in glosses)
    write("t.csv", "text,translation\n" + table)
    for choice in (libre, {"translations": "t.csv"}):
        assert codwoe(*predict, *settings(**choice)).status == 0
        assert read("p.json") == read("mono/predictions.json")
    assert len(server.answered) == len(glosses)
    write("t.csv", "text,translation\nother,x\n")
    assert "no translation for" in codwoe(*predict, "--set", "translations=t.csv").err
    assert "epochs cannot be set" in codwoe(*predict, "--set", "epochs=1").err


def test_without_a_monolingual_model_members_train_on_translations(run, server, encoders):
    run = partial(run, encoder=encoders[1])
    english = write_cross_lingual_task(Path("english"))
    assert (
        run("rosetta-stone", task=english, translator="libre", translator_url=server.url).status
        == 0
    )
    assert max(ranks()) < 0.3
    outcome = run("rosetta-stone", task=english, out="raw", translate=False)
    assert "glosses untranslated" in outcome.out
    assert min(ranks("raw")) > 0.4
    assert (
        "is not a rosetta-stone model of the monolingual"
        in run(
            "rosetta-stone", task=english, out="bad", translate=False, monolingual="run/model"
        ).err
    )


def test_abed_learns_words_that_only_synonyms_bring(run):
    task = write_cross_lingual_task(Path("task"), "w")
    for split in ("dev", "test"):
        path = task / f"{split}.json"
        write(path, [row | {"gloss": row["gloss"].replace("w", "لفظ")} for row in read(path)])
    write("s.csv", "word,gloss\n" + "".join(f"w{n},g{n}\nلفظ{n},g{n}\n" for n in range(20)))
    outcome = run("abed", task=task, synonyms="s.csv", augmented=1.0, epochs=15, patience=0)
    assert "synonyms for 40 words" in outcome.err
    assert max(ranks()) < 0.3
    assert run("abed", task=task, out="plain", augmentations="", epochs=15, patience=0).status == 0
    assert min(ranks("plain")) > 0.35


@given(
    st.lists(st.sampled_from(["in", "big", "Cat,", "dog"]), max_size=9),
    st.sampled_from(list(CHANGES)),
    st.integers(0, 99),
)
def test_each_augmentation_makes_its_one_change(words, change, seed):
    pairs = [("big", 1), ("large", 1), ("cat", 2), ("feline", 2), ("in", 3), ("inch", 3)]
    arguments = {"changes": [change], "share": 1, "synonyms": find_synonyms(pairs)}
    (gloss,) = augment([" ".join(words)], np.random.default_rng(seed), **arguments)
    new = gloss.split()
    has_synonym = bool({"big", "Cat,"} & set(words))
    added = [word for word in new if word not in words]
    assert set(added) <= {"large", "feline"}
    assert len(added) == (has_synonym and change in ("replacement", "insertion"))
    growth = {"insertion": has_synonym, "deletion": -(len(words) > 1)}.get(change, 0)
    assert len(new) == len(words) + growth
    if change == "swapping":
        assert sorted(new) == sorted(words)
        assert new != words or len(set(words)) < max(2, len(words))
