"""How well each scoring of subgraphs ranks nodes, on CommonsenseQA's dev questions, beside a node's degree.

`explained` is the AUC, among the `other` nodes of the right choice's subgraph, for those that the question's CoS-E
explanation mentions. `answer` is how often the right choice has the best-scored `choice` node, with ties shared.
"""

import time

import numpy as np

import conceptpath
from benchmarks.harness import arguments, loaded_place, show
from conceptpath.base.questions import read_questions
from conceptpath.base.records import read_jsonl
from conceptpath.tasks.qa.exporting import subgraph_records


def of_kind(record, kind):
    return [
        (name, score)
        for name, own, score in zip(record["nodes"], record["kinds"], record["scores"], strict=True)
        if own == kind
    ]


def measures(graph, questions, records, mentioned):
    explained, answer, records = [], [], iter(records)
    for question in questions:
        choices = [next(records) for _ in question.choices]
        best = np.array([max((score for _, score in of_kind(choice, "choice")), default=-1) for choice in choices])
        answer.append((best[question.answer] == best.max()) / (best == best.max()).sum())
        others = of_kind(choices[question.answer], "other")
        named = np.array([graph.word_of(name) in mentioned[question.id] for name, _ in others], bool)
        if named.any() and not named.all():
            scores = np.array([score for _, score in others])
            explained.append((np.sign(scores[named, None] - scores[~named]).mean() + 1) / 2)
    error = 1.96 * np.std(explained) / np.sqrt(len(explained))
    return f"explained {np.mean(explained):.2f} ± {error:.2f} on {len(explained)}, answer {np.mean(answer):.1%}"


def main():
    options = arguments(__doc__)
    questions = read_questions(options.data / "commonsenseqa/dev.jsonl")
    with loaded_place(options) as place, conceptpath.open(place.home) as engine:
        graph = engine.live.current()
        mentioned = {
            line["id"]: {
                graph.word_of(m.concept) for m in engine.ground(line["explanation"]["open-ended"], nested=True)
            }
            for _, line in read_jsonl(options.data / "cose/dev.jsonl")
        }
        for scoring in ("concepts", "text", "graph"):
            list(subgraph_records(engine, questions[:1], 200, scoring, lambda _: None))
            began = time.process_time()
            records = list(subgraph_records(engine, questions, 200, scoring, lambda _: None))
            each = 1000 * (time.process_time() - began) / len(questions)
            show(scoring, f"{measures(graph, questions, records, mentioned)}, {each:.1f} ms a question")
        for record in records:
            record["scores"] = [graph.lookup.degree(graph.lookup.exact(name)) for name in record["nodes"]]
        show("degree", measures(graph, questions, records, mentioned))
        nodes, edges = (np.array([len(record[field]) for record in records]) for field in ("nodes", "heads"))
        show(
            "a subgraph", f"{nodes.mean():.0f} nodes and {edges.mean():.0f} edges; {(nodes == 200).mean():.1%} are full"
        )


if __name__ == "__main__":
    main()
