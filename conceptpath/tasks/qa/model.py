"""Scores each choice of a question by itself, so that their order cannot matter."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

import torch
from torch import Tensor, nn

from conceptpath.base.errors import ModelUnavailable, reading
from conceptpath.base.progress import Advance
from conceptpath.base.questions import Question
from conceptpath.client.tasks import Answer, PooledPath, ScoredChoice
from conceptpath.models.encoder import Encoder
from conceptpath.models.labels import CONTRADICTION, ENTAILMENT
from conceptpath.models.tokens import Tokens
from conceptpath.models.tuning import TaskModel
from conceptpath.tasks.adapters import Frozen, frozen_encoder, is_adapter, load_adapter
from conceptpath.tasks.folders import load_own_weights, read_record
from conceptpath.tasks.qa.explanations import Explainer
from conceptpath.tasks.qa.fetching import ChoiceFacts
from conceptpath.tasks.qa.inputs import choice_tokens
from conceptpath.tasks.qa.pooling import GeneratedPool, StaticPool
from conceptpath.tasks.qa.settings import QaSettings

EXPLANATION_WEIGHT = 0.1
QUESTIONS_AT_ONCE = 256


@dataclass
class Example:
    question: Question
    tokens: list[Tokens]
    facts: list[ChoiceFacts] = field(repr=False)
    explanation: str | None = None

    @property
    def length(self) -> int:
        return max(len(tokens.ids) for tokens in self.tokens)


class QaModel(TaskModel):
    def __init__(self, encoder: Encoder, settings: QaSettings) -> None:
        super().__init__()
        self.encoder, self.settings, self.pools = encoder, settings, nn.ModuleDict()
        self.explainer: Explainer | None = None
        if "static" in settings.knowledge:
            self.pools["static"] = StaticPool(settings.steps, encoder.width)
        if "generated" in settings.knowledge:
            self.pools["generated"] = GeneratedPool(settings.vector_width, encoder.width)

    @classmethod
    def load(cls, saved: Path, device: str = "auto", frozen: Frozen = frozen_encoder) -> "QaModel":
        """A folder from `train`, or a file from `train-adapter`."""
        if is_adapter(saved):
            fields, encoder = load_adapter(saved, "qa", device, frozen)
            return cls(encoder, QaSettings.model_validate(fields))
        settings = QaSettings.model_validate(read_record(saved, "qa").settings)
        model = cls(Encoder(str(saved), device), settings)
        load_own_weights(model, saved)
        return model

    @classmethod
    def untuned(cls, encoder: Encoder) -> "QaModel":
        """With no knowledge: a checkpoint has to be taught to use a triple, or it does worse for having one."""
        if not encoder.knows_entailment:
            raise ModelUnavailable("The encoder has no entailment labels. Tune it with `conceptpath qa train`.")
        return cls(encoder, QaSettings(knowledge=[]))

    def examples(
        self, questions: Sequence[Question], facts: Sequence[list[ChoiceFacts]], file: Path | None = None
    ) -> list[Example]:
        examples = []
        for question, known in zip(questions, facts, strict=True):
            with reading(file, question.place):
                tokens = [
                    choice_tokens(self.encoder.joiner, question.stem, choice, choice_facts.evidence)
                    for choice, choice_facts in zip(question.choices, known, strict=True)
                ]
            examples.append(Example(question, tokens, known))
        return examples

    def forward(self, examples: Sequence[Example]) -> dict[str, Tensor]:
        sentences, scores, _ = self._scores(examples)
        sizes = [len(example.tokens) for example in examples]
        rights = [start + (e.question.answer or 0) for start, e in zip(accumulate([0, *sizes]), examples, strict=False)]
        loss = -torch.cat([choices.log_softmax(0) for choices in scores.split(sizes)])[rights].mean()
        if not self.explainer:
            return {"loss": loss}
        extra = self.explainer(
            sentences, {r: e.explanation for r, e in zip(rights, examples, strict=True) if e.explanation}
        )
        return {"loss": loss + EXPLANATION_WEIGHT * extra, "explanations": extra}

    @torch.no_grad()
    def answers(self, examples: Sequence[Example], advance: Advance = lambda amount: None) -> list[Answer]:
        answers = []
        for start in range(0, len(examples), QUESTIONS_AT_ONCE):
            some = examples[start : start + QUESTIONS_AT_ONCE]
            _, scores, attention = self._scores(some)
            row = 0
            for example in some:
                rows = slice(row, row := row + len(example.tokens))
                answers.append(
                    _answer(example, scores[rows], {name: a[rows].tolist() for name, a in attention.items()})
                )
            advance(len(some))
        return answers

    def _scores(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor, dict[str, Tensor]]:
        """One linear layer over the sentence vector and the pooled paths, computed part by part."""
        sentences = self.encoder([tokens for example in examples for tokens in example.tokens])
        # An entailment checkpoint's own output layer is a good start.
        logits = self.encoder.logits(sentences)
        scores, attention = logits[:, ENTAILMENT] - logits[:, CONTRADICTION], {}
        for source, pool in self.pools.items():
            share, attention[source] = pool(sentences, [f.paths.get(source, {}) for e in examples for f in e.facts])
            scores = scores + share
        return sentences, scores, attention


def _answer(example: Example, scores: Tensor, attention: dict[str, list[list[float]]]) -> Answer:
    question, choices = example.question, []
    for place, (score, probability) in enumerate(
        zip(scores.tolist(), scores.double().softmax(0).tolist(), strict=True)
    ):
        evidence, found = example.facts[place]
        paths = [
            PooledPath.model_validate({**path._asdict(), "source": source, "attention": attention[source][place][slot]})
            for source, slots in found.items()
            for slot, path in slots.items()
        ]
        paths.sort(key=lambda path: -path.attention)
        label, text = question.labels[place], question.choices[place]
        choices.append(
            ScoredChoice(label=label, text=text, score=score, probability=probability, evidence=evidence, paths=paths)
        )
    return Answer(answer=max(choices, key=lambda choice: choice.score).label, choices=choices)
