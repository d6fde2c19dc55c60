"""A command in a process of its own, forked from one that has already imported the slow modules."""

import multiprocessing
import os
import resource
import sys
from pathlib import Path
from subprocess import CompletedProcess
from tempfile import TemporaryDirectory

MODULES = [
    "conceptpath.cli.main",
    "conceptpath.service.server",
    "conceptpath.ingest.load",
    "conceptpath.generator.inference",
    "conceptpath.judge.model",
    "conceptpath.models.curve",
    "ladybug",
    "lemminflect",
    "neo4j",
    "peft",
    "sklearn.metrics",
    "transformers.models.gpt2.modeling_gpt2",
    "transformers.models.auto.tokenization_auto",
]

_server = multiprocessing.get_context("forkserver")
_server.set_forkserver_preload(MODULES)


def run(arguments, environment, folder, timeout, largest_file=None):
    with TemporaryDirectory() as scratch:
        streams = Path(scratch, "out"), Path(scratch, "err")
        process = _server.Process(target=_run, args=(arguments, environment, folder, streams, largest_file))
        process.start()
        process.join(timeout)
        process.kill()
        process.join()
        return CompletedProcess(arguments, process.exitcode, *(stream.read_text("utf-8") for stream in streams))


class Started:
    """As much of `Popen` as a service needs. Both streams come through `stdout`."""

    def __init__(self, arguments, environment, folder):
        ours, theirs = _server.Pipe(duplex=False)
        with ours, theirs:
            self._process = _server.Process(target=_start, args=(arguments, environment, folder, theirs))
            self._process.start()
            self.stdout = open(os.dup(ours.fileno()), encoding="utf-8")  # noqa: SIM115
        self.pid, self.terminate, self.kill = self._process.pid, self._process.terminate, self._process.kill

    def wait(self, timeout=None):
        self._process.join(timeout)
        assert self._process.exitcode is not None, "it is still running"
        return self._process.exitcode

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self.stdout.close()


def _run(arguments, environment, folder, streams, largest_file):
    if largest_file:
        sys.dont_write_bytecode = True
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    _main(arguments, environment, folder, [os.open(stream, os.O_WRONLY | os.O_CREAT) for stream in streams])


def _start(arguments, environment, folder, pipe):
    _main(arguments, environment, folder, [pipe.fileno()] * 2)


def _main(arguments, environment, folder, descriptors):
    for number, descriptor in enumerate(descriptors, 1):
        os.dup2(descriptor, number)
    os.environ.update(environment)
    os.chdir(folder)
    sys.argv = ["conceptpath", *arguments]
    from conceptpath.cli.main import main

    main()
