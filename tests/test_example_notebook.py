"""Runs the example notebook in a real kernel, on a small task."""

import os
import re
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from codwoe_kit import score
from tests.support import ROOT, write_toy_task


def test_it_goes_from_the_data_to_an_accepted_upload(monkeypatch):
    task = write_toy_task(Path("tasks/starter"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("IPYTHONDIR", str(Path("ipython").resolve()))
    notebook = nbformat.read(ROOT / "examples/take_part.ipynb", 4)
    NotebookClient(notebook, skip_cells_with_tag="install").execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    tables = [output.data["text/html"] for output in outputs if "data" in output]
    for table, word in zip(tables, ("gloss", "rank", "guesses", "verdict", "valid"), strict=True):
        assert word in table
    assert score("upload.zip", task)["rnk_ar_sgns"] < 0.45


def test_the_python_page_runs(capsys):
    task = write_toy_task(Path("tasks/starter"))
    page = (ROOT / "docs/python.md").read_text("utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    assert "alpha 30" in capsys.readouterr().out
    assert score("upload.zip", task)["rnk_ar_sgns"] < 0.45
