"""What text that matches no concept is: English that the graph lacks, a misspelling, or nonsense."""

import re
from functools import cached_property
from string import ascii_lowercase
from typing import Literal, NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from conceptpath.graph.inflection import american, unaccented
from conceptpath.graph.lookup import Lookup
from conceptpath.graph.terms import INVISIBLE, literal, unaddressed
from conceptpath.graph.vocabulary import ATTESTED, COMMON, FAMILIAR, KNOWN, familiar_words, frequency, is_listed

SUGGESTIONS = 5
MOST_SLIPS = 3
# How much rarer than the word meant its misspelling is: by a usual mistake (`recieve`), and by any other.
USUAL_GAP, OTHER_GAP = 1.2, 3.0
# In letters. Many short strings are abbreviations, and two edits turn any but a long one into some word.
SHORT, LONG, LONGEST = 4, 7, 30
LETTERS = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")
PREFIXES = ("anti", "bio", "cyber", "de", "e", "eco", "mega", "micro", "mini", "mis", "multi", "non", "re", "un")
SUFFIXES = ("able", "er", "ers", "ify", "ish", "less", "like", "ness")


class Reading(NamedTuple):
    kind: Literal["real", "misspelling", "nonsense"]
    suggestions: list[str]
    """Likeliest first. A misspelling has at least one, which need not be a concept of the graph."""


def read_unknown(lookup: Lookup, text: str) -> Reading:
    name = literal(INVISIBLE.sub("", unaddressed(text)))
    spellings = LETTERS.findall(name)
    if not spellings:
        return Reading("real" if any(map(str.isdigit, name)) else "nonsense", [])
    slips = 2 if len(name) >= LONG else 1
    near = [concept for concept in lookup.near_spellings(name, SUGGESTIONS) if OSA.distance(name, concept) <= slips]
    doubtful = [word for spelling in spellings if not (word := _Word(lookup, spelling)).is_real]
    run_together = [concept for concept in near if concept.replace(" ", "") == name]
    if run_together and not is_listed(name) and frequency(name) < FAMILIAR:
        return Reading("misspelling", run_together)
    if not doubtful:
        return Reading("real", [concept for concept in near if OSA.distance(name, concept) == 1])
    if len(doubtful) > MOST_SLIPS or sum(len(word.spelling) <= SHORT for word in doubtful) > 1:
        return Reading("nonsense", [])
    corrected = _corrected(name, doubtful)
    # What the graph knows comes first, but ConceptNet has misspelt concepts of its own.
    known = [phrase for phrase in corrected if lookup.match(phrase)]
    near = [concept for concept in near if not any(_Word(lookup, word).is_slip for word in LETTERS.findall(concept))]
    suggestions = sorted(dict.fromkeys([*known, *near, *corrected]), key=lambda phrase: OSA.distance(name, phrase))
    return Reading("misspelling" if suggestions else "nonsense", suggestions[:SUGGESTIONS])


class _Word:
    def __init__(self, lookup: Lookup, spelling: str) -> None:
        self._lookup, self.spelling = lookup, spelling
        self._plain = unaccented(spelling).removesuffix("'s")
        self._frequency = max(frequency(spelling), frequency(self._plain))
        self._is_short = len(self._plain) <= SHORT

    @property
    def is_real(self) -> bool:
        if self._is_certain:
            return True
        if self.is_slip:
            return False
        if self._lookup.exact(self.spelling) is not None or self._frequency >= (KNOWN if self._is_short else ATTESTED):
            return True
        return not self._neighbours and _is_built_of_words(self._plain)

    @property
    def is_slip(self) -> bool:
        """Whether mistyping another word explains how often this one is written."""
        return not self._is_certain and any(
            frequency(meant) - self._frequency >= _gap(self._plain, meant) for meant in self._neighbours
        )

    @property
    def corrections(self) -> list[str]:
        """The words that may have been meant, likeliest first."""
        found = self._neighbours or self._two_edits_away
        return sorted(found, key=lambda meant: (_gap(self._plain, meant) - frequency(meant), meant))

    @property
    def _is_certain(self) -> bool:
        enough = FAMILIAR if self._is_short else COMMON
        return len(self._plain) == 1 or self._frequency >= enough or is_listed(self._plain) or self._is_british

    @property
    def _is_british(self) -> bool:
        return self._frequency >= ATTESTED and is_listed(american(self._plain))

    @cached_property
    def _neighbours(self) -> list[str]:
        if len(self._plain) > LONGEST:
            return []
        # A long word is seldom one edit from another by chance, so a rare one will do.
        listed, unlisted = (FAMILIAR, COMMON) if self._is_short else (0, FAMILIAR if len(self._plain) < LONG else KNOWN)
        found = [word for word in _edits(self._plain) if frequency(word) >= (listed if is_listed(word) else unlisted)]
        return found + [word for word in self._two_edits_away if _sound(word) == _sound(self._plain)]

    @cached_property
    def _two_edits_away(self) -> list[str]:
        if not LONG <= len(self._plain) <= LONGEST:
            return []
        near = process.extract(self._plain, familiar_words(), scorer=OSA.distance, score_cutoff=2, limit=None)
        return [word for word, edits, _ in near if edits == 2]


def _corrected(name: str, doubtful: list[_Word]) -> list[str]:
    phrases = [name] if doubtful else []
    for word in doubtful:
        place = re.compile(rf"(?<![^\W\d_]){re.escape(word.spelling)}(?![^\W\d_])")
        phrases = [place.sub(meant, phrase) for meant in word.corrections for phrase in phrases][: 4 * SUGGESTIONS]
    return phrases


def _edits(word: str) -> set[str]:
    cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
    edits = {start + new + rest[cut:] for start, rest in cuts for new in ("", *ascii_lowercase) for cut in (0, 1)}
    return (edits | {start + rest[:2][::-1] + rest[2:] for start, rest in cuts}) - {word, ""}


def _gap(typed: str, meant: str) -> float:
    """The usual mistakes are to swap two letters, to double or undouble one, and to spell a long word by ear."""
    if sorted(typed) == sorted(meant) or _undoubled(typed) == _undoubled(meant):
        return USUAL_GAP
    if len(meant) >= LONG and _sound(typed).rstrip("a") == _sound(meant).rstrip("a"):
        return USUAL_GAP
    # A letter is dropped more often than a given wrong one is hit, and the first is seldom wrong.
    return OTHER_GAP - (len(typed) < len(meant)) + (typed[0] != meant[0]) / 2


def _undoubled(word: str) -> str:
    return re.sub(r"(.)\1", r"\1", word)


def _sound(word: str) -> str:
    """The same for `elefant` and `elephant`, and for `dinasour` and `dinosaur`."""
    return re.sub("[aeiouy]+", "a", _undoubled(word).replace("ph", "f").replace("wh", "w"))


def _is_built_of_words(word: str) -> bool:
    """`unfriendable`, `doomscrolling`"""
    stems = [word.removeprefix(prefix) for prefix in PREFIXES] + [word.removesuffix(suffix) for suffix in SUFFIXES]
    halves = ((word[:at], word[at:]) for at in range(len(word)))
    return any(map(_is_part, stems)) or any(_is_part(first) and _is_part(second) for first, second in halves)


def _is_part(word: str) -> bool:
    if len(word) < SHORT:
        return len(word) == SHORT - 1 and is_listed(word) and frequency(word) >= COMMON
    return frequency(word) >= (KNOWN if is_listed(word) else COMMON)
