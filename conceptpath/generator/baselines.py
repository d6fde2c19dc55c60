"""What the generator is measured against."""

from collections.abc import Sequence

import torch
from torch.nn import functional

from conceptpath.generator.base_model import load_base
from conceptpath.generator.decoding import Search
from conceptpath.generator.inference import PathGenerator
from conceptpath.generator.jobs import Route
from conceptpath.generator.network import BEGIN, Forest
from conceptpath.generator.spelling import MAX_INTERMEDIATE_TOKENS
from conceptpath.graph import relations
from conceptpath.graph.walk_files import Walk
from conceptpath.models.embedder import Embedder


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


def similarities(model_name: str, *groups: Sequence[Walk]) -> list[list[float]]:
    """For each group of pairs, the cosine between the sentence embeddings of head and tail."""
    names = sorted({name for pairs in groups for pair in pairs for name in pair[::2]})
    vectors = dict(zip(names, Embedder(model_name, "cpu")(names), strict=True))
    return [[float(vectors[head] @ vectors[tail]) for head, _, tail in pairs] for pairs in groups]


def unconstrained(generator: PathGenerator, forest: Forest, head: str, tail: str, max_hops: int) -> Search[Route]:
    """Greedy decoding with no rules and no ranking. The route lacks its tail if the model never says "linked"."""
    spelling = generator.spelling
    node, route = forest.add(BEGIN, spelling.opening(head, tail)), [head]
    [reading] = yield [node]
    while reading.linked <= 0:
        if len(route) // 2 == max_hops - 1 or not generator.vocabulary:
            return tuple(route)
        label, tokens = int(reading.onward.argmax()), list[int]()
        [reading] = yield [node := forest.add(node, [spelling.relation(label)])]
        while not tokens or (reading.ends <= 0 and len(tokens) < MAX_INTERMEDIATE_TOKENS):
            tokens.append(generator.vocabulary[reading.words.argmax()])
            [reading] = yield [node := forest.add(node, tokens[-1:])]
        route += [spelling.labels[label], spelling.name(tokens)]
    return (*route, spelling.labels[reading.arrival.argmax()], tail)
