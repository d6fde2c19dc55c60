"""The baselines of the commands: `python -m benchmarks.scripts JOB ARGUMENTS` does one job from a cold start."""

import json
import pickle
import sys
from pathlib import Path

from benchmarks import peers


def rows(file):
    with open(file, encoding="utf-8") as lines:
        yield from (line.split("\t") for line in lines)


def records(file):
    with open(file, encoding="utf-8") as lines:
        yield from map(json.loads, lines)


def static(arrays, head, tail, limit):
    from benchmarks.top_paths import SciPySearch

    print(SciPySearch(**pickle.loads(Path(arrays).read_bytes())).paths(head, tail, int(limit)))


def generated(head, tail):
    peers.Transformers().generate([(head, tail)])


def walks(edges, count):
    sampled = peers.accepted_walks(peers.NetworkXSampler(rows(edges)).attempt, int(count))
    print("\n".join(map("\t".join, sampled)))


def classify(file):
    pairs = []
    for record in records(file):
        if "story" in record:
            pairs += peers.story_pairs(record["story"])
        elif "dialogue" in record:
            pairs += peers.dialogue_pairs(record["dialogue"].splitlines(), record["hypothesis"])
        else:
            pairs += peers.choice_pairs(record["question"], record["choices"])
    print(peers.Transformers().classify_all(pairs))


def glosses(file):
    peers.store_glosses(file, f"{file}.sqlite")


if __name__ == "__main__":
    {job.__name__: job for job in (static, generated, walks, classify, glosses)}[sys.argv[1]](*sys.argv[2:])
