"""Load a graph into the embedded store, start the service and show a few paths."""

import argparse
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

from conceptpath.base.settings import Settings
from conceptpath.cli.paths import describe
from conceptpath.client import Client, ConceptPathError
from conceptpath.graph.store import open_store
from conceptpath.ingest.load import STARTER_ASSERTIONS

COMMAND = [sys.executable, "-m", "conceptpath.cli"]
PAIRS = [("Revolving Doors", "bank"), ("rain", "umbrella"), ("cow", "cheese")]
NEW_PAIRS = [("selfie stick", "photograph"), ("smoke alarm", "battery")]


def show(client: Client, head: str, tail: str, source: str) -> None:
    try:
        print("", *describe(client.paths(head, tail, source=source, limit=2)), sep="\n", flush=True)
    except ConceptPathError as error:
        print(f"\n{error.message}")


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/demo", description=__doc__)
    parser.add_argument("--full", action="store_true", help="download ConceptNet 5.7 and load that")
    parser.add_argument("--static", action="store_true", help="do without the models, and so without PyTorch")
    parser.add_argument("--port", default="8000")
    parser.add_argument("--exit", action="store_true", help="stop after the examples")
    options = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    os.environ.pop("CONCEPTPATH_NEO4J_URI", None)
    store = open_store(Settings())
    # A graph that the user has loaded is never traded for the starter.
    ingest = [*COMMAND, "ingest", *([] if options.full else ["--starter"])]
    if (options.full or not store.live()) and subprocess.call(ingest):
        return 1
    sources = [source.name for source in store.live().sources]

    serve = [*COMMAND, "serve", "--port", options.port, *(["--static"] if options.static else [])]
    with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as service:
        try:
            for line in service.stderr:
                if line.startswith("Listening on"):
                    break
                print(line, end="")
            else:
                return 1
            url = line.split()[-1]
            with Client(url, timeout=1800) as client:
                for head, tail in PAIRS:
                    show(client, head, tail, "static")
                if not options.static:
                    print("\nNow concepts that the graph lacks. The first time, 1.5 GB of models download.", flush=True)
                    for head, tail in NEW_PAIRS:
                        show(client, head, tail, "auto")
            if sources == [STARTER_ASSERTIONS.name]:
                command = shlex.quote(os.path.relpath(Path(sys.executable).with_name("conceptpath")))
                print("\nThis is the small starter graph: model-written, and not ConceptNet. To load the real one:")
                print(f"  {command} ingest")
            else:
                print(f"\nThe graph is from {', '.join(sources)}.")
            print(f"\nTry {url}/paths?head=rain&tail=umbrella, or the explorer at {url}", flush=True)
            if options.exit:
                return 0
            print("Ctrl-C stops the service.", flush=True)
            sys.stderr.writelines(service.stderr)
            return service.wait()
        except KeyboardInterrupt:
            return 0
        finally:
            service.terminate()


if __name__ == "__main__":
    sys.exit(main())
