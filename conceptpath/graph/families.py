"""Which of a graph's concepts are forms of one word. Two words that each have a meaning stay apart."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from conceptpath.base.hashing import Hashes, text_hashes
from conceptpath.graph.assertions import Assertions, Ints
from conceptpath.graph.inflection import Bases, bases, is_a, is_headword, is_participle, respelt
from conceptpath.graph.tables import strings
from conceptpath.graph.terms import lexicon

# The relations whose head, and whose tail, is a thing or an action.
THINGS = {"AtLocation", "CapableOf", "Desires", "HasA", "MadeOf", "PartOf", "ReceivesAction"}, {
    "AtLocation", "HasA", "MadeOf", "PartOf",
}  # fmt: skip
_EVENTS = {"Entails", "HasFirstSubevent", "HasLastSubevent", "HasPrerequisite", "HasSubevent", "MannerOf"}
ACTIONS = _EVENTS | {"Causes", "MotivatedByGoal"}, _EVENTS | {"CapableOf", "CausesDesire", "UsedFor"}


class Families(NamedTuple):
    numbers: Ints
    """The same for all forms of a word."""
    next_form: Ints
    """Each family as a ring: following this from a concept visits its other forms and comes back."""
    keys: Hashes
    """The base by which text that is no concept finds each one."""


def find_families(concepts: pa.Table, relations: list[str], assertions: Assertions) -> Families:
    names = list(strings(concepts["name"]))
    keys = _keys(names, concepts["lemma"], _thingness(len(names), relations, assertions))
    hashes = text_hashes(keys)
    family = np.unique(hashes, return_inverse=True)[1]
    links = [*_confirmed(concepts, names, keys), *_mere_forms(names, relations, assertions)]
    family = _joined(family, links)
    return Families(family.astype(np.int32), _rings(family), hashes)


def _thingness(count: int, relations: list[str], assertions: Assertions) -> Ints:
    """How many more edges treat each concept as a thing than as an action."""
    votes = np.zeros(count, np.int64)
    for end, things, actions in zip((assertions.head, assertions.tail), THINGS, ACTIONS, strict=True):
        vote = np.array([(name in things) - (name in actions) for name in relations])
        votes += np.bincount(end, vote[assertions.relation], count).astype(np.int64)
    return votes


def _keys(names: list[str], lemmas: pa.ChunkedArray, thingness: Ints) -> list[str]:
    # Most names are their own lemma, and so their own base.
    inflected = {
        concept: bases(name)
        for concept, (name, lemma) in enumerate(zip(names, strings(lemmas), strict=True))
        if name != lemma or not name.isascii()
    }
    keys = names.copy()
    for concept, base in inflected.items():
        keys[concept] = base.singular
    verbal = {concept: base for concept, base in inflected.items() if base.verb != base.singular}
    votes = dict.fromkeys((key for base in verbal.values() for key in base), 0)
    for key, vote in zip(keys, thingness.tolist(), strict=True):
        if vote and key in votes:
            votes[key] += vote
    for concept, base in verbal.items():
        if _means_its_verb(base, votes):
            keys[concept] = base.verb
    return keys


def _means_its_verb(base: Bases, thingness: dict[str, int]) -> bool:
    """True of `swimming`, but not of `playing card` (a thing), `watered` (water is one) or `broken`."""
    first, _, rest = base.singular.partition(" ")
    if is_participle(first) and (rest or is_a(first, "ADJ")):
        return False
    return thingness[base.singular] <= 0 and (thingness[base.verb] <= 0 or not (rest or is_a(base.verb, "NOUN")))


def _confirmed(concepts: pa.Table, names: list[str], keys: list[str]) -> Iterator[tuple[int, int]]:
    """The concepts that a FormOf row joins, where their spelling agrees: most rows give an old or a dialect use."""
    aliases = concepts["aliases"].combine_chunks()
    owners = aliases.value_parent_indices().to_numpy()
    with_rows = np.unique(owners)
    by_lemma: defaultdict[str, list[int]] = defaultdict(list)
    for concept, lemma in zip(with_rows.tolist(), strings(concepts["lemma"].take(with_rows)), strict=True):
        by_lemma[lemma].append(concept)
    spelling = cache(lambda concept: respelt(keys[concept]))
    for concept, alias in zip(owners.tolist(), strings(aliases.flatten()), strict=True):
        for other in by_lemma.get(alias, ()):
            if _is_inflection(names[concept], names[other]) or spelling(concept) == spelling(other):
                yield concept, other


def _is_inflection(name: str, base: str) -> bool:
    """For the inflections that a lemma leaves alone: `larger`, `cpus`."""
    if " " in name or len(base) < 3 or not name.startswith(base[:-1]) or is_headword(name):
        return False
    if listed := lexicon()(name):
        # What is also a verb gives a noun in -er: `slacker`, `cleaner`.
        return base in listed.get("ADJ", ()) and not is_a(base, "VERB")
    return name in (f"{base}s", f"{base}es") and not name.endswith(("is", "ss"))


def _mere_forms(names: list[str], relations: list[str], assertions: Assertions) -> Iterator[tuple[int, int]]:
    """Where FormOf rows were loaded as edges: a concept with no other edge goes with one word that it is a form of."""
    is_row = np.array([name == "FormOf" for name in relations])[assertions.relation]
    rows, others = assertions.take(is_row), assertions.take(~is_row)
    meanings = np.bincount(np.concatenate([others.head, others.tail]), minlength=len(names))
    rows = rows.take((meanings[rows.head] == 0) & (meanings[rows.tail] > 0))
    rows = rows.take(np.argsort(meanings[rows.tail], kind="stable"))
    for form, base in dict(zip(rows.head.tolist(), rows.tail.tolist(), strict=True)).items():
        # A form that has a base by its spelling is in that family already, and would bridge the two.
        if not is_headword(names[form]) and bases(names[form]).verb == names[form]:
            yield form, base


def _joined(family: NDArray[np.intp], links: list[tuple[int, int]]) -> NDArray[np.intp]:
    """Each concept's family, once the families of linked concepts are one."""
    ends = family[np.array(links, np.intp).reshape(-1, 2)]
    lowest = np.arange(len(family))
    while (lowest[ends[:, 0]] != lowest[ends[:, 1]]).any():
        np.minimum.at(lowest, ends, lowest[ends[:, ::-1]])
    return lowest[family]


def _rings(family: NDArray[np.intp]) -> Ints:
    members = np.argsort(family, kind="stable")
    firsts = np.flatnonzero(np.diff(family[members], prepend=-1))
    following = np.roll(members, -1)
    following[np.append(firsts[1:], len(members)) - 1] = members[firsts]
    next_form = np.empty(len(members), np.int32)
    next_form[members] = following
    return next_form
