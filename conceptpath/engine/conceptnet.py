"""The answers of ConceptNet's public API, as JSON-LD. They are bytes, as no object is made for an edge."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import orjson

from conceptpath.base.errors import InvalidRequest
from conceptpath.client.edges import Edges, EdgesQuery
from conceptpath.graph import catalogue, linked_data, relations
from conceptpath.graph.catalogue import HEAD, NO_EDGES, TAIL, Criteria
from conceptpath.graph.graph import Graph
from conceptpath.graph.linked_data import ENGLISH
from conceptpath.graph.terms import ARTICLES
from conceptpath.ingest.rows import RelationFilter

CONTEXT = {"@context": ["http://api.conceptnet.io/ld/conceptnet5.7/context.ld.json"], "version": "5.7"}
CRITERIA = frozenset({*Criteria._fields, "uri"})
LOOKED_UP_AS = {"/c/": "node", "/r/": "rel", "/s/": "source", "/d/": "dataset"}
MAX_PER_FEATURE = 100
LANGUAGE = re.compile(r"[a-z]{2,3}(?:-[a-z0-9]{1,8})*")
ASSERTION = re.compile(r"/a/\[(/r/.+?)/,(/c/.+?)/,/?(/c/.+|https?:.+)/\]")
ONLY_ENGLISH = f"This graph is English: it holds only edges with {ENGLISH} at both ends."
# What would cut a link short, or change its meaning.
RESERVED = str.maketrans({sign: f"%{ord(sign):02X}" for sign in "%&#+? "})

Pairs = Iterable[tuple[str, str]]


def look_up(graph: Graph, uri: str, offset: int, limit: int) -> bytes:
    """A page of the edges of a concept, relation, source or dataset, or one assertion."""
    if uri.startswith("/a/"):
        edges = _objects(graph, _select(graph, {"uri": uri}))
        return _document(edges[0] if edges else {"@id": uri} | _error(404, f"{uri!r} is not an assertion"))
    edges = _select(graph, {LOOKED_UP_AS[uri[:3]]: uri}, offset + limit + 1)
    fields = {"@id": uri} | _view(uri, (), offset, limit, len(edges))
    if len(edges) <= offset:
        fields |= _error(404, f"{uri!r} is not a node")
    return _page(graph, fields, edges[offset : offset + limit])


def search(graph: Graph, criteria: Mapping[str, str], offset: int, limit: int) -> bytes:
    edges = _select(graph, criteria, offset + limit + 1)
    fields = {"@id": _query_id(criteria)} | _view("/query", sorted(criteria.items()), offset, limit, len(edges))
    return _page(graph, fields, edges[offset : offset + limit])


def find_edges(graph: Graph, query: EdgesQuery) -> Edges:
    criteria = query.model_dump(include=set(CRITERIA), exclude_none=True)
    return Edges.model_validate_json(search(graph, criteria, query.offset, query.limit))


def group(graph: Graph, uri: str, limit: int) -> bytes:
    """A concept's edges by feature, which is a relation and the end that the concept is at."""
    if not uri.startswith("/c/"):
        return _document({"error": {"status": 400, "details": "grouped=true takes a concept, whose URI is /c/..."}})
    _require_english(uri)
    limit, node, features = min(limit, MAX_PER_FEATURE), linked_data.node(uri), []
    for (relation, side), numbers in graph.catalogue.features(uri, limit + 1).items():
        edges = _objects(graph, numbers)
        for edge in edges:
            edge["other"] = edge["end" if edge["start"]["term"] == node["term"] else "start"]
        criteria = {"rel": f"/r/{relation}", {HEAD: "start", TAIL: "end", None: "node"}[side]: uri}
        feature = {"@id": _query_id(criteria), "feature": criteria, "symmetric": side is None, "edges": edges[:limit]}
        feature |= _view("/query", criteria.items(), 0, limit, len(edges))
        features.append((-sum(edge["weight"] for edge in edges), len(features), feature))
    if not features:
        return _document(node | _error(404, f"{node['label']!r} is not a node"))
    return _document(node | {"features": [feature for *_, feature in sorted(features)]})


def standardize(language: str | None, text: str | None) -> bytes:
    """The URI that ConceptNet's build would give the text, whether or not the graph has it."""
    from wordfreq import simple_tokenize
    from wordfreq.preprocess import preprocess_text

    if not language or not text:
        raise InvalidRequest("Give both `language` and `text`, as in /uri?language=en&text=french+toast.")
    try:
        if not LANGUAGE.fullmatch(language := language.lower()):
            raise ValueError
        words = simple_tokenize(preprocess_text(text.replace("_", " "), language))
    except ValueError:
        raise InvalidRequest("`language` takes a code such as en.") from None
    if language != "en":
        return _document({"@id": f"/c/{language}/{'_'.join(words)}", "comment": ONLY_ENGLISH})
    kept = [word for word in words if word not in ARTICLES]
    while kept[:1] == ["to"]:
        del kept[0]
    return _document({"@id": f"{ENGLISH}/{'_'.join(kept or words)}"})


def _select(graph: Graph, given: Mapping[str, str], enough: int | None = None) -> catalogue.Edges:
    criteria = {name: uri.rstrip("/") or "/" for name, uri in given.items()}
    if (uri := criteria.pop("uri", None)) is not None:
        return _assertion(graph, uri, criteria)
    if "other" in criteria and "node" not in criteria:
        criteria.setdefault("end", criteria.pop("other"))
    if len(edges := graph.catalogue.select(asked := Criteria(**criteria), enough)):
        return edges
    for node in filter(None, asked[:4]):
        _require_english(node)
    if asked.rel:
        _require_loaded(graph, asked.rel)
    return edges


def _assertion(graph: Graph, uri: str, criteria: Mapping[str, str]) -> catalogue.Edges:
    if not (parts := ASSERTION.fullmatch(uri)):
        return NO_EDGES
    relation, start, end = parts.groups()
    if ENGLISH in (start.rstrip("/"), end.rstrip("/")):
        return NO_EDGES
    covered = np.asarray(_select(graph, {"rel": relation, "start": start, "end": end}))
    edges = covered[np.array([edge["@id"] == uri for edge in _objects(graph, covered)], bool)]
    return np.intersect1d(edges, _select(graph, criteria)) if criteria else edges


def _require_english(uri: str) -> None:
    if uri.startswith(("http:", "https:")):
        raise InvalidRequest(f"{ONLY_ENGLISH} Links to other sites are not among them.")
    if uri.startswith("/c/") and (language := uri.split("/")[2]) != "en" and LANGUAGE.fullmatch(language):
        raise InvalidRequest(f"{ONLY_ENGLISH} It has nothing under /c/{language}.")


def _require_loaded(graph: Graph, uri: str) -> None:
    name, wanted = uri.removeprefix("/r/"), RelationFilter(graph.record.filter)
    if name == uri or not relations.is_valid(name):
        return
    if name == "ExternalURL":
        raise InvalidRequest(f"{ONLY_ENGLISH} ExternalURL leads to other sites, so no load keeps it.")
    family = "dbpedia/" if name == "dbpedia" and name not in graph.relations else name
    if not wanted.keeps(family, in_dump=graph.catalogue.has_dump_rows):
        raise InvalidRequest(
            f"{name} was filtered out when this graph was loaded, by --relations {wanted.name}. "
            "To load it, run `conceptpath ingest --relations all` with the same files."
        )


def _objects(graph: Graph, edges: catalogue.Edges) -> list[dict[str, Any]]:
    objects: list[dict[str, Any]] = orjson.loads(b"[%b]" % graph.catalogue.written(edges))
    return objects


def _view(path: str, criteria: Pairs, offset: int, limit: int, found: int) -> dict[str, Any]:
    """Links to the other pages, if there are any."""
    if not (more := found > offset + limit) and not offset:
        return {}
    stem = f"{path.translate(RESERVED)}?" + "".join(f"{name}={uri.translate(RESERVED)}&" for name, uri in criteria)
    view = {
        "@id": f"{stem}offset={offset}&limit={limit}",
        "@type": "PartialCollectionView",
        "firstPage": f"{stem}offset=0&limit={limit}",
        "paginatedProperty": "edges",
    }
    if offset:
        view["previousPage"] = f"{stem}offset={max(offset - limit, 0)}&limit={limit}"
    if more:
        view["nextPage"] = f"{stem}offset={offset + limit}&limit={limit}"
        view["comment"] = "The edges go on at nextPage."
    return {"view": view}


def _query_id(criteria: Mapping[str, str]) -> str:
    return f"/query?{'&'.join(f'{name}={uri}' for name, uri in criteria.items())}" if criteria else "/query"


def _error(status: int, subject: str) -> dict[str, Any]:
    return {"error": {"status": status, "details": f"{subject} in ConceptNet."}}


def _document(fields: Mapping[str, Any]) -> bytes:
    return orjson.dumps({**CONTEXT, **fields})


def _page(graph: Graph, fields: Mapping[str, Any], edges: catalogue.Edges) -> bytes:
    return b"".join((_document(fields)[:-1], b',"edges":[', graph.catalogue.written(edges), b"]}"))
