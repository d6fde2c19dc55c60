"""The product as tests and benchmarks reach it."""

import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from conceptpath.base.caches import cache_folder
from conceptpath.base.settings import Settings
from conceptpath.graph.graph import Graph
from conceptpath.graph.store import open_store
from conceptpath.ingest.load import load
from conceptpath.ingest.plan import Options
from tests import forked

COMMAND = [sys.executable, "-m", "conceptpath.cli"]
PREPARED = "CONCEPTPATH_TEST_PREPARED"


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

    def load(self, *files, wiktionary=None, **options):
        """Replaces whatever is stored, unless it is told to `add`, or not to `replace`."""
        options.setdefault("replace", not options.get("add"))
        return load(self.store, self.settings, files, wiktionary, Options(**options))

    def load_rows(self, rows, **options):
        lines = ["head,relation,tail,weight", *(",".join(map(str, row)) for row in rows)]
        self.load(self.file("edges.csv", "\n".join(lines)), **options)
        return self.graph()

    def graph(self):
        return Graph(self.store, self.home)

    def run(self, *arguments, **variables):
        command = [*COMMAND, *map(str, arguments)]
        environment = self.environment | variables
        # Libraries read their variables as they load, and a benchmark times the start too.
        if not variables and "PYTEST_VERSION" in os.environ:
            return forked.run(command[len(COMMAND) :], environment, self.folder, 600)
        return subprocess.run(command, env=environment, cwd=self.folder, capture_output=True, text=True, timeout=600)

    def start(self, *arguments):
        command = [*COMMAND, *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, env=self.environment, cwd=self.folder, **pipes)

    @contextmanager
    def serve(self, *arguments, fresh=False):
        """A real service on loopback. Gives its URL, and keeps its process as `service`.

        In a test it is forked, unless it has to be a `fresh` interpreter.
        """
        words = ["serve", "--port", "0", *map(str, arguments)]
        is_forked = not fresh and "PYTEST_VERSION" in os.environ
        with forked.Started(words, self.environment, self.folder) if is_forked else self.start(*words) as service:
            self.service = service
            try:
                said = []
                for line in service.stdout:
                    if line.startswith("Listening on"):
                        yield line.split()[-1]
                        return
                    said.append(line)
                raise RuntimeError("".join(said))
            finally:
                service.terminate()
                service.wait(60)


def share_prepared(home):
    """The models take long to put in 8 bits, so the homes of one run of the tests can share the result."""
    home.mkdir(exist_ok=True)
    cache_folder(home).symlink_to(os.environ[PREPARED])


@contextmanager
def served_folder(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def eventually(holds, seconds=90):
    deadline = time.monotonic() + seconds
    while not holds():
        assert time.monotonic() < deadline, "it never came to hold"
        time.sleep(0.05)


def stored_edges(graph):
    """Every assertion, as the store itself has it."""
    names = {row["id"]: row["name"] for row in graph.reader.run("concepts").to_pylist()}
    rows = graph.reader.run("adjacency").to_pylist()
    return sorted((names[row["head"]], row["relation"], names[row["tail"]], row["weight"]) for row in rows)
