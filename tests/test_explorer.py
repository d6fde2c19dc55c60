"""The explorer and /docs, in headless Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from conceptpath.ingest.load import STARTER_ASSERTIONS, STARTER_GLOSSES
from tests.places import Place

HOSTILE = "<script>alert(1)</script><img src=x>"
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program and not os.environ.get("CI"):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    place = Place(tmp_path_factory.mktemp("explorer"), {})
    table = place.file("mine.csv", f"head,relation,tail\n{HOSTILE},IsA,trick\n")
    place.load(STARTER_ASSERTIONS, table, wiktionary=STARTER_GLOSSES)
    with place.serve() as url:
        yield url


@pytest.fixture
def page(browser):
    """A test fails if its page raises an error, opens an alert, or asks another host for anything."""
    with browser.new_context() as context:
        page, wrong = context.new_page(), []
        context.route(
            lambda url: not url.startswith("http://127.0.0.1:"),
            lambda route: (wrong.append(route.request.url), route.abort()),
        )
        page.on("pageerror", lambda error: wrong.append(error))
        page.on("dialog", lambda dialog: (wrong.append(dialog.message), dialog.dismiss()))
        yield page
        assert not wrong


def test_paths_are_found_by_keyboard_alone_and_the_address_is_shareable(page, url):
    page.goto(url)
    expect(page.get_by_role("link", name="cow and cheese")).to_be_visible()
    page.get_by_label("From").focus()
    page.keyboard.type("umbr")
    expect(page.locator("#heads option").first).to_have_attribute("value", "umbrella")
    page.keyboard.type("ella")
    page.keyboard.press("Tab")
    page.keyboard.type("rain\n")
    expect(page.get_by_role("heading", name="umbrella and rain: connected")).to_be_visible()
    page.reload()
    expect(page.locator("ol")).to_contain_text("an umbrella is used for staying dry")
    page.locator("svg").get_by_role("button", name="umbrella", exact=True).press("Enter")
    expect(page.locator("aside")).to_be_focused()
    page.locator("aside").get_by_role("button", name="an umbrella is used for staying dry").press("Enter")
    expect(page.locator("aside h3")).to_have_text("stay dry")


def test_hops_that_are_not_on_record_look_different_and_fit_a_phone(page, url):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"{url}/#paths?head=cow&tail=cheese&source=both")
    expect(page.locator(".edge.guess path").first).not_to_have_css("stroke-dasharray", "none")
    expect(page.locator(".edge:not(.guess) path").first).to_have_css("stroke-dasharray", "none")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_markup_in_a_concept_stays_text(page, url):
    page.goto(url)
    page.get_by_label("From").fill(HOSTILE)
    page.get_by_label("To", exact=True).fill("trick")
    page.get_by_role("button", name="Find paths").click()
    page.locator(".node").first.click()
    expect(page.locator("aside h3")).to_have_text(HOSTILE)
    assert not page.locator("main script, main img").count()


def test_loading_errors_and_empty_answers_are_shown(page, url):
    page.goto(f"{url}/#paths?head=rain&tail=umbrela&source=static")
    page.get_by_role("link", name="umbrella", exact=True).click()
    expect(page.get_by_role("heading", name="rain and umbrella: connected")).to_be_visible()
    page.goto(f"{url}/#paths?head=rain&tail=trick&source=static")
    expect(page.get_by_role("heading", name="no path")).to_be_visible()
    held = []
    page.route("**/paths?*", lambda route: held.append(route))
    page.get_by_role("button", name="Find paths").click()
    expect(page.get_by_text("Working…")).to_be_visible()
    while not held:
        page.wait_for_timeout(20)
    held[0].abort()
    expect(page.get_by_role("alert")).to_contain_text("did not answer")


@pytest.mark.parametrize(
    ("panel", "shown"), [("question", "--qa-model"), ("dialogue", "Entailed"), ("story", "it breaks at sentence 3")]
)
def test_each_task_has_a_panel_with_an_example(page, url, panel, shown):
    page.goto(f"{url}/#{panel}")
    page.locator(f"#{panel}-panel .result a").click()
    expect(page.locator(f"#{panel}-panel .result")).to_contain_text(shown)


def test_the_explorer_asks_for_the_key(page, starter):
    with Place(starter.folder, {"CONCEPTPATH_API_KEY": "right"}).serve("--static") as url:
        page.goto(f"{url}/#paths?head=rain&tail=umbrella")
        for key, then in (("wrong", "That key was refused."), ("right", "rain and umbrella: connected")):
            page.get_by_label("API key", exact=True).fill(key)
            page.keyboard.press("Enter")
            expect(page.get_by_text(then)).to_be_visible()
        assert "right" not in page.url


def test_the_api_page_works_offline(page, url):
    page.goto(f"{url}/docs")
    expect(page.get_by_text("/plausibility", exact=True)).to_be_visible()
