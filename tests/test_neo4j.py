import time

import pytest
from neo4j import ManagedTransaction
from neo4j.exceptions import IncompleteCommit, SessionExpired

from conceptpath.base.errors import StoreDamaged, StoreUnavailable, SwitchUnconfirmed
from conceptpath.graph import neo4j_store
from conceptpath.graph.neo4j_store import Neo4jStore
from tests.neo4j_server import VERSION, free_port
from tests.places import stored_edges

OAK = [("oak", "IsA", "tree", 1.0)]


def test_edges_have_their_natural_type(on_neo4j, neo4j_server):
    on_neo4j.load_rows([*OAK, ("aspirin", "is good for", "pain", 2)])
    with neo4j_server.driver() as driver:
        rows = driver.execute_query(
            "MATCH (p:ConceptPath), (h:Concept {graph: p.graph})-[e]->(t) RETURN h.name, type(e), t.name"
        ).records
    assert sorted(map(tuple, rows)) == [("aspirin", "is_good_for", "pain"), ("oak", "IsA", "tree")]


def test_other_data_is_left_alone_and_old_graphs_are_not(on_neo4j, neo4j_server):
    with neo4j_server.driver() as driver:
        driver.execute_query("CREATE (:Concept {name: 'mine', graph: 'mine', id: 0})-[:KNOWS]->(:Person {name: 'x'})")
        for weight in range(1, 5):
            on_neo4j.load_rows([("oak", "IsA", "tree", weight)])
        counts = driver.execute_query("MATCH ()-[e]->() RETURN type(e), count(e) ORDER BY type(e)").records
    assert [tuple(row) for row in counts] == [("IsA", 2), ("KNOWS", 1)]


def test_a_load_that_is_overtaken_does_not_switch(on_neo4j, monkeypatch):
    create = Neo4jStore._create

    def overtaken(*arguments):
        create(*arguments)
        monkeypatch.undo()
        on_neo4j.load_rows(OAK)

    monkeypatch.setattr(Neo4jStore, "_create", overtaken)
    with pytest.raises(StoreDamaged, match="another load"):
        on_neo4j.load_rows([("cat", "IsA", "pet", 1)])
    assert stored_edges(on_neo4j.graph()) == OAK


def test_a_server_that_is_too_old_is_refused_before_anything_is_written(on_neo4j, monkeypatch):
    monkeypatch.setattr(neo4j_store, "OLDEST", (2099, 1))
    with pytest.raises(StoreUnavailable, match=rf"is Neo4j/{VERSION}. Upgrade it to 2099.1"):
        on_neo4j.load_rows(OAK)
    assert on_neo4j.store.live() is None


def test_a_load_outlasts_a_passing_fault_and_owns_up_to_an_unconfirmed_switch(on_neo4j, monkeypatch):
    run, passing = ManagedTransaction.run, time.monotonic() + 60

    def failing(transaction, text, parameters):
        nonlocal passing
        if "create" in text.casefold() and (passing := min(passing, time.monotonic() + 0.7)) > time.monotonic():
            raise SessionExpired("the leader changed")
        if "record" in parameters:
            raise IncompleteCommit("the connection broke")
        return run(transaction, text, parameters)

    monkeypatch.setattr(ManagedTransaction, "run", failing)
    with pytest.raises(SwitchUnconfirmed, match="either may be live"):
        on_neo4j.load_rows(OAK)


@pytest.mark.parametrize("command", [("ingest", "--starter"), ("serve", "--static", "--port", 0)], ids=lambda c: c[0])
def test_a_wrong_password_is_one_line(on_neo4j, command):
    record = on_neo4j.load_rows(OAK).record
    result = on_neo4j.run(*command, CONCEPTPATH_NEO4J_PASSWORD="not-the-password")
    [line] = result.stderr.splitlines()
    assert result.returncode == 1
    assert "refused the user name or password" in line and "not-the-password" not in line
    assert on_neo4j.store.live() == record


@pytest.mark.parametrize("scheme", ["bolt://", "neo4j://", "http://", ""])
def test_a_database_that_is_down_is_one_line(embedded, scheme):
    result = embedded.run("ingest", "--starter", CONCEPTPATH_NEO4J_URI=f"{scheme}127.0.0.1:{free_port()}")
    [line] = result.stderr.splitlines()
    assert result.returncode == 1
    assert "cannot be reached" in line and "CONCEPTPATH_NEO4J_URI" in line
