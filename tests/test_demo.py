"""The demo, and the documentation's examples."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent


def demo(place):
    command = [sys.executable, ROOT / "scripts/demo.py", "--port", "0", "--static", "--exit"]
    return subprocess.run(command, env=place.environment, capture_output=True, text=True, check=True).stdout


def block(page, language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)[1]


def test_the_demo_says_it_is_on_the_starter_graph_and_prints_what_the_readme_shows(embedded):
    output = demo(embedded)
    assert "model-written, and not ConceptNet" in output and "conceptpath ingest\n" in output
    assert re.search(r"Try http://127\.0\.0\.1:\d+/paths", output)
    assert block("README.md", "text") in output


def test_the_demo_keeps_a_graph_that_the_user_loaded(embedded):
    record = embedded.load_rows([("cow", "CapableOf", "cheese", 1)]).record
    assert "The graph is from edges.csv" in demo(embedded)
    assert embedded.store.live() == record


def test_the_client_example_runs(starter, capsys):
    with starter.serve("--static") as url:
        exec(block("docs/api.md", "python").replace("http://127.0.0.1:8000", url), {})
    printed = capsys.readouterr().out.splitlines()
    assert printed[1:3] + printed[4:] == ["True", "['cheese', 'chess']", "['dog', 'rain']", "['umbrella']"]


def test_the_table_and_cypher_examples_run(on_neo4j, neo4j_server):
    table = block("docs/graph.md", "csv") + "umbrella,UsedFor,shade,3\n"
    assert on_neo4j.load(on_neo4j.file("mine.csv", table)).record.assertions == 3
    with neo4j_server.driver() as driver:
        assert list(map(tuple, driver.execute_query(block("docs/graph.md", "cypher")).records)) == [("shade", 3.0)]
