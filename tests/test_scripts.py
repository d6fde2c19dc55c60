"""scripts/environment, with the real uv, on a small project whose wheels come from a local index."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.places import served_folder

ROOT = Path(__file__).parent.parent
PROJECT = """
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]

[project]
name = "small"
version = "1"
optional-dependencies = { models = ["torch>=2"] }
"""
BACKEND = """
import shutil

def build_editable(folder, *_, **__):
    shutil.copy("small-1-py3-none-any.whl", folder)
    return "small-1-py3-none-any.whl"
"""


def write_wheel(folder, name, version, *metadata):
    folder.mkdir(parents=True, exist_ok=True)
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}.py", f"VERSION = '{version}'")
        lines = "Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", *metadata
        wheel.writestr(f"{info}/METADATA", "\n".join(lines))
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any")
        wheel.writestr(f"{info}/RECORD", "")


@pytest.fixture
def install(tmp_path):
    environment = ["sh", "-c", '. "$0"; find_uv; command -v "$UV"', ROOT / "scripts/environment"]
    (tools := tmp_path / "bin").mkdir()
    (tools / "uv").symlink_to(subprocess.check_output(environment, text=True).strip())
    (tools / "python3").symlink_to(Path(sys.executable).resolve())
    for folder in ("scripts", "conceptpath"):
        (tmp_path / folder).mkdir()
    for file in ("scripts/environment", ".python-version"):
        shutil.copy(ROOT / file, tmp_path / file)
    (tmp_path / "pyproject.toml").write_text(PROJECT)
    (tmp_path / "backend.py").write_text(BACKEND)
    write_wheel(tmp_path, "small", "1", "Provides-Extra: models", "Requires-Dist: torch>=2; extra == 'models'")
    write_wheel(tmp_path / "web/cpu/torch", "torch", "2+cpu")
    write_wheel(tmp_path / "web/pypi/torch", "torch", "2", "Requires-Dist: cuda")
    write_wheel(tmp_path / "web/pypi/cuda", "cuda", "1")

    with served_folder(tmp_path / "web") as url:

        def run(index="cpu", card=False):
            (tools / "nvidia-smi").write_text(f"#!/bin/sh\nexit {int(not card)}")
            (tools / "nvidia-smi").chmod(0o755)
            variables = {
                "PATH": f"{tools}{os.pathsep}{os.defpath}",
                "HOME": str(tmp_path),
                "UV_DEFAULT_INDEX": f"{url}/pypi",
                "UV_PYTHON_DOWNLOADS": "never",
                "CONCEPTPATH_TORCH_INDEX": f"{url}/{index}",
            }
            script = ". \"$0\"; install models; python -Bc 'import torch; print(torch.VERSION)'"
            command = ["sh", "-c", script, tmp_path / "scripts/environment"]
            return subprocess.run(command, env=variables, capture_output=True, text=True)

        yield run


@pytest.mark.skipif(sys.platform != "linux", reason="only on Linux does PyPI's PyTorch bring CUDA")
@pytest.mark.parametrize(("index", "card", "cuda"), [("cpu", False, False), ("cpu", True, True), ("gone", False, True)])
def test_cuda_is_installed_only_for_a_card_or_for_want_of_the_cpu_build(install, tmp_path, index, card, cuda):
    result = install(index, card)
    assert result.stdout == ("2\n" if cuda else "2+cpu\n"), result.stderr
    assert any(tmp_path.glob(".venv/lib/*/site-packages/cuda.py")) == cuda
    assert ("out of reach" in result.stderr) == (index == "gone")


def test_an_unusable_environment_is_rebuilt_with_bytecode_and_a_good_one_is_kept(install, tmp_path):
    install().check_returncode()
    (tmp_path / ".venv/bin/python").unlink()
    assert "Installing" in install().stderr
    assert any(tmp_path.glob(".venv/lib/*/site-packages/__pycache__/torch.*.pyc"))
    again = install()
    assert again.returncode == 0 and not again.stderr


def test_a_python_that_cannot_be_had_is_one_line(install, tmp_path):
    (tmp_path / ".python-version").write_text("3.99\n")
    result = install()
    [line] = result.stderr.splitlines()
    assert result.returncode == 1 and "needs Python 3.99" in line and not (tmp_path / ".venv").exists()
