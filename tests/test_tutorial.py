"""The tutorial, followed from top to bottom."""

import doctest
import json
import re
import shlex
from pathlib import Path

import httpx2
from typer.testing import CliRunner

from conceptpath.cli.main import app
from tests.places import eventually, share_prepared
from tests.serving import url_of

BLOCKS = re.findall(r"```(\w+)\n(.*?)```", (Path(__file__).parents[1] / "docs/tutorial.md").read_text("utf-8"), re.S)


def test_every_step_gives_what_the_tutorial_shows(embedded, monkeypatch):
    monkeypatch.setenv("CONCEPTPATH_HOME", str(embedded.home))
    share_prepared(embedded.home)
    monkeypatch.chdir(embedded.folder)
    names, runner, requests = {}, doctest.DocTestRunner(), 0
    for language, text in BLOCKS:
        if language == "csv":
            embedded.file("mine.csv", text)
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(text, names, "tutorial", None, 0)
            assert not runner.run(test, clear_globs=False).failed
            names = test.globs
        elif language == "console":
            with url_of(names["engine"]) as url:
                for _, _, address, *body in map(shlex.split, text.splitlines()):
                    address = address.replace("http://127.0.0.1:8000", url)
                    options = {"json": json.loads(body[1])} if body else {}
                    httpx2.request("POST" if body else "GET", address, timeout=600, **options).raise_for_status()
                    requests += 1
        for command in re.findall(r"^conceptpath (ingest .*)", text, re.M):
            assert CliRunner().invoke(app, command).exit_code == 0
            if engine := names.get("engine"):
                eventually(lambda: "mine.csv" in engine.stats().sources)
    names["engine"].close()
    assert requests == 4 and runner.tries > 10
