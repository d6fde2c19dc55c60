"""The reader for a user's own file of `head,relation,tail[,weight]`."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from conceptpath.base.errors import BadFile, Place
from conceptpath.base.progress import Advance
from conceptpath.graph.attachments import FACTS
from conceptpath.graph.terms import MAX_LENGTH, literal
from conceptpath.ingest import names
from conceptpath.ingest.rows import RelationFilter, usable_weight
from conceptpath.ingest.triples import Triple, read_triples

OTHER_LANGUAGE = re.compile(r"/c/(?!en/)[\w-]+/")
MARKDOWN_RULE = re.compile(r":?-{2,}:?")
# So many rows show which column holds the relations, and whether `label` is about truth.
SAMPLE = 1000
TRUE = {"1", "true", "t", "yes", "y", "correct", "valid", "plausible", "positive"}
FALSE = {"0", "-1", "false", "f", "no", "n", "incorrect", "wrong", "invalid", "implausible", "negative"}


class Fact(NamedTuple):
    place: Place
    head: str
    relation: str
    tail: str
    weight: float
    is_true: bool
    is_trusted: bool
    flaw: str | None
    """Why it is no assertion."""


def read_edge_table(path: Path, wanted: RelationFilter, dropped: Counter[str], advance: Advance) -> Iterator[pa.Table]:
    """The columns of `FACTS`, and then whether each row is the user's `own`."""

    def kept() -> Iterator[tuple[str, str, str, float, bool]]:
        for _, head, relation, tail, weight, is_true, is_trusted, flaw in read_own_facts(path, advance):
            if flaw or not is_true or not reads(relation):
                dropped[flaw or ("relation filtered out" if is_true else "marked as false")] += 1
            else:
                yield head, relation, tail, weight, is_trusted

    reads, rows = cache(wanted.reads), kept()
    while block := list(islice(rows, 100_000)):
        yield pa.table(list(zip(*block, strict=True)), schema=FACTS.append(pa.field("own", pa.bool_())))


def read_own_facts(path: Path, advance: Advance) -> Iterator[Fact]:
    triples = read_triples(path, advance)
    sample = list(islice(triples, SAMPLE))
    _check_columns(path, sample)
    label_is_verdict = _are_verdicts({triple.label for _, triple in sample})
    truth_is_verdict = _are_verdicts({triple.truth for _, triple in sample})
    relation_name = cache(_relation_name)
    for place, triple in chain(sample, triples):
        head, relation, tail = names.unwrapped(*triple[:3])
        if MARKDOWN_RULE.fullmatch(relation):
            continue
        try:
            relation = relation_name(relation, triple.relation_name)
            head, tail = names.last_term(head), tail if relation == "ExternalURL" else names.last_term(tail)
            is_tailless = relation in names.ATOMIC and tail.casefold() in ("none", "")
            ends = (
                _concept(head, triple.head_name, "head"),
                "" if is_tailless else _concept(tail, triple.tail_name, "tail"),
            )
            weight = _weight(triple.weight or triple.score or triple.confidence)
            is_true = _is_true(triple.truth, truth_is_verdict) and _is_true(triple.label, label_is_verdict)
        except ValueError as error:
            raise BadFile(path, str(error), place) from None
        flaw = "no tail" if is_tailless else _flaw(head, tail, *ends)
        yield Fact(place, ends[0], relation, ends[1], weight, is_true, _is_true(triple.trusted, False), flaw)


def _check_columns(path: Path, sample: list[tuple[Place, Triple]]) -> None:
    head, relation, tail = (sum(names.is_known_relation(triple[at]) for _, triple in sample) for at in range(3))
    for count, column, order in ((head, "head", "relation,head,tail"), (tail, "tail", "head,tail,relation")):
        if count > len(sample) / 2 > relation:
            raise BadFile(
                path,
                f"the {column}s are relations, and the relations are not. Name the columns in their true order, "
                f"such as {order}. If a concept is meant, write it as a URI, such as /c/en/synonym.",
                sample[0][0],
            )


def _are_verdicts(labels: set[str]) -> bool:
    """A column named `label` may as well hold a name or a remark."""
    return any(label in TRUE | FALSE or re.fullmatch(r"0\.\d+", label) for label in map(_plain, labels))


def _is_true(text: str, is_verdict: bool) -> bool:
    if text and (text := _plain(text)) not in TRUE and text not in FALSE and is_verdict:
        raise ValueError(
            f"{text[:40]!r} says neither true nor false. Use 1 and 0, or rename the column: `weight` if it is a score."
        )
    return text not in FALSE


def _plain(label: str) -> str:
    """The same for `1`, `1.00` and `1e0`, and for `True` and `true.`"""
    try:
        return f"{float(label.replace(',', '.')) + 0:g}"
    except ValueError:
        return label.casefold().rstrip(".")


def _flaw(head: str, tail: str, *concepts: str) -> str | None:
    if OTHER_LANGUAGE.match(head) or OTHER_LANGUAGE.match(tail):
        return "not English"
    if head.startswith("_:") or tail.startswith("_:"):
        return "blank node"
    return "empty or overlong term" if max(map(len, concepts)) > MAX_LENGTH else None


def _concept(text: str, labels: str, column: str) -> str:
    if not (name := literal(_first_label(labels) or text)):
        raise ValueError(f"the {column} is empty.")
    return name


def _relation_name(text: str, labels: str) -> str:
    """KGTK writes `at:xIntent`, or an id beside a label."""
    if names.is_known_relation(bare := re.sub(r"^\w+:(?!/)", "", text) if labels else text):
        return names.relation_name(bare)
    return names.relation_name(_first_label(labels) or bare)


def _first_label(labels: str) -> str:
    """KGTK parts them with bars, and may write one as `'otter'@en`."""
    return labels and re.sub(r"""^(['"])(.*)\1(@[\w-]+)?$""", r"\2", labels.partition("|")[0].strip())


def _weight(text: str) -> float:
    if not text:
        return 1.0
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise ValueError(f"the comma in the weight {text} could mark decimals or thousands. Use a point.")
    try:
        weight = usable_weight(float(text.replace(",", ".")))
    except ValueError:
        raise ValueError(f"the weight {text[:40]!r} is not a plain number, such as 2.5.") from None
    return weight
