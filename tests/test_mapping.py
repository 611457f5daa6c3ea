"""The mapping aid, with real deep-translator against a server on loopback."""

from pathlib import Path

import pytest
import transformers

from codwoe_kit.building.mapping import COLUMNS
from codwoe_kit.files.spreadsheets import read_rows, write_rows
from codwoe_kit.translation import services
from tests.support import read, write

COUNT = 20
MAP = ["data", "map", "--english", "en.csv", "--dictionary", "ar.csv", "--vectors", "v.txt"]
BUILD = ["data", "build", "--lang", "ar", "--vectors", "v.txt", "--out", "t"]


@pytest.fixture(autouse=True)
def _dictionaries():
    """Word n translates to لفظn, whose nearest word is the lemma شبيهn."""
    numbers = range(COUNT)
    write(
        "en.csv", "word,gloss,pos\n" + "".join(f"e{n},=meaning m{n} of e{n},n\n" for n in numbers)
    )
    write("ar.csv", "id,word,gloss,pos\n" + "".join(f"a{n},شَبِيه{n},شرح{n},n\n" for n in numbers))
    write("t.csv", "text,translation\n" + "".join(f"E{n},لفظ{n}\n" for n in numbers[1:]))
    axes = [" ".join(str(int(n == axis)) for axis in numbers) for n in numbers]
    write("v.txt", "".join(f"لفظ{n} {axes[n]} 0\nشبيه{n} {axes[n]} 0.75\n" for n in numbers))


def sheet(path):
    return [row.cells for row in read_rows(Path(path), ["word"])]


@pytest.mark.parametrize("name", ["sheet.xlsx", "sheet.csv"])
def test_from_candidates_to_a_cross_lingual_task(codwoe, name):
    assert "(1 have none)" in codwoe(*MAP, "--translations", "t.csv", "--out", name).out
    rows = sheet(name)
    best = rows[1]
    assert (best["word"], best["id"], best["similarity"]) == ("e1", "a1", "0.800")
    assert best["gloss"] == "=meaning m1 of e1"
    assert "already exists" in codwoe(*MAP, "--translations", "t.csv", "--out", name).err

    build = [*BUILD, "--dictionary", name]
    assert "no row is chosen" in codwoe(*build).err
    marked = [row | {"chosen": " X" * (row["similarity"] == "0.800")} for row in rows]
    write_rows(Path(name), COLUMNS, [list(row.values()) for row in marked])
    assert "15 train, 2 dev, 2 test" in codwoe(*build).out
    item = read("t/test.gold.json")[0]
    n = int(item["word"][1:])
    assert item == {
        "id": item["id"],
        "arword": f"شَبِيه{n}",
        "argloss": f"شرح{n}",
        "arpos": "n",
        "enId": f"en.{n + 1}",
        "word": f"e{n}",
        "gloss": f"=meaning m{n} of",
        "pos": "n",
        "source_id": f"a{n}",
        "step": "word",
        "sgns": [*(int(axis == n) for axis in range(COUNT)), 0.75],
    }
    assert read("t/test.json")[0] == {"id": item["id"], "gloss": item["gloss"]}
    assert 'track = "clrd"' in Path("t/task.toml").read_text()


def test_a_mapped_table_keeps_an_arabic_word_in_one_split(codwoe):
    write(
        "m.json", [{"arword": f"لفظ{n // 2}", "word": f"e{n}", "gloss": f"m{n}"} for n in range(40)]
    )
    codwoe(*BUILD, "--dictionary", "m.json")
    train, test = ({row["arword"] for row in read(f"t/{s}.json")} for s in ("train", "test.gold"))
    assert (len(train), len(test), train & test) == (16, 2, set())


def test_an_interrupted_translation_resumes_and_asks_for_nothing_twice(codwoe, server, monkeypatch):
    monkeypatch.setattr(services, "SECONDS", 2)
    server.faults = {"e3": [429, 0], "e9": [500] * 3}
    outcome = codwoe(*MAP, *server.args, "--out", "s.csv")
    assert "failed 3 times on 'e9'" in outcome.err
    assert not Path("s.csv").exists()
    with Path("translations.jsonl").open("a") as cache:
        cache.write('{"translator": "libre:en-ar", "text": "e9", "transl')

    assert codwoe(*MAP, *server.args, "--out", "s.csv").status == 0
    assert codwoe(*MAP, *server.args, "--out", "again.csv").status == 0
    assert server.answered == [f"e{n}" for n in range(COUNT)]
    codwoe(*MAP, "--translations", "t.csv", "--out", "ready.csv")
    assert sheet("s.csv") == sheet("ready.csv")


def test_a_refused_key_is_not_shown_or_stored(codwoe, server):
    server.faults = {"e2": [403]}
    outcome = codwoe(*MAP, *server.args, "--out", "s.csv")
    assert "refused the key in LIBRE_API_KEY" in outcome.err
    assert "s3cret" not in outcome.err + outcome.out + Path("translations.jsonl").read_text()


def test_nothing_is_sent_unless_asked_for(codwoe):
    outcome = codwoe(*MAP, "--out", "s.csv")
    assert outcome.status == 2
    assert "one of the arguments --translations --translator --translation-model" in outcome.err


def test_a_local_model(codwoe):
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "لفظ7"]
    tokenizer = transformers.BertTokenizer(vocab={piece: n for n, piece in enumerate(pieces)})
    sizes = {"d_model": 8, "encoder_layers": 1, "decoder_layers": 1, "decoder_ffn_dim": 8}
    sizes |= {"encoder_attention_heads": 2, "decoder_attention_heads": 2, "encoder_ffn_dim": 8}
    config = transformers.BartConfig(vocab_size=6, pad_token_id=0, eos_token_id=3, **sizes)
    model = transformers.BartForConditionalGeneration(config)
    model.final_logits_bias[0] = model.final_logits_bias.new_tensor([0, 0, 0, 50, 0, 99])
    model.generation_config.no_repeat_ngram_size = 1  # so it says its favourite word, then stops
    model.save_pretrained("tiny"), tokenizer.save_pretrained("tiny")
    assert (
        codwoe(*MAP, "--translation-model", "tiny", "--neighbours", 1, "--out", "s.csv").status == 0
    )
    assert [(row["translation"], row["id"]) for row in sheet("s.csv")] == [("لفظ7", "a7")] * COUNT


def test_a_table_with_no_translation_is_refused(codwoe):
    empty = write("none.csv", "text,translation\ne1,\n")
    assert "holds no translations" in codwoe(*MAP, "--translations", empty, "--out", "s.csv").err
