"""The HTML board in a real browser."""

from itertools import pairwise
from pathlib import Path

import pytest

from tests.support import NAMES, read, write, write_teams

SGNS = "section:has(h2:text-is('ar / sgns'))"
LONG = [f"The_University_of_Somewhere_Far_Away_Language_Laboratory_{n}" for n in range(5)]


@pytest.fixture
def visit(browser, codwoe):
    write_teams()
    for name in LONG:
        write(f"teams/{name}/{'long' * 12}.json", read(f"teams/{NAMES[2]}/{NAMES[2]}.json"))
    write(
        "teams/first/run11.json",
        [row | {"elektra": [1, 2]} for row in read("teams/first/run10.json")],
    )
    page, events = browser.new_page(), []
    for kind in ("request", "dialog", "pageerror", "console"):
        page.on(kind, lambda _, kind=kind: events.append(kind))

    def call(*more):
        codwoe("leaderboard", "teams", "--gold", "gold.json", "--out", "out", *more)
        page.goto(Path("out/leaderboard.html").resolve().as_uri())
        return page

    yield call
    page.close()
    assert events == ["request"]  # the page itself, and nothing else loaded, shown or broken


def teams(page):
    return page.locator(f"{SGNS} .team").all_text_contents()


def row(page, team):
    return page.locator(f"{SGNS} tr:has(.team:text-is('{team}'))")


def test_names_are_text_and_arabic_runs_right_to_left(visit):
    page = visit("--title", NAMES[2])
    assert set(teams(page)) > set(NAMES)
    assert page.title() == page.locator("h1").text_content() == NAMES[2]
    assert page.locator("img").count() == 0
    name = page.locator(f"{SGNS} .team").nth(3)
    assert name.evaluate("name => getComputedStyle(name).direction") == "rtl"


def test_the_first_screen_says_who_leads_and_what_rank_and_the_letters_mean(visit):
    page = visit()
    page.set_viewport_size({"width": 375, "height": 667})
    assert page.title() == "Results"
    summary, key = page.locator(".summary").first, page.locator(".key").first
    assert summary.inner_text().startswith("first leads on rank, and the difference from every")
    assert "share a group letter" in key.inner_text()
    assert key.bounding_box()["y"] + key.bounding_box()["height"] < 667
    titles = page.locator(f"{SGNS} th:has(small) button").all_text_contents()
    assert sorted(titles) == sorted(page.locator("#key dt").all_text_contents())
    assert "Orange is" in page.locator(f"{SGNS} figcaption").inner_text()


def test_a_row_tells_of_a_later_refusal_and_of_the_scorers_notes(visit):
    page = visit()
    assert "the later z.json was refused" in row(page, "twin2").inner_text()
    assert "'elektra' is ignored" in row(page, "first").inner_text()


def test_the_codwoe_rule_shows_each_scores_place_and_upload(visit):
    write(
        "teams/twin/c.json",
        [r | {"sgns": [9 * n for n in r["sgns"]]} for r in read("teams/first/run10.json")],
    )
    details = row(visit("--rule", "codwoe"), "twin").locator(".detail").all_text_contents()
    assert [text.split(", ")[1] for text in details] == ["c.json", "a.json", "c.json"]
    table = next(t for t in read("out/leaderboard.json")["tables"] if t["target"] == "sgns")
    places = next(each["places"] for each in table["rows"] if each["team"] == "twin")
    assert [text.split(", ")[0] for text in details] == [f"place {n}" for n in places.values()]


def test_sorting_by_mouse_and_keyboard_keeps_the_reference_last(visit):
    ranked = teams(page := visit())
    cosine = page.locator(SGNS).get_by_role("button", name="cosine")
    cosine.click()
    assert (teams(page)[0], *teams(page)[-2:]) == ("first", "cheat", "mean vector")
    cosine.press("Enter")
    assert (teams(page)[0], *teams(page)[-2:]) == ("cheat", "first", "mean vector")
    assert not set("↑↓") & set(page.locator(f"{SGNS} thead").inner_text())
    page.locator(SGNS).get_by_role("button", name="#").click()
    assert sorted(teams(page)[:3]) == sorted(ranked[:3])


@pytest.mark.parametrize("width", [360, 1200])
def test_the_plots_give_each_team_its_whole_name_and_a_marker_of_its_own(visit, width):
    page = visit()
    page.set_viewport_size({"width": width, "height": 700})
    assert page.locator(f"{SGNS} .name").all_text_contents() == teams(page)
    boxes = [each.bounding_box() for each in page.locator(f"{SGNS} svg.rnk circle").all()]
    across = [box["x"] for box in boxes]
    assert len(across) == 13
    assert across[:12] == sorted(across[:12]) != [across[0]] * 12
    assert all(one["y"] + one["height"] < two["y"] for one, two in pairwise(boxes))


@pytest.mark.parametrize("rule", ["ksaa", "codwoe"])
@pytest.mark.parametrize(("media", "width"), [("screen", 360), ("screen", 1200), ("print", 700)])
def test_all_fits_a_phone_a_screen_and_a_sheet_of_paper(visit, media, width, rule):
    page = visit("--rule", rule)
    page.emulate_media(media=media)
    page.set_viewport_size({"width": width, "height": 700})
    edges = "all => all.map(each => each.getBoundingClientRect()).map(box => [box.left, box.right])"
    found = page.locator("td, th, .upload:not(:empty), .name bdi, .ends span").evaluate_all(edges)
    assert all(0 <= left < right <= width for left, right in found)
