"""A file of the official dump's size: the real subset, padded with made-up rows.

It has 34M rows of about 300 bytes, 3.4M of them English to English. Rows are sorted in long runs, as in
the dump, so it compresses about as well. Made-up English edges favour the subset's hubs.
"""

import gzip
from collections import Counter

import numpy as np
import pyarrow as pa
from pyarrow import compute

from conceptpath.base.files import replacing

ROWS, ENGLISH_ROWS, RUN = 34_074_917, 3_400_000, 500_000
# The relations that the subset has little of, and that make up most of the dump.
ENGLISH_SHARES = {"RelatedTo": 56, "FormOf": 13, "DerivedFrom": 11, "HasContext": 8, "Synonym": 7, "IsA": 5}
OTHER_RELATIONS = ["ExternalURL", "FormOf", "RelatedTo", "Synonym", "DerivedFrom", "HasContext"]
LANGUAGES = ["fr", "de", "it", "es", "la", "ru", "pt", "ja", "nl", "fi"]
DETAILS = (
    '{"dataset": "/d/wiktionary/en", "license": "cc:by-sa/4.0", "sources": [{"contributor": '
    '"/s/resource/wiktionary/en", "process": "/s/process/wikiparsec/2"}], "weight": '
)


def join(*parts):
    return compute.binary_join_element_wise(*parts, "")


def write_full_size(subset, path):
    chance = np.random.default_rng(0)
    real = gzip.decompress(subset.read_bytes())
    degrees = Counter(term for line in real.decode().splitlines() for term in line.split("\t")[2:4])
    known = pa.array([uri.removeprefix("/c/en/") for uri in degrees])
    popularity = np.array(list(degrees.values()), float) ** 1.25
    syllables = pa.array([c + v for c in "bcdfghklmnprstvz" for v in ("a", "e", "i", "o", "u", "an", "er", "is")])
    made_up = join(*(syllables.take(chance.integers(0, len(syllables), 1_000_000)) for _ in range(4))).sort()

    def words(count, real_share):
        picked = known.take(chance.choice(len(known), count, p=popularity / popularity.sum()))
        return compute.if_else(
            chance.random(count) < real_share, picked, made_up.take(chance.integers(0, len(made_up), count))
        )

    def lines(relation, starts, ends):
        weights = pa.array(["1.0}\n", "1.0}\n", "2.0}\n", "0.5}\n"]).take(chance.integers(0, 4, len(starts)))
        uri = f"/r/{relation}"
        text = join(
            f"/a/[{uri}/,", starts, "/,", ends, f"/]\t{uri}\t", starts, "\t", ends, f"\t{DETAILS}", weights
        ).sort()
        return text.buffers()[2][: compute.sum(compute.binary_length(text)).as_py()]

    with replacing(path) as scratch, gzip.open(scratch, "wb", compresslevel=6) as out:
        out.write(real)
        padding = ENGLISH_ROWS - real.count(b"\n")
        for relation, share in ENGLISH_SHARES.items():
            count = padding * share // 100
            tails = words(count, 0.02 if relation == "FormOf" else 0.55)
            heads = words(count, 0.0 if relation == "FormOf" else 0.1)
            out.write(lines(relation, join("/c/en/", heads, "/n"), join("/c/en/", tails)))
        for number, start in enumerate(range(ENGLISH_ROWS, ROWS, RUN)):
            count, language = min(RUN, ROWS - start), LANGUAGES[number % len(LANGUAGES)]
            relation, heads = OTHER_RELATIONS[number % len(OTHER_RELATIONS)], words(count, 0)
            if relation == "ExternalURL":
                starts, ends = (
                    join(f"/c/{'en' if number % 4 else language}/", heads),
                    join("http://en.wiktionary.org/wiki/", heads),
                )
            elif relation == "FormOf":
                starts, ends = join(f"/c/{language}/", heads, "ent/v"), join(f"/c/{language}/", heads)
            else:
                starts, ends = join(f"/c/{language}/", heads, "/n"), join("/c/en/", words(count, 1))
            out.write(lines(relation, starts, ends))
