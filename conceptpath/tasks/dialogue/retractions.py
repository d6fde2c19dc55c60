"""Turns in which a speaker may take back what they said. An entailment model goes by the earlier claim."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from conceptpath.client.tasks import Turn

# These say that the speaker's last words no longer count, whatever follows.
WITHDRAWING = re.compile(
    r"""(?<!not\s)(?<!n't\s)\b(?:(?:just|only|i\swas|i'm|i\sam)\s(?:just\s|only\s)?(?:kidding|joking)|jk
    |(?:that|it)(?:\swas|'s|\sis)\s(?:just\s|only\s)?(?:a\s(?:joke|lie)|not\strue)|that\s(?:was|is)n't\strue
    |i\s(?:lied|was\slying|misspoke|made\s(?:that|it)\sup|take\s(?:that|it)\sback)|(?:scratch|strike|ignore)\sthat)
    \b(?=\s*(?:$|[^\w\s]|i\b))""",
    re.I | re.X,
)
# These only announce a correction, so it counts if it contradicts the hypothesis.
CORRECTING = re.compile(
    r"""\b(?:actually|correction|sorry|oops|wait|never\s?mind|i\smeant|i\swas\swrong|my\s(?:mistake|bad)|in\sfact
    |on\ssecond\sthoughts?|changed?\s(?:my\smind|of\splans?)|after\sall|any\s?more|no\slonger|turns\sout|cancel\sthat
    |to\sbe\shonest|the\struth\sis)\b""",
    re.I | re.X,
)
DENYING = re.compile(r"\bi\b[^.!?]{0,20}(?:\b(?:no|not|never|cannot)\b|n't\b)", re.I)
_STOP = re.compile(r"(?<=[.!?])\s+")
MOST_CHECKED = 20


class Retraction(NamedTuple):
    turn: int
    correction: Turn
    """The turn from that sentence on."""
    announced: bool
    """Or else it is a bare denial."""
    remaining: list[Turn] | None
    """The dialogue without the sentence that was withdrawn outright, if one was."""


def retractions(turns: Sequence[Turn]) -> Iterator[Retraction]:
    """The latest first. Only someone who has said something can take it back."""
    earlier: dict[str, tuple[int, int]] = {}
    sentences = [_STOP.split(turn.text.replace("\u2019", "'").strip()) for turn in turns]
    found: dict[int, tuple[int, bool, tuple[int, int] | None]] = {}
    for number, turn in enumerate(turns):
        for place, sentence in enumerate(sentences[number]):
            if (before := earlier.get(turn.speaker.casefold())) and number not in found:
                withdraws = WITHDRAWING.search(sentence) and not sentence.endswith("?")
                announced = bool(withdraws or CORRECTING.search(sentence))
                if announced or (before[0] != number and DENYING.search(sentence)):
                    found[number] = place, announced, before if withdraws else None
            if sentence.count(" ") > 1 or not before:  # `Ha ha.` is not what a retraction is about.
                earlier[turn.speaker.casefold()] = number, place
    for number in list(reversed(found))[:MOST_CHECKED]:
        place, announced, withdrawn = found[number]
        remaining = None
        if withdrawn:
            remaining, (at, gone) = list(turns), withdrawn
            remaining[at] = _saying(turns[at], [*sentences[at][:gone], *sentences[at][gone + 1 :]])
        yield Retraction(number, _saying(turns[number], sentences[number][place:]), announced, remaining)


def _saying(turn: Turn, sentences: list[str]) -> Turn:
    return turn.model_copy(update={"text": " ".join(sentences)})
