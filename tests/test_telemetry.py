"""No library reports on the user, or keeps an identifier to do so later."""

import os
import subprocess
import sys

import pytest

from tests.places import served_folder

REPORT = "import onnxruntime, huggingface_hub.constants as hub; print(hub.HF_HUB_DISABLE_TELEMETRY)"


@pytest.mark.parametrize("entry", ["cli.main", "client", "engine.engine", "models.int8"])
def test_a_first_run_leaves_nothing_in_the_home_folder(entry, tmp_path):
    # Only these are passed on: libraries keep quiet by themselves where a variable such as CI is set.
    environment = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    environment |= {"HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
    command = [sys.executable, "-c", f"import conceptpath.{entry}; {REPORT}"]
    assert subprocess.check_output(command, env=environment, text=True) == "True\n"
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == []


def test_a_hub_timeout_of_years_still_connects(tmp_path):
    (tmp_path / "file").write_text("here")
    script = "import sys, conceptpath, httpx2; from huggingface_hub.constants import HF_HUB_ETAG_TIMEOUT as seconds; "
    script += "print(httpx2.get(sys.argv[1], timeout=seconds, trust_env=False).text)"
    with served_folder(tmp_path) as url:
        command = [sys.executable, "-c", script, f"{url}/file"]
        assert subprocess.check_output(command, env=os.environ | {"HF_HUB_ETAG_TIMEOUT": "1500000000"}) == b"here\n"
