"""A page of `/c/` or `/query`, against an empty route and against PostgreSQL, all in one web server."""

import multiprocessing
import random
import socket
import time
from urllib.parse import parse_qsl, quote, urlencode

import asyncpg
import numpy as np
import orjson
import uvicorn
from fastapi import Response

from benchmarks import postgres_edges
from benchmarks.harness import arguments, loaded_place, show
from conceptpath.graph.catalogue import Criteria
from conceptpath.service.app import create_app
from conceptpath.service.query_strings import SelfParsingRoute
from tests.engines import static_engine
from tests.places import Place

PEERS = {"/inverted": postgres_edges.inverted_query, "/ordered": postgres_edges.ordered_query}


def serve(folder, postgres, listener):
    app, connection = create_app(static_engine(Place(folder, {})), None, True), None

    async def empty(request):
        return Response(b"{}", media_type="application/json")

    async def peer(request):
        nonlocal connection
        connection = connection or await asyncpg.connect(host=postgres, user="postgres")
        criteria = dict(parse_qsl(request.scope["query_string"].decode()))
        offset, limit = int(criteria.pop("offset")), int(criteria.pop("limit"))
        rows = await connection.fetch(*PEERS[request.scope["path"]](criteria, offset, limit + 1))
        return Response(f'{{"edges":[{",".join(row[0] for row in rows[:limit])}]}}', media_type="application/json")

    # Routes are tried in order, so these have the advantage.
    for path, endpoint in {**dict.fromkeys(PEERS, peer), "/empty": empty}.items():
        app.router.add_api_route(path, endpoint, route_class_override=SelfParsingRoute)
        app.router.routes.insert(0, app.router.routes.pop())
    uvicorn.Server(uvicorn.Config(app, log_level="warning", timeout_keep_alive=600)).run([listener])


def fetch(connection, link):
    """Its seconds and its body. An HTTP library would take longer than the server does."""
    request, began = f"GET {link} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode(), time.perf_counter()
    connection.sendall(request)
    head, _, body = connection.recv(1 << 17).partition(b"\r\n\r\n")
    size = int(head.partition(b"content-length: ")[2].split()[0])
    while len(body) < size:
        body += connection.recv(1 << 17)
    seconds = time.perf_counter() - began
    assert head.startswith(b"HTTP/1.1 200"), body
    return seconds, body


def cases(graph):
    """By label, a function that draws criteria, an offset and a limit. Every page is full."""
    chance, degrees = random.Random(0), graph.index.degrees

    def uris(concepts):
        return [f"/c/en/{graph.lookup.name(concept).replace(' ', '_')}" for concept in concepts]

    def drawn(choices, limit, deep=False):
        counted = [(each, len(graph.catalogue.select(Criteria(**each)))) for each in choices]
        counted = [(each, count) for each, count in counted if count >= 2 * limit]

        def draw():
            criteria, count = chance.choice(counted)
            return criteria, chance.randint(count // 2, count - limit) if deep else 0, limit

        return draw

    ranked = np.argsort(-degrees)
    hubs = [{"node": uri} for uri in uris(ranked[:10])]
    words = [{"node": uri} for uri in uris(ranked[: min(np.count_nonzero(degrees >= 40), 20_000)])]
    features = [{"end": hub["node"], "rel": f"/r/{name}"} for hub in hubs for name in graph.relations]
    features = sorted(features, key=lambda each: len(graph.catalogue.select(Criteria(**each))))[-10:]
    commonest = [{"rel": f"/r/{name}"} for name in sorted(graph.relations, key=graph.record.relations.get)[-3:]]
    show("hubs", f"{degrees[ranked[9]]:,} to {degrees[ranked[0]]:,} edges, of {graph.record.assertions:,}")
    return {
        "/c/, any word": drawn(words, 20),
        "/c/, a hub": drawn(hubs, 20),
        "/c/, a hub's second half": drawn(hubs, 20, deep=True),
        "/query?node&other, any word": drawn([word | {"other": "/c/en"} for word in words], 50),
        "/query?end&rel, a hub": drawn(features, 50),
        "/query?end&rel, a hub's second half": drawn(features, 50, deep=True),
        "/query?rel, its second half": drawn(commonest, 50, deep=True),
    }


def compare(connection, label, draw, options):
    seconds = {name: [] for name in ("ours", "/empty", *PEERS)}
    for number in range(options.requests):
        criteria, offset, limit = draw()
        page = {"offset": offset, "limit": limit}
        query = urlencode(criteria | page, safe="/")
        ours = f"{quote(criteria['node'])}?{urlencode(page)}" if label.startswith("/c/") else f"/query?{query}"
        links = {"ours": ours, "/empty": "/empty"} | {path: f"{path}?{query}" for path in PEERS}
        if number >= options.inverted:
            del links["/inverted"]
        bodies = {}
        # In a new order each time, so that none always finds the caches as another left them.
        for name in random.Random(number).sample(list(links), len(links)):
            taken, bodies[name] = fetch(connection, links[name])
            seconds[name].append(taken)
        if number < 20:
            edges = orjson.loads(bodies["ours"])["edges"]
            assert len(edges) == limit and edges == orjson.loads(bodies["/ordered"])["edges"]
    ours, empty, inverted, ordered = (np.median(taken) for taken in seconds.values())
    show(
        label,
        f"{ours * 1e3:.2f} ms, {ours / empty:.1f}x an empty route's {empty * 1e3:.2f}; "
        f"{inverted / ours:,.1f}x as fast as ConceptNet's index, {ordered / ours:,.1f}x as fast as ordered B-trees",
    )


def main():
    options = arguments(__doc__, requests=300, inverted=30)
    with (
        loaded_place(options) as place,
        postgres_edges.run_postgres() as postgres,
        socket.create_server(("127.0.0.1", 0)) as listener,
    ):
        graph = place.graph()
        postgres_edges.fill(postgres, graph.catalogue, len(graph.catalogue.select(Criteria())))
        server = multiprocessing.get_context("spawn").Process(target=serve, args=(place.folder, postgres, listener))
        server.start()
        try:
            with socket.create_connection(listener.getsockname(), timeout=300) as connection:
                for label, draw in cases(graph).items():
                    compare(connection, label, draw, options)
        finally:
            server.kill()


if __name__ == "__main__":
    main()
