"""How the speakers of a dialogue are named to the encoder."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import chain, count
from string import ascii_uppercase
from typing import Literal

from conceptpath.client.tasks import Turn
from conceptpath.tasks.dialogue.mentions import Mentions

Style = Literal["tags", "names", "resolved"]

# Hypotheses call either speaker "he" or "she", so these go with both.
NAMES = ("Alex", "Sam", "Jordan", "Taylor", "Casey", "Robin", "Jamie", "Morgan")
TAG = re.compile(r"\bspeaker[ _]?([a-z]|\d+)\b", re.I)
PRONOUN = re.compile(
    r"\b(?!you know\b|I mean\b)(?P<who>I|me|myself|my|mine|you|yourself|yours?)\b"
    r"(?P<verb>['\u2019](?:m|re|ve|ll|d)\b| (?:am|are|were|have|do)(?:n['\u2019]t)?\b)?",
    re.I,
)
THIRD_PERSON = {"'m": " is", "'re": " is", "'ve": " has", "'ll": " will", "'d": " would"} | {
    f" {second}{denial}": f" {third}{denial}"
    for second, third in (("am", "is"), ("are", "is"), ("were", "was"), ("have", "has"), ("do", "does"))
    for denial in ("", "n't")
}


def represent(
    turns: Sequence[Turn], hypothesis: str, style: Style, whole_names_only: bool = False
) -> tuple[list[tuple[str, str]], str]:
    """Each turn's speaker and text, and the hypothesis in the same terms."""
    spellings = {_key(turn.speaker): unicodedata.normalize("NFC", turn.speaker.strip()) for turn in reversed(turns)}
    speakers = list(dict.fromkeys(_key(turn.speaker) for turn in turns))
    # The hypothesis may be about a listener who says nothing here.
    cast = list(dict.fromkeys([*speakers, *(tag.casefold() for tag in TAG.findall(hypothesis))]))
    anonymous = sorted(key for key in cast if len(key) == 1 or key.isdecimal() or key not in spellings)
    names = {key: spellings.get(key, key) for key in cast}
    if style == "tags":
        free = (tag for tag in chain(ascii_uppercase, map(str, count(1))) if tag.casefold() not in anonymous)
        names = {key: f"Speaker{key.upper() if key in anonymous else next(free)}" for key in cast}
    elif TAG.search(hypothesis) or not any(re.search(rf"\b{re.escape(names[key])}\b", hypothesis) for key in anonymous):
        said = set(re.findall(r"\w+", " ".join([hypothesis, *spellings.values(), *(turn.text for turn in turns)])))
        unused = (name for name in chain(NAMES, (f"Person{number}" for number in count(1))) if name not in said)
        names |= zip(anonymous, unused, strict=False)

    mentions = Mentions(spellings)
    # A name in lower case may be an ordinary word, such as "will".
    own = {form for key in set(cast) - set(anonymous) for form in (spellings[key], key.title())}
    named = re.compile(rf"\b(?:{'|'.join(map(re.escape, sorted(own, key=len, reverse=True))) or '(?!)'})(?!\w)")

    def renamed(text: str, is_hypothesis: bool = False) -> str:
        text = TAG.sub(lambda tag: names.get(tag[1].casefold(), tag[0]), unicodedata.normalize("NFC", text))
        if whole_names_only:
            return named.sub(lambda name: names.get(_key(name[0]), name[0]), text) if style == "tags" else text
        return mentions.renamed(text, names, is_hypothesis) if style == "tags" or is_hypothesis else text

    shown = []
    for turn in turns:
        speaker, text = _key(turn.speaker), renamed(" ".join(turn.text.split()))
        if style == "resolved":
            listener = names[cast[1 - cast.index(speaker)]] if len(cast) == 2 else None
            text = _resolved(text, names[speaker], listener)
        shown.append((names[speaker], text))
    return shown, renamed(hypothesis, is_hypothesis=True)


def _key(speaker: str) -> str:
    speaker = " ".join(unicodedata.normalize("NFC", speaker).casefold().split())
    return tag[1] if (tag := TAG.fullmatch(speaker)) else speaker


def _resolved(text: str, speaker: str, listener: str | None) -> str:
    """With "I" and "you" replaced by names. Among three or more, "you" could be anyone, and stays."""

    def name(found: re.Match[str]) -> str:
        who, verb = found["who"].casefold(), (found["verb"] or "").casefold().replace("\u2019", "'")
        if not (person := listener if who.startswith("you") else speaker):
            return found[0]
        if who in ("my", "mine", "your", "yours"):
            return f"{person}'s{verb}"
        return person + (THIRD_PERSON.get(verb, verb) if who in ("i", "you") else verb)

    return PRONOUN.sub(name, text)
