"""No command's --out takes the place of what it reads."""

import json
import os
from importlib.metadata import version

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from conceptpath.base.errors import BadFile
from conceptpath.cli.main import app


@pytest.fixture
def refusal(tmp_path, monkeypatch):
    """Runs a command among some files, and gives its error. Every file has to be as it was."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CONCEPTPATH_HOME", "home")
    for name in (
        "in.json",
        "other",
        "data/in.json",
        "model/task.safetensors",
        "model/old.json",
        "home/graphs/live.json",
    ):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("[1]")
    record = {"task": "story", "recipe": {}, "settings": {}, "metrics": {}, "training": {}}
    (tmp_path / "model/conceptpath.json").write_text(json.dumps(record | {"files": {"task.safetensors": ""}}))
    os.symlink("in.json", "link")
    os.symlink("data", "linked")
    os.link("in.json", "twin")

    def run(command):
        before = {file: file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()}
        error = CliRunner().invoke(app, command.split()).exception
        assert all(file.read_bytes() == content for file, content in before.items())
        assert isinstance(error, BadFile), command
        return error.message

    return run


def commands_with_out(command, words=()):
    if any(option.name == "out" for option in command.params):
        yield words, command.params
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands_with_out(inner, (*words, name))


def test_every_file_option_of_every_command_is_protected(refusal):
    tried = set()
    for words, options in commands_with_out(get_command(app)):
        required = " ".join(f"{option.opts[0]} other" for option in options if option.required)
        for option in options:
            if option.name != "out" and "Path" in str(option.type_descriptor.annotation):
                command = f"{' '.join(words)} {required} {option.opts[0]} in.json --out in.json"
                assert f"own {option.opts[0]} (in.json)" in refusal(command)
                tried.add((*words, option.opts[0]))
    assert {("walks", "--from"), ("story", "predict", "--data"), ("qa", "train", "--explanations")} <= tried


@pytest.mark.parametrize(
    "command",
    [
        *(f"story predict --data in.json --out {out}" for out in ("link", "twin", "data/../in.json", "new/../in.json")),
        "story predict --data link --out in.json",
        "story predict --data data/in.json --out linked/in.json",
        "story train --data linked/in.json --out data",
        "story train --data in.json --encoder model --out model/",
        "story predict --data in.json --model model --out model/task.safetensors",
        "story predict --data in.json --encoder data --out data/in.json",
        "generator train --walks in --out in.json",
        "walks --out home/graphs/live.json",
        "walks --out in",
        "walks --from in.json --out new/../in",
    ],
)
def test_an_input_is_known_under_any_name(refusal, command):
    assert "would overwrite" in refusal(command)


def test_earlier_output_may_be_replaced_even_inside_a_model_s_folder(refusal):
    assert refusal("story predict --data in.json --model model --out model/old.json").startswith("in.json")


def test_walks_replace_their_own_record(starter, tmp_path, monkeypatch):
    monkeypatch.setenv("CONCEPTPATH_HOME", str(starter.home))
    for seed in "12":
        assert not CliRunner().invoke(app, ["walks", "--count=9", "--seed", seed, f"--out={tmp_path}/w"]).exception
    assert json.loads((tmp_path / "w.json").read_text())["seed"] == 2


def test_the_version_is_the_package_s():
    assert CliRunner().invoke(app, ["--version"]).stdout == f"conceptpath {version('conceptpath')}\n"
