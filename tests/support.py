"""Small data sets, and the metrics in exact arithmetic."""

import json
import os
import socket
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"

TINY = ["--set", "layers=1", "--set", "batch_tokens=128", "--set", "device=cpu"]
TINY += ["--set", "precision=fp32", "--set", "learning_rate=0.003", "--set", "epochs=4"]

ODD_GLOSSES = ["", " ", "w1 " * 50_000, "x" * 200_000, "لا شيء معروف ☃", "\u064e\u200f"]


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str | bytes):
        content = json.dumps(content, ensure_ascii=False)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read(path):
    return json.loads(Path(path).read_bytes())


def write_zip(path, members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content if isinstance(content, str) else json.dumps(content))
    return Path(path)


def items(count=12, seed=0, prefix="ar.", first=1, **dimensions):
    random = np.random.default_rng(seed)
    dimensions = dimensions or {"sgns": 4, "electra": 3}
    return [
        {"id": f"{prefix}{first + row}"}
        | {
            target: random.normal(size=size).round(4).tolist()
            for target, size in dimensions.items()
        }
        for row in range(count)
    ]


def toy_splits(prefixes=("ar.",) * 3, **dimensions):
    """A learnable task: each vector is the sum of its gloss's word vectors."""
    random = np.random.default_rng(0)
    dimensions = dimensions or {"sgns": 16, "electra": 10}
    meanings = {target: random.normal(size=(20, size)) for target, size in dimensions.items()}
    splits, first = {}, 1
    for split, count, prefix in zip(("train", "dev", "test"), (300, 40, 50), prefixes, strict=True):
        glosses = [random.choice(20, random.integers(1, 5)) for _ in range(count)]
        splits[split] = [
            {"id": f"{prefix}{first + row}", "gloss": " ".join(f"w{word}" for word in gloss)}
            | {target: vectors[gloss].sum(axis=0).tolist() for target, vectors in meanings.items()}
            for row, gloss in enumerate(glosses)
        ]
        first += count
    return splits


def only(rows, *keys):
    return [{key: row[key] for key in keys} for row in rows]


def write_toy_task(folder):
    splits = toy_splits()
    write(folder / "train.json", splits["train"])
    write(folder / "dev.json", splits["dev"])
    write(folder / "test.json", only(splits["test"], "id", "gloss"))
    write(folder / "test.gold.json", splits["test"])
    return folder


def write_leak_free_task(folder):
    """The toy task's ids and targets, with no word, gloss or vector twice."""
    for seed, (split, rows) in enumerate(toy_splits().items()):
        first = int(rows[0]["id"][3:])
        rows = items(len(rows), seed=100 + seed, first=first, sgns=16, electra=10)
        rows = [r | {"gloss": f"g{r['id'][3:]}", "word": f"w{r['id'][3:]}"} for r in rows]
        write(Path(folder, f"{split.replace('test', 'test.gold')}.json"), rows)
    write(Path(folder, "test.json"), only(rows, "id", "gloss"))
    return Path(folder)


def write_encoder(folder, kind):
    import torch
    import transformers

    tokens = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]", "unused"]  # 0 is not the padding
    tokens += [f"{stem}{n}" for stem in ("w", "لفظ") for n in range(20)]
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    sizes |= {"hidden_dim" if kind == "distilbert" else "intermediate_size": 32}
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(tokens), max_position_embeddings=24, pad_token_id=1, **sizes
    )
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    vocabulary = {token: number for number, token in enumerate(tokens)}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    return folder


def in_two_processes(*command, machines=1):
    """Under `accelerate launch`; with two `machines`, one launcher for each, both on loopback."""
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    launch = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu", "--same_network"]
    launch += ["--num_processes=2", f"--num_machines={machines}"]
    launch += ["--main_process_ip=127.0.0.1", f"--main_process_port={port}"]
    loopback = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}

    def on_machine(rank):
        return subprocess.run(
            [*launch, f"--machine_rank={rank}", "-m", "codwoe_kit", *command],
            env=os.environ | loopback,
            stdout=subprocess.PIPE,
            text=True,
            check=True,
            timeout=200,
        ).stdout

    with ThreadPoolExecutor(machines) as pool:
        return "".join(pool.map(on_machine, range(machines)))


def settings(**values):
    return [part for key, value in values.items() for part in ("--set", f"{key}={value}")]


def write_cross_lingual_task(folder, word="e"):
    """The toy task's items, with each word wN of their glosses as eN."""
    for split, rows in toy_splits().items():
        more = [{"gloss": row["gloss"].replace("w", word), "arword": "x"} for row in rows]
        write(folder / f"{split}.json", [row | each for row, each in zip(rows, more, strict=True)])
    return folder


def exact_places(predicted, gold):
    """For each item, how many gold items beat its target and how many tie, with no rounding."""

    def closeness(guess, target):  # cosine times its magnitude, times a constant: the same order
        dot = sum(Fraction(a) * Fraction(b) for a, b in zip(guess, target, strict=True))
        return dot and dot * abs(dot) / sum(Fraction(b) ** 2 for b in target)

    places = []
    for own, guess in enumerate(predicted):
        row = [closeness(guess, target) for target in gold]
        places.append((sum(each > row[own] for each in row), row.count(row[own])))
    return np.array(places).T


NAMES = ["فريق الضاد (2)", "=HYPERLINK(1)", r"<img src=x onerror=alert(1)>|*a*_b_ $5 & #1 {\x}~^%"]


def write_teams(folder="teams", count=300):
    """Gold, and teams whose order on `sgns` is first, twin = twin2, the odd names, then cheat."""
    random = np.random.default_rng(0)
    truth = {
        "sgns": 1 + random.normal(size=(count, 20)),
        "electra": 1 + random.normal(size=(count, 9)),
    }

    def rows(vectors):
        return [
            {"id": f"ar.{n}"} | {target: each[n].tolist() for target, each in vectors.items()}
            for n in range(count)
        ]

    def guess(skill, *targets):
        return rows({t: 1 + skill * (random.normal(truth[t], 1.5) - 1) for t in targets or truth})

    write("gold.json", [row | {"word": "SECRETWORD"} for row in rows(truth)])
    twin = guess(0.2, "sgns")
    uploads = {
        "first/run2.json": rows(truth),
        "first/run10.json": guess(0.4),
        "twin/a.json": twin,
        "twin/b.json": guess(0.5, "electra"),
        "twin2/a.json": twin,
        "twin2/z.json": twin[1:],
        "cheat/a.json": rows({"sgns": -truth["sgns"]}),
    }
    uploads |= {f"{name}/{name}.json": guess(0.1 / n) for n, name in enumerate(NAMES, 1)}
    for name, content in uploads.items():
        write(Path(folder, name), content)
    return truth


NAMED = [f"h{a} k{b}" if a % 3 else f"h{a + 6 * b}" for a in range(6) for b in range(4)]


def write_word_task(folder):
    """Each of 24 words has a vector, and glosses of two telling words and a random one."""
    random = np.random.default_rng(0)
    vectors = random.normal(size=(len(NAMED), 8)).round(3)
    for split, copies, first in (("train", 12, 0), ("dev", 1, 1000), ("test", 1, 2000)):
        rows = [
            {"id": f"en.{first + row}", "word": NAMED[n], "sgns": vectors[n].tolist()}
            | {"gloss": f"w{n // 4} w{6 + n % 4} w{random.integers(10, 20)}"}
            for row, n in enumerate(list(range(len(NAMED))) * copies)
        ]
        write(folder / f"{split}.json", rows)
    lines = zip(NAMED, vectors, strict=True)
    write(
        folder / "vectors.txt",
        "".join(f"{w.replace(' ', '_')} {' '.join(map(str, v))}\n" for w, v in lines),
    )
    return folder


def write_seq2seq(folder, kind):
    import torch
    import transformers

    tokens = ["[PAD]", "[SEP]", "[CLS]", "[UNK]", "[MASK]", "word", ":"]
    tokens += [f"{stem}{n}" for stem in "whk" for n in range(24)]
    sizes = {"d_model": 32, "d_kv": 16, "d_ff": 32, "num_layers": 1, "num_heads": 2}
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(tokens), decoder_start_token_id=0, dropout_rate=0.0, **sizes
    )
    config.tokenizer_class = "BertTokenizer"
    torch.manual_seed(0)
    transformers.AutoModelForSeq2SeqLM.from_config(config).save_pretrained(folder)
    vocabulary = {token: number for number, token in enumerate(tokens)}
    transformers.BertTokenizer(vocab=vocabulary, eos_token="[SEP]").save_pretrained(folder)
    return folder


def write_codwoe_folder(folder, languages=("en",)):
    """Both tracks in the official layout. A vector tells the two telling words of its gloss."""
    random = np.random.default_rng(0)
    meanings = random.normal(size=(12, 8))
    counts = {"train": 400, "dev": 40, "revdict": 30, "defmod": 50}
    for language, (split, count) in product(languages, counts.items()):
        rows = []
        for n in range(count):
            a, b = random.integers(6), random.integers(6, 12)
            vector = meanings[a] + meanings[b] + random.normal(size=8) / 10
            rows.append(
                {"id": f"{language}.{split}.{n + 1}", "word": f"{split}{n // 2}x", "pos": "noun"}
                | {"gloss": f"a w{a} kind of w{b} {language}{split}{n}y ."}
                | {"sgns": vector.tolist(), "char": random.normal(size=3).tolist()}
            )
        if split in ("train", "dev"):
            write(Path(folder, f"{language}.{split}.json"), rows)
            continue
        public = ["gloss"] if split == "revdict" else ["sgns", "char"]
        write(Path(folder, f"{language}.test.{split}.json"), only(rows, "id", *public))
        write(Path(folder, f"{language}.test.{split}.complete.json"), rows)
    return Path(folder)
