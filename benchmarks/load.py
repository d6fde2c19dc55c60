"""The service under 64 connections: single static requests against an empty FastAPI route, then a mixed load.

It stays on loopback, and stops by itself.
"""

import asyncio
import random
import re
import subprocess
import sys
import time
from collections import Counter
from contextlib import contextmanager
from itertools import count, cycle
from urllib.parse import quote, urlencode

import httpx2
import orjson
import psutil
import uvloop

from benchmarks.harness import arguments, loaded_place, question_pairs, show, tree_memory
from tests.neo4j_server import free_port
from tests.places import eventually

CONNECTIONS = 64
EMPTY = """
import sys, fastapi, uvicorn
app = fastapi.FastAPI()
@app.get("/")
async def empty():
    return {}
uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), log_level="warning", access_log=False)
"""


def request(route, body=None):
    content = b"" if body is None else orjson.dumps(body)
    head = f"{'POST' if content else 'GET'} {route} HTTP/1.1\r\nHost: localhost\r\n"
    head += f"Content-Type: application/json\r\nContent-Length: {len(content)}\r\n" if content else ""
    return f"{head}\r\n".encode() + content


def drive(port, requests, seconds):
    """The count of each status. Plain sockets, because an HTTP client would be slower than the empty route."""
    statuses, end = Counter(), time.monotonic() + seconds

    async def connection():
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        while time.monotonic() < end:
            writer.write(next(requests))
            head = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
            statuses[int(head[9:12])] += 1
        writer.close()

    async def every():
        await asyncio.gather(*(connection() for _ in range(CONNECTIONS)))

    uvloop.run(every())
    return statuses


@contextmanager
def empty_app():
    with subprocess.Popen([sys.executable, "-c", EMPTY, str(port := free_port())]) as process:
        try:
            eventually(psutil.Process(process.pid).net_connections)
            yield port
        finally:
            process.terminate()


def mixed(pairs):
    """Every route that needs no trained model, and some bad requests. Heads and tails are paired afresh each time."""
    chance = random.Random(0)
    for number in count():
        head, tail = chance.choice(pairs)[0], chance.choice(pairs)[1]
        weighted = [
            (600, f"/paths?{urlencode({'head': head, 'tail': tail, 'source': 'static'})}"),
            (10, f"/paths?{urlencode({'head': head, 'tail': tail, 'source': 'static', 'max_hops': 4})}"),
            (10, f"/paths?{urlencode({'head': head, 'tail': tail, 'source': 'both', 'limit': 1, 'vectors': True})}"),
            (20, f"/paths?{urlencode({'head': f'{head}{number}', 'tail': tail, 'source': 'static'})}"),
            (20, "/paths?head=rain&limit=0"),
            (
                10,
                "/paths/batch",
                {"pairs": [{"head": head, "tail": pair[1]} for pair in pairs[:20]], "source": "static"},
            ),
            (80, f"/concepts/{quote(head, safe='')}"),
            (100, f"/concepts?prefix={quote(tail[:3])}"),
            (80, "/ground", {"text": f"The {head} was near the {tail}."}),
            (40, "/evidence", {"questions": [{"question": f"Where is the {head}?", "choices": [tail, "home"]}]}),
            (5, "/walks", {"count": 10, "seed": number}),
            (0.3, "/entailment", {"dialogue": f"A: I saw the {head}.", "hypothesis": f"SpeakerA likes {tail}."}),
            (0.3, "/plausibility", {"story": [f"Ann lost the {head}.", f"She went to the {tail}."]}),
            (5, "/metrics"),
        ]
        yield request(*chance.choices(weighted, [weight for weight, *_ in weighted])[0][1:])


def main():
    options = arguments(__doc__, seconds=8.0, minutes=10)
    with loaded_place(options) as place:
        pairs = question_pairs(options, place.graph(), 10_000)
        single = [request(f"/paths?{urlencode({'head': h, 'tail': t, 'source': 'static'})}") for h, t in pairs]
        if options.seconds:
            with empty_app() as port:
                empty = drive(port, cycle([request("/")]), options.seconds)[200] / options.seconds
            with place.serve("--static") as url:
                ours = drive(httpx2.URL(url).port, cycle(single), options.seconds)[200] / options.seconds
            show("an empty FastAPI route", f"{empty:,.0f} requests/s")
            show("/paths, static top 10", f"{ours:,.0f} requests/s ({ours / empty:.2f} of that)")
        if options.minutes:
            with place.serve() as url:
                requests = mixed(pairs)
                for minute in range(1, options.minutes + 1):
                    statuses = dict(sorted(drive(httpx2.URL(url).port, requests, 60).items()))
                    show(f"minute {minute}: {statuses}", f"  {tree_memory(place.service.pid) / 1e6:,.0f} MB")


if __name__ == "__main__":
    main()
