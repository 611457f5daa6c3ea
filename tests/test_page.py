"""The HTML board in a real browser."""

from pathlib import Path

import pytest

from tests.support import NAMES, write_teams

SGNS = "section:has(h2:text-is('ar / sgns'))"


@pytest.fixture
def page(browser, codwoe):
    write_teams()
    codwoe("leaderboard", "teams", "--gold", "gold.json", "--out", "out", "--title", NAMES[2])
    page, events = browser.new_page(), []
    for kind in ("request", "dialog", "pageerror", "console"):
        page.on(kind, lambda _, kind=kind: events.append(kind))
    page.goto(Path("out/leaderboard.html").resolve().as_uri())
    yield page
    page.close()
    assert events == ["request"]  # the page itself, and nothing else loaded, shown or broken


def teams(page):
    return page.locator(f"{SGNS} td.team").all_text_contents()


def test_names_are_text_and_arabic_runs_right_to_left(page):
    assert teams(page)[3:6] == NAMES
    assert page.title() == page.locator("h1").text_content() == NAMES[2]
    assert page.locator("img").count() == 0
    name = page.locator(f"{SGNS} td.team bdi").nth(3)
    assert name.evaluate("name => getComputedStyle(name).direction") == "rtl"


def test_sorting_by_mouse_and_keyboard_keeps_the_reference_last(page):
    ranked = teams(page)
    cosine = page.locator(SGNS).get_by_role("button", name="cosine")
    cosine.click()
    assert (teams(page)[0], *teams(page)[-2:]) == ("first", "cheat", "mean vector")
    cosine.press("Enter")
    assert (teams(page)[0], *teams(page)[-2:]) == ("cheat", "first", "mean vector")
    page.locator(SGNS).get_by_role("button", name="#").click()
    assert teams(page) == ranked


def test_the_plots_place_each_team_by_its_scores(page):
    def points(plot):
        circles = page.locator(f"{SGNS} svg.{plot} circle").all()
        return [[float(each.get_attribute(axis)) for axis in ("cx", "cy")] for each in circles]

    across = [x for x, _ in points("ranks")]
    assert len(across) == 8
    assert across[:7] == sorted(across[:7]) != [across[0]] * 7
    assert max(points("trade")) == max(points("trade"), key=lambda point: point[1])  # cheat


@pytest.mark.parametrize(("media", "width"), [("screen", 360), ("print", 700)])
def test_it_fits_a_phone_and_a_sheet_of_paper(page, media, width):
    page.emulate_media(media=media)
    page.set_viewport_size({"width": width, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    for title in ("rank", "cosine"):
        box = page.locator(SGNS).get_by_role("button", name=title).bounding_box()
        assert box["x"] + box["width"] <= width
