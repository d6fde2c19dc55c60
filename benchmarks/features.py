"""Every feature through every interface that offers it, on an input and on one ten times its size.

A row has both times, their ratio, the peer's time on each input over ours, and the peak memory of the service
or command. A request's time is the median of three fresh inputs. Its peer is called in-process, already loaded.
A ~ marks a peer that was stopped after a random part of its work, and scaled. Dialogues, stories and the task
commands open no store, so they are timed only beside the embedded subset.
"""

import gc
import random
import re
import subprocess
import sys
import time
from collections.abc import Callable
from statistics import median
from typing import NamedTuple

import httpx2
import orjson

from benchmarks import peers
from benchmarks.harness import arguments, edge_rows, loaded_place, measured, peak_memory, show, timed, write_edges
from benchmarks.inputs import Inputs
from conceptpath.client import Client, Question
from tests.places import COMMAND

PEER_SECONDS = 4
TIMED_ONCE = ("turns", "story sentences", "questions", "dialogues", "stories")


class Request(NamedTuple):
    route: str
    body: dict | None
    call: Callable
    """The same through `Client`."""
    peer: Callable
    parts: list
    """The arguments of each call that the peer needs."""


def requests(inputs, client):
    """For each feature, its small size and a function from a size to a request."""
    rows = list(edge_rows(inputs.place.graph()))
    graph, sampler, models = peers.NetworkXGraph(rows), peers.NetworkXSampler(rows), peers.Transformers()

    def batch(pairs, peer, parts, **options):
        body = {"pairs": [{"head": head, "tail": tail} for head, tail in pairs], **options}
        return Request("/paths/batch", body, lambda: client.paths_batch(pairs, **options), peer, parts)

    def static(size, hubs=False, max_hops=3):
        pairs = inputs.pairs(size, hubs)
        return batch(pairs, graph.paths, [(*pair, 10, max_hops) for pair in pairs], source="static", max_hops=max_hops)

    def generated(size):
        pairs = inputs.pairs(size)
        batches = -(-size // peers.PAPER_BATCH)
        parts = [(pairs[start::batches],) for start in range(batches)]
        return batch(pairs, models.generate, parts, source="generated", limit=1, order="score")

    def edges(size):
        hub = inputs.hub()
        route = f"/concepts/{hub}?limit={size}"
        return Request(route, None, lambda: client.concept(hub, limit=size), graph.edges, [(hub, size)])

    def completions(size):
        letter = inputs.chance.choice("bcdmps")
        route = f"/concepts?prefix={letter}&limit={size}"
        return Request(route, None, lambda: client.complete(letter, limit=size), graph.complete, [(letter, size)])

    def ground(size):
        text = " ".join(inputs.sentences(size))
        return Request("/ground", {"text": text}, lambda: client.ground(text), graph.ground, [(text,)])

    def evidence(size):
        asked = inputs.questions(size)
        typed, parts = [Question(**question) for question in asked], [tuple(each.values()) for each in asked]
        return Request("/evidence", {"questions": asked}, lambda: client.evidence(typed), graph.evidence, parts)

    def walks(size):
        body = {"count": size, "seed": inputs.chance.randrange(10**9)}
        return Request("/walks", body, lambda: client.walks(**body), peers.accepted_walks, [(sampler.attempt, size)])

    def answer(size):
        [body] = inputs.questions(1, size)
        return Request("/answer", body, lambda: client.answer(**body), models.classify, peers.choice_pairs(**body))

    def entailment(size):
        body = inputs.dialogue(size)
        parts = peers.dialogue_pairs(body["dialogue"].splitlines(), body["hypothesis"])
        return Request("/entailment", body, lambda: client.entailment(**body), models.classify, parts)

    def plausibility(size):
        story = inputs.sentences(size)
        parts = peers.story_pairs(story)
        return Request("/plausibility", {"story": story}, lambda: client.plausibility(story), models.classify, parts)

    return {
        "static pairs": (100, static),
        "hub pairs at 4 hops": (20, lambda size: static(size, True, 4)),
        "generated pairs": (20, generated),
        "edges of a hub": (100, edges),
        "completions": (10, completions),
        "sentences to ground": (30, ground),
        "questions for evidence": (50, evidence),
        "walks": (1000, walks),
        "choices": (2, answer),
        "turns": (10, entailment),
        "story sentences": (4, plausibility),
    }


def commands(inputs, url):
    """For each command, its small size and a function from a size to its arguments and its peer's."""
    edges = write_edges(inputs.place)

    def static(size):
        [pair] = inputs.pairs(1, True)
        return ("paths", *pair, "--source", "static", "--limit", size), ("static", edges, *pair, size)

    def generated(size):
        [pair] = inputs.pairs(1)
        return ("paths", *pair, "--source", "generated", "--order", "score", "--limit", size), ("generated", *pair)

    def from_file(records, job, *command):
        return lambda size: ((*command, file := inputs.jsonl(records(size))), (job, file))

    def dialogues(size):
        return [inputs.dialogue(4) for _ in range(size)]

    def stories(size):
        return [{"story": inputs.sentences(4)} for _ in range(size)]

    def glossary(size):
        # A load deletes the graph before the last, so the large one has to be gone before the clock starts.
        for relations in ("all", "IsA"):
            measured(inputs.place, "ingest", "--starter", "--replace", "--relations", relations)
        return from_file(inputs.entries, "glosses", "ingest", "--starter", "--replace", "--wiktionary")(size)

    predict = "qa", "predict", "--model", "qa", "--service", url, "--data"
    return {
        "static paths": (10, static),
        "generated paths": (1, generated),
        "walks": (20_000, lambda size: (("walks", "--count", size), ("walks", edges, size))),
        "questions": (20, from_file(inputs.questions, "classify", *predict)),
        "dialogues": (20, from_file(dialogues, "classify", "dialogue", "predict", "--data")),
        "stories": (20, from_file(stories, "classify", "story", "predict", "--data")),
        # Last, since it replaces the graph.
        "glosses": (100_000, glossary),
    }


def peer_seconds(request):
    began = time.perf_counter()
    for done, part in enumerate(random.Random(0).sample(request.parts, len(request.parts)), 1):
        request.peer(*part)
        if (seconds := time.perf_counter() - began) > PEER_SECONDS and done >= len(request.parts) ** 0.5:
            break
    return seconds * len(request.parts) / done, "~" * (done < len(request.parts))


def report(label, size, times, theirs, memory):
    small, large = times
    ratios = "".join(f"{f'{mark}{peer / ours:.2f}x':>9}" for (peer, mark), ours in zip(theirs, times, strict=True))
    figures = f"{small * 1000:9,.1f} ms {large * 1000:9,.1f} ms ({large / small:4.1f}x){ratios}{memory / 1e6:7,.0f} MB"
    show(f"{size:,} and {10 * size:,} {label}", figures)


def time_requests(features, http, pid):
    def over_http(request):
        sent = http.build_request("POST" if request.body else "GET", request.route, json=request.body)
        orjson.loads(http.send(sent).raise_for_status().content)

    for name, (size, make) in features.items():
        over_http(warming := make(size))
        warming.peer(*warming.parts[0])
        gc.freeze()  # The peers' millions of objects would slow every collection, theirs and the client's.
        theirs = [peer_seconds(make(n)) for n in (size, 10 * size)]
        for interface, send in (("HTTP", over_http), ("Client", lambda request: request.call())):
            with peak_memory(pid) as peak:
                times = [median(timed(send, make(n)) for _ in range(3)) for n in (size, 10 * size)]
            report(f"{name}, {interface}", size, times, theirs, peak())
    gc.unfreeze()


def time_commands(features, place):
    for name, (size, make) in features.items():
        times, theirs = [], []
        for command, script in map(make, (size, 10 * size)):
            seconds, memory = measured(place, *command)
            peer = [sys.executable, "-m", "benchmarks.scripts", *map(str, script)]
            times.append(seconds)
            theirs.append((timed(lambda peer=peer: subprocess.run(peer, capture_output=True, check=True)), ""))
        report(f"{name}, command", size, times, theirs, memory)


def main():
    options = arguments(__doc__, seed=1, only="")
    helping, bare = (
        min(timed(subprocess.check_output, command) for _ in range(7))
        for command in ([*COMMAND, "--help"], [sys.executable, "-c", "import typer"])
    )
    show("conceptpath --help", f"{helping * 1000:.0f} ms ({helping / bare:.1f}x `import typer`)")
    skipped = () if (options.store, options.size) == ("embedded", "subset") else TIMED_ONCE

    def chosen(features):
        return {
            name: feature for name, feature in features.items() if name not in skipped and re.search(options.only, name)
        }

    with loaded_place(options, keep=False) as place:
        inputs = Inputs(place, options.seed)
        first, _ = measured(place, "paths", *inputs.pairs(1)[0], "--source", "generated")
        show("the first generated paths, with nothing cached", f"{first:.1f} s")
        with place.serve("--static") as url:
            train = inputs.jsonl(question | {"answer": "A"} for question in inputs.questions(2))
            measured(place, "qa", "train", "--train", train, "--service", url, "--out", "qa")
        with (
            place.serve("--qa-model", "qa") as url,
            Client(url) as client,
            httpx2.Client(base_url=url, timeout=600) as http,
        ):
            time_requests(chosen(requests(inputs, client)), http, place.service.pid)
            time_commands(chosen(commands(inputs, url)), place)


if __name__ == "__main__":
    main()
