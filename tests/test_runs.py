"""`codwoe run` and `codwoe revdict`, on built tasks and on folders like the official ones."""

import json
import zipfile
from pathlib import Path

import pytest

from codwoe_kit import check_format, score
from tests.support import TINY, items, only, read, toy_splits, write


def test_run_leaves_a_model_an_upload_and_scores(codwoe, toy_task):
    outcome = codwoe("run", "transformer", "--task", toy_task, "--out", "r", "--team", "us", *TINY)
    assert {path.name for path in Path("r").glob("[!.]*")} == {
        "model",
        "predictions.json",
        "dev.predictions.json",
        "submission.zip",
        "scores.json",
    }
    upload = Path("submissions/us/toy/submission.zip")
    assert zipfile.ZipFile(upload).namelist() == ["ar.predictions.json"]
    report = read("r/scores.json")
    assert report["scores"] == score(upload, toy_task) == score("r/predictions.json", toy_task)
    assert report["scores"]["rnk_ar_sgns"] < 0.2 < 0.5 <= report["mean_vector"]["rnk_ar_sgns"]
    assert "Scores on test" in outcome.out
    assert "mean vector" in outcome.out
    assert "Next:" in outcome.err


@pytest.fixture
def ksaa():
    """Both tracks in one folder, with test files that hold no gold."""
    for prefix, extra in [("ar", {"enId": "[]"}), ("ar.en", {"argloss": "عين", "arpos": None})]:
        for split, rows in toy_splits().items():
            rows = [row | extra for row in rows]
            rows += rows[:1] if prefix == "ar.en" else []
            rows = only(rows, "id", "gloss") if split == "test" else rows
            write(f"ksaa/{prefix}.{split}.json", rows)
    return Path("ksaa")


def test_several_tasks_in_a_folder_are_listed(codwoe, ksaa):
    outcome = codwoe("run", "transformer", "--task", ksaa)
    assert outcome.status == 1
    assert "--lang ar --track rd" in outcome.err
    assert "--lang ar --track clrd" in outcome.err


@pytest.mark.parametrize(("track", "prefix"), [("rd", "ar"), ("clrd", "ar.en")])
def test_without_test_gold_it_scores_dev_and_still_answers_test(codwoe, ksaa, track, prefix):
    outcome = codwoe("run", "transformer", "--task", ksaa, "--track", track, "--json", *TINY)
    report = json.loads(outcome.out)
    assert report["split"] == "dev"
    assert max(report["scores"][f"rnk_ar_{target}"] for target in ("sgns", "electra")) < 0.2
    assert report["upload"] == f"runs/ksaa-ar-{track}/transformer/submission.zip"
    (file,) = check_format(report["upload"], ksaa / f"{prefix}.test.json").files
    assert file.dimensions == {"sgns": 16, "electra": 10}


@pytest.fixture
def codwoe_files():
    for lang in ("en", "fr"):
        splits = toy_splits(
            [f"{lang}.{part}." for part in ("train", "dev", "revdict")], char=8, sgns=8
        )
        write(f"data/train-data/{lang}.train.json", splits["train"])
        write(f"data/train-data/{lang}.dev.json", splits["dev"])
        write(f"data/{lang}.test.revdict.json", only(splits["test"], "id", "gloss"))
        write(f"data/{lang}.test.defmod.json", items(prefix=f"{lang}.defmod.", char=8, sgns=8))
        write(f"data/{lang}.test.revdict.complete.json", splits["test"])


def test_a_codwoe_folder(codwoe, codwoe_files):
    outcome = codwoe("run", "transformer", "--task", "data", "--lang", "fr", "--json", *TINY)
    report = json.loads(outcome.out)
    assert report["split"] == "test"
    assert report["scores"] == score(report["upload"], "data")
    assert {"rnk_fr_char", "rnk_fr_sgns"} < set(report["scores"])


def test_a_broken_test_file_stops_the_run_before_it_trains(codwoe, ksaa):
    write(ksaa / "ar.test.json", '[{"id": "ar.1", "gloss": "a"}, ')
    outcome = codwoe("run", "transformer", "--task", ksaa, "--track", "rd", "--out", "r")
    assert "ar.test.json: line 1" in outcome.err
    assert not Path("r").exists()


def test_a_team_folder_is_a_system(codwoe, toy_task):
    write("ours/recipe.toml", '\ufeffsystem = "transformer"\r\nheads = 2\r\ndropout = 0\r\n')
    assert codwoe("run", "ours", "--task", toy_task, "--target", "SGNS", *TINY).status == 0
    model = read("runs/toy/ours/model/model.json")
    assert (model["settings"]["heads"], model["dimensions"]) == (2, {"sgns": 16})


def test_revdict_takes_the_ksaa_flags(codwoe, ksaa):
    line = "--train_file ksaa/ar.train.json --dev_file ksaa/ar.dev.json --max_len 256 --device cpu"
    assert codwoe("revdict", "--do_train", *line.split(), "--save_dir", "m", *TINY).status == 0
    line = "--do_pred --do_eval --test_file ksaa/ar.test.json --dev_file ksaa/ar.dev.json"
    outcome = codwoe("revdict", *line.split(), "--save_dir", "m", "--pred_file", "p.json")
    assert check_format("m/p.json", "ksaa/ar.test.json").files[0].dimensions == {"electra": 10}
    assert "signature" in outcome.out

    rows = [row | {"gloss": f"{row['gloss']} new"} for row in read("ksaa/ar.train.json")]
    line = f"--do_train --train_file {write('more.json', rows)} --resume_train m --save_dir n "
    line += "--do_pred --test_file ksaa/ar.test.json --pred_file p.json"
    assert codwoe("revdict", *line.split(), *TINY, "--set", "learning_rate=1e-12").status == 0
    assert "new" in read("n/electra/vocabulary.json")["words"]
    assert score("n/p.json", "m/p.json")["MSE_ar_electra"] < 1e-9  # it began with m's weights


def test_revdict_takes_the_codwoe_flags_and_needs_no_dev(codwoe, codwoe_files):
    line = "--do_train --do_pred --train_file data/train-data/en.train.json --target_arch char "
    line += "--test_file data/en.test.revdict.json --summary_logdir logs"
    assert codwoe("revdict", *line.split(), *TINY).status == 0
    assert score("revdict-baseline-preds.json", "data")["rnk_en_char"] < 0.25
    assert codwoe("revdict", "--do_pred").status == 2
