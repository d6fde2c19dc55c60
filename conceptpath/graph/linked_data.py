"""An edge in the JSON-LD of ConceptNet's API, as a series of ready-made pieces of text.

A page is then one gather from one array of pieces, and no object is made for an edge.
"""

from typing import Any, NamedTuple

import orjson

from conceptpath.graph.attachments import POOL

ENGLISH = "/c/en"
OWN_DATASETS = "/d/file/"
COLUMNS = (
    "relation",
    *(f"{end}{part}" for end in ("head", "tail") for part in ("", "_sense", "_label")),
    *("provenance", "text", "weight"),
)
"""An edge is one number for each of these."""


class Slot(NamedTuple):
    """The piece, among those of one kind, that an edge's number in `column` picks."""

    kind: str
    column: str


def _node(end: str) -> tuple[str | Slot, ...]:
    term, sense, label = Slot("term", end), f"{end}_sense", Slot("label", f"{end}_label")
    uri = (f'{{"@id":"{ENGLISH}/', term, Slot("sense", sense))
    return (*uri, '","@type":"Node","label":"', label, Slot("after label", sense), term)


EDGE = (
    *(Slot("before start", "relation"), Slot("term", "head"), Slot("sense", "head_sense")),
    *(f"/,{ENGLISH}/", Slot("term", "tail"), Slot("sense", "tail_sense")),
    *('/]","@type":"Edge","start":', *_node("head")),
    *(Slot("after start", "relation"), *_node("tail")),
    *(Slot("after end", "provenance"), Slot("text", "text"), Slot("weight", "weight")),
)
"""It ends in a comma."""


class Provenance(NamedTuple):
    file: str | None
    dataset: str | None
    license: str | None
    sources: list[dict[str, str]] | None

    @classmethod
    def of(cls, file: str, stored: str) -> "Provenance":
        if not stored:
            return cls(None, None, None, None) if file == POOL else cls(file, OWN_DATASETS + file, None, [])
        dataset, licence, sources = orjson.loads(stored)
        # A file in the dump's layout may have been written by any script.
        named = (s if isinstance(s, dict) else {"contributor": s} for s in sources) if isinstance(sources, list) else ()
        parts = [{role: str(uri) for role, uri in source.items() if role[:1] != "@"} for source in named if source]
        return cls(file, str(dataset) if dataset else None, str(licence) if licence else None, parts)


def node(uri: str) -> dict[str, str]:
    """A concept by itself, with no surface text to take its label from."""
    language, term, sense = [*uri.split("/", 4)[2:], "", ""][:3]
    named = {"@id": uri, "@type": "Node", "label": term.replace("_", " "), "language": language}
    return named | _sense_label(sense) | {"term": "/".join(uri.split("/")[:4])}


def relation_pieces(names: list[str]) -> dict[str, list[str]]:
    def described(name: str) -> str:
        return _json({"@id": f"/r/{name}", "@type": "Relation", "label": name.rpartition("/")[2].replace("_", " ")})

    return {
        "before start": [f'{{"@id":"/a/[/r/{name}/,{ENGLISH}/' for name in names],
        "after start": [f'"}},"rel":{described(name)},"end":' for name in names],
    }


def sense_pieces(senses: list[str]) -> dict[str, list[str]]:
    def after_label(sense: str) -> str:
        return f'",{_json({"language": "en"} | _sense_label(sense[1:]))[1:-1]},"term":"{ENGLISH}/'

    return {"sense": [_json(sense)[1:-1] for sense in senses], "after label": list(map(after_label, senses))}


def provenance_piece(provenance: Provenance) -> str:
    sources = provenance.sources and [{"@id": _source_uri(s), "@type": "Source", **s} for s in provenance.sources]
    fields = {"dataset": provenance.dataset, "license": provenance.license, "sources": sources}
    return f'"}},{_json(fields)[1:-1]},"surfaceText":'


def weight_piece(weight: float) -> str:
    return f',"weight":{weight!r}}},'


def _sense_label(sense: str) -> dict[str, str]:
    """The part of speech, and the last segment if WordNet or Wikipedia told the senses apart."""
    parts = sense.split("/")
    return {"sense_label": f"{parts[0]}, {parts[-1]}" if parts[1:2] in (["wn"], ["wp"]) else parts[0]} if sense else {}


def _source_uri(source: dict[str, str]) -> str:
    parts = sorted(set(source.values()))
    return parts[0] if len(source) == 1 else f"/and/[{'/,'.join(parts)}/]"


def _json(value: Any) -> str:
    return orjson.dumps(value).decode()
