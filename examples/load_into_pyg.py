"""Load subgraphs into PyTorch Geometric, and train a small network: python examples/load_into_pyg.py subgraphs.parquet

The file is from `conceptpath subgraphs`, as Parquet or JSON Lines, of questions with answers.
"""

import sys
from itertools import groupby
from unittest.mock import patch

import pyarrow.json
import pyarrow.parquet
import torch

# On import, PyTorch Geometric 2.8 calls `torch.jit.script`, which PyTorch 2.16 no longer has.
with patch("torch.jit.script", lambda code: code, create=True):
    from torch_geometric.data import Batch, Data
    from torch_geometric.nn import RGCNConv, global_add_pool

KINDS = ["question", "choice", "other"]


def load(path, relations=None):
    """Each question as a list of graphs, one for a choice, and the relations in the order of their numbers.

    For dev and test files, pass the training file's relations. Edges of any other are left out.
    """
    table = (pyarrow.parquet.read_table if str(path).endswith(".parquet") else pyarrow.json.read_json)(path)
    relations = relations or sorted(table["relations"].combine_chunks().flatten().unique().to_pylist())
    numbers = {name: number for number, name in enumerate(relations)}
    records = (record for batch in table.to_batches(1000) for record in batch.to_pylist())
    questions = groupby(records, key=lambda record: record["id"])
    return [[as_graph(record, numbers) for record in choices] for _, choices in questions], relations


def as_graph(record, numbers):
    kinds = torch.tensor([KINDS.index(kind) for kind in record["kinds"]], dtype=torch.long)
    edges = torch.tensor([record["heads"], record["tails"]], dtype=torch.long)
    types = torch.tensor([numbers.get(name, -1) for name in record["relations"]], dtype=torch.long)
    edges, types = edges[:, types >= 0], types[types >= 0]
    return Data(
        x=torch.cat([torch.eye(len(KINDS))[kinds], torch.tensor(record["scores"])[:, None]], dim=1),  # (nodes, 4)
        # The file has each assertion once. Messages should also pass from tail to head, under types of their own.
        edge_index=torch.cat([edges, edges.flip(0)], dim=1),
        edge_type=torch.cat([types, types + len(numbers)]),
        y=torch.tensor([bool(record["correct"])]),
        names=record["nodes"],
    )


class Scorer(torch.nn.Module):
    def __init__(self, relations, width=16):
        super().__init__()
        self.first = RGCNConv(len(KINDS) + 1, width, 2 * len(relations))
        self.second = RGCNConv(width, 1, 2 * len(relations))

    def forward(self, batch):
        """A score for each graph, read from its choice's nodes."""
        states = self.first(batch.x, batch.edge_index, batch.edge_type).relu()
        states = self.second(states, batch.edge_index, batch.edge_type)[:, 0]
        return global_add_pool(states * batch.x[:, KINDS.index("choice")], batch.batch, batch.num_graphs)


def train(questions, relations, epochs=3, size=32):
    """Gives each epoch's mean loss."""
    model = Scorer(relations)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(epochs):
        total = 0.0
        for start in range(0, len(questions), size):
            some = questions[start : start + size]
            batch = Batch.from_data_list([graph for choices in some for graph in choices])
            scores = model(batch).split([len(choices) for choices in some])
            loss = -torch.cat([own.log_softmax(0) for own in scores])[batch.y].sum()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            total += loss.item()
        yield total / len(questions)


if __name__ == "__main__":
    torch.manual_seed(0)
    for epoch, loss in enumerate(train(*load(sys.argv[1])), 1):
        print(f"epoch {epoch}: loss {loss:.3f}")
