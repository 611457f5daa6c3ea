"""The built-in Arabic task: `arramooz` glosses, with vectors trained on the dictionary's text."""

from codwoe_kit.building.builder import TaskPlan
from codwoe_kit.building.dictionaries import arramooz
from codwoe_kit.building.sgns import SgnsSettings, train_sgns
from codwoe_kit.files.output.build_cache import BuildCache

SGNS = {"dimension": 300, "epochs": 30, "min_count": 1}
"""With much fewer epochs on so small a text, all the vectors nearly coincide."""


def starter_plan(seed: int, cache: BuildCache) -> TaskPlan:
    articles = arramooz.read_articles()
    text = map(arramooz.running_text, articles)
    settings = SgnsSettings(**SGNS, seed=seed, language="ar")
    vectors = train_sgns(text, settings, {"name": "the dictionary's text"}, cache)
    return TaskPlan(arramooz.read(articles), "ar", vectors, seed=seed)
