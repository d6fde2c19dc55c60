"""The baselines of the commands: `python -m benchmarks.scripts JOB ARGUMENTS` does one job from a cold start."""

import json
import sqlite3
import sys
from contextlib import closing

from benchmarks import peers


def rows(file):
    with open(file, encoding="utf-8") as lines:
        yield from (line.split("\t") for line in lines)


def records(file):
    with open(file, encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def static(edges, head, tail, limit):
    print(peers.NetworkXGraph(rows(edges)).paths(head, tail, int(limit)))


def generated(head, tail):
    peers.Transformers().generate([(head, tail)])


def walks(edges, count):
    sampled = peers.accepted_walks(peers.NetworkXSampler(rows(edges)).attempt, int(count))
    print("\n".join(map("\t".join, sampled)))


def classify(file):
    models = peers.Transformers()
    for record in records(file):
        if "story" in record:
            pairs = peers.story_pairs(record["story"])
        elif "dialogue" in record:
            pairs = peers.dialogue_pairs(record["dialogue"].splitlines(), record["hypothesis"])
        else:
            pairs = peers.choice_pairs(record["question"], record["choices"])
        print([models.classify(*pair) for pair in pairs])


def glosses(file):
    first = ((entry["word"].lower(), entry["senses"][0]["glosses"][0]) for entry in records(file))
    with closing(sqlite3.connect(f"{file}.sqlite")) as database, database:
        database.executescript("DROP TABLE IF EXISTS glosses; CREATE TABLE glosses (term PRIMARY KEY, text)")
        database.executemany("INSERT OR IGNORE INTO glosses VALUES (?, ?)", first)


if __name__ == "__main__":
    {job.__name__: job for job in (static, generated, walks, classify, glosses)}[sys.argv[1]](*sys.argv[2:])
