"""A loaded generator: jobs in, paths and vectors out."""

import random
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import accumulate
from pathlib import Path

import torch
from torch.nn import functional

from conceptpath.base.caches import cached, save_cached
from conceptpath.base.errors import DeviceUnavailable
from conceptpath.base.hashing import text_hash
from conceptpath.generator.calibration import Reading
from conceptpath.generator.decoding import BeamSearch, Decoder
from conceptpath.generator.jobs import Description, Job, Outcome
from conceptpath.generator.lexicon import TRIE_LAYOUT, AnyConcept, KnownConcepts, Pieces
from conceptpath.generator.model import Additions
from conceptpath.generator.network import Forest, Network, quantised
from conceptpath.generator.roles import Roles, sharpen
from conceptpath.generator.saved import GENERATOR, GeneratorRecord
from conceptpath.generator.spelling import Spelling
from conceptpath.generator.weights import LAYOUT, Weights
from conceptpath.models.devices import CORES, WORKERS, choose_device, has_bfloat16, side_by_side

PRECISIONS = ("auto", "float32", "bfloat16", "int8")
# Paths decoded at once, and about how many tokens of cache a pair needs, and each of its paths.
CPU_BATCH, GPU_BATCH, TOKENS_PER_PAIR, TOKENS_PER_PATH = 128, 16384, 6, 8
# The share of a GPU's memory that a batch's cache may take. The search needs about as much again.
GPU_SHARE = 0.1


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
        self.roles = Roles(tensors, record.labels, where)
        additions = Additions(len(tensors["additions.center"]), len(record.labels), tensors["additions.vocabulary"])
        additions.load_state_dict({name: tensors[f"additions.{name}"] for name in additions.state_dict()})
        weights = self._int8_weights(tensors, additions) if precision == "int8" else self._tuned_weights(tensors)
        self.spelling = Spelling(weights.tokenizer, weights.shape.words, record.labels)
        self.network = Network(weights, additions, where, torch.bfloat16 if precision == "bfloat16" else torch.float32)
        self._decoder = Decoder.of(self.spelling, self.roles, record.calibration, where)
        self._batch = CPU_BATCH if where.type == "cpu" else self._gpu_batch()
        self._workers, self._pool = WORKERS, side_by_side()
        if precision != "int8":  # The others spread each product over the cores themselves.
            self._workers, self._pool = 1, ThreadPoolExecutor(1, initializer=torch.set_num_threads, initargs=(CORES,))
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
        stem = f"{self.record.digest}-{names:016x}-trie{TRIE_LAYOUT}"
        entry = self._cache / f"{stem}.npy" if self._cache and concepts else None
        self._known = KnownConcepts(concepts, self.spelling, self.vocabulary, entry, self.network.device)

    def run(self, jobs: Sequence[Job]) -> list[Outcome]:
        return self.in_batches(self._run, jobs, max((job.limit + len(job.given) for job in jobs), default=1))

    def read_pairs(self, pairs: Sequence[tuple[str, str]], sharpened: bool = True) -> list[Reading]:
        """What the model says of each head and tail before it has written anything."""

        def read(batch: Sequence[tuple[str, str]], forest: Forest) -> list[Reading]:
            said = forest.read(forest.tensor([trail[-1] for trail in forest.add(self.spelling.openings(batch))]))
            said = sharpen(said, *self.roles.of_pairs(batch)) if sharpened else sharpen(said)
            choices = said.arrival.cpu().numpy(), said.onward.cpu().numpy()
            return list(map(Reading, said.linked.tolist(), said.near.tolist(), *choices))

        return self.in_batches(read, pairs)

    def _gpu_batch(self) -> int:
        assert self.network.begin is not None
        room = GPU_SHARE * torch.cuda.get_device_properties(self.network.device).total_memory
        return min(int(room / self.network.begin.nbytes / (TOKENS_PER_PAIR + TOKENS_PER_PATH)), GPU_BATCH)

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
    def _pieces(self) -> Pieces:
        return Pieces.of(self.spelling, self.vocabulary, self.network.device)

    def in_batches[Item, Result](
        self, work: Callable[[Sequence[Item], Forest], list[Result]], items: Sequence[Item], paths_each: int = 1
    ) -> list[Result]:
        if not items:
            return []
        rounds = -(-len(items) * max(paths_each, 1) // (self._batch * self._workers))
        size = -(-len(items) // (rounds * self._workers))
        capacity = 32 + size * (TOKENS_PER_PAIR + paths_each * TOKENS_PER_PATH)

        @torch.inference_mode()
        def work_on(start: int) -> list[Result]:
            return work(items[start : start + size], Forest(self.network, capacity))

        return [result for batch in self._pool.map(work_on, range(0, len(items), size)) for result in batch]

    def _run(self, jobs: Sequence[Job], forest: Forest) -> list[Outcome]:
        found: dict[int, Outcome] = {}
        for new_concepts in (False, True):
            if places := [at for at, job in enumerate(jobs) if job.limit and job.new_concepts == new_concepts]:
                lexicon = AnyConcept(self.spelling, self._pieces) if new_concepts else self._known
                search = BeamSearch([jobs[at] for at in places], forest, self._decoder, lexicon)
                found.update(zip(places, search.run(), strict=True))
        outcomes = [found.get(at) or Outcome([], False, {}) for at in range(len(jobs))]
        self._add_vectors(jobs, outcomes, forest)
        return outcomes

    def _add_vectors(self, jobs: Sequence[Job], outcomes: Sequence[Outcome], forest: Forest) -> None:
        wanted = [
            (outcome, route)
            for job, outcome in zip(jobs, outcomes, strict=True)
            if job.vectors
            for route in (*job.given, *(path.route for path in outcome.paths))
        ]
        if not wanted:
            return
        sequences, lengths = zip(*(self.spelling.whole(route) for _, route in wanted), strict=True)
        nodes = [node for trail, n in zip(forest.add(sequences), lengths, strict=True) for node in trail[-n:]]
        starts = forest.tensor([0, *accumulate(lengths[:-1])])
        means = functional.embedding_bag(forest.tensor(nodes), forest.states, starts, mode="mean")  # (routes, width)
        for (outcome, route), mean in zip(wanted, means.cpu().numpy().astype("<f2"), strict=True):
            outcome.vectors[route] = mean.tobytes()
