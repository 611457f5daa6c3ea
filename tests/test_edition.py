"""Follows docs/organising.md, command by command, from two dictionaries to the compiled tables."""

import csv
import gzip
import json
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest
import yaml

from codwoe_kit import score
from tests.support import ROOT, TINY, read, write, write_zip
from tests.test_download import name
from tests.test_hosting import run_on_platform

TASKS = {"ar-rd": "tasks/arabic", "ar-clrd": "tasks/cross"}
TEAMS = ["فريق_المعجم", "R&D_100%", "a_very_long_name_of_a_team_at_some_university_lab"]
TEAMS += [f"team{n}" for n in range(20)]


def commands_of(page):
    text = (ROOT / "docs" / page).read_text("utf-8").replace("\\\n", "")
    return [shlex.split(line) for line in re.findall(r"^\$ (.*)", text, re.MULTILINE)]


def write_sources():
    """Both dictionaries define the same 400 words, so two plain builds would leak."""
    random, letters = np.random.default_rng(0), list("بجدرزسشصطعفقلمن")
    words = sorted({"".join(random.choice(letters, 6)) for _ in range(500)})
    vectors = random.normal(size=(len(words), 8)).astype("<f4")
    rows = (f"{word} ".encode() + row.tobytes() for word, row in zip(words, vectors, strict=True))
    write("vectors.bin", f"{len(words)} 8\n".encode() + b"".join(rows))
    synsets, senses = (
        ["synset\tpos\tarabic_lemmas\tenglish_lemmas\tenglish_gloss"],
        ["word,gloss,pos"],
    )
    for n, word in enumerate(words[:400]):
        gloss = " ".join(f"g{k}" for k in random.integers(60, size=4))
        synsets.append(f'{n}\t{"nva"[n % 3]}\t{word}|{words[n - 1]}\te{n}|f{n}\t{gloss}; "an e{n}"')
        senses.append(f"{word},{' '.join(random.choice(words[400:], 4))},{('Noun', 'v.')[n % 2]}")
    write("synsets.tsv.gz", gzip.compress("\n".join(synsets).encode()))
    write("words.csv", "\n".join(senses))


def take_part(codwoe):
    """As a team does with the starting kit. Returns its uploads for dev and for test."""
    zipfile.ZipFile("bundle.zip").extractall("bundle")
    for archive in [*Path("bundle/practice").glob("[ps]*.zip"), "bundle.test-inputs.zip"]:
        zipfile.ZipFile(archive).extractall("kit")
    readme, uploads, printed = Path("kit/README.md").read_text("utf-8"), [], ""
    for line in re.findall(r"^    python3 (.*)", readme, re.MULTILINE):
        command = [sys.executable, *line.split()]
        printed += subprocess.run(
            command, cwd="kit", check=True, capture_output=True
        ).stdout.decode()
        uploads.append(Path("kit/upload.zip").read_bytes())
    for part in TASKS:
        rank = re.search(rf"rnk_{part}_sgns: (.*)", printed)[1]
        assert re.search(rf"sample upload +\| {part} .* {rank} ", readme)
        baseline = score(f"runs/{TASKS[part][6:]}/transformer/dev.predictions.json", f"kit/{part}")
        assert re.search(rf"transformer +\| {part} .* {baseline['rnk_ar_sgns']:.6f} ", readme)
    for_test = Path("kit/upload.zip").read_bytes()
    with chdir("kit"):
        for line in re.findall(r"^    codwoe (.*)", readme, re.MULTILINE):
            outcome = codwoe(*line.split(), *(TINY if line.startswith("run") else ()))
            assert outcome.status == 0, outcome.err
    return uploads[0], for_test


def play_the_competition(codwoe):
    """The teams in TEAMS answer with ever more noise."""
    for_dev, for_test = take_part(codwoe)
    files = {name(1, "kit", 7): for_dev, name(2, "kit", 8): for_test}
    files[name(3, "baseline", 8)] = Path("upload.zip").read_bytes()
    random = np.random.default_rng(0)
    for number, team in enumerate(TEAMS):
        answers = {
            f"{part}.json": [
                {"id": row["id"], "sgns": list(row["sgns"] + random.normal(0, number * 2, 8))}
                for row in read(f"{task}/test.gold.json")
            ]
            for part, task in TASKS.items()
        }
        files[name(10 + number, team, 8)] = write_zip("team.zip", answers).read_bytes()
    with zipfile.ZipFile("bulk_submissions.zip", "w") as download:
        for file, content in files.items():
            download.writestr(file, content)


def records(path):
    with Path(path).open(encoding="utf-8-sig") as stream:
        return list(csv.DictReader(stream))


def test_the_organisers_page_leads_from_dictionaries_to_compiled_tables(codwoe):
    write_sources()
    *steps, change_folder, compile_tables = commands_of("organising.md")
    printed = ""
    for _, *words in steps:
        if words[0] == "leaderboard":
            play_the_competition(codwoe)
        outcome = codwoe(*words, *(TINY if words[0] == "run" else ()))
        assert outcome.status == 0, outcome.err
        printed += outcome.out
    assert "no headword, gloss or vector of a dev or test is given away" in printed

    forgetful = codwoe("leaderboard", "bulk_submissions.zip", "--gold", "tasks/cross", "--phase", 8)
    assert "Give --gold once for each subtask" in forgetful.err

    public = {
        tuple(row["sgns"])
        for split in ("train", "dev")
        for path in Path("kit").glob(f"*/{split}.json")
        for row in read(path)
    }
    gold = {part: read(f"{task}/test.gold.json") for part, task in TASKS.items()}
    secret = {tuple(row["sgns"]) for rows in gold.values() for row in rows}
    assert (len(public | secret), public & secret) == (400, set())

    competition = yaml.safe_load(Path("bundle/competition.yaml").read_bytes())
    assert run_on_platform(competition["tasks"][1], "upload.zip").returncode == 0
    board, results = read("results/leaderboard.json"), records("paper/results.csv")
    assert (board["refused"], {table["language"] for table in board["tables"]}) == ([], {*TASKS})
    for table in board["tables"]:
        part = table["language"]
        ranks = {row["team"]: row["scores"]["rnk"] for row in table["rows"]}
        assert next(iter(ranks)) == TEAMS[0]
        assert ranks["baseline"] == pytest.approx(read("output/scores.json")[f"rnk_{part}_sgns"])
        assert {r["team"]: float(r["rank"]) for r in results if r["subtask"] == part} == ranks

        by_pos = {r["team"]: r for r in records("paper/results-by-pos.csv") if r["subtask"] == part}
        alone = json.loads(
            codwoe(
                "score",
                f"runs/{TASKS[part][6:]}/transformer/submission.zip",
                "--gold",
                TASKS[part],
                "--by",
                "pos",
                "--json",
            ).out
        )
        for tag, own in alone["by"]["pos"].items():
            pos = {"n": "noun", "v": "verb", "a": "adjective"}[tag[0].lower()]
            low, rank, high = (
                float(by_pos["baseline"][pos + end]) for end in (" low", "", " high")
            )
            assert low < rank < high
            assert rank == pytest.approx(own["scores"]["rnk_ar_sgns"])
            assert int(by_pos["(items)"][pos]) == sum(row["pos"] == tag for row in gold[part])
    assert int(records("paper/data.csv")[0]["cross test"]) == len(gold["ar-clrd"])
    assert TEAMS[0].replace("_", "\\_") in Path("paper/results-by-step.md").read_text("utf-8")

    if not shutil.which(compile_tables[0]):
        pytest.skip("no xelatex to compile the tables with")
    subprocess.run(compile_tables, cwd=change_folder[1], check=True, input=b"")
    log = Path("paper/preview.log").read_text("utf-8")
    assert not re.search("Overfull|Missing character|Float too large", log)
    text = subprocess.check_output(["pdftotext", "paper/preview.pdf", "-"]).decode()
    assert text.count("R&D_100%") == 6  # three tables of two subtasks
    assert ("continued" in text, "tab:results" in Path("paper/preview.aux").read_text()) == (1, 1)
