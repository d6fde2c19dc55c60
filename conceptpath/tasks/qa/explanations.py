"""Written reasoning, as CoS-E has it, for an auxiliary objective. It never enters the model's input."""

from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from conceptpath.base.errors import BadFile
from conceptpath.base.records import read_records
from conceptpath.base.tables import is_table
from conceptpath.models.encoder import Encoder

# A line that several questions share, such as "this word is most relevant", explains none of them.
MOST_REPEATS, FEWEST_WORDS = 2, 3
TEMPERATURE = 0.1
COLUMNS = {"id": [], "explanation": ["abstractive_explanation"]}


def read_explanations(path: Path, ids: Collection[str]) -> dict[str, str]:
    """Of the questions with these ids, and of no others."""
    texts = {}
    for line, record in read_records(path, COLUMNS, 2):
        if str(record.get("id")) in ids:
            text = record.get("explanation", record.get("abstractive_explanation", "" if is_table(path) else None))
            if not isinstance(text := text.get("open-ended") if isinstance(text, dict) else text, str):
                raise BadFile(path, 'expected an "explanation": text, or CoS-E\'s object with "open-ended".', line)
            texts[str(record["id"])] = " ".join(text.casefold().split())
    counts = Counter(texts.values())
    useful = {name: t for name, t in texts.items() if counts[t] <= MOST_REPEATS and len(t.split()) >= FEWEST_WORDS}
    if not useful:
        raise BadFile(path, "no usable explanation has the id of a training question.")
    return useful


class Explainer(nn.Module):
    """The right choice's sentence vector has to pick out its explanation from the batch's, and the other way round.

    Wrong choices compete for the explanation too. An explanation is the mean of its tokens' input embeddings.
    """

    def __init__(self, encoder: Encoder, texts: Sequence[str]) -> None:
        super().__init__()
        table = encoder.model.get_input_embeddings().weight.detach()
        means = torch.stack([table[encoder.joiner.ids(text)].float().mean(0) for text in texts])
        self._targets = dict(zip(texts, functional.normalize(means - means.mean(0)), strict=True))
        self.project = nn.Linear(encoder.width, table.shape[1])

    def forward(self, sentences: Tensor, explained: dict[int, str]) -> Tensor:
        """`explained` has the explanation of some rows of `sentences`."""
        projected = functional.normalize(self.project(sentences))
        if not explained:
            return 0 * projected.sum()
        targets = torch.stack([self._targets[text] for text in explained.values()])
        logits, rows = targets @ projected.T / TEMPERATURE, torch.tensor(list(explained), device=sentences.device)
        own = torch.arange(len(rows), device=rows.device)
        return (functional.cross_entropy(logits, rows) + functional.cross_entropy(logits[:, rows].T, own)) / 2
