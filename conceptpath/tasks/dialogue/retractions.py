"""Where speakers take back what they said. Left to itself, an entailment model goes by the earlier claim."""

import re
from collections.abc import Iterator, Sequence

from conceptpath.client.tasks import Turn

# The speaker's last sentence no longer counts, whatever follows.
WITHDRAWING = re.compile(
    r"""(?<!not\s)(?<!n't\s)\b(?:(?:just|only|i\swas|i'm|i\sam)\s(?:just\s|only\s)?(?:kidding|joking)|jk
    |(?:that|it)\swas\s(?:just\s|only\s)?a\s(?:joke|lie)
    |i\s(?:lied|was\slying|misspoke|made\s(?:that|it)\sup|take\s(?:that|it)\sback)|(?:scratch|strike|ignore)\sthat)
    \b(?=\s*(?:$|[^\w\s?]|i\b))""",
    re.I | re.X,
)
# The sentence may replace an earlier one. Whether it does is for the model to say.
CORRECTING = re.compile(
    r"""\b(?:actually|correction|instead|i\smeant|i\swas\swrong|my\s(?:mistake|bad)|on\ssecond\sthoughts?
    |changed?\s(?:my\smind|of\splans?)|make\sthat|no\slonger|i\b[^.!?]{0,20}(?:\b(?:no|not|never|cannot)|n't))\b""",
    re.I | re.X,
)
# The model takes `I also have a dog` to contradict `has cats`.
ADDING = re.compile(r"\b(?:also|too|as well|another|other)\b", re.I)
_FILLER = re.compile(r"\W*(?:(?:h[ae]h?|lol|no|nah|ok|okay|oh|oops|sorry|wait|well|hm+|um+|really)\W*){0,8}", re.I)
_STOP = re.compile(r"(?<=[.!?])\s+")


def without_withdrawn(turns: Sequence[Turn]) -> tuple[list[Turn], list[str]]:
    """The turns less each sentence that its speaker took back outright, and those sentences."""
    kept, withdrawn = [_sentences(turn) for turn in turns], []
    last: dict[str, tuple[int, int]] = {}
    for number, turn in enumerate(turns):
        speaker = turn.speaker.casefold()
        for place, sentence in enumerate(kept[number]):
            if not WITHDRAWING.search(_plain(sentence)):
                if not _FILLER.fullmatch(sentence):
                    last[speaker] = number, place
            elif gone := last.pop(speaker, None):
                withdrawn.append(kept[gone[0]][gone[1]])
                kept[gone[0]][gone[1]] = ""
    return list(map(_saying, turns, kept)) if withdrawn else list(turns), withdrawn


def corrections(turns: Sequence[Turn]) -> Iterator[tuple[int, Turn]]:
    """Each turn that may correct what its speaker said before, from that sentence on, after its number."""
    heard = set()
    for number, turn in enumerate(turns):
        sentences = _sentences(turn)
        for place, sentence in enumerate(map(_plain, sentences)):
            is_cue = WITHDRAWING.search(sentence) or (CORRECTING.search(sentence) and not ADDING.search(sentence))
            if is_cue and (place or turn.speaker.casefold() in heard) and not sentence.endswith("?"):
                yield number, _saying(turn, sentences[place:])
                break
        heard.add(turn.speaker.casefold())


def _sentences(turn: Turn) -> list[str]:
    return _STOP.split(turn.text.strip())


def _plain(sentence: str) -> str:
    return sentence.replace("\u2019", "'")


def _saying(turn: Turn, sentences: list[str]) -> Turn:
    return turn.model_copy(update={"text": " ".join(filter(None, sentences))})
