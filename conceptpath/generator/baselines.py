"""What the generator is measured against."""

from collections.abc import Generator, Sequence
from typing import NamedTuple

import torch
from torch.nn import functional

from conceptpath.generator.base_model import load_base
from conceptpath.generator.inference import PathGenerator
from conceptpath.generator.jobs import Route
from conceptpath.generator.network import Forest
from conceptpath.generator.spelling import MAX_INTERMEDIATE_TOKENS
from conceptpath.graph import relations
from conceptpath.graph.walk_files import Walk
from conceptpath.models.embedder import Embedder

MAX_HOPS = 3


@torch.no_grad()
def untuned_relations(
    base_name: str, pairs: Sequence[Walk], priors: dict[str, float], device: torch.device
) -> list[str]:
    """For each pair, the relation whose sentence the pretrained model finds likeliest.

    A wording's mean likelihood over all pairs is taken off, so that short or common wordings do not
    always win, and the relation's log share of the training edges is added.
    """
    model, tokenizer = load_base(base_name)
    model.to(device).eval()
    labels, begin = list(priors), model.config.vocab_size - 1
    scores = []
    for head, _, tail in pairs:
        sentences = [f" {relations.sentence([head, tail], [relations.parse_written(label)])}." for label in labels]
        rows = [torch.tensor([begin, *encoding.ids]) for encoding in tokenizer.encode_batch(sentences)]
        tokens = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-100).to(device)
        states = model(tokens[:, :-1].clamp(min=0), use_cache=False).last_hidden_state
        losses = functional.cross_entropy(
            (states @ model.wte.weight.T).flatten(0, 1), tokens[:, 1:].flatten(), reduction="none"
        )
        scores.append(-losses.view(len(labels), -1).sum(1).cpu())
    table = torch.stack(scores)
    table += torch.tensor(list(priors.values())).log() - table.mean(0)
    return [labels[best] for best in table.argmax(1).tolist()]


def similarities(*groups: Sequence[Walk]) -> list[list[float]]:
    """For each group of pairs, the cosine between the sentence embeddings of head and tail."""
    names = sorted({name for pairs in groups for pair in pairs for name in pair[::2]})
    vectors = dict(zip(names, Embedder("cpu")(names), strict=True))
    return [[float(vectors[head] @ vectors[tail]) for head, _, tail in pairs] for pairs in groups]


class _Choices(NamedTuple):
    """The model's likeliest answers at one token."""

    ends: int
    linked: int
    arrival: int
    onward: int
    word: int


def unconstrained(generator: PathGenerator, pairs: Sequence[tuple[str, str]], forest: Forest) -> list[Route]:
    """Greedy decoding with no rules and no ranking. A route lacks its tail if the model never says "linked"."""
    spelling, routes = generator.spelling, [[head] for head, _ in pairs]

    def write(route: list[str], tokens: list[int], tail: str) -> Generator[list[int], _Choices]:
        chosen = yield tokens
        while not chosen.linked:
            if len(route) // 2 == MAX_HOPS - 1 or not generator.vocabulary:
                return
            label, concept = chosen.onward, list[int]()
            chosen = yield (tokens := [*tokens, spelling.relation(label)])
            while not concept or (not chosen.ends and len(concept) < MAX_INTERMEDIATE_TOKENS):
                concept.append(generator.vocabulary[chosen.word])
                chosen = yield (tokens := [*tokens, concept[-1]])
            route += [spelling.labels[label], spelling.name(concept)]
        route += [spelling.labels[chosen.arrival], tail]

    writers = map(write, routes, spelling.openings(pairs), (tail for _, tail in pairs))
    written = {writer: next(writer) for writer in writers}
    while written:
        nodes = forest.tensor([trail[-1] for trail in forest.add(list(written.values()))])
        said, words = forest.read(nodes), functional.pad(forest.words(nodes), (0, 1), value=-torch.inf)
        choices = said.ends > 0, said.linked > 0, said.arrival.argmax(1), said.onward.argmax(1), words.argmax(1)
        for writer, chosen in zip(list(written), torch.stack(choices, 1).tolist(), strict=True):
            try:
                written[writer] = writer.send(_Choices(*chosen))
            except StopIteration:
                del written[writer]
    return list(map(tuple, routes))
