"""Requests for the load benchmark, as bytes, and plain sockets on loopback to send them over.

An HTTP library would be slower than the service's smallest routes.
"""

import asyncio
import re
from contextlib import asynccontextmanager
from urllib.parse import quote, urlencode

import orjson

from conceptpath.client import requests as limits
from conceptpath.client import tasks
from conceptpath.client.edges import MAX_EDGES
from conceptpath.client.related import MAX_CONCEPTS
from conceptpath.client.subgraphs import MAX_NODES, QUESTIONS_AT_ONCE


def post(route, **body):
    content = orjson.dumps(body)
    head = f"POST {route} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    return f"{head}Content-Length: {len(content)}\r\n\r\n".encode() + content


def get(route, **query):
    return f"GET {quote(route)}?{urlencode(query)} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()


@asynccontextmanager
async def connected(port):
    """Gives a function from a request to the status of its answer. Leaving hangs up."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)

    async def ask(request):
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
        return int(head[9:12])

    try:
        yield ask
    finally:
        writer.close()


def _batch(pairs, **options):
    return post("/paths/batch", pairs=[{"head": head, "tail": tail} for head, tail in pairs], **options)


def small(inputs, models):
    """By name, how often each kind comes in a mixed load, and a function that makes one that was not asked before."""

    def word():
        return inputs.some(1)[0]

    def node():
        return f"/c/en/{word().replace(' ', '_')}"

    def paths(**options):
        return lambda: get("/paths", head=word(), tail=word(), **options)

    without = {
        "/paths, static": (500, paths(source="static")),
        "/paths, 4 hops": (10, paths(source="static", max_hops=4)),
        "/paths/batch, static": (10, lambda: _batch(inputs.pairs(20), source="static")),
        "/concepts/{text}": (80, lambda: get(f"/concepts/{word()}")),
        "/concepts": (80, lambda: get("/concepts", prefix=word()[:3])),
        "/c/": (50, lambda: get(node())),
        "/query": (50, lambda: get("/query", start=node(), rel="/r/IsA")),
        "/ground": (80, lambda: post("/ground", text=inputs.text(1))),
        "/evidence": (40, lambda: post("/evidence", questions=inputs.questions(1))),
        "/walks": (10, lambda: post("/walks", seed=inputs.chance.randrange(10**9))),
        "/health": (5, lambda: get("/health")),
    }
    # Without models, these answer from the graph alone.
    either = {
        "/facts": (0.3 if models else 10, lambda: post("/facts", text=inputs.text(1))),
        "/tails": (0.3 if models else 10, lambda: get("/tails", head=word(), relation="UsedFor")),
        "/subgraphs": (1 if models else 10, lambda: post("/subgraphs", questions=inputs.questions(1))),
    }
    needing = {
        "/paths, judged": (0.5, paths()),
        "/paths, vectors": (0.5, paths(source="both", order="score", limit=1, vectors=True)),
        "/check": (1, lambda: post("/check", paths=inputs.statements(1))),
        "/related": (1, lambda: get(f"/related{node()}")),
        "/relatedness": (1, lambda: get("/relatedness", node1=node(), node2=node())),
        "/answer": (0.1, lambda: post("/answer", question=inputs.text(1), choices=inputs.some(2))),
        "/entailment": (0.3, lambda: post("/entailment", **inputs.dialogue(1))),
        "/plausibility": (0.3, lambda: post("/plausibility", story=inputs.sentences(2))),
    }
    return without | either | (needing if models else {})


def incidental(inputs):
    """What else a mixed load holds: bad requests, and a monitor's."""

    def misspelt():
        head, tail = inputs.some(2)
        return get("/paths", head=f"{head}{inputs.chance.randrange(10**6)}", tail=tail, source="static")

    return [
        (5, misspelt),
        (20, lambda: get("/paths", head="rain", limit=0)),
        (5, lambda: post("/ground", texts="rain")),
        (2, lambda: get("/metrics")),
        (2, lambda: get("/stats")),
        (2, lambda: get("/ready")),
    ]


def largest(inputs, models):
    """By name, a function that makes a request at its route's limits."""

    def text(length):
        return inputs.text(length // 30)[:length]

    def long_questions(count):
        """With every choice that a question may have. Those of 500 just fit in a body."""
        return [{"question": text(1200), "choices": inputs.some(26)} for _ in range(count)]

    def hubs(limit, **options):
        pairs = inputs.pairs(min(limits.MAX_PAIRS, limits.MAX_PATHS // limit), hubs=True)
        return _batch(pairs, limit=limit, max_hops=limits.MAX_HOPS, **options)

    def dialogue():
        turns = inputs.dialogue(tasks.MAX_TURNS)
        return post("/entailment", **turns | {"dialogue": turns["dialogue"][: tasks.MAX_PREMISE]})

    without = {
        "/paths/batch, static": lambda: hubs(20, source="static"),
        "/concepts/{text}": lambda: get(f"/concepts/{inputs.hub()}", limit=1000),
        "/query": lambda: get("/query", dataset="/d", offset=inputs.chance.randrange(10**5), limit=MAX_EDGES),
        "/ground": lambda: post("/ground", text=text(limits.MAX_TEXT), nested=True),
        "/evidence": lambda: post("/evidence", questions=long_questions(tasks.MAX_QUESTIONS)),
        "/walks": lambda: post("/walks", count=10_000, seed=inputs.chance.randrange(10**9), shares=[0, 0, 1]),
        "/facts": lambda: post("/facts", text=text(limits.MAX_TEXT), limit=100),
        "/tails": lambda: get("/tails", head=inputs.hub(), relation="_AtLocation", limit=100),
        "/subgraphs": lambda: post("/subgraphs", questions=long_questions(QUESTIONS_AT_ONCE), max_nodes=MAX_NODES),
    }
    needing = {
        "/paths/batch, judged": lambda: _batch(inputs.pairs(limits.MAX_PAIRS), limit=20),
        "/paths/batch, vectors": lambda: _batch(inputs.pairs(100), source="both", limit=100, vectors=True),
        "/check": lambda: post("/check", paths=[[*a, *b[1:], *c[1:], *d[1:]] for a, b, c, d in chains()]),
        "/related": lambda: post("/related", concepts=dict.fromkeys(inputs.some(MAX_CONCEPTS), 1), limit=100),
        "/answer": lambda: post("/answer", question=text(2000), choices=[text(2000) for _ in range(26)]),
        "/entailment": dialogue,
        "/plausibility": lambda: post("/plausibility", story=[text(1000) for _ in range(tasks.MAX_SENTENCES)]),
    }

    def chains():
        return (inputs.statements(limits.MAX_HOPS) for _ in range(limits.MAX_CHECKS))

    return without | (needing if models else {})
