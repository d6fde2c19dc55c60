"""Inputs drawn afresh from a graph, its hubs included, and from CommonsenseQA's training questions."""

import gzip
import random
from itertools import islice

import numpy as np
import orjson

from conceptpath.base.questions import read_questions
from conceptpath.engine.proposing import links_a_group


class Inputs:
    def __init__(self, place, data, seed):
        graph = place.graph()
        ranked = graph.lookup.names_of(np.argsort(-graph.index.degrees)[:20_000])
        self.hubs, self.words, self.chance, self.place = ranked[:50], ranked, random.Random(seed), place
        self.lookup, self.word_of = graph.lookup, graph.word_of
        self.real = read_questions(data / "commonsenseqa/train.jsonl")
        self.glossary = data / "wiktionary/english-words.jsonl.gz"

    def some(self, count):
        return self.chance.choices(self.words, k=count)

    def hub(self):
        return self.chance.choice(self.hubs[:10])

    def pairs(self, count, hubs=False):
        return self._plain(iter(lambda: self.chance.sample(self.hubs if hubs else self.words, 2), None), count)

    def question_pairs(self, count):
        """Each a question's concept and one of its choices. They have far more paths than pairs at random."""
        asked = iter(lambda: self.chance.choice(self.real), None)
        matches = (map(self.lookup.match, (each.concept, self.chance.choice(each.choices))) for each in asked)
        names = ([self.lookup.name(end.concept) for end in pair] for pair in map(list, matches) if all(pair))
        return self._plain(names, count)

    def _plain(self, pairs, count):
        """Not two forms of one word, nor a pair whose chains would generalise about a group: peers lack those rules."""
        kept = (pair for pair in pairs if not links_a_group(*pair) and len(set(map(self.word_of, pair))) == 2)
        return list(map(tuple, islice(kept, count)))

    def statements(self, count):
        return [[head, self.chance.choice(["IsA", "UsedFor", "AtLocation"]), tail] for head, tail in self.pairs(count)]

    def sentences(self, count):
        return ["The {} is near the {}.".format(*self.some(2)) for _ in range(count)]

    def text(self, questions):
        return " ".join(question.stem for question in self.chance.sample(self.real, questions))

    def questions(self, count):
        asked = self.chance.sample(self.real, count)
        return [{"question": q.stem, "choices": list(q.choices), "question_concept": q.concept} for q in asked]

    def dialogue(self, turns):
        lines = (f"{'AB'[at % 2]}: {text}" for at, text in enumerate(self.sentences(turns)))
        return {"dialogue": "\n".join(lines), "hypothesis": "So."}

    def entries(self, count):
        """A file of the glossary's first so many."""
        with gzip.open(self.glossary) as lines:
            return self.place.file("entries.jsonl", b"".join(islice(lines, count)))

    def jsonl(self, records):
        return self.place.file("input.jsonl", b"\n".join(map(orjson.dumps, records)))
