"""A loaded generator: jobs in, paths and vectors out."""

import random
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

import numpy as np
import torch

from conceptpath.base.caches import cached, save_cached
from conceptpath.base.errors import DeviceUnavailable
from conceptpath.base.hashing import text_hash
from conceptpath.generator.decoding import Decoder, PairSearch, run_together
from conceptpath.generator.jobs import Description, Job, Outcome, Route
from conceptpath.generator.lexicon import AnyConcept, KnownConcepts
from conceptpath.generator.model import Additions
from conceptpath.generator.network import BEGIN, Forest, Network, Reading, quantised
from conceptpath.generator.roles import Roles
from conceptpath.generator.saved import GENERATOR, GeneratorRecord
from conceptpath.generator.spelling import Spelling
from conceptpath.generator.weights import LAYOUT, Weights
from conceptpath.models.devices import choose_device, has_bfloat16

PRECISIONS = ("auto", "float32", "bfloat16", "int8")
# Paths decoded at once. Each needs about this many tokens of cache.
CPU_BATCH, GPU_BATCH, TOKENS_PER_PATH = 128, 2048, 14
# Read at start-up, so that the generator's own thread count can be set aside.
CORES = torch.get_num_threads()


class PathGenerator:
    def __init__(
        self,
        record: GeneratorRecord,
        tensors: dict[str, torch.Tensor],
        device: str = "auto",
        precision: str = "auto",
        cache: Path | None = None,
    ) -> None:
        """`cache` is a folder for what takes seconds to prepare: the 8-bit weights, and the known concepts' tokens."""
        where = choose_device(device)
        if precision == "auto":
            precision = "int8" if where.type == "cpu" else "bfloat16" if has_bfloat16(where) else "float32"
        if precision not in PRECISIONS or (precision == "int8" and where.type != "cpu"):
            raise DeviceUnavailable(f"The precision is one of {', '.join(PRECISIONS)}, and int8 needs a CPU.")
        self.record, self._cache = record, cache
        self.vocabulary: list[int] = tensors["additions.vocabulary"].tolist()
        self.roles = Roles(tensors, record.labels)
        additions = Additions(len(tensors["additions.center"]), len(record.labels), tensors["additions.vocabulary"])
        additions.load_state_dict({name: tensors[f"additions.{name}"] for name in additions.state_dict()})
        weights = self._int8_weights(tensors, additions) if precision == "int8" else self._tuned_weights(tensors)
        self.spelling = Spelling(weights.tokenizer, weights.shape.words, record.labels)
        self.network = Network(weights, additions, where, torch.bfloat16 if precision == "bfloat16" else torch.float32)
        self._batch = CPU_BATCH if where.type == "cpu" else GPU_BATCH
        self._workers = min(CORES, 8) if precision == "int8" else 1
        self._pool = ThreadPoolExecutor(
            self._workers, initializer=torch.set_num_threads, initargs=(max(CORES // self._workers, 1),)
        )
        self.description = Description(
            fingerprint=f"{text_hash(f'{record.digest} {record.calibration} {precision}'):016x}",
            weights=record.digest,
            base=record.base,
            engine=f"{where} {precision}",
            relations=frozenset(self.spelling.relations.tolist()),
        )
        self.know([])

    @classmethod
    def load(
        cls, path: Path, device: str = "auto", precision: str = "auto", cache: Path | None = None
    ) -> "PathGenerator":
        return cls(*GENERATOR.load(path), device, precision, cache)

    def know(self, concepts: Sequence[str]) -> None:
        """Set the concepts that paths may pass through."""
        names = text_hash("\n".join(concepts))
        entry = self._cache / f"{self.record.digest}-{names:016x}-{LAYOUT}.npy" if self._cache and concepts else None
        self._known = KnownConcepts(concepts, self.spelling, self.vocabulary, entry)

    def run(self, jobs: Sequence[Job]) -> list[Outcome]:
        return self.in_batches(self._run, jobs, max((job.limit + len(job.given) for job in jobs), default=1))

    def read_pairs(self, pairs: Sequence[tuple[str, str]], sharpened: bool = True) -> list[Reading]:
        """What the model says of each head and tail before it has written anything."""

        def read(batch: Sequence[tuple[str, str]], forest: Forest) -> list[Reading]:
            nodes = [forest.add(BEGIN, self.spelling.opening(*pair)) for pair in batch]
            forest.run()
            return [reading._replace(words=np.empty(0)) for reading in forest.read(nodes)]

        readings = self.in_batches(read, pairs)
        return [self.roles.sharpen(r, *pair) if sharpened else r for r, pair in zip(readings, pairs, strict=True)]

    def _tuned_weights(self, tensors: dict[str, torch.Tensor]) -> Weights:
        from conceptpath.generator.base_model import tuned_weights

        return tuned_weights(self.record, tensors)

    def _int8_weights(self, tensors: dict[str, torch.Tensor], additions: Additions) -> Weights:
        entry = self._cache and self._cache / f"{self.record.digest}-{self.record.base_digest}-{LAYOUT}.safetensors"
        if entry and (file := cached(entry)):
            return Weights.load(file)
        weights = self._tuned_weights(tensors)
        spelling = Spelling(weights.tokenizer, weights.shape.words, self.record.labels)
        weights = quantised(weights, additions, self._samples(spelling))
        if entry:
            save_cached(entry, weights.save)
        return weights

    def _samples(self, spelling: Spelling) -> list[list[int]]:
        """Nonsense paths in the generator's own tokens. They show how large each layer's inputs get."""
        chance = random.Random(0)
        words = self.vocabulary[:3000] or range(spelling.begin)

        def concept() -> list[int]:
            return chance.choices(words, k=chance.randint(1, 2))

        labels = chance.choices(range(len(spelling.labels)), k=48)
        return [[*spelling.prompt(concept()), *concept(), spelling.relation(label), *concept()] for label in labels]

    @cached_property
    def _anything(self) -> AnyConcept:
        return AnyConcept(self.spelling, self.vocabulary)

    def in_batches[Item, Result](
        self, work: Callable[[Sequence[Item], Forest], list[Result]], items: Sequence[Item], paths_each: int = 1
    ) -> list[Result]:
        if not items:
            return []
        rounds = -(-len(items) * paths_each // (self._batch * self._workers))
        size = -(-len(items) // (rounds * self._workers))

        def work_on(start: int) -> list[Result]:
            return work(items[start : start + size], Forest(self.network, 32 + size * paths_each * TOKENS_PER_PATH))

        return [result for batch in self._pool.map(work_on, range(0, len(items), size)) for result in batch]

    def _run(self, jobs: Sequence[Job], forest: Forest) -> list[Outcome]:
        searches = []
        for job in jobs:
            lexicon = self._anything if job.new_concepts else self._known
            decoder = Decoder(self.spelling, self.vocabulary, lexicon, self.roles, self.record.calibration)
            searches.append(PairSearch(job, forest, decoder).run())
        outcomes = run_together(forest, searches)
        # Decoding has computed most of these tokens already.
        wanted: list[tuple[Outcome, Route, int, int]] = []
        for job, outcome in zip(jobs, outcomes, strict=True):
            for route in (*job.given, *(path.route for path in outcome.paths)) if job.vectors else ():
                tokens, length = self.spelling.whole(route)
                wanted.append((outcome, route, forest.add(BEGIN, tokens), length))
        forest.run()
        for outcome, route, node, length in wanted:
            mean = forest.states[list(forest.paths[node][-length:])].mean(0)  # (length, width) -> (width,)
            outcome.vectors[route] = mean.cpu().numpy().astype("<f2").tobytes()
        return outcomes
