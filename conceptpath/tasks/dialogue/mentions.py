"""Where a text names a speaker: `Priya`, `priya` and `Ms Shah` are all the speaker `Priya Shah`."""

import re
from collections import Counter
from collections.abc import Mapping

TITLE = r"(?:mrs?|ms|mx|miss|dr|prof)\b\.?"
# In lower case these are more often words than names, even where they are a speaker's whole name.
ALSO_WORDS = frozenset(
    """will may mark bill rose grace hope faith joy pat sue rob jack frank art dawn june april august summer amber ruby
    lily daisy holly ivy iris chase hunter grant drew miles max ray guy nick don chuck penny sandy rich victor me you
    """.split()  # noqa: SIM905
)
_PRONOUNS = ("i", "me", "you")
_ASKING = re.compile(r" (?:I|you|we|he|she|it|they|the|there)\b")
_POSSESSIVE = re.compile(r"['\u2019]s\b")
# A speaker known by a letter, at the start: `B has cats`, `A likes tea`, but not `A dog barks` or `I am`.
_LETTER = re.compile(r"[B-HJ-Z]\b(?![.-])|A(?=['\u2019]s| (?:and|will|can|had|did|would|\w+(?<!s)s|\w+ed|\w+n't)\b)")


class Mentions:
    def __init__(self, spellings: Mapping[str, str]) -> None:
        """`spellings` has each speaker's name as it was typed, by the speaker's key."""
        self._keys = set(spellings)
        named = {key: name for key, name in spellings.items() if len(key) > 1 and not key.isdecimal()}
        wholes = [(_bare(name).casefold(), key) for key, name in named.items()]
        parts = [(part.casefold(), key) for key, name in named.items() for part in _parts(name)]
        self._wholes = _unshared(wholes) | {name.casefold(): key for key, name in named.items()}
        self._forms = _unshared([*wholes, *parts]) | self._wholes
        forms = sorted(self._forms.keys() - set(_PRONOUNS), key=len, reverse=True)
        self._pattern = re.compile(
            rf"(?<![\w@])(?P<before>(?:the|an?) |{TITLE} )??@?(?P<form>{'|'.join(map(re.escape, forms)) or '(?!)'})"
            r"(?!\w|['\u2019]t\b)",
            re.I,
        )

    def renamed(self, text: str, names: Mapping[str, str], is_hypothesis: bool) -> str:
        """A hypothesis is about the speakers, so there `the nurse` is the speaker `Nurse`. In a turn it may be any."""

        def name(found: re.Match[str]) -> str:
            key = self._forms.get(found["form"].casefold())
            return names[key] if key and self._is_mention(found, is_hypothesis) else found[0]

        text = self._pattern.sub(name, text)
        if is_hypothesis and (letter := _LETTER.match(text)) and letter[0].casefold() in self._keys:
            return names[letter[0].casefold()] + text[1:]
        return text

    def _is_mention(self, found: re.Match[str], is_hypothesis: bool) -> bool:
        form, before = found["form"], (found["before"] or "").strip().casefold()
        earlier, later = found.string[max(found.start() - 40, 0) : found.start()], found.string[found.end() :][:40]
        is_whole, is_word = form.casefold() in self._wholes, form.casefold() in ALSO_WORDS
        if before in ("a", "an") or (is_word and (before == "the" or _ASKING.match(later))):
            return False
        # `Priya Patel` and `Raj Shah` are other people.
        if not is_whole and (re.match(r" [A-Z][a-z]", later) or re.search(r"\b[A-Z][a-z]+ $", _unopened(earlier))):
            return False
        if not form.islower() or found[0].startswith("@"):
            return True
        if is_hypothesis and (not earlier or _POSSESSIVE.match(later) or (is_whole and not is_word)):
            return True
        return not is_word and not _in_dictionary(form)


def _unopened(earlier: str) -> str:
    """Without a sentence's first word, if that has its capital only for being first: `Ask Priya`."""
    first = re.search(r"(?:^|[.!?] )(\w+) $", earlier)
    return "" if first and _in_dictionary(first[1].casefold()) else earlier


def _bare(name: str) -> str:
    """`Ben` of `Ben 🎸`, `porter` of `@porter`, `surgeon` of `The surgeon`."""
    return re.sub(r"^\W+|^the |\W+$", "", name, flags=re.I) or name


def _parts(name: str) -> set[str]:
    """What comes before a comma, and the first and last word."""
    head = _bare(name.partition(",")[0])
    words = [word for word in re.split(r"[\s_]+", re.sub(rf"^{TITLE}", "", head, flags=re.I)) if word]
    ends = [words[0], words[-1], " ".join(words)] if words else []
    # `Smith, Ann`
    given = [rest] if (rest := name.partition(",")[2].strip()).istitle() and rest.isalpha() else []
    return {part for part in (head, *ends, *given) if sum(map(str.isalpha, part)) > 1}


def _unshared(forms: list[tuple[str, str]]) -> dict[str, str]:
    """Of two speakers called Priya, `Priya` is neither."""
    owners = Counter(form for form, _ in set(forms))
    return {form: key for form, key in forms if owners[form] == 1}


def _in_dictionary(word: str) -> bool:
    from lemminflect import getAllLemmas

    return bool(getAllLemmas(word))
