"""The explorer and /docs, in headless Chromium."""

import os
import random
import re
import shutil
import socket
import threading
from contextlib import contextmanager
from itertools import combinations
from urllib.parse import urlencode

import httpx2
import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

import conceptpath
from conceptpath.client import tasks
from conceptpath.ingest.load import STARTER_ASSERTIONS, STARTER_GLOSSES
from conceptpath.service.app import create_app
from tests.places import Place

HOSTILE = "<script>alert(1)</script><img src=x>"
LONG = "the longest name that anyone has given to a " + "very" * 25 + " small part"
LONG_RELATION = "IsInspectedEveryMorningBeforeTheFirstShiftBeginsByTheForemanOf"
PARTS = 1100
OWN_ROWS = [
    (HOSTILE, "IsA", "trick"),
    (LONG, LONG_RELATION, "workshop"),
    ("sprockets", "PartOf", "gearbox"),
    *(("gearbox", "HasA", f"cog {number}") for number in range(PARTS)),
    *((f"route {name}", "HasA", end) for name in "abcdefghijkl" for end in ("north gate", "south gate")),
]
PHONE, DESKTOP = {"width": 360, "height": 700}, {"width": 1280, "height": 800}
RAIN = "#paths?head=rain&tail=umbrella"
expect.set_options(timeout=60_000)

# What a reader sees: each box with its text, and each arrow by the boxes that it leaves and points at.
READ_DRAWING = """(svg) => {
  const box = (part, tag) => {
    const { x, y, width, height } = part.querySelector(tag).getBBox();
    return [x, y, x + width, y + height];
  };
  const words = (part) => [...part.querySelectorAll("tspan")].map((line) => line.textContent).join(" ");
  const boxed = (part) => ({ text: words(part), box: box(part, "rect"), ink: box(part, "text") });
  const nodes = [...svg.querySelectorAll(".node")].map(boxed);
  const at = (line) => {
    const { x, y } = line.getPointAtLength(0);
    return nodes.find(({ box: [l, t, r, b] }) => l - 1 < x && x < r + 1 && t - 1 < y && y < b + 1)?.text;
  };
  const edges = [...svg.querySelectorAll(".edge")].map((edge) => ({
    ...boxed(edge),
    head: at(edge.querySelector(".line")),
    tail: at(edge.querySelector(".arrow")),
    dashed: getComputedStyle(edge.querySelector(".line")).strokeDasharray !== "none",
  }));
  return { nodes, edges };
}"""


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not program and not os.environ.get("CI"):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    place = Place(tmp_path_factory.mktemp("explorer"), {})
    table = place.file("mine.csv", "\n".join(map(",".join, [("head", "relation", "tail"), *OWN_ROWS])))
    place.load(STARTER_ASSERTIONS, table, wiktionary=STARTER_GLOSSES)
    with place.serve("--static") as url:
        yield url


@contextmanager
def served(engine, key=None):
    """On a thread, which starts sooner than a process and can share the loaded models."""
    server = uvicorn.Server(uvicorn.Config(create_app(engine, key, local_only=True), lifespan="off", log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="module")
def with_models(judged):
    # On a busy machine, loading them can take longer than the page waits.
    judged.paths("rain", "umbrella", source="generated", limit=1)
    with served(judged) as url:
        yield url


@pytest.fixture(scope="module")
def tab(browser):
    """One for all tests, as opening it takes longer than most of them."""
    tab = browser.new_page(reduced_motion="reduce")
    tab.set_default_timeout(60_000)
    return tab


@pytest.fixture
def page(tab):
    """A test fails if its page raises an error, opens an alert, or breaks its Content-Security-Policy."""
    wrong = []
    listeners = {
        "pageerror": lambda error: wrong.append(error),
        "dialog": lambda dialog: (wrong.append(dialog.message), dialog.dismiss()),
        "console": lambda message: "Content Security Policy" in message.text and wrong.append(message.text),
        "request": lambda sent: sent.url.startswith(("http://127.0.0.1:", "data:")) or wrong.append(sent.url),
    }
    tab.set_viewport_size(DESKTOP)
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    tab.unroute_all()
    tab.goto("about:blank")
    assert not wrong


def result(page):
    return page.locator("section:visible > .result")


def field(page, name):
    return page.locator(f"section:visible [name={name}]")


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def expect_address(page, address):
    expect(page).to_have_url(re.compile(rf"^http://[^/]+/{re.escape(address)}$"))


def drawings(page):
    expect(page.locator("svg").first).to_be_visible()
    return [svg.evaluate(READ_DRAWING) for svg in page.locator("svg").all()]


def hops_drawn(drawing):
    return [(edge["head"], edge["text"], edge["tail"], edge["dashed"]) for edge in drawing["edges"]]


def hops_of(paths):
    hops = set()
    for path in paths:
        for here, hop, there in zip(path["concepts"], path["hops"], path["concepts"][1:], strict=False):
            head, tail = (there, here) if hop["inverse"] else (here, there)
            relation = re.sub("(?<=[a-z])(?=[A-Z])", " ", hop["relation"]).lower()
            hops.add((head, f"{relation} {int(100 * hop['probability'] + 0.5)}%", tail, not hop["in_graph"]))
    return hops


def assert_legible(drawing):
    parts = drawing["nodes"] + drawing["edges"]
    for (left, top, right, bottom), ink in ((part["box"], part["ink"]) for part in parts):
        assert left <= ink[0] and top <= ink[1] and ink[2] <= right and ink[3] <= bottom
    for one, other in combinations([part["box"] for part in parts], 2):
        assert one[2] <= other[0] or other[2] <= one[0] or one[3] <= other[1] or other[3] <= one[1]


def open_paths(page, url, **fields):
    """Gives the reply that the page got."""
    with page.expect_response("**/paths?*") as reply:
        page.goto(f"{url}/#paths?{urlencode(fields)}")
    return reply.value.json()


def test_one_graph_shows_exactly_the_paths_of_the_reply(page, url):
    for head, tail in (("cow", "cheese"), ("sprocket", "cog 7")):
        paths = open_paths(page, url, head=head, tail=tail, source="static")["paths"]
        expect(result(page).locator("h3")).to_contain_text(tail)
        [drawing] = drawings(page)
        concepts = {concept for path in paths for concept in path["concepts"]}
        assert sorted(node["text"] for node in drawing["nodes"]) == sorted(concepts)
        assert sorted(hops_drawn(drawing)) == sorted(hops_of(paths))
    assert "sprockets" in concepts
    expect(result(page)).to_contain_text("“sprocket” was read as “sprockets”")


def test_any_paths_are_drawn_whole_with_nothing_hidden(page, url):
    """With cycles, many edges between two concepts, and names that mean something to JavaScript."""
    reply, chance = httpx2.get(f"{url}/paths?head=rain&tail=umbrella").json(), random.Random(0)
    names = ["__proto__", "constructor", "0", "a rather long name", "x", "ice cream", "水"]
    page.route("**/paths?*", lambda route: route.fulfill(json=reply))
    for trial in range(4):
        page.set_viewport_size(PHONE if trial % 2 else DESKTOP)
        reply["paths"] = []
        for _ in range(chance.randint(2, 12)):
            concepts = [chance.choice(["rain", "rains"]), *chance.sample(names, chance.randint(0, 3)), "umbrella"]
            relations = chance.choices(["IsA", "HasPrerequisite", "UsedFor", "PartOf"], k=len(concepts) - 1)
            hops = [
                {"relation": name, "inverse": chance.random() < 0.4, "in_graph": name != "IsA", "probability": 0.5}
                for name in relations
            ]
            reply["paths"].append({"concepts": concepts, "hops": hops, "confidence": 0.5, "text": f"trial {trial}"})
        open_paths(page, url, head="rain", tail="umbrella", limit=20 + trial)
        expect(result(page).get_by_text(f"trial {trial}")).to_have_count(len(reply["paths"]))
        found = drawings(page)
        assert {hop for drawing in found for hop in hops_drawn(drawing)} == hops_of(reply["paths"])
        for drawing in found:
            assert_legible(drawing)


def test_a_sentence_lights_up_its_own_path(page, url):
    paths = open_paths(page, url, head="north gate", tail="south gate")["paths"]
    rows, lit = result(page).locator("li"), page.locator(".node.lit")
    for point, place in ((rows.nth(1).hover, 1), (rows.nth(3).focus, 3)):
        point()
        expect(page.locator(".edge.lit")).to_have_count(2)
        assert sorted(node.get_attribute("aria-label") for node in lit.all()) == sorted(paths[place]["concepts"])
        page.mouse.move(0, 0)
    rows.nth(3).blur()
    expect(lit).to_have_count(0)


def test_on_a_phone_paths_run_downwards_and_long_names_fit(page, url):
    page.set_viewport_size(PHONE)
    for head, tail in (("north gate", "south gate"), (LONG, "workshop")):
        paths = open_paths(page, url, head=head, tail=tail, limit=12)["paths"]
        expect(result(page).locator("h3")).to_contain_text(tail)
        found = drawings(page)
        assert sum(len(drawing["edges"]) for drawing in found) == len(hops_of(paths))
        for drawing in found:
            assert_legible(drawing)
            nodes = sorted(drawing["nodes"], key=lambda node: node["box"][1])
            assert [node["text"].replace(" ", "") for node in (nodes[0], nodes[-1])] == [
                end.replace(" ", "") for end in (head, tail)
            ]
        for svg in page.locator("svg").all():
            assert svg.bounding_box()["width"] >= 0.85 * float(svg.get_attribute("width"))
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_paths_and_concepts_are_reached_by_keyboard_alone(page, url):
    page.goto(url)
    page.get_by_label("From", exact=True).focus()
    page.keyboard.type("umbr")
    expect(page.locator("#completions option").first).to_have_attribute("value", "umbrella")
    page.keyboard.type("ella")
    page.keyboard.press("Tab")
    page.keyboard.type("rain\n")
    expect(page.get_by_role("heading", name="umbrella and rain: connected")).to_be_visible()
    expect(result(page)).to_contain_text(re.compile(r"Relatedness \d+%"))
    node = page.locator("svg").get_by_role("link", name="umbrella", exact=True)
    node.press("Enter")
    expect(page.locator("aside")).to_be_focused()
    page.locator("aside").get_by_role("link", name="an umbrella is used for staying dry").press("Enter")
    expect(page.locator("aside h2")).to_have_text("stay dry")
    page.keyboard.press("Escape")
    expect(node).to_be_focused()


def test_options_reach_the_service_and_more_paths_are_offered(page, url):
    page.goto(f"{url}/#paths?head=north+gate&tail=south+gate")
    follow(page, "Show up to 10")
    expect(result(page).locator("li")).to_have_count(10)
    page.get_by_text("Options").click()
    page.get_by_label("has a", exact=True).check()
    page.get_by_label("Leave the ticked ones out").check()
    page.get_by_label("Most hops").select_option("2")
    expect(page.get_by_text("from before your changes").first).to_be_visible()
    page.get_by_role("button", name="Find paths").click()
    expect(result(page).locator("h3")).to_contain_text("no path")
    page.reload()
    expect(page.locator(".chosen")).to_have_text("up to 10 paths and 2 hops · without has a")
    page.get_by_text("Request and reply").click()
    expect(result(page).locator("pre").first).to_contain_text("limit=10&max_hops=2&exclude=HasA")
    follow(page, "Allow every relation, either way")
    expect(result(page).locator("h3")).to_contain_text("connected")


def test_every_dead_end_has_a_next_step(page, url):
    page.goto(f"{url}/#paths?head=umbrela&tail=chese")
    expect(result(page).locator("h3")).to_have_text("“umbrela” and “chese” are not in the graph")
    follow(page, "cheese")
    follow(page, "umbrella")
    expect_address(page, "#paths?head=umbrella&tail=cheese")
    page.goto(f"{url}/#paths?head=rain&tail=golf+umbrella+stand")
    expect(result(page)).to_contain_text("The graph knows part of “golf umbrella stand”")
    page.goto(f"{url}/#paths?head=Umbrellas&tail=umbrella")
    expect(result(page).locator("h3")).to_have_text("Both ends are “umbrella”")
    page.goto(f"{url}/{RAIN}&source=generated")
    follow(page, "Search the graph alone")
    expect(result(page).locator("h3")).to_contain_text("connected")
    field(page, "tail").fill("  ")
    field(page, "head").press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Type a concept to go to.")
    expect(field(page, "tail")).to_be_focused()
    follow(page, "See what is known of “rain”")
    expect(page.locator("aside h2")).to_have_text("rain")


def test_markup_in_a_concept_stays_text(page, url):
    open_paths(page, url, head=HOSTILE, tail="trick")
    page.locator(".node").first.click()
    expect(page.locator("aside h2")).to_have_text(HOSTILE)
    expect(page.locator("aside li")).to_contain_text(HOSTILE)
    page.get_by_text("Request and reply").click()
    expect(result(page).locator("pre").last).to_contain_text(HOSTILE)
    assert not page.locator("body script, body img").count()


def test_a_hub_is_grouped_filtered_and_one_click_from_all_its_edges(page, url):
    page.goto(f"{url}/{RAIN}&concept=gearbox")
    aside = page.locator("aside")
    expect(aside.locator("h3")).to_have_text(["gearbox has a …", "… part of gearbox"])
    aside.get_by_role("button", name="Show all 1,100").click()
    expect(aside.locator("li")).to_have_count(PARTS + 1)
    page.get_by_label("Filter").fill("cog 1099")
    expect(aside.locator("li")).to_have_count(1)
    page.reload()
    expect(aside).to_contain_text("1 of 1,101 edges")
    follow(page, "mine.csv")
    expect(aside).to_contain_text("1,101 edges from mine.csv")
    page.get_by_label("Filter").fill("part of")
    expect(aside.locator("li")).to_contain_text(["sprockets"])


def test_the_concept_opens_in_view_on_a_phone_and_is_in_the_history(page, url):
    page.set_viewport_size(PHONE)
    page.goto(f"{url}/{RAIN}")
    page.locator("svg").get_by_role("link", name="umbrella", exact=True).click()
    expect(page.locator("aside h2")).to_be_in_viewport()
    expect_address(page, f"{RAIN}&concept=umbrella")
    page.keyboard.press("Escape")
    expect(page.locator("aside")).to_be_hidden()
    expect_address(page, RAIN)
    page.go_back()
    expect(page.locator("aside h2")).to_have_text("umbrella")
    follow(page, "Paths from here")
    expect(field(page, "head")).to_have_value("umbrella")


def test_the_address_and_the_screen_agree(page, url):
    page.goto(url)
    field(page, "head").fill("rain")
    field(page, "tail").fill("umbrella")
    entries = page.evaluate("history.length")
    page.get_by_role("button", name="Find paths").dblclick()
    verdict = page.get_by_role("heading", name="rain and umbrella: connected")
    expect(verdict).to_be_visible()
    assert page.evaluate("history.length") == entries + 1
    follow(page, "Story")
    follow(page, "Paths")
    expect_address(page, RAIN)
    expect(verdict).to_be_visible()
    page.evaluate("history.go(-3)")
    expect_address(page, "")
    expect(page.get_by_role("link", name="cow and cheese")).to_be_visible()
    expect(field(page, "head")).to_have_value("")
    page.go_forward()
    expect(verdict).to_be_visible()
    page.goto(f"{url}/#paths?head=cow")
    expect(verdict).to_be_hidden()
    expect(field(page, "tail")).to_have_value("")


def test_released_and_faulty_links_become_the_address_of_what_is_shown(page, url):
    for link, address, shown in (
        ("?head=rain&tail=umbrella&source=static", f"{RAIN}&source=static", "rain and umbrella: connected"),
        (f"{RAIN}&source=auto", RAIN, "rain and umbrella: connected"),
        ("#paths?tail=cheese&head=cow&source=no&limit=x&no=1", "#paths?head=cow&tail=cheese", "cow and cheese"),
        (f"{RAIN}&limit=500", f"{RAIN}&limit=500", "Paths per source: "),
        ("#constructor", "#paths", "Try"),
        ("?ref=mail#story", "#story", "--story-model"),
        ("#question?question=Why%3F&choices=one%0Atwo", "#question?question=Why%3F&choices=one%0Atwo", "--qa-model"),
    ):
        page.goto(f"{url}/{link}")
        expect_address(page, address)
        expect(result(page)).to_contain_text(shown)


def test_a_late_answer_does_not_replace_a_newer_one(page, url):
    page.route("**/paths?head=rain*", lambda route: None)
    page.goto(f"{url}/{RAIN}")
    expect(result(page)).to_have_text("Working…")
    with page.expect_event("requestfailed"):
        page.goto(f"{url}/#paths?head=cow&tail=cheese")
    expect(result(page).locator("h3")).to_contain_text("cow and cheese")


def test_each_fault_is_named_and_can_be_retried(page, url):
    page.goto(f"{url}/{RAIN}")
    for fault, message in (
        (lambda route: route.abort(), "did not answer"),
        (lambda route: route.fulfill(status=500, body="Internal Server Error"), "failed on this request (HTTP 500)"),
        (lambda route: route.fulfill(status=502, body="<h1>Bad Gateway</h1>"), "(HTTP 502)"),
        (lambda route: None, "No answer came within 60 seconds"),
    ):
        expect(result(page).locator("h3")).to_contain_text("connected")
        page.route("**/paths?*", fault, times=1)
        if "60" in message:
            page.evaluate(
                "const real = AbortSignal.timeout; AbortSignal.timeout = () => (AbortSignal.timeout = real)(50); 0"
            )
        page.get_by_role("button", name="Find paths").click()
        expect(page.get_by_role("alert")).to_contain_text(message)
        page.get_by_role("button", name="Try again").click()
    expect(result(page).locator("h3")).to_contain_text("connected")


def test_the_key_is_asked_for_once_and_up_front(page, starter):
    with conceptpath.open(starter.home, static=True) as engine, served(engine, "right") as url:
        page.goto(url)
        page.get_by_role("button", name="Cancel").click()
        field(page, "head").press_sequentially("rain")
        field(page, "tail").press_sequentially("umbrella\n")
        expect(result(page)).to_have_text("This needs the API key.")
        expect(page.locator("dialog")).to_be_hidden()
        page.get_by_role("button", name="Enter the key").click()
        for key, then in (("wrong", "That key was refused."), ("right", "rain and umbrella: connected")):
            page.get_by_label("API key", exact=True).fill(key)
            page.keyboard.press("Enter")
            expect(page.get_by_text(then).first).to_be_visible()
        page.reload()
        page.get_by_text("Request and reply").click()
        expect(result(page).locator("pre").first).to_contain_text("Bearer $CONCEPTPATH_API_KEY")
        assert "right" not in page.url


def test_an_empty_service_says_so_and_then_offers_examples_from_its_own_graph(page, embedded):
    with conceptpath.open(embedded.home, static=True) as engine, served(engine) as url:
        page.goto(url)
        expect(page.get_by_role("alert")).to_contain_text("This service has no graph yet.")
        expect(result(page)).to_be_empty()
        embedded.load_rows([("valve", "PartOf", "pump", 1), ("pump", "UsedFor", "irrigation", 1)])
        engine.live.refresh()
        page.get_by_role("button", name="Look again").click()
        result(page).get_by_role("link").first.click()
        expect(result(page).locator("h3")).to_contain_text(re.compile("(valve|pump).*: connected"))


def test_a_static_service_offers_nothing_that_needs_models(page, url):
    page.goto(url)
    expect(result(page).get_by_role("link").first).to_be_visible()
    expect(result(page)).not_to_contain_text("selfie stick")
    expect(page.locator("option[value=generated]")).to_be_disabled()
    for panel in ("Check", "Question", "Dialogue", "Story"):
        follow(page, panel)
        expect(result(page)).to_contain_text("This service runs without")
        expect(result(page).get_by_role("link")).to_have_count(0)


def test_predicted_hops_are_dashed_and_a_misspelling_is_corrected(page, with_models):
    paths = open_paths(page, with_models, head="selfie stick", tail="photograph", source="generated", limit=2)["paths"]
    [drawing] = drawings(page)
    assert any(edge["dashed"] for edge in drawing["edges"]) and len(drawing["edges"]) == len(hops_of(paths))
    expect(result(page)).to_contain_text("“selfie stick” is not in the graph")
    open_paths(page, with_models, head="rain", tail="umbrela", source="generated", limit=1)
    expect(result(page).get_by_role("link", name="umbrella", exact=True)).to_have_attribute(
        "href", f"{RAIN}&source=generated&limit=1"
    )


def test_a_fact_is_checked(page, with_models):
    page.goto(f"{with_models}/#check")
    follow(page, "a knife is used for cutting")
    expect(result(page).locator("h3")).to_have_text("Probably true")
    expect(field(page, "relation")).to_have_value("UsedFor")
    field(page, "head").fill("umbrela")
    field(page, "head").press("Enter")
    follow(page, "umbrella")
    expect(result(page).locator("li")).to_contain_text("an umbrella is used for cutting")
    expect(result(page).locator("h3")).to_have_text("Probably false")


def test_a_text_gives_facts_whose_concepts_open(page, url):
    page.goto(f"{url}/#facts")
    with page.expect_response("**/facts") as reply:
        follow(page, "It began to rain, and she had no umbrella.")
    facts = reply.value.json()["facts"]
    expect(result(page).locator("li p")).to_have_text([fact["text"] for fact in facts])
    result(page).locator("li a").first.click()
    expect(page.locator("aside h2")).to_have_text(facts[0]["concepts"][0])


def test_a_context_ranks_the_paths(page, url):
    reply = open_paths(page, url, head="cow", tail="milk", source="static", limit=1, context="A dairy farm.")
    expect(result(page)).to_contain_text(f"fits the context {int(100 * reply['paths'][0]['relevance'] + 0.5)}%")


def test_a_concept_has_predicted_tails_and_related_concepts(page, with_models):
    page.goto(f"{with_models}/#paths?concept=teapot")
    with page.expect_response("**/tails?*") as reply:
        follow(page, "Predicted")
    predicted = [tail["text"] for tail in reply.value.json()["tails"] if not tail["in_graph"]]
    expect(page.locator("aside li a")).to_have_count(len(predicted))
    assert predicted and set(page.locator("aside li a").all_inner_texts()) == set(predicted)
    follow(page, "Related")
    page.locator("aside").get_by_role("link", name="tea", exact=True).click()
    expect_address(page, "#paths?concept=tea&view=related")


def choice(text, probability):
    path = tasks.PooledPath(source="generated", text=f"a path to {text}", in_graph=False, attention=1)
    return tasks.ScoredChoice(
        label=text, text=text, score=probability, probability=probability, evidence=None, paths=[path]
    )


def sentence(text, conflict):
    return tasks.ScoredSentence(text=text, conflict=conflict, premise_from=0)


def test_each_task_sends_its_example_and_shows_the_reply(page, with_models):
    """The replies are made up, as the tasks' models are too large to load here."""
    turns = [{"speaker": "Ann", "text": "Any pets?"}, {"speaker": "Ben", "text": "Two cats."}]
    window = tasks.Window(first_turn=0, last_turn=1, probability=0.9)
    story = [sentence("Ann ate the cake.", 0), sentence("It is untouched.", 0.8)]
    for panel, query, reply, shown in (
        (
            "question",
            tasks.AnswerQuery,
            tasks.Answer(answer="stand", choices=[choice("oven", 0.1), choice("stand", 0.9)]),
            r"Best: stand90%standa path to stand \(predicted\)10%oven",
        ),
        (
            "dialogue",
            tasks.EntailmentQuery,
            tasks.Entailment(entailed=True, probability=0.9, windows=[window], turns=turns, skipped=["Pets"]),
            r"Entailed.*90%.*2 turns by 2 speakersAnnAny pets\?BenTwo cats.*nobody: “Pets”",
        ),
        (
            "story",
            tasks.PlausibilityQuery,
            tasks.Plausibility(plausible=False, probability=0.2, breakpoint=1, sentences=story),
            "it breaks at sentence 2.*80%2. It is untouched",
        ),
    ):
        route = f"**{query.route.split()[1]}"
        page.route(route, lambda route, _, reply=reply: route.fulfill(body=reply.model_dump_json()))
        page.goto(f"{with_models}/#{panel}")
        with page.expect_request(route) as sent:
            result(page).get_by_role("link").click()
        query.model_validate(sent.value.post_data_json)
        expect(result(page)).to_contain_text(re.compile(shown))


def test_the_api_page_works_offline(page, url):
    page.goto(f"{url}/docs")
    expect(page.get_by_text("/plausibility", exact=True)).to_be_visible()
