"""The spellings of a term: literal, normal and lemma."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

MAX_LENGTH = 200
ARTICLES = frozenset({"a", "an", "the"})
# Where the lexicon's first answer misleads: `evening` is no form of `even`, nor `does` of `doe`.
EXCEPTIONS = {"does": "do"} | {
    word: word for word in ("ceiling", "evening", "herring", "lightning", "outing", "stocking", "wedding", "wicked")
}
UNLISTED_PLURAL = re.compile(r"[a-z]{3,}[^siu'\W]s")
WORD = re.compile(r"[^\W_][^\W_]*[\u0300-\u036f]*(?:['\u2019.]?[^\W_]+[\u0300-\u036f]*)*+")


def literal(text: str) -> str:
    """The text as a concept's name: case folded, single spaces, and the term alone out of a URI."""
    text = text.strip()
    if text.startswith("/c/en/"):
        text = text.split("/")[3]
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("\u2019", "'")
    return " ".join(text.casefold().replace("_", " ").split())


def normal(name: str) -> str:
    """ConceptNet's normal form of a literal name: words only, no articles, no leading `to`."""
    words = WORD.findall(name)
    kept = [word for word in words if word not in ARTICLES]
    return " ".join((kept[1:] if kept[:1] == ["to"] else kept) or words)


def lemma(name: str) -> str:
    """The key that all inflections of a literal name share."""
    return " ".join(map(_word_lemma, name.replace("-", " ").split())) or name


@lru_cache(1 << 17)
def _word_lemma(word: str) -> str:
    if word in EXCEPTIONS:
        return EXCEPTIONS[word]
    listed = _lexicon()(word)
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
def _lexicon() -> Callable[[str], dict[str, tuple[str, ...]]]:
    # Loaded on first use: exact matches never need it.
    from lemminflect import getAllLemmas

    return getAllLemmas  # type: ignore[no-any-return]
