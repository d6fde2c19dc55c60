"""Inputs drawn afresh from a graph, its hubs included, so that nothing was tuned on them or is cached."""

import random

import numpy as np
import orjson


class Inputs:
    def __init__(self, place, seed):
        graph = place.graph()
        ranked = graph.lookup.names.take(np.argsort(-graph.index.degrees)[:20_000]).to_pylist()
        self.hubs, self.words, self.chance, self.place = ranked[:50], ranked, random.Random(seed), place

    def some(self, count):
        return self.chance.choices(self.words, k=count)

    def hub(self):
        return self.chance.choice(self.hubs[:10])

    def pairs(self, count, hubs=False):
        return [tuple(self.chance.sample(self.hubs if hubs else self.words, 2)) for _ in range(count)]

    def sentences(self, count):
        return ["The {} is near the {}.".format(*self.some(2)) for _ in range(count)]

    def questions(self, count, choices=4):
        return [{"question": text, "choices": self.some(choices)} for text in self.sentences(count)]

    def dialogue(self, turns):
        lines = (f"{'AB'[at % 2]}: {text}" for at, text in enumerate(self.sentences(turns)))
        return {"dialogue": "\n".join(lines), "hypothesis": "So."}

    def entries(self, count):
        return [
            {"word": f"{word} {number}", "lang_code": "en", "senses": [{"glosses": self.sentences(1)}]}
            for number, word in enumerate(self.some(count))
        ]

    def jsonl(self, records):
        return self.place.file("input.jsonl", b"\n".join(map(orjson.dumps, records)))
