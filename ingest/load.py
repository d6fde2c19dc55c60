"""One load, from the files named to the switch."""

import uuid
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pyarrow as pa
import xxhash

from conceptpath.base.errors import BadFile, InvalidRequest, NoGraph, RecordDamaged, StoreDamaged
from conceptpath.base.files import sha256
from conceptpath.base.progress import progress
from conceptpath.base.settings import Settings
from conceptpath.graph import attachments, relations
from conceptpath.graph.attachments import with_source
from conceptpath.graph.graph import prepare_search
from conceptpath.graph.origins import pack_own
from conceptpath.graph.record import Glossary, GraphRecord, Source, glossary_name
from conceptpath.graph.store import Contents, Store
from conceptpath.graph.tables import table_digest
from conceptpath.ingest.download import download, file_name, is_url
from conceptpath.ingest.dump import is_dump, read_dump
from conceptpath.ingest.edge_table import read_edge_table
from conceptpath.ingest.merge import Merged, merge
from conceptpath.ingest.plan import Options, Plan
from conceptpath.ingest.stored_rows import pooled_after, stored_rows
from conceptpath.ingest.wiktionary import read_glosses

STARTER_ASSERTIONS = Path(__file__).with_name("starter") / "starter-graph.csv"
STARTER_GLOSSES = STARTER_ASSERTIONS.with_name("starter-glosses.jsonl")
# Raise this when the same file comes to give other rows or glosses, so that loading it again is not skipped.
RULES = 2


@dataclass(frozen=True)
class Report:
    record: GraphRecord
    previous: GraphRecord | None
    dropped: dict[str, int] = field(default_factory=dict)
    read: list[Source] = field(default_factory=list)

    @property
    def changed(self) -> bool:
        return self.record != self.previous


def load(
    store: Store,
    settings: Settings,
    sources: Sequence[str | Path],
    wiktionary: str | Path | None = None,
    options: Options | None = None,
    if_empty: bool = False,
) -> Report:
    """Store a graph of `sources`, which are paths or URLs. With none, and nothing to add to, ConceptNet 5.7."""
    options = options or Options()
    stored = _stored(store, options)
    if stored and if_empty:
        return Report(stored, stored)
    if options.add and not sources and not stored:
        raise NoGraph(f"No graph is loaded in {store.place}, so there is none to add to. Name a file.")
    if not sources and not options.add:
        sources = [settings.conceptnet_url]

    # A load that is going to be refused is refused before its downloads.
    given = [Source(name=file_name(str(s)), sha256="") if is_url(str(s)) else _described(Path(s)) for s in sources]
    Plan(stored, given, options)
    files = [_local(source, settings) for source in sources]
    given = [source if source.sha256 else _described(file) for source, file in zip(given, files, strict=True)]
    gloss_file = _local(wiktionary, settings) if wiktionary else None

    with store.loading():
        # Another load may have finished meanwhile.
        if (stored := _stored(store, options)) and if_empty:
            return Report(stored, stored)
        plan = Plan(stored, given, options)
        # Real glosses are never traded for the starter's.
        has_real_glosses = plan.kept_glossary and not plan.kept_glossary.source.starter
        if not gloss_file and STARTER_ASSERTIONS in files and not has_real_glosses:
            gloss_file = STARTER_GLOSSES
        return _carry_out(plan, store, files, gloss_file, settings.home)


def undo(store: Store) -> Report:
    """Swap the stored graph for the one that was live before it."""
    with store.loading():
        outgoing = _stored(store, Options(replace=True))
        if not (record := store.previous()):
            raise InvalidRequest(f"There is no earlier graph in {store.place} to return to.")
        if not _is_whole(store, record):
            raise StoreDamaged(f"The earlier graph in {store.place} is damaged. Load its files again.")
        store.restore(record)
    return Report(record, outgoing)


def _stored(store: Store, options: Options) -> GraphRecord | None:
    try:
        return store.live()
    except RecordDamaged:
        if options.add or not options.replace:
            raise
        return None


def _carry_out(plan: Plan, store: Store, files: list[Path], gloss_file: Path | None, home: Path) -> Report:
    gloss_source = _described(gloss_file) if gloss_file else None
    if plan.stored and plan.changes_nothing(gloss_source) and _is_whole(store, plan.stored):
        return Report(plan.stored, plan.stored)

    name = f"graph-{uuid.uuid4().hex[:16]}"
    dropped: Counter[str] = Counter()
    tables, own, rows = _read_graph(plan, store, files, dropped)
    packed_own, origins = pack_own(tables.assertions, own)
    record = GraphRecord(
        name=name,
        digest=tables.digest(),
        loaded_at=datetime.now(UTC).isoformat(timespec="seconds"),
        sources=plan.sources,
        pooled=pooled_after(plan.base, plan.names) if plan.base else [],
        filter=plan.wanted.name,
        blocklist=plan.blocklist.digest,
        blocked_lines=plan.blocked_lines,
        keeps_stereotypes=plan.keeps_stereotypes,
        one_hop=plan.wanted.one_hop,
        concepts=len(tables.concepts),
        relations=dict(zip(tables.relations, np.bincount(tables.assertions.relation).tolist(), strict=True)),
        origins=origins,
        rows=xxhash.xxh3_64_hexdigest(rows),
        glossary=plan.kept_glossary,
        wordings=plan.wordings(tables.relations),
    )
    glosses = None
    if gloss_file and gloss_source:
        glosses = read_glosses(gloss_file, tables)
        record.glossary = Glossary(
            name=glossary_name(name),
            digest=table_digest(glosses),
            source=gloss_source,
            glosses=len(glosses),
            chosen_for=record.digest,
        )
    with progress("Indexing the graph"):
        prepare_search(record, tables, rows, home)
    store.replace(record, Contents(tables, glosses, {attachments.ROWS: rows, attachments.OWN: packed_own}), plan.stored)
    return Report(record, plan.stored, dict((+dropped).most_common()), plan.given)


def _local(source: str | Path, settings: Settings) -> Path:
    if isinstance(source, str) and is_url(source):
        return download(source, settings.home / "downloads", immutable=source == settings.conceptnet_url)
    return Path(source)


def _described(file: Path) -> Source:
    if file.exists() and not file.is_file():
        raise BadFile(file, "expected a file, not a folder or a pipe.")
    digest = sha256(file)
    starter = digest in (sha256(STARTER_ASSERTIONS), sha256(STARTER_GLOSSES))
    return Source(name=file.name, sha256=digest, starter=starter, rules=RULES)


def _is_whole(store: Store, record: GraphRecord) -> bool:
    try:
        reader = store.reader(record)
        for name in (attachments.ROWS, attachments.OWN) if record.format > 1 else ():
            reader.attachment(name)
        return bool(reader.run("counts")["assertions"][0].as_py() == record.assertions)
    except StoreDamaged:
        return False


def _read_graph(plan: Plan, store: Store, files: list[Path], dropped: Counter[str]) -> Merged:
    def unusable(file: object, reasons: Counter[str]) -> BadFile:
        counts = ", ".join(f"{count:,} {reason}" for reason, count in (+reasons).most_common())
        return BadFile(file, f"no usable edge ({counts or 'no rows'}).")

    blocks: list[pa.Table] = []
    if plan.base:
        with progress("Reading the stored graph"):
            blocks.append(stored_rows(store.reader(plan.base), plan.base, without=plan.names))
    stored = sum(map(len, blocks))
    for file in files:
        reasons, before = Counter[str](), len(blocks)
        with progress(f"Reading {file.name}", file.stat().st_size) as advance:
            if is_dump(file):
                tables = read_dump(file, plan.wanted, reasons, advance)
                blocks += (with_source(rows, file.name, False) for rows in tables)
            else:
                tables = read_edge_table(file, plan.wanted, reasons, advance)
                blocks += (with_source(rows.drop_columns("own"), file.name, rows["own"]) for rows in tables)
        if len(blocks) == before:
            raise unusable(file, reasons)
        dropped += reasons
    with progress("Building the graph"):
        merged = merge(blocks, stored, plan, dropped)
    if not merged:
        raise unusable(", ".join(map(str, files)) or "The stored graph", dropped)
    for key in plan.wanted.listed.keys() - set(map(relations.key, merged.tables.relations)):
        if not plan.base and not relations.standard_name(key):
            raise InvalidRequest(f"--relations names {plan.wanted.listed[key]!r}, which none of the files has.")
    return merged
