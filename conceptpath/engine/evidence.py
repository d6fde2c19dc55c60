"""Answers to /evidence, as plain dictionaries in the shape of `client.tasks.EvidenceBatch`."""

from collections.abc import Sequence

from conceptpath.client.tasks import Question
from conceptpath.engine.path_answers import Json
from conceptpath.graph import relations
from conceptpath.graph.evidence import Link, link_choices
from conceptpath.graph.graph import Graph


def gather_evidence(graph: Graph, questions: Sequence[Question]) -> Json:
    linked = [link_choices(graph, each.question, each.question_concept, each.choices) for each in questions]
    names = list({topic.name for _, links in linked for link in links for topic in link[:2] if topic})
    glosses = dict(zip(names, graph.glosses(names), strict=True))

    def shown(link: Link) -> Json:
        fields: Json = {"triple": None}
        for role, topic in (("question", link.question), ("answer", link.answer)):
            fields |= {f"{role}_concept": topic and topic.name, f"{role}_gloss": topic and glosses[topic.name]}
        if triple := link.triple:
            text = relations.sentence([triple.head, triple.tail], [(triple.relation, False)])
            fields["triple"] = triple._asdict() | {"text": text}
        return fields

    return {
        "results": [
            {"concepts": concepts, "choices": list(map(shown, links)), "graph": graph.fingerprint}
            for concepts, links in linked
        ]
    }
