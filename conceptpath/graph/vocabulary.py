"""The words of English, whatever the graph holds. Each list is loaded on first use: most requests need neither."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spellchecker import SpellChecker

# Frequencies are on the Zipf scale: 3 is once in a million words, and each step is ten times as often.
COMMON, FAMILIAR, KNOWN, ATTESTED = 3.5, 3.0, 2.3, 1.3
# The frequencies were counted up to 2021.
RECENT = frozenset({"chatgpt", "llm", "llms", "nft", "nfts", "ozempic", "rizz", "wordle"})


def is_listed(word: str) -> bool:
    """Whether a spelling checker accepts the word."""
    return word in RECENT or word in _dictionary()


def frequency(word: str) -> float:
    """How often people write this, be it a word, a name or a misspelling."""
    return _frequencies().get(word, 0.0)


@cache
def familiar_words() -> list[str]:
    return [word for word, zipf in _frequencies().items() if zipf >= FAMILIAR and is_listed(word)]


@cache
def _dictionary() -> "SpellChecker":
    from spellchecker import SpellChecker

    return SpellChecker()


@cache
def _frequencies() -> dict[str, float]:
    from wordfreq import get_frequency_list

    # The list at each place holds the words that are that many hundredths below Zipf 9.
    bands = [(9 - place / 100, words) for place, words in enumerate(get_frequency_list("en"))]
    return {word: zipf for zipf, words in bands for word in words}
