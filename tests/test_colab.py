"""pip must find Colab's own libraries good enough, or it replaces them."""

import tomllib

from packaging.requirements import Requirement

from tests.support import ROOT

# From pip-freeze.txt in github.com/googlecolab/backend-info, at commit a724079.
COLAB = {
    "accelerate": "1.14.0",
    "defusedxml": "0.7.1",
    "fastapi": "0.141.1",
    "filelock": "3.32.3",
    "jinja2": "3.1.6",
    "numpy": "2.1.3",
    "orjson": "3.12.0",
    "pandas": "2.2.3",
    "python-dateutil": "2.9.0.post0",
    "pyyaml": "6.0.3",
    "safetensors": "0.8.0",
    "scikit-learn": "1.6.1",
    "scipy": "1.16.3",
    "sentence-transformers": "5.7.0",
    "sentencepiece": "0.2.2",
    "tabulate": "0.9.0",
    "threadpoolctl": "3.6.0",
    "torch": "2.11.0",
    "tqdm": "4.67.3",
    "transformers": "5.15.0",
    "uvicorn": "0.52.3",
}


def test_no_requirement_rules_out_a_library_of_colab():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    groups = [project["dependencies"], *project["optional-dependencies"].values()]
    required = [Requirement(text) for group in groups for text in group]
    shared = [each for each in required if each.name in COLAB]
    assert {each.name for each in shared} == set(COLAB)
    assert [str(each) for each in shared if COLAB[each.name] not in each.specifier] == []
