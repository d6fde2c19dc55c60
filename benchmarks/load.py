"""The service under load: its rate, how fairly it is shared, and whether it lasts.

`--seconds`: single static requests on 64 connections, against an empty FastAPI route.
`--beside`: for so many seconds each, small requests beside each route's largest, which is running and then abandoned.
`--minutes`: a mixed load on 64 connections, with bad requests, hang-ups, and a new graph every `--reload` seconds.

0 skips a part, and `--static 1` loads no models. It stays on loopback, stops by itself, and fails on any 5xx.
"""

import asyncio
import re
import shutil
import subprocess
import sys
import threading
import time
from collections import Counter, defaultdict
from contextlib import contextmanager, suppress
from itertools import cycle
from statistics import linear_regression, median

import httpx2
import psutil
import uvloop

from benchmarks import traffic
from benchmarks.harness import arguments, empty_place, loaded_place, show, tree_memory
from benchmarks.inputs import Inputs
from benchmarks.traffic import connected
from tests.neo4j_server import free_port
from tests.places import eventually

CONNECTIONS, ABANDONED, LEAST_ROUNDS = 64, 5, 3
# One of each of the service's ways to answer: on its loop, on threads, from the store, and from each queue of models.
PROBES = ("/paths, static", "/ground", "/concepts/{text}", "/walks", "/check", "/entailment")
# The share of a core below which the service is idle, and the longest that it is waited for.
IDLE, PATIENCE = 0.15, 180
EMPTY = """
import sys, fastapi, uvicorn
app = fastapi.FastAPI()
@app.get("/")
async def empty():
    return {}
uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), log_level="warning", access_log=False)
"""


class Service:
    def __init__(self, port, pid):
        self.port, self.process, self.statuses = port, psutil.Process(pid), Counter()

    async def ask(self, request):
        """Its seconds, on a connection of its own."""
        async with connected(self.port) as ask:
            began, status = time.perf_counter(), await ask(request)
            self.statuses[status] += 1
            return time.perf_counter() - began

    async def abandon(self, request, seconds):
        with suppress(TimeoutError):
            await asyncio.wait_for(self.ask(request), seconds)
            return
        self.statuses["hung up"] += 1

    async def drive(self, requests, end):
        async def connection():
            async with connected(self.port) as ask:
                while time.monotonic() < end:
                    # Awaited first, as other connections count meanwhile.
                    status = await ask(next(requests))
                    self.statuses[status] += 1

        await asyncio.gather(*(connection() for _ in range(CONNECTIONS)))

    async def settle(self):
        """Gives the seconds until it was idle."""

        def spent():
            return sum(sum(each.cpu_times()[:2]) for each in (self.process, *self.process.children(True)))

        began = time.monotonic()
        while (waited := time.monotonic() - began) < PATIENCE:
            before = spent()
            await asyncio.sleep(0.3)
            if spent() - before < 0.3 * IDLE:
                break
        return waited


@contextmanager
def serving(place, *options):
    with place.serve(*options) as url:
        # Its log is passed on, or a full pipe would stop it.
        threading.Thread(target=sys.stderr.writelines, args=(place.service.stdout,), daemon=True).start()
        yield Service(httpx2.URL(url).port, place.service.pid)


@contextmanager
def empty_app():
    with subprocess.Popen([sys.executable, "-c", EMPTY, str(port := free_port())]) as process:
        try:
            eventually(psutil.Process(process.pid).net_connections)
            yield Service(port, process.pid)
        finally:
            process.terminate()


def rates(place, inputs, seconds):
    def rate(service, requests):
        uvloop.run(service.drive(cycle(requests), time.monotonic() + seconds))
        return service.statuses[200] / seconds

    with empty_app() as service:
        empty = rate(service, [traffic.get("/")])
    with serving(place, "--static") as service:
        pairs = inputs.question_pairs(3000)
        ours = rate(service, [traffic.get("/paths", head=head, tail=tail, source="static") for head, tail in pairs])
    show("an empty FastAPI route", f"{empty:,.0f} requests/s")
    show("/paths, static top 10", f"{ours:,.0f} requests/s ({ours / empty:.2f} of that)")


async def fairness(service, small, largest, seconds):
    async def probe():
        """By small request, its times. They go one at a time, so that only the large request can hold one up."""
        times, end = defaultdict(list), time.monotonic() + seconds
        while len(times[next(iter(small))]) < LEAST_ROUNDS or time.monotonic() < end:
            for name, make in small.items():
                times[name].append(await service.ask(make()))
        return times

    async def running(make):
        while True:
            await service.ask(make())

    def report(label, times, note=""):
        show(
            label,
            "".join(f"{f'{median(times[n]) / idle[n]:,.1f}x {max(times[n]) * 1000:,.0f}':>18}" for n in small) + note,
        )

    await service.settle()
    idle = {name: median(times) for name, times in (await probe()).items()}
    print("\nSmall requests: the median over the idle time, then the worst in milliseconds")
    show("", "".join(f"{name:>18}" for name in small))
    show("idle, in milliseconds", "".join(f"{idle[name] * 1000:>18,.1f}" for name in small))
    for name, make in largest.items():
        # Made beforehand, or making them would hold up the small ones here.
        requests = [make() for _ in range(2 * ABANDONED)]
        large = asyncio.create_task(running(cycle(requests[ABANDONED:]).__next__))
        await asyncio.sleep(0.1)
        report(f"{name}, running", await probe())
        large.cancel()
        await service.settle()
        await asyncio.gather(*(service.abandon(request, 0.1) for request in requests[:ABANDONED]))
        times, late = await probe(), await service.settle()
        report(f"{name}, {ABANDONED} abandoned", times, f"  idle after {seconds + late:.0f} s" * (late > 0.1))


async def endurance(service, place, inputs, options):
    models, chance, end = not options.static, inputs.chance, time.monotonic() + 60 * options.minutes
    weights, makers = zip(*traffic.small(inputs, models).values(), *traffic.incidental(inputs), strict=True)
    largest, memory = list(traffic.largest(inputs, models).values()), []

    async def hang_ups():
        while True:
            await service.abandon(chance.choices(makers, weights)[0](), chance.uniform(0, 0.02))
            await service.abandon(chance.choice(largest)(), chance.uniform(0.02, 1))
            await asyncio.sleep(3)

    async def reloads():
        added = place.file("added.csv", "head,relation,tail\numbrella,AtLocation,umbrella rack\n")
        for change in cycle([("--add", added), ("--undo",)]):
            await asyncio.sleep(options.reload)
            (await asyncio.to_thread(place.run, "ingest", *change)).check_returncode()
            service.statuses["loads"] += 1

    async def reports():
        for minute in range(1, options.minutes + 1):
            before = service.statuses.copy()
            await asyncio.sleep(end - 60 * (options.minutes - minute) - time.monotonic())
            memory.append(tree_memory(service.process.pid) / 1e6)
            print(f"minute {minute}: {memory[-1]:,.0f} MB; {listed(service.statuses - before)}", flush=True)

    async with asyncio.TaskGroup() as group:
        endless = [group.create_task(work()) for work in (hang_ups, *[reloads] * bool(options.reload))]
        group.create_task(reports())
        await service.drive(iter(lambda: chance.choices(makers, weights)[0](), None), end)
        for task in endless:
            task.cancel()
    if len(late := memory[len(memory) // 3 :]) > 1:
        slope = linear_regression(range(len(late)), late).slope
        show(
            f"memory, the last {len(late)} minutes",
            f"{min(late):,.0f} to {max(late):,.0f} MB; {slope:+.1f} MB a minute",
        )


def listed(statuses):
    return ", ".join(f"{count:,} {status}" for status, count in sorted(statuses.items(), key=str))


async def shared(place, service, inputs, options):
    small = {name: make for name, (_, make) in traffic.small(inputs, not options.static).items()}
    for make in small.values():  # Loads the models, the vectors and the compiled code.
        await service.ask(make())
    if options.beside:
        largest = traffic.largest(inputs, not options.static)
        probes = {name: small[name] for name in PROBES if name in small}
        await fairness(
            service, probes, {n: m for n, m in largest.items() if re.search(options.only, n)}, options.beside
        )
    if options.minutes:
        await endurance(service, place, inputs, options)


@contextmanager
def own_place(options):
    """Loads would change the graph that is kept for other benchmarks, so they are made in a copy."""
    with loaded_place(options) as place:
        if options.store != "embedded":
            yield place
            return
        with empty_place(options) as copy:
            shutil.copytree(place.home, copy.home)
            yield copy


def main():
    options = arguments(__doc__, seconds=5.0, beside=3.0, only="", minutes=1, reload=240, static=0, seed=1)
    with own_place(options) as place:
        inputs = Inputs(place, options.data, options.seed)
        if options.seconds:
            rates(place, inputs, options.seconds)
        if options.beside or options.minutes:
            with serving(place, *["--static"] * options.static) as service:
                uvloop.run(shared(place, service, inputs, options))
            failed = sum(count for status, count in service.statuses.items() if status in range(500, 600))
            print(f"\nIn all: {listed(service.statuses)}. 5xx: {failed:,}.")
            sys.exit(failed > 0)


if __name__ == "__main__":
    main()
