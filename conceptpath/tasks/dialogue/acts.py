"""Switchboard's dialogue acts as the encoder reads them: as the tags themselves, or as verbs of speech."""

import re
from collections.abc import Sequence
from typing import Literal

Form = Literal["tags", "words"]

# The encoder has never seen `qy` or `aa`, but it knows what asking and agreeing commit a speaker to.
_TAGS = {
    "states": "sd",
    "believes": "sv",
    "asks": "qy qw qo qr qrr qh bh br",
    "agrees": "aa aap",
    "disagrees": "ar arp nd",
    "says yes": "ny na",
    "says no": "nn ng",
    "is unsure": "no am h",
    "listens": "b bk ba bf",
    "suggests": "ad co oo",
    "continues": "+",
}
VERBS = {tag: verb for verb, tags in _TAGS.items() for tag in tags.split()}


def introduction(speaker: str, acts: Sequence[str], form: Form | None) -> str:
    """What comes before a turn's text."""
    if form == "tags" and acts:
        return f"{speaker}: ({' '.join(dict.fromkeys(acts))})"
    verbs = dict.fromkeys(VERBS.get(re.split(r"[\^(@*,;]", act.casefold())[0]) for act in acts) if form else {}
    return " ".join(filter(None, [speaker, " and ".join(filter(None, verbs))])) + ":"
