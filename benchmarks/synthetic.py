"""A file of the official dump's size: the real subset, padded with made-up rows.

It has 34M rows of about 300 bytes, 3.4M of them English to English. Rows are sorted in long runs, as in
the dump, so it compresses about as well. Made-up English edges favour the subset's hubs. A third of them have a
surface text, and one in twenty names its contributors, so that as much has to be kept of them as of real rows.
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
    '"/s/resource/wiktionary/en", "process": "/s/process/wikiparsec/2"}], '
)
WORDNET = '{"dataset": "/d/wordnet/3.1", "license": "cc:by/4.0", "sources": [{"contributor": "/s/resource/wordnet"}], '
CROWD = '{"dataset": "/d/conceptnet/4/en", "license": "cc:by/4.0", "sources": ['
CONTRIBUTOR = '{"activity": "/s/activity/omcs/omcs1_possibly_free_text", "contributor": "/s/contributor/omcs/'


def join(*parts):
    return compute.binary_join_element_wise(*parts, "")


def write_full_size(subset, path, english_rows=ENGLISH_ROWS, rows=ROWS):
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

    def details(heads, tails):
        one, other = (made_up.take(chance.integers(0, 15_000, len(heads))) for _ in range(2))
        crowd = join(CROWD + CONTRIBUTOR, one, '"}, ' + CONTRIBUTOR, other, '"}], ')
        start, end = (compute.replace_substring(terms, "_", " ") for terms in (heads, tails))
        text = join('"surfaceText": "[[', start, "]] goes with [[", end, ']]", ')
        surface = join('"surfaceEnd": "', end, '", "surfaceStart": "', start, '", ', text)
        lot = chance.random(len(heads))
        return compute.if_else(lot < 1 / 3, join(compute.if_else(lot < 0.05, crowd, WORDNET), surface), DETAILS)

    def lines(relation, starts, ends, details=DETAILS):
        weights = pa.array(["1.0}\n", "1.0}\n", "2.0}\n", "0.5}\n"]).take(chance.integers(0, 4, len(starts)))
        uri = f"/r/{relation}"
        text = join(
            f"/a/[{uri}/,", starts, "/,", ends, f"/]\t{uri}\t", starts, "\t", ends, "\t", details, '"weight": ', weights
        ).sort()
        return text.buffers()[2][: compute.sum(compute.binary_length(text)).as_py()]

    with replacing(path) as scratch, gzip.open(scratch, "wb", compresslevel=6) as out:
        out.write(real)
        padding = english_rows - real.count(b"\n")
        for relation, share in ENGLISH_SHARES.items():
            count = padding * share // 100
            tails = words(count, 0.02 if relation == "FormOf" else 0.55)
            heads = words(count, 0.0 if relation == "FormOf" else 0.1)
            out.write(lines(relation, join("/c/en/", heads, "/n"), join("/c/en/", tails), details(heads, tails)))
        for number, start in enumerate(range(english_rows, rows, RUN)):
            count, language = min(RUN, rows - start), LANGUAGES[number % len(LANGUAGES)]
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
