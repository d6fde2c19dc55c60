"""A real Neo4j for tests and benchmarks: in Docker where an engine runs, or else from Maven's jars."""

import os
import secrets
import shutil
import socket
import subprocess
import time
from collections.abc import Callable
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import neo4j
from filelock import FileLock
from platformdirs import user_cache_path

LATEST = "2026.08.1"
VERSION = os.environ.get("CONCEPTPATH_TEST_NEO4J") or LATEST
LEGACY = VERSION.startswith("5.")
# By default a server reports its use to its makers, and announces itself on the local network.
SILENT = {"dbms.usage_report.enabled": "false", "client.allow_telemetry": "false"}
if not LEGACY:
    SILENT |= {"dbms.fleet_manager.enabled": "false", "server.fleet_discovery.enabled": "false"}
POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>conceptpath</groupId><artifactId>test-server</artifactId><version>1</version>
  <dependencies>
    <dependency><groupId>org.neo4j</groupId><artifactId>neo4j</artifactId><version>{VERSION}</version></dependency>
  </dependencies>
</project>"""
CONFIGURATION = """
server.default_listen_address=127.0.0.1
server.bolt.enabled=true
server.bolt.listen_address=127.0.0.1:{port}
server.bolt.advertised_address=127.0.0.1:{port}
server.http.enabled=false
server.memory.pagecache.size={gigabytes}g
dbms.security.auth_enabled=true
db.tx_log.preallocate=false
"""


class NoNeo4j(Exception):
    pass


class Server(NamedTuple):
    uri: str
    password: str
    stopped: Callable | None = None
    """A context manager, inside which the server is down."""

    def run(self, database, query, **parameters):
        with self.driver() as driver, driver.session(database=database) as session:
            session.run(query, parameters).consume()

    def change_password(self, new):
        self.run("system", "ALTER CURRENT USER SET PASSWORD FROM $old TO $new", old=self.password, new=new)

    @contextmanager
    def with_password(self, password):
        self.change_password(password)
        try:
            yield
        finally:
            self._replace(password=password).change_password(self.password)

    def driver(self):
        return neo4j.GraphDatabase.driver(self.uri, auth=("neo4j", self.password), notifications_min_severity="OFF")

    def environment(self):
        return {"CONCEPTPATH_NEO4J_URI": self.uri, "CONCEPTPATH_NEO4J_PASSWORD": self.password}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def image_variables(settings):
    """Settings, as Neo4j's image reads them from its environment."""
    return {f"NEO4J_{name.replace('_', '__').replace('.', '_')}": value for name, value in settings.items()}


def run_neo4j(folder: Path, gigabytes: int = 1):
    """A context manager that gives a `Server`."""
    password = secrets.token_hex(12)
    if shutil.which("docker") and subprocess.run(["docker", "info"], capture_output=True).returncode == 0:
        return _in_docker(password)
    if not shutil.which("java") or not shutil.which("mvn"):
        raise NoNeo4j("Neo4j needs a Docker engine, or Java 25 with Maven, and this machine has neither")
    return _from_jars(_jars(), folder, password, gigabytes)


@contextmanager
def _in_docker(password):
    from testcontainers.community.neo4j import Neo4jContainer

    with Neo4jContainer(f"neo4j:{VERSION}", password=password).with_envs(**image_variables(SILENT)) as container:
        yield Server(container.get_connection_url(), password)


def _jars():
    folder = user_cache_path("conceptpath-tests", ensure_exists=True) / f"neo4j-{VERSION}"
    with FileLock(f"{folder}.lock"):
        if not (folder / "lib").exists():
            folder.mkdir(exist_ok=True)
            (folder / "pom.xml").write_text(POM)
            command = [shutil.which("mvn"), "-q", "-B", "dependency:copy-dependencies", "-DoutputDirectory=partial"]
            maven = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            if maven.returncode:
                raise NoNeo4j(f"Maven could not fetch Neo4j: {(maven.stdout + maven.stderr)[:300]}")
            (folder / "partial").rename(folder / "lib")
    return folder / "lib"


@contextmanager
def _from_jars(jars, home, password, gigabytes):
    server = Server(f"bolt://127.0.0.1:{(port := free_port())}", password)
    (home / "conf").mkdir(parents=True)
    # The image's own configuration makes Cypher 25 the default, and the jars come without it.
    settings = SILENT if LEGACY else SILENT | {"db.query.default_language": "CYPHER_25"}
    lines = [CONFIGURATION.format(port=port, gigabytes=gigabytes), *map("=".join, settings.items())]
    (home / "conf" / "neo4j.conf").write_text("\n".join(lines))
    command = [
        "java",
        f"-Xmx{gigabytes}g",
        "-XX:+UseParallelGC",
        # A test's server does too little to repay the optimising compiler.
        *(["-XX:TieredStopAtLevel=1"] if "PYTEST_VERSION" in os.environ else []),
        *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in ("java.nio", "java.io", "sun.nio.ch")),
        *("-cp", f"{jars}{os.sep}*", f"org.neo4j.server.{'CommunityEntryPoint' if LEGACY else 'Neo4jCommunity'}"),
        *(f"--home-dir={home}", f"--config-dir={home / 'conf'}", "--console-mode"),
    ]
    processes = []

    def start(until):
        with (home / "console.log").open("w") as log:
            processes.append(subprocess.Popen(command, stdout=log, stderr=log, stdin=subprocess.DEVNULL))
        deadline = time.monotonic() + 180
        while True:
            with suppress(neo4j.exceptions.ServiceUnavailable, neo4j.exceptions.TransientError):
                return until()
            if processes[-1].poll() is not None or time.monotonic() > deadline:
                raise NoNeo4j(f"Neo4j did not start: {(home / 'console.log').read_text()[-500:]}")
            time.sleep(0.3)

    @contextmanager
    def stopped():
        processes[-1].terminate()
        processes[-1].wait()
        try:
            yield
        finally:
            start(lambda: server.run("neo4j", "RETURN 1"))

    try:
        start(lambda: server._replace(password="neo4j").change_password(password))
        yield server._replace(stopped=stopped)
    finally:
        processes[-1].kill()
        processes[-1].wait()
