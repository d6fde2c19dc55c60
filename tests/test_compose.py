"""The compose file. With no Docker engine, its services run as local processes against a real Neo4j."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from conceptpath.client import Client, Unauthorized
from tests.graphs import dump_row, entry
from tests.neo4j_server import LATEST, SILENT, free_port, image_variables
from tests.places import eventually, served_folder, share_prepared
from tests.test_generator import TOY, write_tiny_base

ROOT = Path(__file__).parent.parent


def services(**variables):
    text = (ROOT / "docker-compose.yml").read_text()
    return yaml.safe_load(re.sub(r"\$\{(\w+):-([^}]*)}", lambda found: variables.get(found[1], found[2]), text))[
        "services"
    ]


def test_the_defaults_are_safe():
    every = services()
    assert all(port.startswith("127.0.0.1:") for service in every.values() for port in service.get("ports", ()))
    assert every["neo4j"]["image"] == f"neo4j:{LATEST}-community"
    assert image_variables(SILENT).items() <= every["neo4j"]["environment"].items()
    assert not any("NEO4J" in name for name in every["train-qa"]["environment"])
    assert re.search(r"^USER [1-9]", (ROOT / "Dockerfile").read_text(), re.MULTILINE)


def test_the_image_gets_every_package_and_a_lock_that_fits_the_requirements():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    locked = dict(line.split("==") for line in (ROOT / "requirements.lock").read_text().split())
    for needed in map(
        Requirement, project["project"]["dependencies"] + project["project"]["optional-dependencies"]["models"]
    ):
        assert locked[needed.name] in needed.specifier, "run scripts/lock"
    folders = {f"!{folder}" for folder in project["tool"]["setuptools"]["package-dir"].values()}
    assert folders <= set((ROOT / ".dockerignore").read_text().split())
    python = (ROOT / ".python-version").read_text().strip()
    assert python in SpecifierSet(project["project"]["requires-python"])
    assert (ROOT / "Dockerfile").read_text().startswith(f"FROM python:{python}-")


@pytest.mark.skipif(not shutil.which("docker-compose"), reason="docker-compose is not on PATH")
def test_compose_accepts_the_files():
    command = ["docker-compose", "-f", "docker-compose.yml", "-f", "docker-compose.gpu.yml", "--profile", "*", "config"]
    variables = os.environ | {"QUESTIONS": "mine", "NEO4J_HTTP_PORT": "17474", "NEO4J_BOLT_PORT": "17687"}
    merged = json.loads(subprocess.check_output([*command, "--format", "json"], cwd=ROOT, env=variables))["services"]
    assert [port["published"] for port in merged["neo4j"]["ports"]] == ["17474", "17687"]
    assert merged["train-qa"]["volumes"][-1]["source"] == str(ROOT / "mine")
    assert merged["train-qa"]["build"]["args"] == {"TORCH_INDEX": ""}
    assert merged.keys() == services().keys()
    assert merged["service"]["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]


@pytest.fixture
def mirror(tmp_path):
    with served_folder(tmp_path / "web") as url:
        yield url


@pytest.mark.slow
def test_every_service_runs_as_the_file_says(on_neo4j, neo4j_server, tiny, tiny_judge, tmp_path, mirror):
    for volume in ("data", "secrets", "questions", "web"):
        (tmp_path / volume).mkdir()
    share_prepared(tmp_path / "data")
    edges = [[part.replace(" ", "_") for part in walk.split("\t")[:3]] for walk in TOY]
    edges += [["farm", "HasA", "coop"], ["tree", "PartOf", "farm"]]
    (tmp_path / "web/dump.csv").write_text("".join(dump_row(relation, head, tail) for head, relation, tail in edges))
    (tmp_path / "web/words.jsonl").write_text(entry("cow", "A farm animal."))
    for name in ("train", "dev"):
        (tmp_path / f"questions/{name}.jsonl").write_text(
            '{"question": "A cow?", "choices": ["farm", "oak"], "answer": "A"}'
        )
    port, key = str(free_port()), "a-key-for-tests"
    every = services(
        CONCEPTPATH_CONCEPTNET_URL=f"{mirror}/dump.csv",
        CONCEPTPATH_API_KEY=key,
        GLOSSES=f"{mirror}/words.jsonl",
        WALKS="24",
        GENERATOR_OPTIONS=f"--model {write_tiny_base(tmp_path / 'gpt2')} --steps 2",
        QA_OPTIONS=f"--encoder {tiny}",
    )

    def local(text):
        text = re.sub(r"(?<![\w/])/(data|secrets|questions)\b", rf"{tmp_path}/\1", text)
        text = text.replace("bolt://neo4j:7687", neo4j_server.uri).replace("0.0.0.0", "127.0.0.1")
        return re.sub(r"(:|^)8000\b", rf"\g<1>{port}", text.replace("//service:", "//127.0.0.1:"))

    def process(name, command=None):
        command = command or every[name]["command"]
        variables = {"CONCEPTPATH_HOME": "/data"} | every[name].get("environment", {})
        environment = os.environ | {variable: local(value or "") for variable, value in variables.items()}
        environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        words = shlex.split(command) if isinstance(command, str) else command
        return {"args": list(map(local, words)), "env": environment, "cwd": tmp_path / "data", "text": True}

    def run(name):
        return subprocess.check_output(**process(name))

    secret = Path(local(every["neo4j"]["environment"]["NEO4J_AUTH_FILE"]))
    run("password")
    other_install = secret.read_text()
    secret.unlink()
    run("password")
    user, password = (drawn := secret.read_text()).split("/")
    run("password")
    assert secret.read_text() == drawn != other_install and user == "neo4j" and len(password) >= 32

    with neo4j_server.with_password(password):
        assert run("ingest").startswith("Loaded 7 assertions")
        (tmp_path / "web/dump.csv").unlink()
        assert run("ingest").startswith("Already loaded")
        assert "Loaded 1 gloss" in run("glosses")
        with subprocess.Popen(**process("service", f"{every['service']['command']} --judge {tiny_judge}")) as service:
            try:
                health = process("service", every["service"]["healthcheck"]["test"][1:])
                eventually(lambda: subprocess.run(**health, capture_output=True).returncode == 0)
                assert Client(f"http://127.0.0.1:{port}", api_key=key).paths("cow", "farm", source="both").generator
                with pytest.raises(Unauthorized):
                    Client(f"http://127.0.0.1:{port}").stats()
                run("train-qa")
            finally:
                service.terminate()
        run("train-generator")
    assert (tmp_path / "data/qa/conceptpath.json").exists() and any(tmp_path.glob("data/generators/*"))


def test_the_py2neo_example_reads_the_live_graph(on_neo4j):
    for weight in (1, 2):
        on_neo4j.load_rows([("umbrella", "UsedFor", "shade", weight)])
    command = [sys.executable, ROOT / "examples/read_with_py2neo.py", "umbrella"]
    assert subprocess.check_output(command, env=on_neo4j.environment, text=True) == "umbrella\tUsedFor\tshade\t2.0\n"
