"""Lists and tables as settings, in a recipe, on the command line and in a stored model."""

import pytest

from codwoe_kit import InputError
from codwoe_kit.runs.recipes import load_recipe
from tests.support import read, settings, write


def test_a_recipes_lists_equal_the_command_lines_text():
    toml = 'system = "ranker"\nencoder = ["a", "b"]\n[rival]\nsgns = [0.1, 1]\nbert = [2, 3]\n'
    text = {"encoder": "a, b", "rival": "SGNS:0.1/1, bert:2/3"}
    found = load_recipe(str(write("r.toml", toml))).settings
    assert found == load_recipe("ranker", overrides=text).settings
    assert (found.encoder, found.rival) == (("a", "b"), {"sgns": (0.1, 1), "bert": (2, 3)})


@pytest.mark.parametrize("value", ["7", '["a"]', "[1.5]", "true", '"4,x"', "{a = 1}"])
def test_a_list_of_the_wrong_kind_is_refused(value):
    with pytest.raises(InputError, match="setting 'widths' must be a list"):
        load_recipe(str(write("r.toml", f'system = "qamosy"\nencoder = "e"\nwidths = {value}')))


def test_a_model_that_stored_its_lists_as_text_is_the_same_model(codwoe, toy_task, encoders):
    line = "train", "qamosy", "--task", toy_task, "--out", "m"
    line += tuple(settings(encoder=encoders[0], epochs=1, device="cpu"))
    assert codwoe(*line, "--set", "widths=8,4").status == 0
    manifest = read("m/model.json")
    assert manifest["settings"]["widths"] == [8, 4]
    manifest["settings"]["widths"] = "8,4"
    write("m/model.json", manifest)
    assert "already trained" in codwoe(*line, "--set", "widths=8, 4").err
    assert "differs in: widths" in codwoe(*line, "--set", "widths=8,5").err
    assert codwoe("predict", "m", "--input", toy_task / "test.json", "--out", "p.json").status == 0
