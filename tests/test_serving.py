"""`codwoe serve`, as a process on loopback: its API, and its page in a real browser."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import pytest
from playwright.sync_api import expect

from tests.lookup_support import MARKUP, SENSES, write_index


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    index = write_index(tmp_path_factory.mktemp("served"), "ar")
    command = [sys.executable, "-m", "codwoe_kit", "serve", "--index", index, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().strip()
        server.terminate()


def ask(address, headers=(), **query):
    connection = HTTPConnection(urlsplit(address).netloc, timeout=60)
    connection.request("GET", f"/api/lookup?{urlencode(query)}", headers=dict(headers))
    response = connection.getresponse()
    body = response.read()
    connection.close()
    return response.status, json.loads(body) if body.startswith(b"{") else body


@pytest.fixture
def page(browser, address):
    page, events = browser.new_page(), []
    for kind in ("dialog", "pageerror"):
        page.on(kind, lambda event: events.append(event))
    page.on("request", lambda each: each.url.startswith(address) or events.append(each))
    page.goto(address)
    expect(page.get_by_role("status")).to_contain_text("Type what")
    yield page
    page.close()
    assert not events


def test_the_api_answers_twenty_clients_at_once_as_it_answers_one(address):
    glosses = [gloss for _, _, gloss in SENSES[:20]]
    alone = [ask(address, q=gloss, k=1000) for gloss in glosses]
    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(lambda gloss: ask(address, q=gloss, k=1000), glosses)) == alone
    status, body = alone[0]
    assert (status, len(body["results"])) == (200, 49)
    assert body["results"][0].items() >= {"word": "dog", "gloss": glosses[0], "pos": "n"}.items()
    assert list(body["results"][0]) == ["word", "gloss", "pos", "score"]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({}, "describe the word"),
        ({"q": " \0?! "}, "describe the word"),
        ({"q": "قط " * 60_000}, "limit of 1,000"),
        ({"q": "pet", "k": 0}, "from 1 to 1,000"),
        ({"q": "pet", "k": 1001}, "from 1 to 1,000"),
        ({"q": "pet", "k": "<b>"}, "k must be a whole number"),
        ({"q": "pet", "pos": "x"}, "has adj, n, v"),
        ({"q": "pet", "pattern": "*" * 101}, "limit of 100"),
    ],
)
def test_unsound_queries_get_the_cause(address, query, cause):
    status, body = ask(address, **query)
    assert status == 400
    assert cause in body["error"]


def test_it_is_for_this_machine_alone_and_refuses_a_port_in_use(codwoe, address):
    assert address.startswith("http://127.0.0.1:")
    assert ask(address, {"Host": "elsewhere.example"}, q="pet")[0] == 400
    assert "cannot listen" in codwoe("serve", "--index", "x", "--port", urlsplit(address).port).err


def test_words_come_as_one_types_and_the_keyboard_is_enough(page):
    words = page.locator(".word")
    page.keyboard.type("furry pet that purrs")
    expect(words.first).to_have_text("cat")
    expect(page.locator(".gloss").first).to_have_text("furry pet that purrs")
    for key in ("ArrowDown", "ArrowDown", "ArrowUp"):
        page.keyboard.press(key)
    expect(page.locator("li").first).to_be_focused()
    for key in ("Escape", "Tab", "v"):
        page.keyboard.press(key)
    expect(words).to_have_count(2)
    page.keyboard.press("Tab")
    page.keyboard.type("5")
    expect(words).to_have_text(["chase"])
    page.reload()
    expect(words).to_have_text(["chase"])


def test_filters_more_words_and_messages(page):
    words, status = page.locator(".word"), page.get_by_role("status")
    page.get_by_label("Describe").fill("pet")
    expect(words).to_have_count(30)
    page.get_by_role("button", name="More").click()
    expect(words).to_have_count(49)
    page.get_by_label("Starts with").fill("c")
    expect(words).to_have_count(2)
    page.get_by_label("Pattern").fill("*z")
    expect(status).to_contain_text("No word fits")
    for text, message in (("x" * 5000, "under 1000"), ("?!", "no letters"), ("", "Type what")):
        page.get_by_label("Describe").fill(text)
        expect(status).to_contain_text(message)


def test_markup_stays_text_and_arabic_runs_right_to_left_on_a_phone(page):
    page.set_viewport_size({"width": 320, "height": 640})
    page.get_by_label("Describe").fill(SENSES[7][2])
    expect(page.locator(".word").first).to_have_text(MARKUP)
    assert page.locator("main img, main script").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    page.get_by_label("Describe").fill("حَيَوَانٌ مفترس")
    expect(page.locator(".word").first).to_have_text("أَسَدٌ")
    for each in (page.get_by_label("Describe"), page.locator("li").first):
        expect(each).to_have_css("direction", "rtl")
    assert page.locator(".word").first.bounding_box()["x"] > 160
