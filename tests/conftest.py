import os
from contextlib import closing
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

import conceptpath
from conceptpath.base.collector import collect_seldom
from conceptpath.ingest.load import STARTER_ASSERTIONS, STARTER_GLOSSES
from tests.neo4j_server import NoNeo4j, run_neo4j
from tests.places import PREPARED, Place, share_prepared

pytest_plugins = ["tests.saved_graphs"]


def pytest_configure(config):
    # Tests must never touch the user's own graph.
    for name in list(os.environ):
        if name.startswith("CONCEPTPATH_") and not name.startswith("CONCEPTPATH_TEST_"):
            del os.environ[name]
    if PREPARED not in os.environ:  # Workers inherit it.
        config.add_cleanup((prepared := TemporaryDirectory()).cleanup)
        os.environ[PREPARED] = prepared.name
    collect_seldom()
    # Workers that each took every core would wait on one another's threads.
    if workers := os.environ.get("PYTEST_XDIST_WORKER_COUNT"):
        os.environ.setdefault("OMP_NUM_THREADS", str(max((os.cpu_count() or 1) // int(workers), 1)))


@pytest.fixture(scope="session", autouse=True)
def one_ready_judge():
    """It takes long to load and 1 GB to hold, so the engines of one process share it."""
    from conceptpath.judge.model import Judge
    from conceptpath.judge.saved import READY

    load, shared, prepared = Judge.load, cache(Judge.load), Path(os.environ[PREPARED])

    def either(path):
        return shared if path == READY else load

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Judge, "load", lambda path, device="auto", _=None: either(path)(path, device, prepared))
        yield


@pytest.fixture(scope="session")
def neo4j_server(tmp_path_factory):
    try:
        with run_neo4j(tmp_path_factory.mktemp("neo4j")) as server:
            yield server
    except NoNeo4j as reason:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(reason))


@pytest.fixture
def embedded(tmp_path_factory):
    with closing(Place(tmp_path_factory.mktemp("embedded"), {})) as place:
        yield place


@pytest.fixture
def on_neo4j(neo4j_server, tmp_path_factory):
    with neo4j_server.driver() as driver, driver.session() as session:
        session.run("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS").consume()
    with closing(Place(tmp_path_factory.mktemp("neo4j"), neo4j_server.environment())) as place:
        yield place


@pytest.fixture(params=["embedded", "on_neo4j"])
def place(request):
    """Each store in turn, empty."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def starter(tmp_path_factory):
    """The starter graph in the embedded store. Tests share it, so they must not load another."""
    with closing(Place(tmp_path_factory.mktemp("starter"), {})) as place:
        place.load(STARTER_ASSERTIONS, wiktionary=STARTER_GLOSSES)
        share_prepared(place.home)
        yield place


@pytest.fixture(scope="session")
def judged(starter):
    """An engine on the starter graph with the ready models, which take long to load."""
    with conceptpath.open(starter.home) as engine:
        yield engine


@pytest.fixture(scope="session")
def data():
    if not (folder := os.environ.get("CONCEPTPATH_TEST_DATA")):
        pytest.skip("CONCEPTPATH_TEST_DATA does not name a folder of real data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    from tests.encoders import write_tiny_encoder

    return write_tiny_encoder(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="session")
def tiny_checkpoint(tmp_path_factory):
    from tests.encoders import write_tiny_encoder

    return write_tiny_encoder(tmp_path_factory.mktemp("nli"), labels=["CONTRADICTION", "NEUTRAL", "ENTAILMENT"])


@pytest.fixture(scope="session")
def tiny_judge(tiny_checkpoint, tmp_path_factory):
    """Untrained, for tests that need the generator and do not care what is judged true."""
    from conceptpath.judge.saved import JUDGE, JudgeRecord

    file = tmp_path_factory.mktemp("judge") / "judge.safetensors"
    JUDGE.save(file, JudgeRecord(encoder=str(tiny_checkpoint), examples={}), {})
    return file
