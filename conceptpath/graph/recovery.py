"""A record for a graph of format 1 that has lost its own. That format kept the live graph's alone."""

from collections import Counter

import numpy as np
import pyarrow as pa

from conceptpath.graph.assertions import Assertions
from conceptpath.graph.record import Glossary, GraphRecord, Source
from conceptpath.graph.tables import GraphTables, strings, table_digest

UNKNOWN = Source(name="an earlier load", sha256="")


def recover_record(name: str, concepts: pa.Table, edges: pa.Table, glosses: pa.Table | None) -> GraphRecord:
    """`concepts` and `edges` are as the queries give them, and `glosses` has `term`, `text` and `glossary`."""
    from pyarrow import compute

    edges = edges.sort_by([(column, "ascending") for column in ("head", "tail", "relation")])
    counts = dict(sorted(Counter(strings(edges["relation"])).items()))
    numbers = compute.index_in(edges["relation"], pa.array(list(counts)))
    assertions = Assertions(*(c.to_numpy() for c in (edges["head"], numbers, edges["tail"], edges["weight"])))
    concepts = concepts.sort_by("id").select(["name", "lemma", "aliases"])
    concepts = concepts.set_column(2, "aliases", concepts["aliases"].cast(pa.list_(pa.string())))
    glossary = None
    if glosses:
        digest = table_digest(glosses.select(["term", "text"]).sort_by("term"))
        glossary = Glossary(name=glosses["glossary"][0].as_py(), digest=digest, source=UNKNOWN, glosses=len(glosses))
    # The default filter never makes edges of FormOf.
    unfiltered = "FormOf" in counts
    return GraphRecord(
        format=1,
        name=name,
        digest=GraphTables(list(counts), concepts, assertions, steps=np.empty(0, np.int64)).digest(),
        loaded_at="",
        sources=[UNKNOWN],
        filter="all" if unfiltered else "commonsense",
        blocklist="",
        blocked_lines=[],
        one_hop=[] if unfiltered else ["Synonym"],
        concepts=len(concepts),
        relations=counts,
        glossary=glossary,
    )
