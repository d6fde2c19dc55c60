"""What a load is to make of the stored graph, settled before any file is read."""

import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from conceptpath.base.errors import InvalidRequest
from conceptpath.base.files import read_lines
from conceptpath.graph import relations
from conceptpath.graph.record import Glossary, GraphRecord, Source
from conceptpath.ingest.blocklist import Blocklist
from conceptpath.ingest.rows import RelationFilter

# What format 1 recorded when only the built-in terms were blocked.
FORMAT_1_BLOCKLIST = "64a102ba0ca83656"


@dataclass(frozen=True)
class Options:
    relation_filter: str | None = None
    blocklists: Sequence[Path] = ()
    wordings: Mapping[str, str] = field(default_factory=dict)
    """An empty one takes the stored one away."""
    keep_stereotypes: bool = False
    add: bool = False
    replace: bool = False


class Plan:
    def __init__(self, stored: GraphRecord | None, given: list[Source], options: Options) -> None:
        self.stored, self.given = stored, given
        self.base = stored if options.add else None
        """The graph that is added to."""
        if self.base:
            _check_addition(self.base, given, options)
        elif stored and not options.replace:
            _check_nothing_is_dropped(stored, given)

        self.names = {source.name for source in given}
        self.sources = [s for s in (self.base.sources if self.base else ()) if s.name not in self.names] + given
        inherited = self.base.filter if self.base else "commonsense"
        self.wanted = RelationFilter(inherited if options.relation_filter is None else options.relation_filter)
        self.keeps_stereotypes = self.base.keeps_stereotypes if self.base else options.keep_stereotypes
        self.blocklist, self.blocked_lines = _blocklist(self.base, options.blocklists)
        self._wordings = options.wordings

    @property
    def kept_glossary(self) -> Glossary | None:
        """The glosses of a load that brings none. The starter's go with the starter."""
        glossary = self.stored.glossary if self.stored else None
        if glossary and glossary.source.starter and not any(source.starter for source in self.sources):
            return None
        return glossary

    def wordings(self, known: Sequence[str]) -> dict[str, str]:
        """The stored wordings and the new ones, each under the spelling that its relation has in `known`."""
        stored = self.stored.wordings if self.stored else {}
        spellings = {relations.key(name): name for name in (*stored, *known)}
        for name in self._wordings:
            if relations.key(name) not in spellings:
                raise InvalidRequest(f"--wording names {name!r}, which is not a relation of the graph.")
        merged = {spellings[relations.key(name)]: text for name, text in (*stored.items(), *self._wordings.items())}
        return {name: text for name, text in sorted(merged.items()) if text}

    def changes_nothing(self, glosses: Source | None) -> bool:
        if not (stored := self.stored):
            return False
        glossary = stored.glossary
        if glosses:
            same_glosses = glossary is not None and (glossary.source, glossary.chosen_for) == (glosses, stored.digest)
        else:
            same_glosses = glossary == self.kept_glossary
        return (
            same_glosses
            and set(stored.sources) == set(self.sources)
            and not (stored.pooled and self.names.issuperset(stored.pooled))
            and (stored.filter, stored.blocklist) == (self.wanted.name, self.blocklist.digest)
            and stored.keeps_stereotypes == self.keeps_stereotypes
            and stored.wordings == self.wordings(list(stored.relations))
        )


def _check_nothing_is_dropped(stored: GraphRecord, given: list[Source]) -> None:
    """A file lives on under its name or with its content, and two files of one name need two successors."""
    contents = {source.sha256 for source in given} - {""}
    missing = Counter(s.name for s in stored.sources if not s.starter and s.sha256 not in contents)
    unchanged = {(source.name, source.sha256) for source in stored.sources}
    missing -= Counter(s.name for s in given if (s.name, s.sha256) not in unchanged or not s.sha256)
    if missing:
        raise InvalidRequest(
            f"This load would drop {', '.join(missing)} from the stored graph of {stored.assertions:,} assertions. "
            "Give --add to add to that graph, or --replace to replace it."
        )


def _check_addition(stored: GraphRecord, given: list[Source], options: Options) -> None:
    again = "Load all its files again, without --add."
    if options.relation_filter is not None and RelationFilter(options.relation_filter).name != stored.filter:
        raise InvalidRequest(f"--add cannot change the stored graph's --relations {stored.filter}. {again}")
    if options.keep_stereotypes and not stored.keeps_stereotypes:
        raise InvalidRequest(f"--add cannot turn on --keep-stereotypes for the stored graph. {again}")
    if given and not options.blocklists and _stored_lines(stored) is None:
        raise InvalidRequest(
            "The stored graph was loaded with a --blocklist, whose terms an earlier release did not keep. "
            "Give it once more."
        )
    had = Counter(source.name for source in stored.sources)
    for name, count in Counter(source.name for source in given).items():
        if count < had[name] and not options.replace:
            raise InvalidRequest(
                f"The stored graph has {had[name]} files named {name}, and this would replace the rows of all. "
                "Name them all, or give --replace."
            )


def _stored_lines(stored: GraphRecord) -> list[str] | None:
    return [] if (stored.format, stored.blocklist) == (1, FORMAT_1_BLOCKLIST) else stored.blocked_lines


def _blocklist(base: GraphRecord | None, files: Sequence[Path]) -> tuple[Blocklist, list[str] | None]:
    stored = _stored_lines(base) if base else []
    with tempfile.TemporaryDirectory() as folder:
        (earlier := Path(folder, "blocklist.txt")).write_text("\n".join(stored or ()), "utf-8")
        blocklist = Blocklist([earlier, *files])
    if stored is None and not files:
        return blocklist, None
    return blocklist, sorted({*(stored or ()), *(line.strip() for file in files for line in read_lines(file))} - {""})
