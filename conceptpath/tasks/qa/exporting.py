"""A file's knowledge for other people's models: a record for each choice of each question."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import batched

import pyarrow as pa

from conceptpath.base.errors import GraphReplaced, InvalidRequest, UnknownConcept
from conceptpath.base.progress import Advance
from conceptpath.base.questions import Question
from conceptpath.base.records import Record
from conceptpath.client import Failure, Knowledge, Path, tasks
from conceptpath.client.requests import PathKeywords
from conceptpath.client.subgraphs import Scoring

FORMAT = 1
# Judged paths take long enough that progress should show after a few questions.
STATIC_AT_ONCE, JUDGED_AT_ONCE = 100, 4

_TEXT, _TEXTS, _PLACES = pa.string(), pa.list_(pa.string()), pa.list_(pa.int32())
_TRIPLE = pa.struct({"head": _TEXT, "relation": _TEXT, "tail": _TEXT, "weight": pa.float64(), "text": _TEXT})
_HOP = pa.struct(
    {
        "relation": _TEXT,
        "inverse": pa.bool_(),
        "weight": pa.float64(),
        "in_graph": pa.bool_(),
        "probability": pa.float64(),
    }
)
_PATH = pa.struct(
    {"source": _TEXT, "confidence": pa.float64(), "text": _TEXT, "concepts": _TEXTS, "hops": pa.list_(_HOP)}
)


def _schema(**fields: pa.DataType) -> pa.Schema:
    return pa.schema(
        {"id": _TEXT, "label": _TEXT, "correct": pa.bool_(), **fields, "graph": _TEXT, "format": pa.int32()}
    )


SUBGRAPHS = _schema(
    nodes=_TEXTS,
    kinds=_TEXTS,
    scores=pa.list_(pa.float64()),
    heads=_PLACES,
    relations=_TEXTS,
    tails=_PLACES,
    scoring=_TEXT,
)
EVIDENCE = _schema(
    **dict.fromkeys(tasks.ChoiceEvidence.model_fields, _TEXT) | {"triple": _TRIPLE}, paths=pa.list_(_PATH)
)


def subgraph_records(
    knowledge: Knowledge, questions: Sequence[Question], max_nodes: int, scoring: Scoring, advance: Advance
) -> Iterator[Record]:
    subgraphs = knowledge.subgraphs(map(_asked, questions), max_nodes=max_nodes, scoring=scoring)
    return _labelled(questions, map(vars, subgraphs), advance)


def evidence_records(
    knowledge: Knowledge, questions: Sequence[Question], options: PathKeywords, least: float, advance: Advance
) -> Iterator[Record]:
    """`least` is the confidence that a path needs."""
    parts = batched(questions, STATIC_AT_ONCE if options["source"] == "static" else JUDGED_AT_ONCE)
    records = (record for part in parts for record in _evidence(knowledge, part, options, least))
    return _labelled(questions, records, advance)


def _evidence(
    knowledge: Knowledge, questions: Sequence[Question], options: PathKeywords, least: float
) -> Iterator[Record]:
    found = knowledge.evidence(map(_asked, questions))
    choices = [
        (choice, _pairs(question, evidence, choice))
        for question, evidence in zip(questions, found, strict=True)
        for choice in evidence.choices
    ]
    graph = found[0].graph
    paths = _paths(knowledge, (pair for _, pairs in choices for pair in pairs), options, graph)
    for choice, pairs in choices:
        best = sorted((path for pair in pairs for path in paths[pair]), key=lambda path: -path.confidence)
        shown = [
            path.model_dump(include=set(_PATH.names)) for path in best[: options["limit"]] if path.confidence >= least
        ]
        yield choice.model_dump() | {"paths": shown, "graph": graph}


def _pairs(question: Question, evidence: tasks.Evidence, choice: tasks.ChoiceEvidence) -> list[tuple[str, str]]:
    """From the concept that the file names, or else from each that the question mentions."""
    starts = evidence.concepts[:1] if question.concept else evidence.concepts
    return [(start, choice.answer_concept) for start in starts if choice.answer_concept]


def _paths(
    knowledge: Knowledge, pairs: Iterable[tuple[str, str]], options: PathKeywords, graph: str
) -> dict[tuple[str, str], list[Path]]:
    paths: dict[tuple[str, str], list[Path]] = {pair: [] for pair in pairs}
    for pair, result in zip(paths, knowledge.paths_batch(paths, **options), strict=True):
        if not isinstance(result, Failure):
            _require_same(graph, result.graph)
            paths[pair] = _distinct(result.paths)
        elif result.error.code not in (UnknownConcept.code, InvalidRequest.code):  # Text that no path leads to.
            raise result.exception()
    return paths


def _distinct(paths: Sequence[Path]) -> list[Path]:
    """Of paths that differ only in the forms of their ends, the likeliest."""
    likeliest: dict[tuple[str, ...], Path] = {}
    for path in sorted(paths, key=lambda path: -path.confidence):
        likeliest.setdefault(tuple(path.as_walk()[1:-1]), path)
    return list(likeliest.values())


def _labelled(questions: Sequence[Question], records: Iterator[Record], advance: Advance) -> Iterator[Record]:
    graph = None
    for question in questions:
        for place, label in enumerate(question.labels[: len(question.choices)]):
            record = next(records)
            _require_same(graph := graph or record["graph"], record["graph"])
            correct = None if question.answer is None else place == question.answer
            yield {"id": question.id, "label": label, "correct": correct, **record, "format": FORMAT}
        advance(1)


def _asked(question: Question) -> tasks.Question:
    return tasks.Question(question=question.stem, choices=question.choices, question_concept=question.concept)


def _require_same(graph: str, other: str) -> None:
    if graph != other:
        raise GraphReplaced("Another graph was loaded meanwhile, so nothing was written. Run the command again.")
