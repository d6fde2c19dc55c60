"""Fixtures for the graphs that earlier releases stored."""

import json
import shutil
from pathlib import Path

import pytest

SAVED = Path(__file__).parent / "saved"
IN_FORMAT_1 = pytest.mark.parametrize("saved", ["saved_embedded", "saved_on_neo4j"], indirect=True)
COW = "A large farm animal that is kept for its milk."
EDGES = [
    ("aspirin", "is_good_for", "pain", 2),
    ("bank", "HasA", "money", 1.5),
    ("café", "UsedFor", "drink coffee", 1),
    ("cold", "Antonym", "hot", 1),
    ("cow", "AtLocation", "farm", 3),
    ("cow", "CapableOf", "give milk", 2),
    ("cow", "IsA", "animal", 2.5),
    ("hen", "AtLocation", "coop", 2),
    ("hen", "AtLocation", "farm", 1),
    ("revolving door", "AtLocation", "bank", 2),
    ("udder", "UsedFor", "give milk", 1),
]


@pytest.fixture
def saved_embedded(embedded):
    shutil.unpack_archive(SAVED / "home.tar.xz", embedded.home)
    return embedded


@pytest.fixture
def saved_in_format_2(embedded):
    shutil.unpack_archive(SAVED / "home-2.tar.xz", embedded.home)
    return embedded


@pytest.fixture
def saved_on_neo4j(on_neo4j, neo4j_server):
    dump = json.loads((SAVED / "neo4j.json").read_bytes())
    with neo4j_server.driver() as driver, driver.session() as session:
        # Other tests leave today's schema behind, and the graph has to open without it.
        for kind in ("CONSTRAINT", "INDEX"):
            for name in session.run(f"SHOW {kind} YIELD name WHERE name STARTS WITH 'conceptpath'").value():
                session.run(f"DROP {kind} {name}").consume()
        for statement in (*dump["schema"], "CALL db.awaitIndexes(300)"):
            session.run(statement).consume()
        create_nodes = "UNWIND $nodes AS row CREATE (n:$(row.label)) SET n = row.properties RETURN elementId(n)"
        create_edges = """UNWIND $edges AS row
            MATCH (h), (t) WHERE elementId(h) = $ids[row.start] AND elementId(t) = $ids[row.end]
            CREATE (h)-[e:$(row.type)]->(t) SET e = row.properties"""
        ids = session.run(create_nodes, nodes=dump["nodes"]).value()
        session.run(create_edges, edges=dump["edges"], ids=ids).consume()
    return on_neo4j


@pytest.fixture(params=["saved_embedded", "saved_in_format_2", "saved_on_neo4j"])
def saved(request):
    return request.getfixturevalue(request.param)
