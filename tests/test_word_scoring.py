import json
import re
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

from codwoe_kit import GoldError, InputError, load_vocabulary, score
from codwoe_kit.scoring import vocabulary as word_ranking
from codwoe_kit.scoring.vocabulary import rank_in_vocabulary
from tests.support import exact_places, only, read, write

WORDS = ["Ice cream", "كِتَابٌ", "<b>dog</b>", "rare"]
VECTORS = [[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [3.0, 4.0]]
GOLD = [
    {"id": f"en.{n}", "word": word, "pos": "nv"[n % 2], "sgns": vector}
    for n, (word, vector) in enumerate(zip(WORDS, VECTORS, strict=True))
]
FILLER = [f"x{n}" for n in range(50)]
LISTS = [["ice_cream"], ["a", "a", "كتاب"], [*FILLER, "<B>DOG</B>"], []]
VOCABULARY = "ice_cream 1 0\nكتاب 0 1\ntwin 0 2\n<b>dog</b> -1 0\nother 1 1\n"


def ranked(lists=LISTS):
    return [{"id": f"en.{n}", "words": words} for n, words in enumerate(lists)]


@pytest.mark.parametrize("keys", [("id", "word"), ("id", "word", "sgns")])
def test_ranked_words_count_from_zero_whatever_their_order_case_and_diacritics(keys):
    scores = score(write("up.json", ranked()[::-1]), write("gold.json", only(GOLD, *keys)))
    assert scores.results[0].per_item["median_rank"].tolist() == [0, 2, 50, 1000]
    assert dict(scores) == {
        "median_rank_en_words": 26,
        "acc_at_1_en_words": 0.25,
        "acc_at_10_en_words": 0.5,
        "acc_at_100_en_words": 0.75,
    }


def test_the_cross_lingual_track_is_answered_in_arabic():
    gold = [row | {"arword": row["word"], "word": "english"} for row in GOLD]
    assert score(ranked(), gold)["acc_at_100_en_words"] == 0.75


def test_vectors_are_ranked_among_a_whole_vocabulary(codwoe):
    guesses = [[2, 0.1], [0, 1], [1, 0.1], [0, 0]]
    upload = [row | {"sgns": guess} for row, guess in zip(ranked(), guesses, strict=True)]
    files = write("up.json", upload), "--gold", write("gold.json", GOLD)
    command = "score", *files, "--vocabulary", write("v.txt", VOCABULARY), "--common", 2
    outcome = codwoe(*command, "--json", "--by", "pos")
    report = json.loads(outcome.out)
    scores = report["scores"]
    assert "1 item ranked last" in outcome.err
    assert scores["median_rank_en_sgns"] == 2.5  # of 0, 1 for the tie, 4, and 5 for the absent
    assert (scores["acc_at_1_en_sgns"], scores["common_acc_at_1_en_sgns"]) == (0.25, 0.5)
    assert scores["common_median_rank_en_words"] == 1
    assert report["by"]["pos"]["v"]["scores"]["common_median_rank_en_sgns"] == 1
    distances = np.linalg.norm(np.subtract(guesses, VECTORS), axis=1)
    assert scores["L2_en_sgns"] == pytest.approx(distances.mean())
    assert re.search(r"commonest words:.*en +sgns +2 +0\.5 ", codwoe(*command).out, re.DOTALL)


def test_the_signature_covers_the_words_and_the_vocabulary():
    renamed = [row | {"word": "other"} for row in GOLD]
    assert score(GOLD, GOLD).signature == score(GOLD, renamed).signature
    assert score(ranked(), GOLD).signature != score(ranked(), renamed).signature
    files = write("a.txt", VOCABULARY), write("b.txt", VOCABULARY + "more 5 1\n")
    assert len({score(GOLD, GOLD, vocabulary=load_vocabulary(f)).signature for f in files}) == 2


@given(st.integers(0, 999))
def test_vocabulary_ranks_equal_exact_arithmetic_across_blocks(seed):
    random = np.random.default_rng(seed)
    predicted, matrix = random.integers(-2, 3, size=(2, 11, 3)).astype(float)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(word_ranking, "BLOCK", 4)
        patch.setattr(word_ranking, "_WORDS", 3)
        found = rank_in_vocabulary(predicted, np.arange(11), matrix)
    assert found.tolist() == (exact_places(predicted, matrix).sum(0) - 1).tolist()


def test_threads_share_out_a_vocabulary_without_changing_a_rank():
    matrix = np.random.default_rng(0).integers(-9, 10, (70_000, 4)).astype(float)
    ranks = []
    for threads in (1, 3):
        with threadpool_limits(threads):
            ranks.append(rank_in_vocabulary(matrix[-2000:], np.arange(2000), matrix).tolist())
    assert ranks[0] == ranks[1]


def test_a_large_vocabulary_takes_little_more_memory():
    matrix = np.random.default_rng(0).normal(size=(400_000, 8)).astype(np.float32)
    tracemalloc.start()
    ranks = rank_in_vocabulary(matrix[-300:], np.arange(399_700, 400_000), matrix)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert not ranks.any()
    assert peak < matrix.nbytes


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ("dog", "not a list of texts (1 item: en.3)"),
        (["dog", 7], "not a list of texts"),
        ([["dog", 0.9]], "not a list of texts"),
        (None, "is missing"),
        (["x"] * 1001, "longer than the limit of 1,000"),
    ],
)
def test_unsound_lists_are_refused_by_both_commands(codwoe, wrong, cause):
    write("up.json", ranked([*LISTS[:3], wrong]))
    assert cause in codwoe("check-format", "up.json").err
    assert cause in codwoe("score", "up.json", "--gold", write("gold.json", GOLD)).err


def test_another_use_of_the_key_does_not_spoil_an_upload_of_vectors():
    for value in ("three little words", 3, None):
        assert score([row | {"words": value} for row in GOLD], GOLD)["MSE_en_sgns"] == 0
    with pytest.raises(InputError, match="not a list of texts"):
        score(ranked(["dog, cat"] * 4), GOLD)


def test_each_side_must_hold_what_the_other_needs():
    unnamed = only(GOLD, "id", "sgns")
    with pytest.raises(InputError, match="the gold lacks a 'word'"):
        score(ranked(), unnamed)
    both = [row | each for row, each in zip(unnamed, ranked(), strict=True)]
    assert "the gold lacks a 'word'" in score(both, unnamed).notes[0]
    with pytest.raises(InputError, match=r"no ranked words \(keys found: id, sgns"):
        score(unnamed, only(GOLD, "id", "word"))
    with pytest.raises(GoldError, match="needs a 'word'"):
        score(unnamed, unnamed, vocabulary=load_vocabulary(write("v.txt", VOCABULARY)))
    with pytest.raises(InputError, match=r"3 numbers.*sgns has 2"):
        score(GOLD, GOLD, vocabulary=load_vocabulary(write("v.txt", "a 1 2 3")))


@pytest.mark.parametrize("rule", ["ksaa", "codwoe"])
def test_a_board_ranks_words_in_a_table_of_their_own(codwoe, rule):
    write("teams/both/a.json", [a | b for a, b in zip(GOLD, ranked(), strict=True)])
    write("teams/words/a.json", ranked([[word] for word in WORDS]))
    codwoe(
        "leaderboard", "teams", "--gold", write("gold.json", GOLD), "--out", "out", "--rule", rule
    )
    vectors, words = read("out/leaderboard.json")["tables"]
    assert [row["team"] for row in vectors["rows"]] == ["both", "mean vector"]
    assert [(row["place"], row["team"], row["scores"]["median_rank"]) for row in words["rows"]] == [
        (1, "words", 0),
        (2, "both", 26),
        (None, "commonest words", 1.5),
    ]


def test_an_absent_word_is_never_averaged_into_the_median():
    half = ranked([[WORDS[0]], [WORDS[1]], [], []])
    assert score(half, GOLD)["median_rank_en_words"] == 1000
    vocabulary = load_vocabulary(write("v.txt", "ice_cream 1 0\nكتاب 0 1\nother 1 1\n"))
    assert score(GOLD, GOLD, vocabulary=vocabulary)["median_rank_en_sgns"] == 3


def test_the_error_report_is_signed_as_the_scores_are(codwoe):
    given = write("up.json", GOLD), "--gold", write("gold.json", GOLD), "--json"
    vocabulary = write("v.txt", "ice_cream 1 0\nother 1 1\n")
    outcome = codwoe("score", *given, "--vocabulary", vocabulary, "--report", "errors.html")
    assert json.loads(outcome.out)["signature"] in Path("errors.html").read_text("utf-8")


def test_the_error_report_shows_the_worst_words_as_text(codwoe, browser):
    guesses = [[1, 0], [0, 2], [5, 8], [3, 2]]
    upload = [row | {"sgns": guess} for row, guess in zip(ranked(), guesses, strict=True)]
    command = "score", write("up.json", upload), "--gold", write("gold.json", GOLD), "--report"
    assert "is also an input" in codwoe(*command, "gold.json").err
    assert codwoe(*command, "errors.html").status == 0
    page = browser.new_page()
    page.goto(Path("errors.html").resolve().as_uri())
    vectors, words = page.locator("section").all()
    shown = vectors.locator("table").nth(1).locator("td:first-child").all_text_contents()
    ranks = dict(zip(*score("up.json", GOLD).to_pandas()[:4][["id", "rnk"]].T.values, strict=True))
    assert [ranks[name] for name in shown] == sorted(ranks.values(), reverse=True)
    assert "<b>dog</b>" in vectors.locator("td").all_text_contents()
    assert "up.json" in page.locator("header").text_content()
    assert sum(map(int, vectors.locator("rect title").all_text_contents())) == 3 * 4
    assert words.locator("rect title").all_text_contents() == ["1", "1", "1", "0", "1"]
    assert page.locator("b").count() == 0
