"""The spellings of a term: literal, normal and lemma."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache
from urllib.parse import unquote

from conceptpath.base.errors import InvalidRequest
from conceptpath.base.validation import MAX_LENGTH as MAX_LENGTH

ARTICLES = frozenset({"a", "an", "the"})
# Where the lexicon's first answer misleads: `evening` is no form of `even`, nor `does` of `doe`.
EXCEPTIONS = {"does": "do"} | {
    word: word for word in ("ceiling", "evening", "herring", "lightning", "outing", "stocking", "wedding", "wicked")
}
UNLISTED_PLURAL = re.compile(r"[a-z]{3,}[^siu'\W]s")
# After these, `a` is a letter and no article.
LETTERED = frozenset({"vitamin", "hepatitis", "influenza", "class", "grade", "group", "series"})
# An article before one of these makes a name: `the who` is not `who`.
PRONOUNS = frozenset({"he", "her", "him", "i", "it", "me", "she", "them", "they", "us", "we", "what", "who", "you"})
# Only what punctuates a sentence. Other signs are part of a term: `c#`, `.net`, `$5`, `-1`.
PUNCTUATION = re.compile(
    r"""[,;:!?"()\[\]&/\u201c\u201d\u2013\u2014\u00ab\u00bb]|(?<=\w)-(?=\w)|\s-\s|\.+(?!\w)|\.{2,}"""
    r"|(?<!\w)['\u2018]|'(?!\w)"
)
INVISIBLE = re.compile(r"[\u00ad\u200b-\u200f\u2060\ufeff]")
CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
ADDRESS = re.compile(r"\s*(?:https?://)?(?:api\.|www\.)?conceptnet\.io(/[^?#]*)", re.IGNORECASE)
URI = re.compile(r"\s*/c/([^/]+)/")


def checked_term(text: str, role: str) -> str:
    """The literal name of a user's text. `role` says in an error which text it was."""
    if len(text) > MAX_LENGTH:
        raise InvalidRequest(f"The {role} is longer than {MAX_LENGTH} characters.")
    term = unaddressed(text)
    if control := CONTROL.search(term):
        raise InvalidRequest(f"The {role} holds U+{ord(control[0]):04X}, which is not a printable character.")
    if not (uri := URI.match(term)) and term != text:
        raise InvalidRequest(f"The {role} is not the address of a concept, such as conceptnet.io/c/en/dog.")
    if uri and uri[1] != "en":
        raise InvalidRequest(f"The {role} is not English: its URI starts with /c/{uri[1]}/. Give an English term.")
    if not (name := literal(INVISIBLE.sub("", term))):
        raise InvalidRequest(f"The {role} is empty.")
    return name


def unaddressed(text: str) -> str:
    """The URI in an address at conceptnet.io. Any other text is left as it is."""
    return unquote(address[1]) if "/" in text and (address := ADDRESS.match(text)) else text


def literal(text: str) -> str:
    """The text as a concept's name: case folded, single spaces, and the term alone out of a URI."""
    text = text.strip()
    if text.startswith("/c/en/"):
        text = text.split("/")[3]
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("\u2019", "'")
    return " ".join(text.casefold().replace("_", " ").split())


def normal(name: str) -> str:
    """ConceptNet's normal form of a literal name: no punctuation, no articles, no leading `to`."""
    words = name.split()
    if not "".join(words).isalnum():
        words = PUNCTUATION.sub(" ", INVISIBLE.sub("", name)).split()
    kept = words
    if not ARTICLES.isdisjoint(words):
        kept = [word for place, word in enumerate(words) if word not in ARTICLES or not _is_article(words, place)]
    return " ".join((kept[1:] if kept[:1] == ["to"] else kept) or words)


def _is_article(words: list[str], place: int) -> bool:
    after = words[place + 1 :]
    if not after or (len(after) == 1 and after[0] in PRONOUNS):
        return False
    # `vitamin a deficiency`, `a b c`
    return words[place] != "a" or not (len(after[0]) == 1 or (place and words[place - 1] in LETTERED))


def lemma(name: str) -> str:
    """The key of the held-out split, which all inflections of a literal name share. So do some other words."""
    return " ".join(map(_word_lemma, name.replace("-", " ").split())) or name


@lru_cache(1 << 17)
def _word_lemma(word: str) -> str:
    if word in EXCEPTIONS:
        return EXCEPTIONS[word]
    listed = lexicon()(word)
    nouns, verbs = listed.get("NOUN", ()), listed.get("VERB", ())
    if word.endswith("s") and (singular := next((base for base in (*nouns, *verbs) if base != word), None)):
        # Once more, so that `paintings` meets `painting` at `paint`.
        return _word_lemma(singular) if singular.endswith("ing") else singular
    if word.endswith("ing") and verbs:
        return verbs[0]
    if not listed:
        return word[:-1] if UNLISTED_PLURAL.fullmatch(word) else word
    # `saw` and `ground` are words in their own right before they are forms of `see` and `grind`.
    return word if word in (*nouns, *verbs) else (*nouns, *verbs, word)[0]


@cache
def lexicon() -> Callable[[str], dict[str, tuple[str, ...]]]:
    # Loaded on first use: exact matches never need it.
    from lemminflect import Lemmatizer, getAllLemmas

    # Most of a graph's words are not listed, and the library takes twenty times as long to say so.
    listed, lemmas = {*Lemmatizer()._getLemmaDict(), *Lemmatizer()._getOverridesDict()}, cache(getAllLemmas)
    return lambda word: lemmas(word) if word.lower() in listed else {}
