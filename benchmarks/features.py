"""Every feature through every interface that offers it, on an input and on one ten times its size.

Inputs are drawn afresh from the graph, its hubs included, so nothing here was tuned on or is cached. A feature
whose job is linear should grow no more than 10x. The other benchmarks have the peers.
"""

import random
import subprocess
import sys

import httpx
import numpy as np
import orjson

from benchmarks.harness import arguments, loaded_place, measured, show, timed, tree_memory
from conceptpath.client import Client, Question
from tests.places import COMMAND


class Inputs:
    def __init__(self, place, seed):
        graph = place.graph()
        ranked = graph.lookup.names.take(np.argsort(-graph.index.degrees)[:20_000]).to_pylist()
        self.hubs, self.words, self.chance, self.place = ranked[:50], ranked, random.Random(seed), place

    def some(self, count):
        return self.chance.choices(self.words, k=count)

    def pairs(self, count, hubs=False):
        return [tuple(self.chance.sample(self.hubs if hubs else self.words, 2)) for _ in range(count)]

    def sentences(self, count):
        return ["The {} is near the {}.".format(*self.some(2)) for _ in range(count)]

    def questions(self, count):
        return [{"question": text, "choices": self.some(4), "answer": "A"} for text in self.sentences(count)]

    def dialogue(self, turns):
        return "\n".join(f"{'AB'[at % 2]}: {text}" for at, text in enumerate(self.sentences(turns)))

    def jsonl(self, records):
        return self.place.file("input.jsonl", b"\n".join(map(orjson.dumps, records)))


def requests(inputs, client):
    """For each feature: its small size, and from a size the route, its JSON, and the same call on `Client`."""

    def batch(hubs=False, **options):
        def make(size):
            one, other = (inputs.pairs(size, hubs) for _ in range(2))
            body = {"pairs": [{"head": head, "tail": tail} for head, tail in one], **options}
            return "/paths/batch", body, lambda: client.paths_batch(other, **options)

        return make

    def posted(route, method, fields):
        return lambda size: (route, (body := fields(size)), lambda: method(**body))

    def edges(size):
        return f"/concepts/{inputs.hubs[0]}?limit={size}", None, lambda: client.concept(inputs.hubs[1], limit=size)

    def completions(size):
        return f"/concepts?prefix=s&limit={size}", None, lambda: client.complete("c", limit=size)

    def unanswered(size):
        return [{"question": text, "choices": inputs.some(4)} for text in inputs.sentences(size)]

    def evidence(questions):
        return client.evidence(Question(**question) for question in questions)

    return {
        "static pairs": (100, batch(source="static")),
        "hub pairs at 4 hops": (2, batch(True, source="static", max_hops=4)),
        "generated pairs": (20, batch(source="generated", limit=1)),
        "edges of a hub": (100, edges),
        "completions": (10, completions),
        "sentences to ground": (
            30,
            posted("/ground", client.ground, lambda n: {"text": " ".join(inputs.sentences(n))}),
        ),
        "questions for evidence": (50, posted("/evidence", evidence, lambda n: {"questions": unanswered(n)})),
        "walks": (1000, posted("/walks", client.walks, lambda n: {"count": n, "seed": n})),
        "choices": (2, posted("/answer", client.answer, lambda n: {"question": "Which?", "choices": inputs.some(n)})),
        "turns": (
            10,
            posted("/entailment", client.entailment, lambda n: {"dialogue": inputs.dialogue(n), "hypothesis": "So."}),
        ),
        "story sentences": (4, posted("/plausibility", client.plausibility, lambda n: {"story": inputs.sentences(n)})),
    }


def commands(inputs, url):
    def glossary(size):
        entries = (
            {"word": f"w{n}", "lang_code": "en", "senses": [{"glosses": inputs.sentences(1)}]} for n in range(size)
        )
        return "ingest", "--starter", "--wiktionary", inputs.jsonl(entries)

    def dialogues(size):
        return inputs.jsonl({"dialogue": inputs.dialogue(4), "hypothesis": "So."} for _ in range(size))

    def stories(size):
        return inputs.jsonl({"story": inputs.sentences(4)} for _ in range(size))

    def questions(size):
        return "qa", "evaluate", "--model", "qa", "--service", url, "--data", inputs.jsonl(inputs.questions(size))

    return {
        "static paths": (10, lambda n: ("paths", *inputs.pairs(1, True)[0], "--source", "static", "--limit", n)),
        "generated paths": (1, lambda n: ("paths", *inputs.pairs(1)[0], "--source", "generated", "--limit", n)),
        "walks": (5000, lambda n: ("walks", "--count", n)),
        "questions": (10, questions),
        "dialogues": (10, lambda n: ("dialogue", "predict", "--data", dialogues(n))),
        "stories": (10, lambda n: ("story", "predict", "--data", stories(n))),
        "glosses": (20_000, glossary),
    }


def report(label, size, small, large, memory):
    times = f"{small * 1000:9,.1f} ms {large * 1000:9,.1f} ms ({large / small:4.1f}x) {memory / 1e6:7,.0f} MB"
    show(f"{size:,} and {10 * size:,} {label}", times)


def main():
    options = arguments(__doc__, seed=1)
    helping, bare = (
        min(timed(subprocess.check_output, command) for _ in range(7))
        for command in ([*COMMAND, "--help"], [sys.executable, "-c", "import typer"])
    )
    show("conceptpath --help", f"{helping * 1000:.0f} ms ({helping / bare:.1f}x `import typer`)")
    with loaded_place(options, keep=False) as place:
        inputs = Inputs(place, options.seed)
        measured(
            place, "qa", "train", "--train", inputs.jsonl(inputs.questions(2)), "--knowledge", "none", "--out", "qa"
        )
        with (
            place.serve("--qa-model", "qa") as url,
            Client(url) as client,
            httpx.Client(base_url=url, timeout=600) as http,
        ):

            def both(route, body, call):
                send = http.build_request("POST" if body else "GET", route, json=body)
                return timed(lambda: orjson.loads(http.send(send).raise_for_status().content)), timed(call)

            for name, (size, make) in requests(inputs, client).items():
                _, small, large = (both(*make(n)) for n in (size, size, 10 * size))
                for interface, *times in zip(("HTTP", "Client"), small, large, strict=True):
                    report(f"{name}, {interface}", size, *times, tree_memory(place.service.pid))
            for name, (size, make) in commands(inputs, url).items():
                (small, _), (large, memory) = (measured(place, *make(n)) for n in (size, 10 * size))
                report(f"{name}, command", size, small, large, memory)


if __name__ == "__main__":
    main()
