"""BLEU, MoverScore and gloss rank, against NLTK, published values and slow versions."""

import math
import re
from collections import Counter
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.tokenize import NLTKWordTokenizer
from nltk.translate.bleu_score import SmoothingFunction, sentence_bleu

from codwoe_kit import score
from codwoe_kit.scoring.text.bleu import BleuIndex
from codwoe_kit.scoring.text.gloss_rank import GlossRanker
from codwoe_kit.scoring.text.tokens import tokenise
from codwoe_kit.tracks.definitions import MODEL, MODEL_VARIABLE
from tests.support import SHARED, read

ANIMAL = "A small domestic animal ."
CHECKED = {
    "A small animal .": (0.171418, 0.66867),
    "a small animal": (0.054287, 0.42107),
    ", or .": (0.045650, -0.00295),
    "": (0, -0.06542),
}
"""The official scorer's sense BLEU and MoverScore against ANIMAL."""

few_words = st.lists(st.sampled_from(["a", "b", "cd", "of", "the"]), max_size=9)


def per_item(predictions, glosses, words=None, **options):
    ids = [f"en.defmod.{n}" for n in range(len(glosses))]
    lemmas = words or [(name, "n") for name in ids]
    rows = zip(ids, glosses, lemmas, strict=True)
    gold = [{"id": i, "gloss": g, "word": word, "pos": pos} for i, g, (word, pos) in rows]
    return score(predictions, gold, **options).results[0].per_item


def nltk_bleu(prediction, gold):
    return sentence_bleu([prediction], gold, smoothing_function=SmoothingFunction().method4)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("A dog. It barks.", "A dog . It barks ."),
        ('He said "stop." Then (later) he left!', "He said `` stop . '' Then ( later ) he left !"),
        (
            "Mr. J. Smith of the U.S. navy, etc. and so",
            "Mr. J. Smith of the U.S. navy , etc . and so",
        ),
        ("Made in the U.S. The rest isn't", "Made in the U.S . The rest is n't"),
        ("No. 5. is 3,000.50 or 2. Then", "No . 5. is 3,000.50 or 2 . Then"),
        ("Plan B. A fallback... Maybe", "Plan B . A fallback ... Maybe"),
        ("the dogs' 'tis cannot gonna", "the dogs ' 't is can not gon na"),
        ("'quoted' a—b «c»", "'quoted ' a—b « c »"),
        ("حيوان أليف، صغير. ينبح؟", "حيوان أليف، صغير . ينبح؟"),
    ],
)
def test_tokens_are_those_of_nltk_3_6_7_with_punkt(text, tokens):
    assert tokenise(text) == tokens.split()


@settings(max_examples=600)
@given(
    st.lists(st.sampled_from([*',;:"()[]-`«»“”*&<3   ', "it's", "don't", "cannot", "dog", "كلب"])),
    st.sampled_from(["", ".", " .", "...", '."', "?", ".) "]),
)
def test_one_sentence_is_split_as_by_the_installed_nltk(parts, end):
    text = "".join(parts) + end
    assert tokenise(text) == NLTKWordTokenizer().tokenize(text.rstrip())


@given(st.lists(st.tuples(few_words, few_words, st.sampled_from("xy"), st.sampled_from("nv"))))
def test_both_bleus_are_nltks(rows):
    rows = [*rows, (["a"], ["a"], "z", "n")]
    predictions, glosses = ([" ".join(row[n]) for row in rows] for n in (0, 1))
    found = per_item(predictions, glosses, [row[2:] for row in rows])
    for n, (ours, gold, *lemma) in enumerate(rows):
        best = max(nltk_bleu(ours, row[1]) for row in rows if list(row[2:]) == lemma)
        assert found["BLEU_sense"][n] == pytest.approx(nltk_bleu(ours, gold), abs=1e-12)
        assert found["BLEU_lemma"][n] == pytest.approx(best, abs=1e-12)
    against_all = BleuIndex([row[1] for row in rows])(rows[0][0])
    assert against_all == pytest.approx([nltk_bleu(rows[0][0], row[1]) for row in rows], abs=1e-12)


def test_the_checked_bleus():
    found = per_item(list(CHECKED), [ANIMAL] * 4)["BLEU_sense"]
    assert found == pytest.approx([bleu for bleu, _ in CHECKED.values()], abs=1e-6)


@pytest.mark.skipif(not SHARED.exists(), reason="needs CODWOE's trial data")
@pytest.mark.parametrize(
    ("language", "bleu"),
    {"en": 0.97914, "es": 0.98161, "fr": 0.98974, "it": 0.93738, "ru": 0.95790}.items(),
)
def test_the_trial_gold_against_itself(language, bleu):
    gold = SHARED / f"data/codwoe_trial/{language}.trial.complete.json"
    scores = score([row["gloss"] for row in read(gold)], gold)
    assert scores[f"BLEU_sense_{language}"] == pytest.approx(bleu, abs=1e-5)
    assert scores[f"gloss_rank_{language}"] < 0.006


def slow_ranks(predictions, glosses):
    def pieces(text):
        words = (f" {word} " for word in re.findall("[a-z]+", text.lower()))
        return {word[at : at + 3] for word in words for at in range(len(word) - 2)}

    gold = list(map(pieces, glosses))
    counts = Counter(piece for each in gold for piece in each)
    weight = {k: math.ceil(16 * math.log((1 + len(gold)) / n) ** 2) for k, n in counts.items()}
    ranks = []
    for row, ours in enumerate(map(pieces, predictions)):
        like = [
            sum(map(weight.get, ours & each)) / (sum(map(weight.get, each)) or 1) ** 0.5
            for each in gold
        ]
        ranks.append(fmean(each >= like[row] - 1e-9 for each in like))
    return ranks


@pytest.mark.parametrize("count", [1, 7, 300])
def test_gloss_rank_is_the_share_at_least_as_like(count, monkeypatch):
    monkeypatch.setattr("codwoe_kit.scoring.text.gloss_rank._BLOCK_CELLS", 2000)
    random = np.random.default_rng(count)
    letters = list("aaaeeeBbcdfghk   .\n")
    texts = ["".join(random.choice(letters, random.integers(30))) for _ in range(2 * count)]
    predictions, glosses = texts[:count], texts[count:]
    found = GlossRanker(glosses)(predictions)
    assert found == pytest.approx(slow_ranks(predictions, glosses), abs=1e-9)


@given(st.lists(st.text(max_size=12), min_size=1, max_size=40), st.text(max_size=30))
def test_no_constant_beats_chance_on_gloss_rank(glosses, constant):
    assert GlossRanker(glosses)([constant] * len(glosses)).mean() > 0.5


def test_gloss_rank_sees_through_case_marks_and_prefixes():
    glosses = ["حيوان أليف", "آلة للكتابة", "Une École", "a red fruit"]
    found = GlossRanker(glosses)(["والحَيَوان", "كتابه", "E\u0301COLES", "\ud800 FRUITS!"])
    assert found.tolist() == [0.25] * 4


def test_moverscore_is_the_least_cost_of_transport(monkeypatch, tiny_mover_model):
    import torch
    from scipy.optimize import linprog
    from transformers import AutoModel, AutoTokenizer

    monkeypatch.setenv(MODEL_VARIABLE, str(tiny_mover_model))
    tokenizer = AutoTokenizer.from_pretrained(tiny_mover_model)
    model = AutoModel.from_pretrained(tiny_mover_model)

    def units(pieces):
        pieces = ["[CLS]", *pieces.split(), "[SEP]"]
        states = model(torch.tensor([tokenizer.convert_tokens_to_ids(pieces)]))[0][0].detach()
        kept = [piece not in ("##s", ".") for piece in pieces]
        return torch.nn.functional.normalize(states[kept].double())

    def expected(ours, gold):
        costs = torch.cdist(units(ours), units(gold)).numpy()
        rows, columns = costs.shape
        sums = [np.kron(np.eye(rows), np.ones(columns)), np.kron(np.ones(rows), np.eye(columns))]
        masses = [1 / rows] * rows + [1 / columns] * columns
        return 1 - linprog(costs.ravel(), A_eq=np.vstack(sums), b_eq=masses).fun

    pieces = {"Ŵ1s w2.": "w1 ##s w2 .", "": "", "w3 " * 600: "w3 " * 510, "w4\ud800 w5": "w4 w5"}
    found = per_item(list(pieces), ["w2 w7s ."] * 4)["MoverScore"]
    assert found == pytest.approx([expected(p, "w2 w7 ##s .") for p in pieces.values()], abs=1e-4)


def test_the_checked_moverscores(monkeypatch):
    from huggingface_hub import try_to_load_from_cache

    if not isinstance(weights := try_to_load_from_cache(MODEL, "model.safetensors"), str):
        pytest.skip("MoverScore's model has not been downloaded")
    monkeypatch.setenv(MODEL_VARIABLE, str(Path(weights).parent))
    found = per_item(list(CHECKED), [ANIMAL] * 4)["MoverScore"]
    assert found == pytest.approx([mover for _, mover in CHECKED.values()], abs=1e-5)
