"""The concepts that free text mentions."""

import re
from pathlib import Path
from typing import NamedTuple

from conceptpath.base.errors import BadFile
from conceptpath.base.questions import read_questions
from conceptpath.graph.lookup import Lookup, Match
from conceptpath.graph.terms import ARTICLES, literal

MAX_WORDS = 6
# With the signs that make another word of it: `.net`, `C#`, `C++`.
WORD = re.compile(r"(?:(?<!\S)\.)?[^\W_]+[\u0300-\u036f]*(?:['\u2019.]?[^\W_]+[\u0300-\u036f]*)*+(?:[#+]++(?!\w))?")
FUNCTION_WORDS = ARTICLES | frozenset(
    """about after again all also am and any are aren't as at be because been before being both but by can can't
    cannot could couldn't did didn't do does doesn't doing don't during each either else for from had has have
    having he he's her here hers herself him himself his how i i'm i've if in into is isn't it it's its itself
    just likely may me might more most much must my myself no nor not of off on once only onto or other our out
    over own same shall she she's should so some such than that that's their them themselves then there these
    they they're this those through to too under until up us very was wasn't we were what what's when where
    whether which while who whom whose why will with won't would you you're your yourself""".split()  # noqa: SIM905
)


class Mention(NamedTuple):
    start: int
    end: int
    match: Match


def ground(lookup: Lookup, text: str, nested: bool = False) -> list[Mention]:
    """Mentions in reading order. Unless `nested`, one that lies inside a longer one is left out."""
    spans = [word.span() for word in WORD.finditer(text)]
    words = [literal(text[start:end]) for start, end in spans]
    mentions = []
    covered = 0
    for first, (start, _) in enumerate(spans):
        if words[first] in FUNCTION_WORDS:
            continue
        last = first
        # A phrase runs on over spaces and hyphens, not over punctuation or a line's end.
        while last + 1 < min(len(spans), first + MAX_WORDS) and not text[spans[last][1] : spans[last + 1][0]].strip(
            " -"
        ):
            last += 1
        for final in range(last, first - 1, -1):
            end = spans[final][1]
            if not nested and end <= covered:
                break
            phrase, match = " ".join(words[first : final + 1]).removesuffix("'s"), lookup.match(text[start:end])
            if not match and phrase != text[start:end].lower():
                match = lookup.match(phrase)
            # `wake up` and `vitamin a` end in a function word, but only as the graph spells them.
            if match and (
                words[final] not in FUNCTION_WORDS or lookup.name(match.concept).endswith(f" {words[final]}")
            ):
                mentions.append(Mention(start, end, match))
                covered = max(covered, end)
    return mentions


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
