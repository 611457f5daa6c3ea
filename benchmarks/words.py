"""Trains the systems of the two papers that find the word, at sizes that 2 cores manage.

It resumes. Each result is kept beside its model.
"""

import argparse
import json
import random
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from benchmarks.lookup import HILL_SETS, hill_words
from benchmarks.measuring import CODWOE, output, print_table
from benchmarks.systems import WORDNET, call
from benchmarks.tasks import codwoe_data
from codwoe_kit.building.dictionaries import read_dictionary
from codwoe_kit.files.items.entries import Entries, read_entries
from codwoe_kit.files.items.writing import write_entries
from codwoe_kit.files.output.atomic import atomic_write, write_json, write_text
from codwoe_kit.files.sources import one_source
from codwoe_kit.files.spreadsheets import read_rows, write_rows
from codwoe_kit.files.word_vectors import load_vectors
from codwoe_kit.lookup.evaluating import read_descriptions

ENGLISH = Path("tasks/english-sample")
RUNS = Path("runs/words")
PAIRS = 36_000
SEARCHED = 500
"""The test items for a system that needs a beam search for each."""
BERT = {"encoder": "distilbert/distilbert-base-uncased", "epochs": 1, "warmup": 0.05}
T5 = {"encoder": "google-t5/t5-small", "epochs": 1, "warmup": 0.05, "learning_rate": 1e-3}
COLUMNS = ("median_rank", "acc_at_1", "acc_at_10", "acc_at_100")


def build_english(glove: Path) -> None:
    """A sample of WordNet's senses whose word GloVe has, split at random as in the paper."""
    if not ENGLISH.exists():
        known = load_vectors(glove).rows
        senses = [s for s in read_dictionary(Path(WORDNET)).senses if s.word.lower() in known]
        rows = [(s.word.lower(), s.gloss, s.pos) for s in random.Random(0).sample(senses, PAIRS)]
        write_rows(RUNS / "sample.csv", ["word", "gloss", "pos"], rows)
        given = "--dictionary", RUNS / "sample.csv", "--lang", "en", "--vectors", glove
        codwoe_data(ENGLISH, "build", *given, "--paper-splits")


def tiny_mt5(data: Path) -> Path:
    """A stand-in with mT5's architecture, random weights, and a tokenizer made from the data."""
    import tokenizers
    import torch
    import transformers

    if not (folder := RUNS / "tiny-mt5").exists():
        rows = (
            r for path in sorted(data.glob("*.tsv")) for r in read_rows(path, ["english_gloss"])
        )
        pieces = tokenizers.SentencePieceUnigramTokenizer()
        texts = [text for row in rows for text in (row.cells["word"], row.cells["english gloss"])]
        special = ["<pad>", "</s>", "<unk>"]
        pieces.train_from_iterator(texts, 4000, False, special, unk_token="<unk>")
        vocabulary = list(map(tuple, json.loads(pieces.to_str())["model"]["vocab"]))
        sizes = {"d_model": 128, "d_kv": 32, "d_ff": 256, "num_layers": 2, "num_heads": 4}
        config = transformers.AutoConfig.for_model("mt5", vocab_size=len(vocabulary), **sizes)
        torch.manual_seed(0)
        with atomic_write(folder) as draft:
            transformers.AutoModelForSeq2SeqLM.from_config(config).save_pretrained(draft)
            transformers.T5Tokenizer(vocab=vocabulary, extra_ids=0).save_pretrained(draft)
    return folder


def train(name: str, recipe: str, task: Path, settings: Mapping[str, object]) -> Path:
    folder = RUNS / name
    if not (folder / "seconds.json").exists():
        resumed, given = (
            (folder / "model").exists(),
            [f"--set={k}={v}" for k, v in settings.items()],
        )
        took = call([CODWOE, "train", recipe, "--task", task, "--out", folder / "model", *given])
        write_json(folder / "seconds.json", "resumed" if resumed else f"{took:.0f}")
    return folder


def judge(folder: Path, gold: Path, words: Path | None, glove: Path | None) -> dict[str, str]:
    if not (saved := folder / f"{gold.stem}.scores.json").exists():
        upload = folder / f"{gold.stem}.json"
        candidates = [f"--words={words}"] * bool(words)
        call([CODWOE, "predict", folder / "model", "--input", gold, "--out", upload, *candidates])
        options = [f"--report={folder / gold.stem}.html", *[f"--vocabulary={glove}"] * bool(glove)]
        write_text(saved, output([CODWOE, "score", upload, "--gold", gold, "--json", *options]))
    scores = {k.rsplit("_", 2)[0]: v for k, v in json.loads(saved.read_bytes())["scores"].items()}
    return {
        "system": folder.name,
        "on": gold.stem,
        **{
            title: " / ".join(f"{scores[k + key]:.4g}" for key in COLUMNS if k + key in scores)
            for title, k in (("median, acc@1/10/100", ""), ("commonest", "common_"))
        },
        "L2": f"{scores['L2']:.2f}" if "L2" in scores else "",
        "training, s": json.loads((folder / "seconds.json").read_bytes()),
    }


def sample(task: Path) -> tuple[Path, Path]:
    """The first test items, and all the task's words."""
    names = "train.json", "dev.json", "test.gold.json"
    splits = [read_entries(one_source(task / n), ["word", "gloss"], vectors=False) for n in names]
    gold, words = RUNS / f"{task.name}-first.json", RUNS / f"{task.name}.txt"
    write_entries(gold, splits[2].take(range(min(SEARCHED, len(splits[2])))))
    write_text(words, "\n".join(sorted({w or "" for split in splits for w in split.headwords})))
    return gold, words


def as_gold(descriptions: Path) -> Path:
    words, glosses = zip(*read_descriptions(descriptions), strict=True)
    entries = Entries("en", [f"en.{n}" for n in range(len(words))])
    path = RUNS / f"{descriptions.stem}.json"
    write_entries(path, replace(entries, texts={"word": words, "gloss": glosses}))
    return path


def main() -> None:
    parser = argparse.ArgumentParser(prog="make benchmark-words", description=__doc__)
    parser.add_argument("sources", type=Path, help="holds the folders hill and hindi_marathi")
    parser.add_argument("glove", type=Path, help="such as glove.6B.50d.txt")
    parser.add_argument("--mt5", help="a pretrained mT5 (default: a tiny untrained stand-in)")
    args = parser.parse_args()
    rows, glove, indic = [], args.glove, args.sources / "hindi_marathi"
    build_english(glove)
    test, (first, words) = ENGLISH / "test.gold.json", sample(ENGLISH)
    rows.append(
        judge(train("mean-glove", "mean-vectors", ENGLISH, {"vectors": glove}), test, None, glove)
    )
    for kind in ("skip-gram", "fasttext"):
        folder = train(f"mean-{kind}", "mean-vectors", ENGLISH, {"learn": kind})
        rows.append(judge(folder, test, words, glove))
    for language in ("mr", "hi"):
        task = Path("tasks", f"wiktionary-{language}")
        given = "--dictionary", indic / f"wiktionary_{language}_en.tsv", "--lang", language
        more = "--column=gloss=english_gloss", "--words-only", "--paper-splits"
        codwoe_data(task, "build", *given, *more)
        untrained = {"epochs": 8, "learning_rate": 3e-3}
        settings = {"encoder": args.mt5} if args.mt5 else {"encoder": tiny_mt5(indic), **untrained}
        rows.append(judge(train(f"mt5-{language}", "mt5", task, settings), *sample(task), None))
    for recipe in ("bert-linear", "bert-lstm"):
        rows.append(judge(train(recipe, recipe, ENGLISH, BERT), test, None, glove))
    t5, hill = train("t5", "t5", ENGLISH, T5), args.sources / "hill"
    rows.append(judge(t5, first, words, glove))
    rows += [judge(t5, as_gold(hill / name), hill_words(hill), None) for name in HILL_SETS]
    print_table(rows)


if __name__ == "__main__":
    main()
