import csv
import html
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from codwoe_kit import score
from codwoe_kit.leaderboard.score_tables import read_scores
from tests.support import NAMES, SHARED, TINY, items, read, write, write_teams

ON_BOARDS = ["rnk", "rnk_centred", "MSE", "cos", "precision_at_1", "precision_at_10"]


@pytest.fixture
def board(codwoe):
    def call(*args):
        outcome = codwoe("leaderboard", *args, "--out", "out", "--json")
        assert outcome.status == 0, outcome.err
        assert json.loads(outcome.out) == read("out/leaderboard.json")
        return json.loads(outcome.out)

    return call


@pytest.fixture
def teams():
    write_teams()
    return "teams", "--gold", "gold.json"


def rows_of(board, target, language="ar"):
    (table,) = (t for t in board["tables"] if (t["language"], t["target"]) == (language, target))
    return {row["team"]: row for row in table["rows"]}


def places(board, target, language="ar"):
    return {team: row["place"] for team, row in rows_of(board, target, language).items()}


def test_the_ksaa_rule(board, teams):
    result = board(*teams)
    expected = {
        "first": 1,
        "twin": 2,
        "twin2": 2,
        NAMES[0]: 4,
        NAMES[1]: 5,
        NAMES[2]: 6,
        "cheat": 7,
    }
    assert list(places(result, "sgns").items()) == [*expected.items(), ("mean vector", None)]
    rows, scores = (
        rows_of(result, "sgns"),
        score("teams/first/run10.json", "gold.json", metrics=ON_BOARDS),
    )
    assert rows["first"]["upload"] == "run10.json"
    assert rows["first"]["scores"] == scores.results[1].means
    assert result["signature"] == scores.signature
    overall = rows_of(result, "")
    assert (overall["twin"]["target"], overall["twin2"]["target"]) == ("electra", "sgns")
    assert overall["twin"]["place"] < overall["twin2"]["place"]
    assert rows_of(board(*teams, "--pick", "best"), "sgns")["first"]["upload"] == "run2.json"


def test_statistics_the_reference_and_its_mark(board, teams):
    rows = rows_of(board(*teams), "sgns")
    for row in rows.values():
        assert all(low <= row["scores"][m] <= high for m, (low, high) in row["intervals"].items())
        assert set(row["intervals"]) == set(row["scores"])
    assert rows["first"]["groups"] == ["a"]
    assert rows["twin"]["groups"] == rows["twin2"]["groups"] == ["b"]
    assert rows["mean vector"]["scores"]["rnk"] == pytest.approx(301 / 600)
    assert {
        team: row["worse_than_mean"] for team, row in rows.items() if row["worse_than_mean"]
    } == {"cheat": ["MSE", "cos"]}


def test_refusals_are_listed_and_nothing_private_is_published(board, teams, tmp_path):
    Path("teams/cheat/link.json").symlink_to("../../gold.json")
    write("teams/stray.json", "[]")
    write("teams/cheat/system.py", "open('ran', 'w')")
    result = board(tmp_path / "teams", "--gold", tmp_path / "gold.json", "--title", "T")
    assert [(each["team"], each["upload"], each["reason"][:35]) for each in result["refused"]] == [
        ("cheat", "link.json", "is not a file in the team's folder,"),
        ("twin2", "z.json", "z.json: ids are missing (1 item: ar"),
    ]
    stray = {"team": "", "upload": "stray.json", "reason": "is in no team's folder"}
    assert stray in result["passed_over"]
    published = {path.suffix: path.read_text("utf-8") for path in Path("out").glob("[!.]*")}
    assert set(published) == {".html", ".json", ".csv", ".md", ".tex"}
    for text in published.values():
        assert "ids are missing" in text
        for secret in ("SECRETWORD", str(tmp_path), str(read("gold.json")[0]["sgns"][0])[:8]):
            assert secret not in text
    assert not Path("ran").exists()


def test_names_stay_text_in_csv_and_markdown(board, teams):
    board(*teams)
    with Path("out/leaderboard.csv").open(encoding="utf-8-sig") as stream:
        rows = {row["team"]: row for row in csv.DictReader(stream) if row["target"] == "sgns"}
    assert {NAMES[0], "'" + NAMES[1], NAMES[2]} < set(rows)
    assert float(rows["cheat"]["cos"]) == pytest.approx(-1)
    page = MarkdownIt().enable("table").render(Path("out/leaderboard.md").read_text("utf-8"))
    cells = re.findall(r"<td[^>]*>([^<]*)</td>", page)
    assert set(NAMES) < set(map(html.unescape, cells))


def test_the_latex_compiles_with_its_names_as_text(board, teams):
    shutil.rmtree(Path("teams", NAMES[0]))  # pdfLaTeX has no Arabic
    board(*teams)
    assert r"\$5 \& \#1 \{\textbackslash{}x\}" in Path("out/leaderboard.tex").read_text()
    if not shutil.which("pdflatex"):
        pytest.skip("no pdflatex to compile it with")
    body = r"\usepackage{booktabs}\begin{document}\input{out/leaderboard}\end{document}"
    paper = write("paper.tex", r"\documentclass{article}" + body)
    subprocess.run(["pdflatex", "-halt-on-error", "-no-shell-escape", paper], check=True, input=b"")


def test_large_uploads_get_the_same_scores_from_workers(board):
    write("gold.json", items(900, sgns=700))
    paths = [write(f"teams/t{n}/a.json", items(900 - n // 3, seed=n, sgns=700)) for n in range(4)]
    result = board("teams", "--gold", "gold.json")
    for n, path in enumerate(paths[:3]):
        expected = score(path, "gold.json", metrics=ON_BOARDS).results[0].means
        assert rows_of(result, "sgns")[f"t{n}"]["scores"] == pytest.approx(expected, abs=1e-12)
    assert [each["team"] for each in result["refused"]] == ["t3"]


def test_it_works_straight_after_a_run(codwoe, toy_task):
    codwoe("run", "transformer", "--task", toy_task, "--team", "baseline", *TINY)
    outcome = codwoe("leaderboard", "submissions", "--gold", toy_task)
    assert re.search(r"1 +baseline +0\.", outcome.out)
    assert Path("runs/toy/leaderboard/leaderboard.html").exists()
    wrong = codwoe("leaderboard", "submissions", "--gold", toy_task, "--task", "x")
    assert "--task can be toy" in wrong.err
    write("submissions/other/a.json", "[]")
    outcome = codwoe("leaderboard", "submissions", "--gold", toy_task)
    assert re.search(r"1 +baseline +0\..*other/a.json: a.json: holds no", outcome.out, re.DOTALL)


def test_the_codwoe_rule_by_hand(board):
    text = "team,EN MSE,EN cos,EN rank\na,1,.1,.4\na,3,.5,.3\nb,2,.5,.2\nc,,,.1\n"
    rows = rows_of(
        board(write("s.csv", text), "--rule", "codwoe", "--target", "sgns"), "sgns", "en"
    )
    assert [(team, row["place"], row["places"]) for team, row in rows.items()] == [
        ("a", 1, {"rnk": 3, "MSE": 1, "cos": 2}),
        ("b", 1, {"rnk": 2, "MSE": 2, "cos": 2}),
        ("c", None, {"rnk": 1}),
    ]


def test_the_codwoe_rule_on_uploads(board, teams):
    assert rows_of(board(*teams, "--rule", "codwoe"), "sgns")["first"]["mean_place"] == 1


def test_ties_go_to_mse_then_cosine_and_missing_scores_come_last(board):
    lines = ["e,,0,1", "d,.2,,1", "c,.2,.5,.1", "b,.2,.5,.2", "a,.2,.4,0", "f,.2000001,0,1"]
    result = board(write("s.csv", "\n".join(["team,rank,mse,cosine", *lines])))
    assert places(result, "", "") == {"a": 1, "b": 2, "c": 3, "d": 4, "f": 5, "e": None}


@pytest.mark.parametrize(
    "text",
    [
        "Team,rnk_ar_sgns,MSE_ar_sgns\nx,0.1,1\ny,0.2,1\nx,0.25,1.5\n",
        "Results\n\nUSER;AR sgns Rank;AR sgns MSE\ny;0,2;1\n;;\nx;25%;1,5\n",
        "Username,fact_sheet_answers,T(7)-best rank,T(7)-rank (ar sgns),T(7)-MSE (ar sgns)\n"
        "y-31,,0.2,0.2,1\nx-40,,0.25,0.25,1.5\n",
        "user,Date,lang,target,rank,mse\nx,2027-01-09,ar,sgns,0.25 (2),1.5 (2)\n"
        "x,2027-01-02,ar,sgns,.1,1\ny,2027-01-03,AR,SGNS,.2,1\n",
    ],
)
def test_tables_of_scores_as_they_are_exported(board, text):
    result = board(write("s.csv", text))
    assert [(team, row["scores"]) for team, row in rows_of(result, "sgns").items()] == [
        ("y", {"rnk": 0.2, "MSE": 1}),
        ("x", {"rnk": 0.25, "MSE": 1.5}),
    ]
    assert len(result["tables"]) == 1


def test_an_impossible_score_wins_nothing(board):
    result = board(write("s.csv", "team,rank,mse\na,0.0,1\nb,.3,nan\nc,good,1\nd,.4,1\n"))
    assert places(result, "", "") == {"d": 1}
    assert [each["team"] for each in result["refused"]] == ["a", "b", "c"]


PAPER = {  # KSAA-RD, tables 3 and 4: test cosine, MSE, rank and printed place
    "rd": """Baseline sgns 40.58 4.49 36.28 4; Baseline electra 50.79 23.04 31.87 4;
        Rosetta sgns 60.50 3.00 25.40 1; Rosetta electra 64.50 15.20 24.20 1;
        Qamosy sgns 39.40 6.50 30.80 3; Qamosy electra 51.90 23.60 28.10 2;
        Abed sgns 53.80 3.10 29.10 2; Abed electra 62.50 15.70 28.50 3;
        UWB sgns 37.50 5.17 43.80 5""",
    "clrd": """Baseline sgns 25.21 4.85 49.95 4; Baseline electra 51.66 23.81 40.72 3;
        Rosetta sgns 40.00 5.30 32.00 1; Rosetta electra 65.90 17.00 12.70 1;
        Abed sgns 27.00 5.00 45.20 2; Abed electra 56.50 20.60 28.10 2;
        UWB sgns 21.70 4.63 48.87 3""",
}


@pytest.mark.parametrize(
    ("track", "overall"),
    [("rd", "Rosetta Qamosy Abed Baseline UWB"), ("clrd", "Rosetta Abed Baseline UWB")],
)
def test_the_ksaa_papers_places(board, track, overall):
    rows = [row.split() for row in PAPER[track].split(";")]
    text = "\n".join(["team,target,cos,mse,rank", *(",".join(row[:5]) for row in rows)])
    result = board(write("s.csv", text))
    assert [places(result, row[1], "")[row[0]] for row in rows] == [int(row[5]) for row in rows]
    assert list(places(result, "", "")) == overall.split()


@pytest.mark.parametrize("target", ["sgns", "electra", "char"])
def test_codwoes_published_rankings(board, target):
    folder = SHARED / "data/codwoe_rankings"
    if not folder.exists():
        pytest.skip("CODWOE's results are not beside this checkout")
    scores = folder / f"submission_scores/res_revdict-{target}.csv"
    result = board(scores, "--rule", "codwoe", "--target", target)
    assert not result["refused"]

    def published(name):
        with (folder / name).open(encoding="utf-8") as stream:
            return [row for row in csv.DictReader(stream) if row["user"]]

    titles = {"MSE": "MSE", "cos": "cos", "rnk": "rank"}
    submissions = published(f"submission_ranks/results_revdict-{target}-rankings.csv")
    finals = published(f"final_rankings/revdict-{target}_rankings-per-users.csv")
    differences = []
    for language in (table["language"] for table in result["tables"]):
        columns = {metric: f"{language.upper()} {title}" for metric, title in titles.items()}
        assert sorted(
            (each["team"], [each["places"][metric] for metric in columns])
            for each in result["uploads"]
            if each["language"] == language
        ) == sorted(
            (row["user"], [float(row[column]) for column in columns.values()])
            for row in submissions
            if row[columns["rnk"]]
        )
        ours = rows_of(result, target, language)
        for row in finals:
            mine = ours.get(row["user"], {"places": {}})
            cells = {column: mine["places"].get(metric) for metric, column in columns.items()}
            cells[f"Avg {language.upper()}"] = mine.get("mean_place")
            cells[f"Rank {language.upper()}"] = mine.get("place")
            differences += [
                (row["user"], column, value, row[column])
                for column, value in cells.items()
                if float(row[column] or 0) != pytest.approx(value or 0)
            ]
    assert differences == []


def test_dates_with_slashes_order_a_teams_uploads():
    table = write("s.csv", "team,date,rnk_ar_sgns\na,2027/02/01 09:00,0.2\na,2027-01-30,0.3\n")
    assert [entry.scores["rnk"] for entry in read_scores(table).entries] == [0.3, 0.2]
