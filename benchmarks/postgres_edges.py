"""The peers for ConceptNet's routes: a graph's edges in a PostgreSQL of its own, indexed in two ways.

Both hold each edge's finished JSON, so neither pays for building it, as ConceptNet's own server does.
"""

import asyncio
import getpass
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import asyncpg
import orjson

SETTINGS = "-c listen_addresses='' -c shared_buffers=2GB -c maintenance_work_mem=512MB -c fsync=off -c jit=off"
TABLE = "CREATE UNLOGGED TABLE edges (id int, weight real, rel text, heads text[], tails text[], body text)"
INDEXES = """
ALTER TABLE edges ADD PRIMARY KEY (id);
CREATE INDEX ON edges (rel, id);
CREATE UNLOGGED TABLE ends AS
    SELECT unnest(heads[2:]) AS uri, 'start' AS side, rel, id FROM edges
    UNION ALL SELECT unnest(tails[2:]), 'end', rel, id FROM edges;
CREATE INDEX ON ends (uri, id);
CREATE INDEX ON ends (uri, side, rel, id);
CREATE UNLOGGED TABLE searched AS
    SELECT id, jsonb_build_object('start', heads, 'end', tails, 'rel', ARRAY[rel]) AS uris FROM edges;
CREATE INDEX ON searched USING gin (uris jsonb_path_ops)
"""
# ConceptNet's design: an inverted index on the prefixes of URIs, and a sort of the first 10,000 matches alone.
INVERTED = """
SELECT body FROM (SELECT id FROM searched WHERE uris @> $1 OR uris @> $2 LIMIT 10000) AS found JOIN edges USING (id)
ORDER BY weight DESC OFFSET $3 LIMIT $4
"""
# The best design that we found: ids are in the order of a page, and a B-tree holds each kind of query's in that order.
ORDERED = "SELECT body FROM edges WHERE id = ANY(ARRAY(SELECT id FROM {} ORDER BY id OFFSET $1 LIMIT $2)) ORDER BY id"


@contextmanager
def run_postgres():
    """Gives the folder of its socket. It refuses to run as root."""
    if not (server := shutil.which("postgres")):
        raise SystemExit("The peers need PostgreSQL: put its `postgres` on PATH.")
    programs, user = Path(server).resolve().parent, "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *arguments):
            command = [programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        shutil.chown(folder, user or getpass.getuser())
        run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        run("pg_ctl", "start", "-l", f"{folder}/log", "-o", f"{SETTINGS} -k {folder}")
        try:
            yield folder
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


def fill(folder, catalogue, count):
    def prefixes(node):
        parts = node["@id"].split("/")
        return ["/".join(parts[:end]) for end in range(3, len(parts) + 1)]

    def records():
        for first in range(0, count, 10_000):
            edges = orjson.loads(b"[%b]" % catalogue.written(range(first, min(first + 10_000, count))))
            for number, edge in enumerate(edges, first):
                ends = prefixes(edge["start"]), prefixes(edge["end"])
                yield number, edge["weight"], edge["rel"]["@id"], *ends, orjson.dumps(edge).decode()

    async def load():
        connection = await asyncpg.connect(host=folder, user="postgres")
        await connection.execute(TABLE)
        await connection.copy_records_to_table("edges", records=records())
        await connection.execute(INDEXES)
        await connection.execute("VACUUM ANALYZE")
        await connection.close()

    asyncio.run(load())


def inverted_query(criteria, offset, limit):
    names = ({"node": "start", "other": "end"}, {"node": "end", "other": "start"})
    ways = (orjson.dumps({way.get(name, name): [uri] for name, uri in criteria.items()}).decode() for way in names)
    return INVERTED, *ways, offset, limit


def ordered_query(criteria, offset, limit):
    if "node" in criteria:
        return ORDERED.format("ends WHERE uri = $3"), offset, limit, criteria["node"]
    if side := next((name for name in ("start", "end") if name in criteria), None):
        found = "ends WHERE uri = $3 AND side = $4 AND rel = $5"
        return ORDERED.format(found), offset, limit, criteria[side], side, criteria["rel"]
    return ORDERED.format("edges WHERE rel = $3"), offset, limit, criteria["rel"]
