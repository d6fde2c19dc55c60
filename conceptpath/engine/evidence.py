"""For each choice of a question, its two glosses and its triple."""

from conceptpath.client import tasks
from conceptpath.client.assembly import assembler
from conceptpath.graph import relations
from conceptpath.graph.evidence import Link, Triple, link_choices
from conceptpath.graph.graph import Graph
from conceptpath.models.slices import give_way

_choice, _evidence = assembler(tasks.ChoiceEvidence), assembler(tasks.Evidence)


def gather_evidence(graph: Graph, query: tasks.EvidenceQuery) -> tasks.EvidenceBatch:
    linked = []
    for each in query.questions:
        give_way()
        linked.append(link_choices(graph, each.question, each.question_concept, each.choices))
    names = list({topic.name for _, links in linked for link in links for topic in link[:2] if topic})
    glosses = dict(zip(names, graph.glosses(names), strict=True))

    def shown(link: Link) -> tasks.ChoiceEvidence:
        question, answer, triple = link
        return _choice(
            {
                "question_concept": question.name if question else None,
                "question_gloss": glosses[question.name] if question else None,
                "answer_concept": answer.name if answer else None,
                "answer_gloss": glosses[answer.name] if answer else None,
                "triple": _in_words(triple) if triple else None,
            }
        )

    results = [
        _evidence({"concepts": concepts, "choices": list(map(shown, links)), "graph": graph.fingerprint})
        for concepts, links in linked
    ]
    return tasks.EvidenceBatch(results=results)


def _in_words(triple: Triple) -> tasks.Triple:
    # The plain form, which QA models are trained to read.
    text = relations.sentence([triple.head, triple.tail], [(triple.relation, False)])
    return tasks.Triple(**triple._asdict(), text=text)
