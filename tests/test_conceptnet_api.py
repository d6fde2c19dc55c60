"""ConceptNet's routes, as scripts written for its public API use them."""

import json
import os
import random
import re
import shutil
import socket
import subprocess
import threading
from contextlib import closing, contextmanager

import httpx2
import pytest
import uvicorn

from conceptpath import Client, InvalidRequest
from conceptpath.client.edges import EdgesQuery
from conceptpath.graph import catalogue
from conceptpath.service.admission import checked_origins
from conceptpath.service.app import create_app
from tests.engines import static_engine
from tests.graphs import dump_row
from tests.places import Place, stored_edges
from tests.saved_graphs import EDGES, IN_FORMAT_1

SOURCES = [
    {"activity": "/s/activity/omcs/vote", "contributor": "/s/contributor/omcs/ann"},
    {"contributor": "/s/contributor/omcs/anna"},
]
SURFACE = {"surfaceStart": 'A "dog"', "surfaceEnd": "bark", "surfaceText": '[[A "dog"]] can [[bark]] \\ é'}
CROWD = {"dataset": "/d/conceptnet/4/en", "license": "cc:by/4.0", "sources": SOURCES}
WORDNET = {"dataset": "/d/wordnet/3.1", "license": "cc:by/4.0", "sources": [{"contributor": "/s/resource/wordnet"}]}


def row(relation, start, end, weight, details):
    return dump_row(relation, start, end).rpartition("\t")[0] + f"\t{json.dumps(details | {'weight': weight})}\n"


DUMP = "".join(
    [
        row("CapableOf", "dog", "bark", 8, CROWD | SURFACE),
        row("IsA", "dog/n/wn/animal", "canine/n/wn/animal", 2, WORDNET),
        row("IsA", "dog/n", "canine", 3, CROWD),
        row("IsA", "puppy", "dog/n/wikt/en_1", 1, CROWD),
        row("Synonym", "hound/n", "dog/n", 1.5, WORDNET),
        row("IsA", "dogma", "belief", 1, WORDNET),
        row("RelatedTo", "dog", "bone", 4, CROWD),
        row("Synonym", "/c/fr/chien", "dog", 1, CROWD),
    ]
)
BARKS = "/a/[/r/CapableOf/,/c/en/dog/,/c/en/bark/]"


@contextmanager
def served(place, key=None, origins=()):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(create_app(static_engine(place), key, True, origins), log_config=None))
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        try:
            with httpx2.Client(base_url=f"http://127.0.0.1:{listener.getsockname()[1]}", timeout=60) as http:
                yield http
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="module")
def dogs(tmp_path_factory):
    with closing(Place(tmp_path_factory.mktemp("dogs"), {})) as place:
        mine = place.file("mine.csv", "head,relation,tail\nc# & c++,treats,either/or 100%\nc# & c++,IsA,tool")
        place.load(place.file("dump.csv", DUMP), mine)
        yield place


@pytest.fixture(scope="module")
def http(dogs):
    with served(dogs) as http:
        yield http


def ids(response):
    return [edge["@id"] for edge in response.json()["edges"]]


def all_pages(http, link):
    while link:
        page = http.get(link).json()
        yield from page["edges"]
        link = page.get("view", {}).get("nextPage")


def test_an_edge_has_all_that_the_dump_said_in_conceptnets_shape(http):
    edge = {
        "@id": BARKS,
        "@type": "Edge",
        "start": {"@id": "/c/en/dog", "@type": "Node", "label": 'A "dog"', "language": "en", "term": "/c/en/dog"},
        "rel": {"@id": "/r/CapableOf", "@type": "Relation", "label": "CapableOf"},
        "end": {"@id": "/c/en/bark", "@type": "Node", "label": "bark", "language": "en", "term": "/c/en/bark"},
        "dataset": "/d/conceptnet/4/en",
        "license": "cc:by/4.0",
        "sources": [
            {"@id": "/and/[/s/activity/omcs/vote/,/s/contributor/omcs/ann/]", "@type": "Source"} | SOURCES[0],
            {"@id": "/s/contributor/omcs/anna", "@type": "Source"} | SOURCES[1],
        ],
        "surfaceText": SURFACE["surfaceText"],
        "weight": 8.0,
    }
    page = http.get("/c/en/dog/").json()
    assert page["edges"][0] == edge and page.keys() == {"@context", "@id", "edges", "version"}
    assert http.get(BARKS).json() == edge | {"@context": page["@context"], "version": page["version"]}
    assert [each["start"].get("sense_label") for each in page["edges"]] == [None, "n", "n, animal", "n", None]
    assert page["edges"][4]["end"]["sense_label"] == "n" and page["edges"][4]["surfaceText"] is None


def test_senses_are_one_edge_for_paths_and_it_names_its_origin(http):
    [edge] = http.get("/concepts/canine").json()["edges"]
    uri = "/a/[/r/IsA/,/c/en/dog/n/,/c/en/canine/]"
    assert edge["origin"] == {"uri": uri, "file": "dump.csv", "dataset": CROWD["dataset"], "license": "cc:by/4.0"}
    assert ids(http.get("/c/en/canine"))[0] == uri and len(ids(http.get("/c/en/canine"))) == 2
    own = http.get("/concepts/tool").json()["edges"][0]["origin"]
    assert (own["file"], own["dataset"], own["license"]) == ("mine.csv", "/d/file/mine.csv", None)


@pytest.mark.parametrize(
    ("link", "weights"),
    [
        ("/c/en/dog/n", [3, 2, 1.5, 1]),
        ("/c/en/dog/n/wn", [2]),
        ("/r/IsA?limit=2", [3, 2]),
        ("/d/wordnet", [2, 1.5, 1]),
        ("/s/contributor/omcs/ann", [8, 3, 1]),
        ("/search?end=/c/en/dog&page=3", [1.5, 1]),
        ("/query?other=/c/en/dog", [1.5, 1]),
        (f"/query?uri={BARKS}", [8]),
        (f"/query?uri={BARKS}&rel=/r/IsA", []),
        ("/query?node=dog", []),
        ("/query?node=/c/en/dog&rel=/r/UsedFor", []),
        ("/c/en/dog?limit=ten&offset=-3", [8, 3, 2, 1.5, 1]),
        ("/c/en/dog?limit=1&limit=2&offset=1", [3]),
        ("/c/en/dog?limit=0", []),
    ],
)
def test_what_a_link_selects(http, link, weights):
    page = http.get(link).raise_for_status().json()
    assert [edge["weight"] for edge in page["edges"]] == weights and "error" not in page


def test_pages_link_to_each_other_whatever_signs_a_name_has(http):
    page = http.get("/query?rel=/r/IsA&node=/c/en/dog&offset=1&limit=1").json()
    stem = "/query?node=/c/en/dog&rel=/r/IsA&offset={}&limit=1"
    assert page["@id"] == "/query?rel=/r/IsA&node=/c/en/dog"
    assert [page["view"][name] for name in ("previousPage", "@id", "nextPage")] == list(map(stem.format, range(3)))
    own = list(all_pages(http, "/d/file/mine.csv?limit=1"))
    assert [edge["end"]["label"] for edge in own] == ["tool", "either/or 100%"]
    assert list(all_pages(http, "/c/en/c%23_&_c++?limit=1")) == own
    assert list(all_pages(http, "/query?start=/c/en/c%23_%26_c%2B%2B&limit=1")) == own
    assert http.get("/query", params={"end": own[1]["end"]["@id"]}).json()["edges"] == own[1:]


def test_features_are_grouped_heaviest_first(http):
    node = http.get("/c/en/dog?grouped=true&limit=1").json()
    assert (node["@type"], node["label"]) == ("Node", "dog")
    assert [(each["@id"], each["symmetric"], each["edges"][0]["other"]["label"]) for each in node["features"]] == [
        ("/query?rel=/r/CapableOf&start=/c/en/dog", False, "bark"),
        ("/query?rel=/r/IsA&start=/c/en/dog", False, "canine"),
        ("/query?rel=/r/Synonym&node=/c/en/dog", True, "hound"),
        ("/query?rel=/r/IsA&end=/c/en/dog", False, "puppy"),
    ]
    assert http.get(node["features"][1]["view"]["nextPage"]).json()["edges"][0]["weight"] == 2
    assert http.get("/r/IsA?grouped=true").json()["error"]["status"] == 400


@pytest.mark.parametrize(
    "link",
    [
        *("/c/en/do", "/c/en/Dog", "/c/en/dog/v", "/c/en/dog?offset=5", "/c/en/%00%FF", "/c/", "/r/Barks", "/d/word"),
        *("/c/en/do?grouped=true", "/a/[/r/IsA/,/c/en/dog/,/c/en/canine/]", "/a/[/r/IsA/,/c/en/,/c/en/]", "/a/b"),
    ],
)
def test_what_is_unknown_is_a_200_with_an_error(http, link):
    response = http.get(link)
    assert response.status_code == 200 and not response.json().get("edges")
    assert response.json()["error"].keys() == {"status", "details"} and response.json()["error"]["status"] == 404


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ("/r/RelatedTo", "RelatedTo was filtered out .* --relations all"),
        ("/r/dbpedia", "dbpedia was filtered out"),
        ("/query?start=/c/en/dog&rel=/r/FormOf", "FormOf was filtered out"),
        ("/a/[/r/RelatedTo/,/c/en/dog/,/c/en/bone/]", "filtered out"),
        ("/query?node=/c/en/dog&rel=/r/ExternalURL", "no load keeps it"),
        ("/c/fr/chien", "graph is English"),
        ("/c/fr/chien?grouped=true", "graph is English"),
        ("/query?node=/c/en/dog&other=/c/fr", "graph is English"),
        ("/uri?text=dog", "`language` and `text`"),
        ("/uri?language=../x&text=dog", "a code such as en"),
    ],
)
def test_what_the_graph_cannot_hold_never_looks_empty(http, link, cause):
    response = http.get(link)
    assert response.status_code == response.json()["error"]["status"] == 400 and "edges" not in response.json()
    assert re.search(cause, response.json()["error"]["details"])


def test_text_becomes_a_uri(http):
    for link in ("/uri?text=The+French+toast!", "/normalize?term=to_french_toast", "/standardize?text=french-toast"):
        assert http.get(f"{link}&language=en").json()["@id"] == "/c/en/french_toast"
    french = http.get("/uri?language=fr&text=À+la+carte").json()
    assert french["@id"] == "/c/fr/à_la_carte" and "graph is English" in french["comment"]


def test_the_engine_and_the_client_give_the_same_edges(dogs, http):
    with static_engine(dogs) as engine, Client(str(http.base_url)) as client:
        for knowledge in (engine, client):
            found = knowledge.respond(EdgesQuery(node="/c/en/dog", offset=1, limit=2)).edges
            assert found == http.get("/c/en/dog").json()["edges"][1:3]
            with pytest.raises(InvalidRequest, match="filtered out"):
                knowledge.respond(EdgesQuery(rel="/r/RelatedTo"))


def test_any_criteria_select_what_a_scan_of_the_file_would(embedded, monkeypatch):
    monkeypatch.setattr(catalogue, "FIRST_LOOK", 1)
    chance, rows = random.Random(0), {}
    senses = ["", "/n", "/n-x", "/n/wn/act", "/v"]
    nodes = [f"/c/en/{term}{sense}" for term in ("cat", "cat_nap", "cats", "ox", "ox_") for sense in senses]
    for _ in range(500):
        relation = chance.choice(["IsA", "Synonym", "dbpedia/genre", "dbpedia/field"])
        start, end = chance.sample(nodes, 2)
        if start.split("/")[3].strip("_") != end.split("/")[3].strip("_"):
            rows[relation, start, end] = chance.choice([0.5, 1, 2]), chance.choice([CROWD, WORDNET])
    lighter = (row(*uris, 0.25, CROWD) for uris in list(rows)[:50])
    dump = "".join([*lighter, *(row(*uris, *rest) for uris, rest in rows.items())])
    embedded.load(embedded.file("dump", dump), relation_filter="all")

    def matches(criteria, relation, start, end, details):
        def covers(name, *uris):
            return name not in criteria or any(f"{uri}/".startswith(f"{criteria[name]}/") for uri in uris)

        either = (covers("node", start) and covers("other", end)) or (covers("node", end) and covers("other", start))
        cited = covers("source", *(uri for source in details["sources"] for uri in source.values()))
        ends = covers("start", start) and covers("end", end) and either
        return ends and cited and covers("rel", f"/r/{relation}") and covers("dataset", details["dataset"])

    choices = dict.fromkeys(("start", "end", "node", "other"), (*nodes, *nodes[::5] * 4, "/c/en", "/c/en/cat/n/wn")) | {
        "rel": ("/r/IsA", "/r/dbpedia", "/r/dbpedia/genre", "/r/Synonym"),
        "source": ("/s/contributor/omcs/ann", "/s/contributor", "/s/resource/wordnet", "/d/wordnet"),
        "dataset": ("/d/conceptnet/4", "/d/wordnet/3.1"),
    }
    with static_engine(embedded) as engine:
        every = {edge["@id"]: edge for edge in engine.respond(EdgesQuery(limit=1000)).edges}
        ordered = [(e["rel"]["@id"][3:], e["start"]["@id"], e["end"]["@id"]) for e in every.values()]
        weights = [edge["weight"] for edge in every.values()]
        assert len(every) == len(rows) and weights == [rows[uris][0] for uris in ordered] == sorted(weights)[::-1]
        for _ in range(600):
            criteria = {
                name: chance.choice(choices[name]) for name in chance.sample(list(choices), chance.randint(1, 3))
            }
            criteria |= {"node": chance.choice(nodes[::5])} if "other" in criteria and "node" not in criteria else {}
            wanted = [uri for uri, uris in zip(every, ordered, strict=True) if matches(criteria, *uris, rows[uris][1])]
            offset, limit = chance.choice([0, 0, 3, 30]), chance.choice([1, 5, 1000])
            found = engine.respond(EdgesQuery(**criteria, offset=offset, limit=limit)).edges
            assert found == [every[uri] for uri in wanted[offset : offset + limit]], criteria
        for name in ("cat", "ox"):
            for edge in engine.concept(name).edges:
                assert every[edge.origin.uri]["weight"] == edge.weight and edge.relation in edge.origin.uri


def test_the_details_are_in_the_store_and_outlast_an_addition(place):
    place.load(dump := place.file("dump.csv", DUMP))
    with static_engine(place) as engine:
        before = engine.respond(EdgesQuery(node="/c/en/dog")).edges
    dump.unlink()
    place.load(place.file("mine.csv", "oak,IsA,tree\ndog,CapableOf,bark"), add=True)
    shutil.rmtree(place.home / "catalogue")
    with static_engine(place) as engine:
        assert engine.respond(EdgesQuery(node="/c/en/dog")).edges == before and before[0]["@id"] == BARKS
        assert engine.concept("oak").edges[0].origin.file == "mine.csv"


@IN_FORMAT_1
def test_a_graph_of_format_1_has_every_edge_and_null_for_what_it_never_held(saved):
    for added in ([], [("oak", "IsA", "tree", 1)]):
        if added:
            saved.load(saved.file("mine.csv", "oak,IsA,tree"), add=True)
        with static_engine(saved) as engine:
            edges, origin = engine.respond(EdgesQuery()).edges, engine.concept("hen").edges[0].origin
        found = [(e["start"]["label"], e["rel"]["@id"][3:], e["end"]["label"], e["weight"]) for e in edges]
        assert sorted(found) == sorted(EDGES + added) == stored_edges(saved.graph())
        assert [edges[0][name] for name in ("dataset", "license", "sources", "surfaceText")] == [None] * 4
        assert list(dict(origin).values()) == ["/a/[/r/AtLocation/,/c/en/hen/,/c/en/coop/]", None, None, None]


def test_only_allowed_origins_may_call_and_the_key_still_applies(dogs, http):
    page = {"Origin": "https://example.org"}
    assert "access-control-allow-origin" not in http.get("/c/en/dog", headers=page).headers
    asking = page | {"Access-Control-Request-Method": "GET", "Access-Control-Request-Headers": "authorization"}
    with served(dogs, "key", checked_origins(["http://localhost:3000, HTTPS://example.org:443/"])) as locked:
        for link in ("/c/en/dog", "/search", "/standardize", "/related/c/en/dog", "/relatedness"):
            assert locked.options(link, headers=asking).status_code == 200
            refusal = locked.get(link, headers=page)
            assert (refusal.status_code, refusal.headers["access-control-allow-origin"]) == (401, page["Origin"])
        stranger = locked.get("/c/en/dog", headers={"Origin": "https://example.net", "Authorization": "Bearer key"})
        assert ids(stranger) and "access-control-allow-origin" not in stranger.headers
    with pytest.raises(InvalidRequest, match="--allow-origin"):
        checked_origins(["example.org/page"])


def test_conceptnet_client_works_once_its_base_url_is_changed(http, monkeypatch):
    from conceptnet_client import api

    monkeypatch.setattr(api, "BASE_URL", str(http.base_url).rstrip("/"))
    edges = api.ConceptNetAPI().lookup("Dog", limit=2, offset=1)
    assert [(e.start.sense_label, e.relation, e.end.label) for e in edges] == [
        ("n", "IsA", "canine"),
        ("n, animal", "IsA", "canine"),
    ]
    assert len(api.ConceptNetAPI().lookup("no such thing")) == 0
    with pytest.raises(Exception, match="graph is English"):
        api.ConceptNetAPI("fr").lookup("chien")


CONCEPCY = """
import json, sys
import concepcy, spacy

nlp = spacy.blank("en")
url = sys.argv[1] + "/query?node=/c/{lang}/{word}&other=/c/{lang}"
enrich = nlp.add_pipe("concepcy", config={"url": url, "relations_of_interest": ["CapableOf", "IsA"]})
doc = nlp.make_doc("The dog and the zorb")
for token in doc:
    token.lemma_ = token.lower_
enrich(doc)
print(json.dumps([[edge["end"]["id"], edge["text"]] for edge in doc[1]._.capableof + doc[1]._.isa + doc[4]._.isa]))
"""


def test_concepcy_works_once_its_url_is_changed(http):
    if not (python := os.environ.get("CONCEPTPATH_TEST_CONCEPCY")):
        pytest.skip("CONCEPTPATH_TEST_CONCEPCY does not name a Python that has concepcy, which needs pydantic 1")
    output = subprocess.check_output([python, "-I", "-c", CONCEPCY, str(http.base_url).rstrip("/")], timeout=300)
    wanted = [["/c/en/bark", SURFACE["surfaceText"]], ["/c/en/canine", None], ["/c/en/canine/n/wn/animal", None]]
    assert json.loads(output) == wanted


@pytest.mark.realdata
def test_every_english_row_of_conceptnets_own_files_comes_back_field_for_field(embedded, data):
    files = [data / "conceptnet" / name for name in ("upstream-test-build.csv", "dump-rows.csv")]
    report = embedded.load(*files, relation_filter="all")
    rows = [line.split("\t") for file in files for line in file.read_text("utf-8").splitlines()]
    english = [cells for cells in rows if cells[2].startswith("/c/en/") and cells[3].startswith("/c/en/")]
    kept = [cells for cells in english if cells[2].split("/")[3] != cells[3].split("/")[3]]
    assert len(english) == 96 + 77 == len(kept) + report.dropped["self loop"]
    with served(embedded) as http:
        listed = {edge["@id"]: edge for edge in all_pages(http, "/query")}
        assert listed.keys() == {cells[0] for cells in kept}
        for uri, relation, start, end, text in kept:
            edge, details = listed[uri], json.loads(text)
            assert http.get(uri).json().items() >= edge.items()
            assert [edge[name]["@id"] for name in ("rel", "start", "end")] == [relation, start, end]
            for name, node in (("surfaceStart", edge["start"]), ("surfaceEnd", edge["end"])):
                assert node["label"] == details.pop(name, node["@id"].split("/")[3].replace("_", " "))
            edge["sources"] = [{role: s[role] for role in s.keys() - {"@id", "@type"}} for s in edge["sources"]]
            assert edge.items() >= ({"surfaceText": None} | details).items()
