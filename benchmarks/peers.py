"""The baselines: each job as a research script does it, on NetworkX or `transformers`, in its own process's memory.

Libraries are imported where they are used, so that `benchmarks.scripts` pays only for what a job needs.
"""

import random
import re
import sys
from contextlib import suppress
from functools import cache, cached_property
from heapq import nlargest
from itertools import islice, takewhile

from conceptpath.graph.relations import SYMMETRIC, UNWALKED, is_negative
from conceptpath.models.recipe import DEFAULT_ENCODER

GPT2 = "openai-community/gpt2"
PAPER_PROMPT, PAPER_STEPS, PAPER_BATCH = 16, 31, 64
# The rules of a ConceptPath walk.
TRIES, SHARES = 12, (10, 8, 6)


class NetworkXGraph:
    def __init__(self, rows):
        """`rows` are (head, relation, tail, weight)."""
        import networkx

        self.networkx, self.graph = networkx, networkx.Graph()
        for head, relation, tail, weight in rows:
            self.graph.add_edge(sys.intern(head), sys.intern(tail), relation=sys.intern(relation), weight=float(weight))

    def paths(self, head, tail, limit=10, max_hops=3):
        with suppress(self.networkx.NetworkXNoPath):
            paths = self.networkx.shortest_simple_paths(self.graph, head, tail)
            return list(islice(takewhile(lambda path: len(path) <= max_hops + 1, paths), limit))
        return []

    def edges(self, concept, limit):
        return nlargest(limit, self.graph[concept].items(), key=lambda edge: edge[1]["weight"])

    def complete(self, prefix, limit):
        return nlargest(limit, (name for name in self.graph if name.startswith(prefix)), key=self.graph.degree)

    def ground(self, text):
        """Every run of up to six words that is a concept, as it is or lemmatised."""
        words = re.findall(r"[\w']+", text.lower())
        spellings = words, list(map(_lemma, words))
        runs = (" ".join(s[at : at + size]) for s in spellings for at in range(len(words)) for size in range(1, 7))
        return {run for run in runs if run in self.graph}

    def evidence(self, question, choices):
        concepts = self.ground(question)
        return [next(filter(None, (self.graph.get_edge_data(c, choice) for c in concepts)), None) for choice in choices]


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
    """In float32, as the library has them. Pretrained GPT-2 takes as long as fine-tuned weights would."""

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


def story_pairs(sentences):
    return [(" ".join(sentences[:at]), sentences[at]) for at in range(1, len(sentences))]


def dialogue_pairs(lines, hypothesis, window=40):
    """A window of short turns nearly fills the encoder. They overlap by half."""
    starts = range(0, max(len(lines) - window // 2, 1), window // 2)
    return [(" ".join(lines[start : start + window]), hypothesis) for start in starts]


def choice_pairs(question, choices):
    return [(question, choice) for choice in choices]
