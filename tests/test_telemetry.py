"""No library reports on the user, or keeps an identifier to do so later."""

import os
import subprocess
import sys

import pytest

REPORT = "import onnxruntime, huggingface_hub.constants as hub; print(hub.HF_HUB_DISABLE_TELEMETRY)"


@pytest.mark.parametrize("entry", ["cli.main", "client", "engine.engine", "models.int8"])
def test_a_first_run_leaves_nothing_in_the_home_folder(entry, tmp_path):
    # Only these are passed on: libraries keep quiet by themselves where a variable such as CI is set.
    environment = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    environment |= {"HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
    command = [sys.executable, "-c", f"import conceptpath.{entry}; {REPORT}"]
    assert subprocess.check_output(command, env=environment, text=True) == "True\n"
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == []
