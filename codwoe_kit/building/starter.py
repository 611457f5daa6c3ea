"""The built-in Arabic task: `arramooz` glosses, with vectors trained on the dictionary's text."""

import logging
from importlib.metadata import version
from pathlib import Path

import numpy as np

from codwoe_kit.arabic.normalising import normalise, words
from codwoe_kit.building import arramooz
from codwoe_kit.building.saving import check_destination, save_task
from codwoe_kit.building.sgns import train_sgns
from codwoe_kit.building.splits import spelling, split_senses

log = logging.getLogger(__name__)

SGNS = {"dimension": 300, "epochs": 30, "min_count": 1}
"""With much fewer epochs on so small a text, all the vectors nearly coincide."""


def build_starter(folder: Path, *, seed: int = 0) -> dict[str, int]:
    """Returns the size of each split."""
    check_destination(folder)
    articles = arramooz.read_articles()
    found = (sense for article in articles for sense in arramooz.senses_of(article))
    senses = list({(spelling(s.word), spelling(s.gloss)): s for s in found}.values())
    log.info(f"Cleaned {len(articles):,} definitions into {len(senses):,} glosses")

    text = [words(normalise(arramooz.running_text(article))) for article in articles]
    log.info(f"Training word vectors on their {sum(map(len, text)):,} words")
    sgns = train_sgns(text, seed=seed, **SGNS)
    vectors = np.array([sgns[words(normalise(sense.word))].mean(axis=0) for sense in senses])

    splits = split_senses(senses, seed)
    recipe = {
        "seed": seed,
        "dictionary": {"name": arramooz.PACKAGE, "version": version(arramooz.PACKAGE)},
        "sgns": {"corpus": "the dictionary's own text", "gensim": version("gensim"), **SGNS},
    }
    save_task(folder, senses, {"sgns": vectors}, splits, language="ar", recipe=recipe)
    return {name: len(rows) for name, rows in splits.items()}
