"""The baselines: each job as a research script does it, on NetworkX or `transformers`, in its own process's memory.

Libraries are imported where they are used, so that `benchmarks.scripts` pays only for what a job needs.
"""

import gzip
import random
import re
import sqlite3
from bisect import bisect_left
from collections import defaultdict
from contextlib import closing
from functools import cache, cached_property
from heapq import nlargest
from itertools import islice, product

import orjson

from conceptpath.graph.relations import SYMMETRIC, UNWALKED, is_negative, phrase
from conceptpath.models.recipe import DEFAULT_ENCODER
from conceptpath.tasks.defaults import LARGE_ENCODER

GPT2 = "openai-community/gpt2"
PAPER_PROMPT, PAPER_STEPS, PAPER_BATCH = 16, 31, 64
# The rules of a ConceptPath walk.
TRIES, SHARES = 12, (10, 8, 6)
OUTDATED = re.compile("obsolete|archaic")
BATCH = 16


class NetworkXGraph:
    """The answers of one graph, as dicts. No library words a fact or picks a question's topics, so ours does."""

    def __init__(self, graph, rows, glosses):
        """`rows` are (head, relation, tail, weight), and `glosses` is a file from `store_glosses`."""
        import networkx

        self.graph, self.lookup, self.glosses = networkx.MultiDiGraph(), graph.lookup, sqlite3.connect(glosses)
        for head, relation, tail, weight in rows:
            origin = f"/a/[/r/{relation}/,/c/en/{head}/,/c/en/{tail}/]".replace(" ", "_")
            self.graph.add_edge(head, tail, (relation, False), weight=weight, origin=origin)
            self.graph.add_edge(tail, head, (relation, relation not in SYMMETRIC), weight=weight, origin=origin)
        # NetworkX's own views take several times as long as the dicts under them.
        self.adjacency, self.names = self.graph._succ, sorted(self.graph)
        self.degrees = dict(self.graph.out_degree)
        self.words = dict(zip(self.names, graph.index.families.tolist(), strict=True))
        self.forms = defaultdict(list)
        for name, word in self.words.items():
            self.forms[word].append(name)

    def gloss(self, name):
        for spelling in name, _lemma(name):
            if row := self.glosses.execute("SELECT text FROM glosses WHERE term = ?", (spelling,)).fetchone():
                return row[0]
        return None

    def concept(self, name, limit, only=None):
        """A page of the edges of all its forms, heaviest first, with what several forms say of one word once."""
        from conceptpath.graph.wording import clause

        ranked = sorted(
            (-edge["weight"], step[0], other, step[1], form, edge["origin"])
            for form in self.forms[self.words[name]]
            for other, edges in self.adjacency[form].items()
            for step, edge in edges.items()
            if not only or step == only
        )
        first = {}
        for edge in ranked:
            first.setdefault((edge[1], edge[3], self.words[edge[2]]), edge)
        edges = [
            {
                "relation": relation,
                "inverse": inverse,
                "form": form,
                "concept": other,
                "weight": -lightness,
                "text": clause(other, relation, form) if inverse else clause(form, relation, other),
                "origin": {"uri": origin, "file": None, "dataset": None, "license": None},
            }
            for lightness, relation, other, inverse, form, origin in islice(first.values(), limit)
        ]
        return {"gloss": self.gloss(name), "edges": edges, "total": len(first)}

    def complete(self, prefix, limit):
        names = self.names[bisect_left(self.names, prefix) : bisect_left(self.names, prefix + "\U0010ffff")]
        return nlargest(limit, names, key=self.degrees.__getitem__)

    def ground(self, text):
        """The longest runs of up to six words that are a concept, as they are or lemmatised. Nothing is tagged."""
        spans = list(re.finditer(r"[\w']+", text.lower()))
        words, found, covered = [span[0] for span in spans], [], 0
        spellings = words, list(map(_lemma, words))
        for first in range(len(words)):
            for stop in range(min(first + 6, len(words)), max(first, covered), -1):
                if name := next((run for s in spellings if (run := " ".join(s[first:stop])) in self.words), None):
                    found.append({"concept": name, "start": spans[first].start(), "end": spans[stop - 1].end()})
                    covered = stop
                    break
        return found

    def evidence(self, questions):
        from conceptpath.graph.evidence import choice_topics, question_topics

        def triple(asked, answer):
            edges = (
                (inverse, is_negative(relation), -edge["weight"], relation, here, there)
                for here in self.forms[self.words[asked]]
                for there in self.forms[self.words[answer]]
                for (relation, inverse), edge in self.adjacency[here].get(there, {}).items()
            )
            if not (best := min(edges, default=None)):
                return None
            inverse, _, lightness, relation, *ends = best
            head, tail = ends[::-1] if inverse else ends
            text = f"{head} {phrase(relation)} {tail}"
            return {"head": head, "relation": relation, "tail": tail, "weight": -lightness, "text": text}

        def linked(topics, starts, answers):
            pairs = ((one.name, other.name) for one, other in product(starts, answers) if one.match and other.match)
            unjoined = (*(next((topic.name for topic in some), "") for some in (topics, answers)), None)
            asked, answer, found = next(((*pair, found) for pair in pairs if (found := triple(*pair))), unjoined)
            return {"concepts": (asked, answer), "glosses": (gloss(asked), gloss(answer)), "triple": found}

        gloss, results = cache(self.gloss), []
        for each in questions:
            topics, starts = question_topics(self.lookup, each.question, each.question_concept)
            results.append([linked(topics, starts, choice_topics(self.lookup, choice)) for choice in each.choices])
        return results


def store_glosses(source, file):
    """Each English word's first current sense into SQLite. A word that is only a form of another gets that one's."""
    glosses, pointers = {}, {}
    with (gzip.open if str(source).endswith(".gz") else open)(source, "rb") as lines:
        for entry in map(orjson.loads, lines):
            word = entry["word"].lower()
            for sense in entry["senses"] if entry["lang_code"] == "en" and word not in glosses else ():
                if targets := sense.get("form_of") or sense.get("alt_of"):
                    pointers.setdefault(word, targets[0]["word"].lower())
                elif not OUTDATED.search(" ".join([*sense.get("tags", ()), *sense.get("raw_glosses", ())])):
                    glosses[word] = sense["glosses"][-1]
                    break
    glosses = {word: glosses[base] for word, base in pointers.items() if base in glosses} | glosses
    with closing(sqlite3.connect(file)) as database, database:
        database.executescript("DROP TABLE IF EXISTS glosses; CREATE TABLE glosses (term PRIMARY KEY, text)")
        database.executemany("INSERT INTO glosses VALUES (?, ?)", sorted(glosses.items()))


@cache
def _lemma(word):
    from lemminflect import getAllLemmas

    return next(iter(getAllLemmas(word).values()), [word])[0]


class NetworkXSampler:
    def __init__(self, rows):
        import networkx

        graph, self.negatives, self.chance = networkx.MultiDiGraph(), set(), random.Random(0)
        for head, relation, tail, _ in rows:
            if relation not in UNWALKED:
                graph.add_edge(head, tail, relation)
                graph.add_edge(tail, head, relation if relation in SYMMETRIC else f"_{relation}")
                self.negatives.add(relation)
        self.negatives = set(filter(is_negative, self.negatives))
        # The paper's sampler lists a concept's neighbours at every step. Doing it once is several times faster.
        self.adjacency = {concept: list(neighbours.items()) for concept, neighbours in graph.adjacency()}
        self.concepts = list(graph)

    def attempt(self, hops):
        choice = self.chance.choice
        walk, used = [choice(self.concepts)], set(self.negatives if hops > 1 else ())
        for _ in range(hops):
            for _ in range(TRIES):
                there, labels = choice(self.adjacency[walk[-1]])
                label = choice(list(labels))
                if label.lstrip("_") not in used and there not in walk[::2]:
                    break
            else:
                return None
            used.add(label.lstrip("_"))
            walk += label, there
        return walk


def accepted_walks(attempt, count):
    walks = []
    for hops in (1, 2, 3):
        while len(walks) < count * sum(SHARES[:hops]) / sum(SHARES):
            if walk := attempt(hops):
                walks.append(walk)
    return walks


def paper_prompt(head, tail):
    return f"{tail}<|endoftext|>{head}"


class Transformers:
    """In float32 unless said, as the library has them. Pretrained GPT-2 takes as long as fine-tuned weights would."""

    @cached_property
    def gpt2_tokenizer(self):
        from transformers import AutoTokenizer

        return AutoTokenizer.from_pretrained(GPT2, padding_side="left", pad_token="<|endoftext|>")

    @cached_property
    def gpt2(self):
        from transformers import GPT2LMHeadModel

        return GPT2LMHeadModel.from_pretrained(GPT2).eval()

    @cached_property
    def pipeline(self):
        from transformers import pipeline

        return pipeline("text-classification", DEFAULT_ENCODER, device="cpu", dtype="float32")

    def generate(self, pairs):
        """The paper's recipe."""
        for start in range(0, len(pairs), PAPER_BATCH):
            prompts = [paper_prompt(*pair) for pair in pairs[start : start + PAPER_BATCH]]
            padding = {"padding": "max_length", "max_length": PAPER_PROMPT, "truncation": True}
            steps = {"min_new_tokens": PAPER_STEPS, "max_new_tokens": PAPER_STEPS}
            inputs = self.gpt2_tokenizer(prompts, return_tensors="pt", **padding)
            self.gpt2.generate(**inputs, do_sample=False, pad_token_id=0, **steps)

    def classify(self, premise, hypothesis):
        return self.pipeline({"text": premise, "text_pair": hypothesis}, truncation=True, max_length=512)

    def classify_all(self, pairs):
        """In batches sorted by length, and in bfloat16 where the processor has it."""
        texts = [{"text": one, "text_pair": other} for one, other in sorted(pairs, key=lambda pair: len("".join(pair)))]
        return _batched()(texts, batch_size=BATCH, truncation=True, max_length=512)


@cache
def _batched():
    import torch
    from transformers import pipeline

    precision = "bfloat16" if torch.cpu._is_avx512_bf16_supported() else "float32"
    return pipeline("text-classification", LARGE_ENCODER, device="cpu", dtype=precision)


def story_pairs(sentences):
    return [(" ".join(sentences[:at]), sentences[at]) for at in range(1, len(sentences))]


def dialogue_pairs(lines, hypothesis, window=40):
    """A window of short turns nearly fills the encoder. They overlap by half."""
    starts = range(0, max(len(lines) - window // 2, 1), window // 2)
    return [(" ".join(lines[start : start + window]), hypothesis) for start in starts]


def choice_pairs(question, choices):
    return [(question, choice) for choice in choices]
