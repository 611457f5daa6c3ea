"""The definition-modelling track, from an upload to a board."""

import csv
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import yaml

from codwoe_kit import InputError, check_format, load_split, score, write_upload
from codwoe_kit.leaderboard.comparison import compare
from codwoe_kit.leaderboard.item_errors import error_table
from codwoe_kit.tracks.definitions import MODEL_VARIABLE
from tests.support import SHARED, only, read, write, write_codwoe_folder, write_zip
from tests.test_hosting import run_on_platform, unpacked

KEYS = {"BLEU_sense_en", "BLEU_lemma_en", "gloss_rank_en"}


@pytest.fixture
def gold():
    return read(write_codwoe_folder("data") / "en.test.defmod.complete.json")


@pytest.fixture
def with_mover(monkeypatch, tiny_mover_model):
    monkeypatch.setenv(MODEL_VARIABLE, str(tiny_mover_model))


def answers(gold, words=9):
    return [{"id": row["id"], "gloss": " ".join(row["gloss"].split()[:words])} for row in gold]


def both_tracks(language="en", words=9):
    rd, defmod = (read(f"data/{language}.test.{t}.complete.json") for t in ("revdict", "defmod"))
    return {
        f"{language}1.json": only(rd, "id", "sgns"),
        f"{language}2.json": answers(defmod, words),
    }


def test_one_zip_with_both_tracks_gets_the_official_keys(codwoe, gold, with_mover):
    upload = write_zip("up.zip", both_tracks(words=4))
    assert codwoe("check-format", upload, "--test", "data").status == 0
    assert codwoe("score", upload, "--reference_files_dir", "data").status == 0
    written = dict(line.split(": ") for line in Path("scores.txt").read_text().splitlines())
    assert written.keys() >= KEYS | {"MoverScore_en", "rnk_en_sgns", "MSE_en_sgns"}
    alone = {}
    for name, rows in both_tracks(words=4).items():
        alone |= score(write(name, rows), "data")
    assert {key: float(value) for key, value in written.items()} == pytest.approx(alone, abs=1e-9)
    assert codwoe("score", upload, "--reference_files_dir", "data").status == 0  # replaces its own


@pytest.mark.parametrize(
    ("gloss", "cause"),
    [
        (7, "is missing or not text"),
        (None, "is missing or not text"),
        (["a", "dog"], "is a list; join its tokens"),
        ("a " * 2001, "longer than the limit of 4,000 characters"),
    ],
)
def test_a_bad_gloss_is_refused_with_its_cause(codwoe, gold, gloss, cause):
    upload = write("up.json", [*answers(gold)[1:], {"id": gold[0]["id"], "gloss": gloss}])
    for command in (["check-format", upload], ["score", upload, "--gold", "data"]):
        outcome = codwoe(*command)
        assert (outcome.status, cause in outcome.err, "en.defmod.1" in outcome.err) == (1, 1, 1)


def test_other_bad_uploads(gold):
    with pytest.raises(InputError, match="two files predict 'gloss'"):
        check_format(write_zip("up.zip", {"a.json": answers(gold), "b.json": answers(gold)}))
    with pytest.raises(InputError, match="no glosses"):
        score("data/en.test.defmod.json", "data")
    with pytest.raises(InputError, match="no target vectors"):
        score("data/en.test.revdict.json", "data")
    with pytest.raises(InputError, match="ids are missing"):
        score(answers(gold)[1:], "data")


def test_an_empty_gloss_and_a_leftover_vector_are_legal(gold):
    scores = score([row | {"gloss": ""} for row in only(gold, "id", "sgns")], "data")
    assert dict(scores) == {"BLEU_sense_en": 0, "BLEU_lemma_en": 0, "gloss_rank_en": 1}


def test_the_output_says_why_a_metric_was_left_out(codwoe, gold, monkeypatch):
    upload = write("up.json", answers(gold))
    monkeypatch.setenv(MODEL_VARIABLE, "no/such/folder")
    outcome = codwoe("score", upload, "--gold", "data")
    assert "MoverScore was left out: the model 'no/such/folder' cannot be loaded" in outcome.out
    report = json.loads(codwoe("score", upload, "--gold", "data", "--json").out)
    assert (set(report["scores"]), list(report["left_out"])) == (KEYS, ["MoverScore"])
    assert codwoe("score", upload, "--gold", "data", "--metrics", "MoverScore").status == 1
    scores = score(upload, only(gold, "id", "gloss"))
    with pytest.raises(KeyError, match="L-BLEU was left out: the gold does not name"):
        scores["BLEU_lemma_en"]


def test_bleu_needs_neither_torch_nor_nltk(gold, monkeypatch):
    monkeypatch.delenv(MODEL_VARIABLE)
    hidden = "import sys; sys.modules.update(dict.fromkeys(['torch', 'nltk', 'ot']))"
    code = (
        f"{hidden}; from codwoe_kit.cli import main; main(['score', 'up.json', '--gold', 'data'])"
    )
    write("up.json", answers(gold))
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "S-BLEU" in done.stdout, done.stderr
    assert "MoverScore was left out: this needs the moverscore extra" in done.stdout
    assert "[moverscore]" in done.stdout


def test_the_shared_dev_file_scores_either_track(codwoe, gold):
    dev = load_split("data", "dev", track="defmod")
    assert score(dev.glosses, dev)["BLEU_sense_en"] == 1
    rows = read("data/en.dev.json")
    assert score(write("a.json", answers(rows)), "data/en.dev.json")["BLEU_sense_en"] == 1
    assert "BLEU_sense_en" not in score(only(rows, "id", "gloss", "sgns"), "data/en.dev.json")
    assert codwoe("check-format", "a.json").status == 0
    assert load_split("data", "test").ids[0] == "en.revdict.1"
    assert score(only(rows, "id", "sgns"), "data/en.dev.json")["MSE_en_sgns"] == 0


def test_a_copy_of_dev_with_ones_own_glosses_is_scored_as_definitions(gold):
    dev, rows = load_split("data", "dev", track="defmod"), read("data/en.dev.json")
    expected = score(["a kind"] * len(dev), dev)
    assert set(expected) == KEYS
    assert score(dev.to_pandas().assign(gloss="a kind"), dev) == expected
    assert score([row | {"gloss": "a kind"} for row in rows[::-1]], "data/en.dev.json") == expected
    marked = [{"id": r["id"].replace(".dev.", ".dev.defmod."), "gloss": "a kind"} for r in rows]
    assert score(marked, "data/en.dev.json") == expected
    predicted = [row | {"gloss": "cleaned", "sgns": [1] * 8} for row in rows]
    assert "rnk_en_sgns" in score(predicted, "data/en.dev.json")


def test_slips_between_the_tracks_are_named(gold):
    rd, defmod = both_tracks().values()
    for rows, cause in [
        (rd + defmod, "several tracks; use one file for each"),
        (read("data/en.test.revdict.json"), "glosses answer only items of the track defmod"),
        (
            answers(read("data/en.dev.json")),
            r"(?s)^(?!.*vectors).*dev predictions sent to the test",
        ),
    ]:
        with pytest.raises(InputError, match=cause):
            score(write("up.json", rows), "data")
    marked = [row | {"gloss": f"<seq> {row['gloss']} </seq>"} for row in defmod]
    assert "in 50 items, are scored as text" in check_format(marked).notes[0]


def test_from_python(gold):
    test, glosses = load_split("data", "test", track="defmod"), [row["gloss"] for row in gold]
    assert (list(test.vectors), test.texts) == (["sgns", "char"], {})
    for _ in range(2):  # the second replaces the first
        path = write_upload(glosses, test, "up.zip")
    assert score(path, "data") == score({"gloss": glosses}, "data/en.test.defmod.complete.json")
    with pytest.raises(InputError, match="already exists"):
        write_upload(glosses, test, "data/en.test.defmod.json")
    short = [text[:9] + " " * 300 for text in glosses]
    table = compare({"short": short, "whole": [str(path)]}, "data").to_pandas()
    assert table[table.system == "whole"].verdict.tolist() == ["better"] * 3
    worst = error_table([*answers(gold)[1:], {"id": gold[0]["id"], "gloss": "no"}], "data").iloc[0]
    assert (worst["id"], worst["best guesses"], worst["gloss"]) == (gold[0]["id"], "no", glosses[0])


def board_of(codwoe, *options):
    outcome = codwoe("leaderboard", "teams", "--gold", "data", "--out", "board", *options)
    assert outcome.status == 0, outcome.err
    return read("board/leaderboard.json"), outcome.out


def write_teams(gold):
    for team, words in (("whole", 9), ("half", 5), ("little", 1)):
        write(f"teams/{team}/a.json", answers(gold, words))


def test_a_board_has_the_codwoe_rule_and_the_best_constant(codwoe, gold, with_mover):
    write_teams(gold)
    (table,) = (board := board_of(codwoe, "--paper", "paper")[0])["tables"]
    *teams, constant = table["rows"]
    assert [(row["team"], row["mean_place"]) for row in teams] == [
        *(("whole", 1), ("half", 2), ("little", 3))
    ]
    assert (board["rule"], table["ranked_by"], table["left_out"]) == ("codwoe", "MoverScore", [])
    assert constant["note"].startswith("chosen on train; in en-defmod it answers")
    for path, quotes in {
        "board/leaderboard.md": 1,
        "board/leaderboard.tex": 0,
        "paper/results.tex": 0,
    }.items():
        assert Path(path).read_text("utf-8").count("it answers") == quotes
    assert constant["note"].endswith("for S-BLEU")
    assert constant["scores"]["gloss_rank"] > 0.5
    rivals = [score([text] * len(gold), gold) for text in ("a kind of .", "a", "of w7 .")]
    for key in ("MoverScore", "BLEU_sense"):
        assert constant["scores"][key] >= max(each[f"{key}_en"] for each in rivals)
    assert teams[-1]["worse_than_mean"] == ["MoverScore", "BLEU_sense", "BLEU_lemma"]
    (table,) = board_of(codwoe, "--rank-by", "gloss_rank")[0]["tables"]
    assert [list(row["places"]) for row in table["rows"][:3]] == [["gloss_rank"]] * 3


def test_a_constant_is_chosen_on_a_dev_that_is_large_enough(codwoe, gold):
    write_teams(gold)
    write("data/en.dev.json", [{"id": f"en.dev.{n}", "gloss": "of dev ."} for n in range(1000)])
    note = board_of(codwoe)[0]["tables"][0]["rows"][-1]["note"]
    assert note == "chosen on dev; in en-defmod it answers 'of dev .' for S-BLEU"


def test_a_constant_that_is_chosen_on_the_gold_is_not_shown(codwoe, gold):
    write_teams(gold)
    for split in ("train", "dev"):
        Path(f"data/en.{split}.json").unlink()
    board, text = board_of(codwoe)
    assert board["tables"][0]["rows"][-1]["note"].startswith("chosen on the gold")
    assert "kind of" not in text


def test_a_board_without_moverscore_says_so_and_is_ordered_without_it(codwoe, gold):
    write_teams(gold)
    board, text = board_of(codwoe)
    (table,) = board["tables"]
    assert [row["place"] for row in table["rows"]] == [1, 2, 3, None]
    assert table["left_out"] == ["MoverScore"]
    assert "mean of their best places on S-BLEU and L-BLEU" in text
    for suffix in ("html", "md", "tex"):
        page = Path(f"board/leaderboard.{suffix}").read_text("utf-8")
        assert "Without MoverScore, this is not the official order" in page
        assert MODEL_VARIABLE not in page  # a reason may name the organiser's paths
    again = codwoe("leaderboard", "board/leaderboard.csv", "--out", "again", "--json")
    assert [row["place"] for row in json.loads(again.out)["tables"][0]["rows"]] == [1, 2, 3]


@pytest.mark.skipif(not SHARED.exists(), reason="needs CODWOE's published rankings")
def test_the_published_averages(codwoe):
    folder = SHARED / "data/codwoe_rankings"
    board = json.loads(
        codwoe("leaderboard", folder / "submission_scores/res_defmod.csv", "--json").out
    )
    found = {
        (row["team"], table["language"]): row["mean_place"]
        for table in board["tables"]
        for row in table["rows"]
        if row["mean_place"]
    }
    with (folder / "final_rankings/defmod_rankings-per-users.csv").open() as stream:
        published = {
            (row["user"], key[4:].lower()): float(value)
            for row in csv.DictReader(stream)
            for key, value in row.items()
            if key.startswith("Avg ") and value
        }
    assert len(published) == 35
    assert found == pytest.approx(published)


def test_both_tracks_go_from_the_bundle_to_the_board(codwoe, with_mover):
    write_codwoe_folder("data", ("en", "fr"))
    write("mine.json", answers(read("data/en.dev.json"), 3))
    outcome = codwoe("bundle", "--task", "data", "--baseline", "mine.json", "--out", "b.zip")
    assert outcome.status == 0, outcome.err
    zipfile.ZipFile("b.zip").extractall("bundle")
    competition = yaml.safe_load(Path("bundle/competition.yaml").read_bytes())
    page = Path("bundle/pages/evaluation.md").read_text("utf-8")
    assert "computes S-BLEU, L-BLEU, gloss rank. It leaves out MoverScore" in page
    assert "| mine " in page
    between = json.loads(codwoe("data", "audit", "data", "--lang", "en", "--json").out)["between"]
    assert {each["other_split"] for each in between} == {"test"}

    for name in ("public_data", "starting_kit"):
        zipfile.ZipFile(f"bundle/practice/{name}.zip").extractall("kit")
    practice = run_on_platform(competition["tasks"][0], "kit/sample_upload.zip")
    assert practice.returncode == 0, practice.stderr
    columns = {
        c["key"] for c in competition["leaderboards"][0]["columns"] if "best" not in c["key"]
    }
    assert KEYS | {"rnk_fr_char"} < columns <= set(read("output/scores.json"))

    shutil.rmtree("input")
    zipfile.ZipFile("b.test-inputs.zip").extractall("kit")
    assert read("kit/en-defmod/test.json") == read("data/en.test.defmod.json")
    assert load_split("kit/en-defmod", "test").ids[0] == "en.defmod.1"
    upload = write_zip("up.zip", both_tracks(words=5) | both_tracks("fr"))
    assert run_on_platform(competition["tasks"][1], upload).returncode == 0
    here = {key: each for key, each in score(upload, "data").items() if "Mover" not in key}
    assert read("output/scores.json") == pytest.approx(here, abs=1e-12)

    Path("download").mkdir()
    upload.rename("download/1_amal_PhaseId2_2027-04-02_15-30_up.zip")
    write_zip("download/2_badr_PhaseId2_2027-04-02_15-31_up.zip", both_tracks())
    board = json.loads(
        codwoe("leaderboard", "download", "--gold", "data", "--out", "board", "--json").out
    )
    tables = {(t["language"], t["target"]): t for t in board["tables"]}
    assert {key: table["rule"] for key, table in tables.items()} == {
        **{(language, "sgns"): "ksaa" for language in ("en", "fr")},
        **{(f"{language}-defmod", "gloss"): "codwoe" for language in ("en", "fr")},
    }
    assert [row["team"] for row in tables["en-defmod", "gloss"]["rows"][:2]] == ["badr", "amal"]

    private = Path("bundle", competition["tasks"][1]["reference_data"])
    files = [path for top in ("bundle", "board", "output") for path in Path(top).rglob("*")]
    files.append(Path("b.test-inputs.zip"))
    shown = b"".join(unpacked(f.read_bytes()) for f in files if f.is_file() and f != private)
    for secret in (b"endefmod7y", b"defmod3x"):
        assert (secret in unpacked(private.read_bytes()), secret in shown) == (True, False)
