"""Small graphs and files for tests."""

import json
import random

RELATIONS = ["IsA", "AtLocation", "UsedFor", "RelatedTo", "Synonym", "Antonym", "NotDesires", "treats"]


def random_rows(seed, concepts=14, edges=45):
    """Dense enough for parallel edges, ties and every shape. Some concepts are plurals of others."""
    chance = random.Random(seed)
    words = ["cat", "dog", "bird", "tree", "cup", "road", "lamp", "book", "shoe", "door", "boat", "hat"]
    names = [*words[: concepts - 3], "cats", "dogs", "birds"]
    return [
        (head, chance.choice(RELATIONS), tail, chance.choice([0.5, 1, 1, 2, 3.464]))
        for head, tail in (chance.sample(names, 2) for _ in range(edges))
    ]


def dump_row(relation, start, end, weight=1.0):
    start, end = (term if term.startswith(("/", "http")) else f"/c/en/{term}" for term in (start, end))
    details = json.dumps({"dataset": "/d/test", "sources": [], "surfaceText": 'a "quoted" word', "weight": weight})
    return f"/a/[/r/{relation}/,{start}/,{end}/]\t/r/{relation}\t{start}\t{end}\t{details}\n"


def entry(word, *senses, **fields):
    """A line of wiktextract. A sense is a gloss, or the sense's own object."""
    senses = [{"glosses": [sense]} if isinstance(sense, str) else sense for sense in senses]
    return json.dumps({"word": word, "lang_code": "en", "senses": senses} | fields) + "\n"
