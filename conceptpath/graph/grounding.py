"""The concepts that free text mentions."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from conceptpath.base.errors import BadFile
from conceptpath.base.questions import read_questions
from conceptpath.graph.lexicon import look_up
from conceptpath.graph.lookup import Lookup, Match
from conceptpath.graph.tagging import POSSESSIVES, Part, Word, tag

MAX_WORDS = 6
# The only function words that end a concept: `wake up`, `vitamin a`, `trash can`.
ENDINGS = frozenset({"a", "at", "can", "for", "in", "off", "on", "out", "over", "through", "up", "yourself"})
PARTICLES = frozenset({"off", "out", "up"})
# With fewer edges, an adjective and its noun are no thing of their own: `hot car`, but not `hot dog`.
ESTABLISHED = 3


class Mention(NamedTuple):
    start: int
    end: int
    match: Match


class Phrase(NamedTuple):
    """A mention, with what its words say about it."""

    mention: Mention
    places: range
    """Of its words, among those of the text."""
    part: Part
    edges: int
    """Over all its forms."""
    hidden: bool = False
    """Whether it is only a piece of a longer one, as `cream` is of `ice cream`."""


def ground(lookup: Lookup, text: str, nested: bool = False) -> list[Mention]:
    """Mentions in reading order. Unless `nested`, the pieces of a longer one are left out, but not a verb's object."""
    return [phrase.mention for phrase in phrases(lookup, text, tag(text)) if nested or not phrase.hidden]


def phrases(lookup: Lookup, text: str, words: Sequence[Word]) -> list[Phrase]:
    """In reading order, and the longest first. `words` are those of `text`."""
    kept = _uncrossed([phrase for first in range(len(words)) for phrase in _starting_at(lookup, text, words, first)])
    around: list[Phrase] = []
    marked = []
    for phrase in kept:
        around = [outer for outer in around if outer.places.stop > phrase.places.start]
        marked.append(phrase._replace(hidden=any(_hides(outer, phrase, words) for outer in around)))
        around.append(phrase)
    return marked


def question_concepts(lookup: Lookup, path: Path) -> list[int]:
    """Every concept that a file of questions mentions, in stems or choices, in all its forms."""
    concepts: set[int] = set()
    for question in read_questions(path):
        for text in (question.stem, question.concept or "", *question.choices):
            if whole := lookup.match(text):
                concepts.update(whole.forms)
            else:
                concepts.update(form for mention in ground(lookup, text) for form in mention.match.forms)
    if not concepts:
        raise BadFile(path, "no question mentions a concept of the stored graph.")
    return sorted(concepts)


def _starting_at(lookup: Lookup, text: str, words: Sequence[Word], first: int) -> Iterator[Phrase]:
    if words[first].part is Part.FUNCTION:
        return
    last = first
    while words[last].runs_on and last + 1 < first + MAX_WORDS:
        last += 1
    for stop in range(last + 1, first, -1):
        own = words[first:stop]
        if _says_something(own) and (match := _match(lookup, text, own)):
            mention = Mention(own[0].start, own[-1].end, match)
            yield Phrase(mention, range(first, stop), _part(lookup, own, match), sum(map(lookup.degree, match.forms)))


def _says_something(words: Sequence[Word]) -> bool:
    if words[-1].part is Part.FUNCTION and words[-1].text not in ENDINGS:
        return False
    return any(word.part < Part.LIGHT for word in words) or (len(words) == 2 and words[1].text in PARTICLES)


def _match(lookup: Lookup, text: str, words: Sequence[Word]) -> Match | None:
    written, plain = text[words[0].start : words[-1].end], [word.text for word in words]
    spellings = [written.lower(), " ".join(plain).removesuffix("'s")]
    if not POSSESSIVES.isdisjoint(plain):
        # `brush my teeth` is `brush teeth`, or `brush your teeth`.
        spellings.append(" ".join(word for word in plain if word not in POSSESSIVES))
        spellings.append(" ".join("your" if word in POSSESSIVES else word for word in plain))
    match = next(filter(None, map(lookup.match, dict.fromkeys(spellings))), None)
    # Lookup drops articles, so `book a` would match `book`.
    if match and words[-1].part is Part.FUNCTION and not lookup.name(match.concept).endswith(f" {plain[-1]}"):
        return None
    return match


def _part(lookup: Lookup, words: Sequence[Word], match: Match) -> Part:
    first = words[0]
    if len(words) == 1:
        return first.part
    if first.part not in (Part.VERB, Part.LIGHT):
        return Part.NOUN
    # `playing guitar` has the form `play guitar`, and `swimming pool` has no such form.
    if first.text.endswith("ing") and all(word.part is not Part.FUNCTION for word in words):
        verb = look_up(first.text).verb
        return Part.VERB if any(lookup.name(form).startswith(f"{verb} ") for form in match.forms) else Part.NOUN
    return Part.VERB


def _uncrossed(found: list[Phrase]) -> list[Phrase]:
    """Of two that overlap in part, such as `leave ice` and `ice cream`, a noun wins, and then the better connected."""
    kept: list[Phrase] = []
    by_word: dict[int, list[range]] = {}
    for phrase in sorted(found, key=lambda phrase: (phrase.part, -phrase.edges)):
        own = phrase.places
        if not any(_cross(own, other) for end in (own[0], own[-1]) for other in by_word.get(end, ())):
            kept.append(phrase)
            for place in own:
                by_word.setdefault(place, []).append(own)
    return sorted(kept, key=lambda phrase: (phrase.places.start, -len(phrase.places)))


def _cross(one: range, other: range) -> bool:
    return one.start < other.start < one.stop < other.stop or other.start < one.start < other.stop < one.stop


def _hides(outer: Phrase, inner: Phrase, words: Sequence[Word]) -> bool:
    if inner.places.start == outer.places.start or inner.part is not Part.NOUN:
        return True
    is_described = words[outer.places.start].part is Part.MODIFIER and outer.edges < ESTABLISHED <= inner.edges
    return not (outer.part is Part.VERB or is_described)
