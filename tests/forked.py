"""A command in a process of its own, forked from one that has already imported the slow libraries."""

import multiprocessing
import os
import sys
from pathlib import Path
from subprocess import CompletedProcess
from tempfile import TemporaryDirectory

LIBRARIES = [
    "ladybug",
    "lemminflect",
    "neo4j",
    "numba",
    "pyarrow.compute",
    "pydantic_settings",
    "torch",
    "peft",
    "accelerate",
    "transformers.models.gpt2.modeling_gpt2",
    "transformers.models.auto.tokenization_auto",
]

_server = multiprocessing.get_context("forkserver")
_server.set_forkserver_preload(["conceptpath", *LIBRARIES])


def run(arguments, environment, folder, timeout):
    with TemporaryDirectory() as scratch:
        streams = Path(scratch, "out"), Path(scratch, "err")
        process = _server.Process(target=_run, args=(arguments, environment, folder, streams))
        process.start()
        process.join(timeout)
        process.kill()
        process.join()
        return CompletedProcess(arguments, process.exitcode, *(stream.read_text("utf-8") for stream in streams))


def _run(arguments, environment, folder, streams):
    for number, stream in enumerate(streams, 1):
        os.dup2(os.open(stream, os.O_WRONLY | os.O_CREAT), number)
    os.environ.update(environment)
    os.chdir(folder)
    sys.argv = ["conceptpath", *arguments]
    from conceptpath.cli.main import main

    main()
