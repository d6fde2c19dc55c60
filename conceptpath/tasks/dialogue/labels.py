"""What stands before a turn in a transcript: time stamps, and a name as opposed to the start of a sentence."""

import re
from typing import Literal, NamedTuple

from conceptpath.base.prose import without_list_mark

TIME = r"\d{1,2}(?::\d\d){1,2}(?:[.,]\d{1,3})?(?:[ ]?[ap]\.?[ ]?m\b\.?)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?"
_DATE = (
    rf"(?:{_WEEKDAY},?[ ])?(?:\d{{1,4}}[-/.][ ]?\d{{1,2}}(?:[-/.][ ]?\d{{1,4}})?\.?"
    rf"|(?:{_MONTH}[ ]{_DAY}|{_DAY}[- ]{_MONTH})(?:,?[- ]\d{{2,4}})?)|today|yesterday|{_WEEKDAY}"
)
_CLOCK = rf"(?:{TIME}|\d{{1,2}}[.h]\d\d(?:\.\d\d)?)"
_DATED = rf"(?:(?:{_DATE})(?:,?[ ](?:\w{{1,2}}[ ])?|T){_CLOCK}Z?|{TIME},[ ](?:{_DATE}))"
_STAMP = re.compile(rf"[\[(]?(?:(?P<dated>{_DATED})|{TIME})(?:[\])][\s:-]{{0,4}}|[\s\u2013\u2014-]{{1,4}}|$)", re.I)
# WhatsApp spells the date as the phone's language does, but always sets the stamp off in one of two ways.
_ANY_DATE = rf"[^:\[\]]{{0,20}}?\d{{2}}[^:\[\]]{{1,20}}?{TIME}[^:\[\]\d-]{{0,12}}?"
_FOREIGN_STAMP = re.compile(rf"(?P<dated>\[{_ANY_DATE}\]|{_ANY_DATE}\s-)\s", re.I)
# Slack, Discord, Teams and Telegram put the name and the time on a line of their own.
_HEADER = re.compile(
    rf"(?P<name>[^:]{{1,60}}?)(?P<gap>[ ]?[\u2014\u2013][ ]?|[ ]-[ ]|,?[ ]?[\[(]|,?\s{{1,8}})"
    rf"(?:{_DATED}|{TIME})[\])]?",
    re.I,
)
_NAMED = re.compile(
    rf"""(?:From[ ]+(?P<sender>[^:]{{1,60}}?)[ ]+to[ ][^:]{{1,60}}
    |(?P<bold>\*\*)?(?P<name>[^:\uff1a\t]{{1,100}}?))\*{{0,2}}
    (?:[ ]?[\[(](?:{_DATED}|{TIME})[\])]|[ ]?(?P<aside>[\[(][^\])]{{1,60}}[\])]))?\*{{0,2}}
    (?:[ ]?(?!(?<=\d):\d|://|(?<=[ ]):(?:-?[()dp/](?!\w)|\w+:))[:\uff1a]\**|\t)  # Not a time, a URL or a smiley.
    (?P<text>.*)""",
    re.S | re.X | re.I,
)
_BRACKETED = re.compile(r"(?:<(?P<nick>[^<>/]{1,60})>|\[(?P<name>[A-Z][^\]]{0,60})\]):?[ ](?P<text>.+)", re.S)
_DASHED = re.compile(r"(?P<name>[^\W\d][\w.]{0,30}(?: \w{1,30})?)(?: [-\u2013\u2014=] |\u2014| ?[>;] )\S")

# A name has none of these, unless it is that one word: `Me`, `You`.
_OF_SENTENCES = frozenset(
    """i i'm i've i'll me you you're we we're we'll he she they them it it's this that that's these those
    there there's here here's is are was were am be been have has had does did don't can could would should said says
    need needs want think remember please let's what what's where why how when who which if so but because just not
    """.split()  # noqa: SIM905
)
# What people put before a colon to announce what they are about to say.
_ANNOUNCING = re.compile(
    rf"""(?:.*\s)?(?:things?|points?|notes?|rules?|plans?|steps?|ideas?|list|news|reminder|updates?|problem|reason
    |example|option|tip|fact|agenda|address|advice|guess|opinion|suggestion|ingredients|total|price|deadline
    |(?<=\s)question|(?<=\s)answer)(?:\s(?:\#?\d+|one|two|three))?
    |(?:first|second|third|last)(?:ly)?|first\sof\sall|finally|also|anyway|plus|then|next|so|but|and|again|actually
    |honestly|seriously|ok|okay|well|by\sthe\sway|in\sshort|bottom\sline|p\.?p?\.?s\.?|n\.?b\.?|btw|fyi|tl;?dr|re|edit
    |e\.g\.|i\.e\.|to-?do|correction|warning|important|remember|link|url
    |today|tomorrow|tonight|(?:(?:this|next|last)\s)?(?:{_WEEKDAY}(?<=day)|morning|evening|week(?:end)?)""",
    re.I | re.X,
)
_FRONT_MATTER = ("date", "time", "place", "location", "subject", "topic", "summary", "participants", "attendees")
LONGEST_NAME = 4

Kind = Literal["name", "prose", "unsure"]


class Labelled(NamedTuple):
    name: str
    text: str
    kind: Kind


def without_stamp(line: str) -> tuple[str, Literal["dated", "timed"] | None]:
    line = without_list_mark(line.removeprefix(">>").strip())
    if not (stamp := _STAMP.match(line) or _FOREIGN_STAMP.match(line)):
        return line, None
    return line[stamp.end() :], "dated" if stamp["dated"] else "timed"


def labelled(line: str) -> Labelled | None:
    """A line of the form `label: text`, with what the label looks like when nothing else is known."""
    if found := _BRACKETED.fullmatch(line):
        name = found["nick"] or found["name"]
        return Labelled(name, found["text"], kind_of_label(name))
    if not (found := _NAMED.fullmatch(line)) or not (name := (found["sender"] or found["name"]).strip(" *~")):
        return None
    return Labelled(name, f"{found['aside'] or ''} {found['text']}", "name" if found["bold"] else kind_of_label(name))


def header(line: str) -> tuple[str, bool] | None:
    """The name in a line such as `Ann  9:05 AM`, and whether more than a space sets it off from the time."""
    found = _HEADER.fullmatch(line)
    if not found or _STAMP.fullmatch(line) or kind_of_label(name := found["name"].strip(" *")) != "name":
        return None
    set_off = found["gap"] not in (" ", ", ")
    return (name, set_off) if set_off or not any(word.islower() for word in name.split()[1:]) else None


def dashed_name(line: str) -> str | None:
    """In `Ben - not me`, which could as well be said by Ben as to him."""
    found = _DASHED.match(line)
    return found["name"] if found and kind_of_label(found["name"]) == "name" else None


def kind_of_label(label: str) -> Kind:
    words = [word for word in label.split() if any(map(str.isalpha, word))]
    if _ANNOUNCING.fullmatch(label) or is_front_matter(label):
        return "prose"
    if len(words) > 1 and reads_as_speech(label):
        return "unsure" if re.fullmatch(r"th(?:is|at) \w+", label, re.I) else "prose"
    is_long = len(words) > LONGEST_NAME and sum(word.islower() for word in words) > len(words) / 2
    return "unsure" if is_long or re.search(r"(?:[!?]|\b[a-z]{3,}\.) \w", label) else "name"


def is_front_matter(label: str) -> bool:
    return label.casefold() in _FRONT_MATTER


def reads_as_speech(text: str) -> bool:
    """As opposed to a name or a title, which may have the same words with capitals: `Doctor Who`, `Why We Met`."""
    words = re.findall(r"[^\W\d_][\w']*", text.replace("\u2019", "'"))
    words = [word for word in words if len(word) == 1 or not word.isupper()]  # `IT support`
    return any(word.islower() for word in words) and not _OF_SENTENCES.isdisjoint(map(str.casefold, words))
