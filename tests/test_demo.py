"""The demo, and the documentation's examples."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest
from typer.main import get_command

from conceptpath.cli.main import app
from conceptpath.tasks.dialogue.reader import read_dialogues
from conceptpath.tasks.story.reader import read_stories
from tests.graphs import dump_row
from tests.places import served_folder, share_prepared

ROOT = Path(__file__).parent.parent
PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    *sorted(ROOT.glob("conceptpath/*/*/README.md")),
    *sorted(ROOT.glob("docs/*.md")),
]


def demo(place):
    command = [sys.executable, ROOT / "scripts/demo.py", "--port", "0", "--static", "--exit"]
    return subprocess.run(command, env=place.environment, capture_output=True, text=True, check=True).stdout


def block(page, language, number=0):
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)[number]


def test_the_demo_says_it_is_on_the_starter_graph_and_prints_what_the_readme_shows(embedded):
    output = demo(embedded)
    assert "model-written, and not ConceptNet" in output and "conceptpath ingest\n" in output
    assert re.search(r"Try http://127\.0\.0\.1:\d+/paths", output)
    assert block("README.md", "text") in output


def test_the_demo_keeps_a_graph_that_the_user_loaded(embedded):
    record = embedded.load_rows([("cow", "CapableOf", "cheese", 1)]).record
    assert "The graph is from edges.csv" in demo(embedded)
    assert embedded.store.live() == record


@pytest.mark.slow
def test_the_readmes_commands_run(embedded, tiny_judge):
    share_prepared(embedded.home)
    embedded.file("dump.csv", dump_row("AtLocation", "revolving_door", "bank"))
    _, ingest, paths, serve, curl = (
        shlex.split(line, comments=True) for line in block("README.md", "sh", 1).splitlines()
    )
    with served_folder(embedded.folder) as mirror:
        embedded.run(*ingest[1:], CONCEPTPATH_CONCEPTNET_URL=f"{mirror}/dump.csv").check_returncode()
    assert "a revolving door is found at a bank" in embedded.run(*paths[1:]).stdout
    with embedded.serve(*serve[2:-1], "--judge", tiny_judge) as url:
        answer = httpx2.get(curl[1].replace("localhost:8000", url), timeout=600).json()
    assert {path["source"] for path in answer["paths"]} == {"static", "generated"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_documented_command_parses_and_every_link_leads_somewhere(page):
    text = page.read_text("utf-8")
    for line in re.findall(r"^conceptpath ([^&\n]*)", text.replace("\\\n", ""), re.MULTILINE):
        command, words = get_command(app), shlex.split(line, comments=True)
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        assert command.make_context("conceptpath", words).params
    for target, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", text):
        assert (linked := page.parent / target if target else page).exists()
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in linked.read_text("utf-8").lower().replace("-", " "), (
            anchor
        )


def test_the_example_files_are_read(embedded):
    assert read_dialogues(embedded.file("talk.txt", block("docs/dialogues.md", "text")), True)[0].label
    assert read_stories(embedded.file("stories.json", block("docs/stories.md", "json")), True)[0].breakpoint == 1


def test_the_client_example_runs(starter, capsys):
    with starter.serve("--static") as url:
        exec(block("docs/api.md", "python").replace("http://127.0.0.1:8000", url), {})
    printed = capsys.readouterr().out.splitlines()
    assert printed[1] == "True" and printed[2].startswith("['cheese',")
    assert printed[4:] == ["['dog', 'rain']", "['umbrella']"]


def test_the_table_and_cypher_examples_run(on_neo4j, neo4j_server):
    table = block("docs/graph.md", "csv") + "umbrella,UsedFor,shade,3\n"
    assert on_neo4j.load(on_neo4j.file("mine.csv", table)).record.assertions == 3
    with neo4j_server.driver() as driver:
        assert list(map(tuple, driver.execute_query(block("docs/graph.md", "cypher")).records)) == [("shade", 3.0)]
