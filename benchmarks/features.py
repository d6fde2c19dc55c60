"""Every feature through every interface that offers it, on an input and on one ten times its size.

By default only what needs no model runs. `--models 1` runs the rest instead, which takes far longer, and `--only`
takes a pattern for the features' names.

A request's peer is called in-process, already loaded, and its time is given over each of ours. Without models, `first`
is the engine's time for a new input. The others are the least of a few repeats, when the words and sentences that the
peer shares with the engine are remembered. The models' answers are remembered whole, so each is asked for only once.
A command's peer is a script that starts cold.
"""

import gc
import pickle
import re
import subprocess
import sys
from collections.abc import Callable
from contextlib import closing
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import quote, urlencode

import httpx2
import orjson

from benchmarks import peers
from benchmarks.harness import arguments, edge_rows, loaded_place, measured, show, timed, write_edges
from benchmarks.inputs import Inputs
from benchmarks.top_paths import SetSearch, arrays_of, plainly
from conceptpath.client import Client, Question
from conceptpath.engine.engine import Engine
from conceptpath.engine.setup import Setup
from conceptpath.graph.subgraphs import Extractor, ground_question
from tests.networkx_subgraphs import Tuned, comparable
from tests.places import COMMAND, Place

REPEATS = 3
COLUMNS = ("first", "engine", "HTTP", "Client", "peer")


class Request(NamedTuple):
    route: str
    body: dict | None
    call: Callable | None
    """The same through an engine or a client."""
    peer: Callable | None = None
    agree: Callable | None = None
    """Whether the engine's answer and the peer's say the same, where they should."""


def batch(pairs, peer=None, agree=None, **options):
    body = {"pairs": [{"head": head, "tail": tail} for head, tail in pairs], **options}
    return Request("/paths/batch", body, lambda k: k.paths_batch(pairs, **options), peer, agree)


def facts(text):
    return Request("/facts", {"text": text}, lambda k: k.facts(text))


def tails(head, relation, limit, peer=None):
    route = f"/tails?{urlencode({'head': head, 'relation': relation, 'limit': limit})}"
    return Request(route, None, lambda k: k.tails(head, relation, limit=limit), peer)


def subgraphs(questions, peer=None, agree=None):
    typed = [Question(**question) for question in questions]
    return Request("/subgraphs", {"questions": questions}, lambda k: list(k.subgraphs(typed)), peer, agree)


class WithoutModels:
    """Each feature's method makes a request of a given size. A peer is loaded only if it is needed."""

    def __init__(self, inputs, graph):
        self.inputs, self.graph = inputs, graph

    @cached_property
    def search(self):
        return SetSearch(**arrays_of(self.graph))

    @cached_property
    def networkx(self):
        peers.store_glosses(self.inputs.glossary, glosses := self.inputs.place.folder / "glosses.sqlite")
        return peers.NetworkXGraph(self.graph, edge_rows(self.graph), glosses)

    @cached_property
    def sampler(self):
        return peers.NetworkXSampler(edge_rows(self.graph))

    @cached_property
    def tuned(self):
        return Tuned(self.graph)

    def requests(self):
        inputs = self.inputs
        return {
            "static pairs from questions": (100, lambda size: self.static(inputs.question_pairs(size))),
            "static pairs at random": (100, lambda size: self.static(inputs.pairs(size))),
            "static pairs of hubs": (10, lambda size: self.static(inputs.pairs(size, True))),
            "static pairs of hubs, 4 hops": (10, lambda n: batch(inputs.pairs(n, True), source="static", max_hops=4)),
            "edges of a word": (5, lambda size: self.concept(inputs.chance.choice(inputs.words[:2000]), size)),
            "edges of a hub": (100, lambda size: self.concept(inputs.hub(), size)),
            "edges from /query": (100, self.query),
            "edges from /c/": (100, lambda size: Request(f"{quote(self.node())}?limit={size}", None, None)),
            "completions": (10, self.completions),
            "sentences to ground": (15, self.ground),
            "questions for evidence": (50, self.evidence),
            "walks": (100, self.walks),
            "sentences for facts": (1, lambda size: facts(inputs.text(size))),
            "tails on record": (10, self.tails),
            "questions for subgraphs": (2, self.subgraphs),
        }

    def commands(self):
        inputs = self.inputs

        def static(size):
            [pair], arrays = inputs.pairs(1, True), inputs.place.file("arrays", pickle.dumps(arrays_of(self.graph)))
            return ("paths", *pair, "--source", "static", "--limit", size), ("static", arrays, *pair, size)

        def walks(size):
            return ("walks", "--count", size), ("walks", write_edges(inputs.place), size)

        def for_questions(*command):
            return lambda size: ((*command, "--out", "out.jsonl", "--data", inputs.jsonl(inputs.questions(size))), None)

        def glossary(size):
            return ("ingest", "--starter", "--wiktionary", file := inputs.entries(size)), ("glosses", file)

        return {
            "static paths": (10, static),
            "walks": (5000, walks),
            "questions for evidence": (50, for_questions("evidence")),
            "questions for facts": (10, for_questions("facts", "--static")),
            "questions for subgraphs": (20, for_questions("subgraphs", "--scoring", "graph")),
            "glosses": (30_000, glossary),
        }

    def static(self, pairs):
        def agree(ours, theirs):
            return list(map(plainly, ours)) == [sorted(paths, reverse=True) for paths in theirs]

        search = self.search
        return batch(pairs, lambda: [search.paths(*pair) for pair in pairs], agree, source="static")

    def concept(self, name, size):
        def agree(ours, theirs):
            listed = [(edge["text"], edge["weight"]) for edge in theirs["edges"]]
            return ours.total == theirs["total"] and [(edge.text, edge.weight) for edge in ours.edges] == listed

        route, peer = f"/concepts/{quote(name, safe='')}?limit={size}", self.networkx
        return Request(route, None, lambda k: k.concept(name, limit=size), lambda: peer.concept(name, size), agree)

    def node(self):
        return f"/c/en/{self.inputs.hub().replace(' ', '_')}"

    def query(self, size):
        criteria = {"node": self.node(), "limit": size}
        return Request(f"/query?{urlencode(criteria)}", None, lambda k: k.edges(**criteria))

    def completions(self, size):
        start, peer = self.inputs.some(1)[0][:2], self.networkx
        route = f"/concepts?{urlencode({'prefix': start, 'limit': size})}"
        return Request(route, None, lambda k: k.complete(start, limit=size), lambda: peer.complete(start, size))

    def ground(self, size):
        text, peer = self.inputs.text(size), self.networkx
        return Request("/ground", {"text": text}, lambda k: k.ground(text), lambda: peer.ground(text))

    def evidence(self, size):
        def agree(ours, theirs):
            triples = [choice.triple and choice.triple.weight for each in ours for choice in each.choices]
            return triples == [choice["triple"] and choice["triple"]["weight"] for each in theirs for choice in each]

        asked, peer = self.inputs.questions(size), self.networkx
        typed = [Question(**question) for question in asked]
        return Request(
            "/evidence", {"questions": asked}, lambda k: k.evidence(typed), lambda: peer.evidence(typed), agree
        )

    def walks(self, size):
        body, attempt = {"count": size, "seed": self.inputs.chance.randrange(10**9)}, self.sampler.attempt
        return Request("/walks", body, lambda k: k.walks(**body), lambda: peers.accepted_walks(attempt, size))

    def tails(self, size):
        hub, peer = self.inputs.hub(), self.networkx
        return tails(hub, "_IsA", size, lambda: peer.concept(hub, size, ("IsA", True)))

    def subgraphs(self, size):
        asked, tuned, lookup = self.inputs.questions(size), self.tuned, self.graph.lookup
        score = Extractor(self.graph).score_by_edges

        def peer():
            grounded = (ground_question(lookup, q["question"], q["question_concept"], q["choices"]) for q in asked)
            return [record for question in grounded for record in tuned.subgraphs(question, score, 200)]

        def agree(ours, theirs):
            return [comparable(dict(each)) for each in ours] == list(map(comparable, theirs))

        return subgraphs(asked, peer, agree)


class WithModels:
    """The judge and the vectors have no peer here. `judging`, `facts`, `tails` and `related` measure those."""

    def __init__(self, inputs, graph):
        self.inputs, self.models = inputs, peers.Transformers()

    def requests(self):
        inputs = self.inputs
        return {
            "judged pairs": (2, lambda size: batch(inputs.pairs(size))),
            "generated pairs": (6, self.generated),
            "facts to check": (10, self.check),
            "sentences for facts": (1, lambda size: facts(inputs.text(size))),
            "predicted tails": (5, lambda size: tails(*inputs.some(1), "UsedFor", size)),
            "related concepts": (10, self.related),
            "questions for subgraphs": (2, lambda size: subgraphs(inputs.questions(size))),
            "choices": (2, self.answer),
            "turns": (10, self.entailment),
            "story sentences": (3, self.plausibility),
        }

    def commands(self):
        inputs = self.inputs

        def generated(size):
            [pair] = inputs.pairs(1)
            return ("paths", *pair, "--source", "generated", "--order", "score", "--limit", size), ("generated", *pair)

        def check(size):
            rows = ["head\trelation\ttail", *map("\t".join, inputs.statements(size))]
            return ("check", "--data", inputs.place.file("facts.tsv", "\n".join(rows))), None

        def predict(task, records):
            return lambda size: ((task, "predict", "--data", file := inputs.jsonl(records(size))), ("classify", file))

        return {
            "judged paths": (1, lambda size: (("paths", *inputs.pairs(1)[0], "--limit", size), None)),
            "generated paths": (1, generated),
            "facts to check": (10, check),
            "sentences for facts": (1, lambda size: (("facts", inputs.text(size)), None)),
            "predicted tails": (5, lambda size: (("tails", *inputs.some(1), "UsedFor", "--limit", size), None)),
            "related concepts": (10, lambda size: (("related", *inputs.some(1), "--limit", size), None)),
            "questions": (3, predict("qa", inputs.questions)),
            "dialogues": (10, predict("dialogue", lambda size: [inputs.dialogue(4) for _ in range(size)])),
            "stories": (5, predict("story", lambda size: [{"story": inputs.sentences(4)} for _ in range(size)])),
        }

    def generated(self, size):
        pairs = self.inputs.pairs(size)
        return batch(pairs, lambda: self.models.generate(pairs), source="generated", limit=1, order="score")

    def check(self, size):
        paths = self.inputs.statements(size)
        return Request("/check", {"paths": paths}, lambda k: k.check(paths))

    def related(self, size):
        [word] = self.inputs.some(1)
        return Request("/related", {"concepts": {word: 1}, "limit": size}, lambda k: k.related(word, limit=size))

    def answer(self, size):
        body = {"question": self.inputs.text(1), "choices": self.inputs.some(size)}
        pairs = peers.choice_pairs(**body)
        return Request("/answer", body, lambda k: k.answer(**body), lambda: self.models.classify_all(pairs))

    def entailment(self, size):
        body = self.inputs.dialogue(size)
        pairs = peers.dialogue_pairs(body["dialogue"].splitlines(), body["hypothesis"])
        return Request("/entailment", body, lambda k: k.entailment(**body), lambda: self.models.classify_all(pairs))

    def plausibility(self, size):
        story = self.inputs.sentences(size)
        peer = partial(self.models.classify_all, peers.story_pairs(story))
        return Request("/plausibility", {"story": story}, lambda k: k.plausibility(story), peer)


def time_requests(features, engine, url, once):
    def ways(request):
        def over_http():
            sent = http.build_request("POST" if request.body else "GET", request.route, json=request.body)
            orjson.loads(http.send(sent).raise_for_status().content)

        called = {"engine": lambda: request.call(engine), "Client": lambda: request.call(client)}
        return (called if request.call else {}) | {"HTTP": over_http} | ({"peer": request.peer} if request.peer else {})

    def repeated(request):
        work = ways(request)
        first = {"first": timed(work["engine"])} if request.call else {}
        assert not request.agree or request.agree(work["engine"](), request.peer()), request.route
        rounds = [{way: timed(each) for way, each in work.items()} for _ in range(REPEATS)]
        return first | {way: min(seconds[way] for seconds in rounds) for way in work}

    def fresh(request, other):
        return {way: timed(each) for way, each in (ways(request) | {"Client": ways(other)["Client"]}).items()}

    show("\nRequests, in milliseconds", " " + "".join(f"{column:>20}" for column in COLUMNS))
    with Client(url, timeout=3000) as client, httpx2.Client(base_url=url, timeout=3000) as http:
        for name, (small, make) in features.items():
            # The peers' millions of objects would slow every collection, theirs and ours.
            gc.disable()
            warming = make(small)
            gc.freeze()
            gc.enable()
            for work in ways(warming).values():
                work()
            for size in small, 10 * small:
                seconds = fresh(make(size), make(size)) if once else repeated(make(size))
                show(f"{size:,} {name}", "".join(cell(seconds, column) for column in COLUMNS))


def cell(seconds, column):
    ours = seconds.get(column)
    # A first answer also pays for what the peer then shares.
    ratio = (
        f" ({seconds['peer'] / ours:.2f}x)" if ours and "peer" in seconds and column not in ("first", "peer") else ""
    )
    return f"{f'{ours * 1000:,.2f}{ratio}' if ours else '':>20}"


def time_commands(features, place):
    print("\nCommands, from start to exit")
    for name, (small, make) in features.items():
        for size in small, 10 * small:
            command, script = make(size)
            with TemporaryDirectory() as folder, closing(Place(Path(folder), {})) as empty:
                seconds, memory = measured(empty if command[0] == "ingest" else place, *command)
            figures = f"{seconds:6.1f} s {memory / 1e6:6,.0f} MB"
            if script:
                peer = [sys.executable, "-m", "benchmarks.scripts", *map(str, script)]
                theirs = timed(lambda peer=peer: subprocess.run(peer, capture_output=True, check=True))
                figures += f" ({theirs / seconds:.2f}x a script's {theirs:.1f} s)"
            show(f"{size:,} {name}", figures)


def main():
    options = arguments(__doc__, seed=1, only="", models=0, commands=1)
    helping, bare = (
        min(timed(subprocess.check_output, command) for _ in range(3))
        for command in ([*COMMAND, "--help"], [sys.executable, "-c", "import typer"])
    )
    show("conceptpath --help", f"{helping * 1000:.0f} ms ({helping / bare:.1f}x `import typer`)")

    def chosen(features):
        return {name: feature for name, feature in features.items() if re.search(options.only, name)}

    with loaded_place(options) as place:
        with (
            Engine(place.settings, Setup(static=not options.models)) as engine,
            place.serve(*(() if options.models else ("--static",))) as url,
        ):
            kind = WithModels if options.models else WithoutModels
            features = kind(Inputs(place, options.data, options.seed), engine.live.current())
            time_requests(chosen(features.requests()), engine, url, once=options.models)
        if options.commands:
            time_commands(chosen(features.commands()), place)


if __name__ == "__main__":
    main()
