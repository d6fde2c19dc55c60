import os
import subprocess
import sys
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

from conceptpath.base.settings import Settings
from conceptpath.graph.graph import Graph
from conceptpath.graph.store import open_store
from conceptpath.ingest.load import STARTER_ASSERTIONS, STARTER_GLOSSES, load
from tests.neo4j_server import NoNeo4j, run_neo4j

COMMAND = [sys.executable, "-m", "conceptpath.cli"]


@dataclass
class Place:
    """A home folder and a store, reached from Python or from the command line."""

    folder: Path
    variables: dict

    @property
    def environment(self):
        return os.environ | self.variables | {"CONCEPTPATH_HOME": str(self.home)}

    @property
    def home(self):
        return self.folder / "home"

    @property
    def settings(self):
        fields = {name.removeprefix("CONCEPTPATH_").lower(): value for name, value in self.variables.items()}
        return Settings(home=self.home, **fields)

    def __post_init__(self):
        self.store = open_store(self.settings)

    def close(self):
        self.store.close()

    def file(self, name, content):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def load(self, *files, **options):
        return load(self.store, self.settings, files, **options)

    def load_rows(self, rows, **options):
        lines = ["head,relation,tail,weight", *(",".join(map(str, row)) for row in rows)]
        self.load(self.file("edges.csv", "\n".join(lines)), **options)
        return self.graph()

    def graph(self):
        return Graph(self.store, self.home)

    def run(self, *arguments, **variables):
        command = [*COMMAND, *map(str, arguments)]
        environment = self.environment | variables
        return subprocess.run(
            command, env=environment, cwd=self.folder, capture_output=True, text=True, timeout=600
        )

    def start(self, *arguments):
        command = [*COMMAND, *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, env=self.environment, cwd=self.folder, **pipes)

    @contextmanager
    def serve(self, *arguments):
        """A real service on loopback. Gives its URL, and keeps its process as `service`."""
        with self.start("serve", "--port", 0, *arguments) as self.service:
            try:
                said = []
                for line in self.service.stdout:
                    if line.startswith("Listening on"):
                        yield line.split()[-1]
                        return
                    said.append(line)
                raise RuntimeError("".join(said))
            finally:
                self.service.terminate()
                self.service.wait(60)


def stored_edges(graph):
    """Every assertion, as the store itself has it."""
    names = {row["id"]: row["name"] for row in graph.reader.run("concepts").to_pylist()}
    rows = graph.reader.run("adjacency").to_pylist()
    return sorted((names[row["head"]], row["relation"], names[row["tail"]], row["weight"]) for row in rows)


def pytest_configure():
    # Tests must never touch the user's own graph.
    for name in list(os.environ):
        if name.startswith("CONCEPTPATH_") and name != "CONCEPTPATH_TEST_DATA":
            del os.environ[name]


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
        yield place


@pytest.fixture(scope="session")
def data():
    if not (folder := os.environ.get("CONCEPTPATH_TEST_DATA")):
        pytest.skip("CONCEPTPATH_TEST_DATA does not name a folder of real data")
    return Path(folder).resolve()
