"""One load, from the files named to the switch."""

import uuid
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pyarrow as pa

from conceptpath.base.errors import BadFile, InvalidRequest, StoreDamaged
from conceptpath.base.files import sha256
from conceptpath.base.progress import progress
from conceptpath.base.settings import Settings
from conceptpath.graph import relations
from conceptpath.graph.graph import prepare_search
from conceptpath.graph.record import Glossary, GraphRecord, Source
from conceptpath.graph.store import Store
from conceptpath.graph.tables import GraphTables, table_digest
from conceptpath.ingest.blocklist import Blocklist
from conceptpath.ingest.download import download, is_url
from conceptpath.ingest.dump import is_dump, read_dump
from conceptpath.ingest.edge_table import read_edge_table
from conceptpath.ingest.merge import merge
from conceptpath.ingest.rows import RelationFilter
from conceptpath.ingest.wiktionary import read_glosses

STARTER_ASSERTIONS = Path(__file__).with_name("starter") / "starter-graph.csv"
STARTER_GLOSSES = STARTER_ASSERTIONS.with_name("starter-glosses.jsonl")


@dataclass(frozen=True)
class Report:
    record: GraphRecord
    previous: GraphRecord | None
    dropped: dict[str, int] = field(default_factory=dict)

    @property
    def changed(self) -> bool:
        return self.record != self.previous


def load(
    store: Store,
    settings: Settings,
    sources: Sequence[str | Path],
    wiktionary: str | Path | None = None,
    relation_filter: str = "commonsense",
    blocklists: Sequence[Path] = (),
) -> Report:
    """Replace the stored graph with `sources`, which are paths or URLs; with none, ConceptNet 5.7."""
    # First, so that a wrong password is not found after the download.
    previous = store.live()
    wanted, blocklist = RelationFilter(relation_filter), Blocklist(blocklists)
    files = [_local(source, settings) for source in sources or [settings.conceptnet_url]]
    gloss_file = _local(wiktionary, settings) if wiktionary else None
    described = [Source(name=file.name, sha256=sha256(file)) for file in files]
    gloss_source = Source(name=gloss_file.name, sha256=sha256(gloss_file)) if gloss_file else None

    if (
        previous
        and {source.sha256 for source in previous.sources} == {source.sha256 for source in described}
        and (previous.filter, previous.blocklist) == (wanted.name, blocklist.digest)
        and (not gloss_source or (previous.glossary and previous.glossary.source.sha256 == gloss_source.sha256))
        and _is_whole(store, previous)
    ):
        return Report(previous, previous)

    name = f"graph-{uuid.uuid4().hex[:16]}"
    glosses = glossary = None
    if gloss_file and gloss_source:
        glosses = read_glosses(gloss_file)
        glossary = Glossary(name=name, digest=table_digest(glosses), source=gloss_source, glosses=len(glosses))
    dropped: Counter[str] = Counter()
    tables = _read_graph(files, wanted, blocklist, dropped)
    record = GraphRecord(
        name=name,
        digest=tables.digest(),
        loaded_at=datetime.now(UTC).isoformat(timespec="seconds"),
        sources=described,
        filter=wanted.name,
        blocklist=blocklist.digest,
        one_hop=wanted.one_hop,
        concepts=len(tables.concepts),
        relations=dict(zip(tables.relations, np.bincount(tables.assertions.relation).tolist(), strict=True)),
        glossary=glossary,
    )
    prepare_search(record, tables, settings.home)
    return Report(store.replace(record, tables, glosses), previous, dict((+dropped).most_common()))


def _local(source: str | Path, settings: Settings) -> Path:
    if isinstance(source, str) and is_url(source):
        return download(source, settings.home / "downloads", immutable=source == settings.conceptnet_url)
    if Path(source).exists() and not Path(source).is_file():
        raise BadFile(source, "expected a file, not a folder or a pipe.")
    return Path(source)


def _is_whole(store: Store, record: GraphRecord) -> bool:
    try:
        return bool(store.reader(record).run("counts")["assertions"][0].as_py() == record.assertions)
    except StoreDamaged:
        return False


def _read_graph(files: list[Path], wanted: RelationFilter, blocklist: Blocklist, dropped: Counter[str]) -> GraphTables:
    def unusable(file: object, reasons: Counter[str]) -> BadFile:
        counts = ", ".join(f"{count:,} {reason}" for reason, count in (+reasons).most_common())
        return BadFile(file, f"no usable edge ({counts or 'no rows'}).")

    blocks: list[pa.Table] = []
    for file in files:
        read, reasons, before = read_dump if is_dump(file) else read_edge_table, Counter[str](), len(blocks)
        with progress(f"Reading {file.name}", file.stat().st_size) as advance:
            blocks += read(file, wanted, reasons, advance)
        if len(blocks) == before:
            raise unusable(file, reasons)
        dropped += reasons
    with progress("Building the graph"):
        tables = merge(blocks, wanted, blocklist, dropped)
    if not tables:
        raise unusable(", ".join(map(str, files)), dropped)
    for key in wanted.listed.keys() - set(map(relations.key, tables.relations)):
        if not relations.standard_name(key):
            raise InvalidRequest(f"--relations names {wanted.listed[key]!r}, which none of the files has.")
    return tables
