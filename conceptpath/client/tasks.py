"""What the three tasks are asked, and what they answer."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from conceptpath.base.question_fields import MultipleChoice
from conceptpath.base.question_fields import Question as Question
from conceptpath.base.validation import NOT_BLANK, Fields
from conceptpath.client.requests import Query

MAX_QUESTIONS = 500
MAX_HYPOTHESIS, MAX_PREMISE, MAX_TURNS = 1000, 100_000, 2000
MAX_SENTENCE, MAX_SENTENCES = 1000, 200


class Triple(BaseModel):
    head: str
    relation: str
    tail: str
    weight: float
    text: str


class ChoiceEvidence(BaseModel):
    question_concept: str | None
    question_gloss: str | None
    answer_concept: str | None
    answer_gloss: str | None
    triple: Triple | None


class Evidence(BaseModel):
    concepts: list[str] = Field(description="Up to five of the question's: the given one, then the most specific.")
    choices: list[ChoiceEvidence]
    graph: str


class EvidenceBatch(BaseModel):
    results: list[Evidence]


class PooledPath(BaseModel):
    source: Literal["static", "generated"]
    text: str
    in_graph: bool = Field(description="Whether every hop is on record.")
    attention: float = Field(description="Its share among this choice's paths from the same source.")


class ScoredChoice(BaseModel):
    label: str
    text: str
    score: float
    probability: float
    evidence: ChoiceEvidence | None = Field(description="Only what the model reads.")
    paths: list[PooledPath]


class Answer(BaseModel):
    answer: str = Field(description="The label of the best choice.")
    choices: list[ScoredChoice]


class Turn(Fields):
    speaker: str = Field(max_length=100, pattern=NOT_BLANK)
    text: str = Field(max_length=MAX_PREMISE)
    acts: list[Annotated[str, Field(max_length=20)]] = Field(
        default=[], max_length=200, description="Switchboard dialogue acts, for a model that was trained with them."
    )


class Spoken(BaseModel):
    speaker: str
    text: str


class Window(BaseModel):
    first_turn: int = Field(description="Counted from 0.")
    last_turn: int
    probability: float


class Verdict(BaseModel):
    probability: float

    @property
    def label(self) -> bool:
        return self.probability >= 0.5


class Entailment(Verdict):
    entailed: bool
    probability: float = Field(description="Of entailment: the highest of any window, unless a later turn corrects it.")
    windows: list[Window]
    turns: list[Spoken] = Field(default=[], description="As they were read.")
    skipped: list[str] = Field(default=[], description="The transcript's lines that nobody said, such as titles.")
    withdrawn: list[str] = Field(default=[], description='Sentences that were taken back, as by "Just kidding."')
    corrected_in: int | None = Field(default=None, description="A turn that overruled the windows, counted from 0.")


class ScoredSentence(BaseModel):
    text: str
    conflict: float = Field(description="The chance that it contradicts what came before. 0 for the first.")
    premise_from: int = Field(description="The first sentence it was read against. Above 0 only in a long story.")
    premise: list[int] = Field(default=[], description="All the earlier sentences that it was read against, from 0.")


class Plausibility(Verdict):
    plausible: bool
    probability: float = Field(description="That the story is plausible.")
    breakpoint: int = Field(description="Counted from 0, and -1 if the story is plausible.")
    sentences: list[ScoredSentence]


def _example(**body: Any) -> ConfigDict:
    """A whole request, as /docs would otherwise fill each optional field with the word "string"."""
    return ConfigDict(json_schema_extra={"examples": [body]})


_UMBRELLA = {"question": "What keeps you dry in the rain?", "choices": ["umbrella", "oven", "spoon"]}


class EvidenceQuery(Query[EvidenceBatch]):
    route = "POST /evidence"
    model_config = _example(questions=[_UMBRELLA])
    questions: list[Question] = Field(max_length=MAX_QUESTIONS)


class AnswerQuery(MultipleChoice, Query[Answer]):
    route = "POST /answer"
    model_config = _example(**_UMBRELLA)


class EntailmentQuery(Query[Entailment]):
    route = "POST /entailment"
    model_config = _example(dialogue="Ann: Do you have any pets?\nBen: I have two cats.", hypothesis="Ben has cats.")
    hypothesis: str = Field(max_length=MAX_HYPOTHESIS, pattern=NOT_BLANK)
    dialogue: (
        Annotated[list[Turn], Field(min_length=1, max_length=MAX_TURNS)]
        | Annotated[str, Field(max_length=MAX_PREMISE, pattern=NOT_BLANK)]
    ) = Field(description="Turns, or a transcript of `Name: text` lines.")

    @model_validator(mode="after")
    def _within_limit(self) -> Self:
        if isinstance(self.dialogue, list) and (size := sum(len(turn.text) for turn in self.dialogue)) > MAX_PREMISE:
            raise ValueError(f"dialogue: expected at most {MAX_PREMISE:,} characters, found {size:,}")
        return self


class PlausibilityQuery(Query[Plausibility]):
    route = "POST /plausibility"
    model_config = _example(story="Ann ate the whole cake. Nothing was left of it. She cut the cake for Ben.")
    story: (
        Annotated[
            list[Annotated[str, Field(max_length=MAX_SENTENCE, pattern=NOT_BLANK)]],
            Field(min_length=2, max_length=MAX_SENTENCES),
        ]
        | Annotated[str, Field(max_length=MAX_SENTENCE * MAX_SENTENCES)]
    ) = Field(description="Sentences, or plain text.")
