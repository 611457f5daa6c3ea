"""Holds each item's scores against the official scorer's, on CODWOE's trial data.

Run it where that scorer runs: python -m benchmarks.definitions.agreement CODWOE TRIAL_FOLDER
"""

import argparse
import json
import re
import sys
from importlib import import_module
from pathlib import Path

import numpy as np

from benchmarks.measuring import print_table
from codwoe_kit import score
from codwoe_kit.scoring.text.tokens import tokenise

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("official", type=Path, help="github.com/TimotheeMickus/codwoe")
parser.add_argument("trial", type=Path, help="holds en.trial.complete.json and the others")
parser.add_argument("--wordnet", type=Path, default="/usr/share/wordnet")
args = parser.parse_args()
sys.path.insert(0, str(args.official / "code"))
official = import_module("score")


def untokenised(text: str) -> str:
    return re.sub(r" ([.,;:?!)]|'s)", r"\1", text).replace("( ", "(")


rows, every = [], []
for file in sorted(args.trial.glob("*.trial.complete.json")):
    glosses = [item["gloss"] for item in json.loads(file.read_bytes())]
    every += (answers := list(map(untokenised, glosses[1:] + glosses[:1])))
    answers[::2] = map(untokenised, glosses[::2])  # half are right, and half another item's
    ours, pairs = score(answers, file).results[0].per_item, list(zip(answers, glosses, strict=True))
    theirs = {
        "BLEU_sense": [official.bleu(*map(official.tokenize, pair)) for pair in pairs],
        "MoverScore": [official.mover_corpus_score([answer], [[gold]]) for answer, gold in pairs],
    }
    row = {"language": file.name.partition(".")[0]}
    for key, values in theirs.items():
        gaps = ours[key] - np.array(values)
        row |= {
            f"{key}, mean": f"{abs(gaps.mean()):.0e}",
            f"{key}, worst": f"{abs(gaps).max():.0e}",
        }
    rows.append(row)
print_table(rows)

lines = (line for file in args.wordnet.glob("data.*") for line in file.read_text().splitlines())
random = np.random.default_rng(0)
texts = {
    "untokenised trial glosses": every,
    "two of those in a row": [" ".join(random.choice(every, 2)) for _ in range(5000)],
    "WordNet's glosses and examples": [s.partition("| ")[2] for s in lines if s[0].isdecimal()],
}
print_table(
    [
        {"texts": name, "count": f"{len(each):,}"}
        | {"with other tokens": str(sum(tokenise(t) != official.tokenize(t) for t in each))}
        for name, each in texts.items()
    ]
)
