"""A concept as an English phrase: what kind it is, and its forms with the articles that ConceptNet strips."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple

from conceptpath.graph import lexicon
from conceptpath.graph.lexicon import listed, look_up

Words = Sequence[str]

_MODALS = {"may": "possibly", "might": "possibly", "could": "possibly", "can": "being able to", "must": "having to"}
_ABSTRACT = re.compile(
    r".{3,}(ness|ity|ism|ment|ance|ence|ing|ology|graphy|nomy|ics|osis|itis|ware|wear|ation"
    r"|profen|cillin|mycin|azole|amine|statin|oxide|oride)"
)
_LATIN = ("a", "ae", "i", "is", "um", "us")
_COUNTED = re.compile(r".{3,}(er|or|ist|ette|bag|bar|bed|bot|box|cam|cap|cup|man|mat|pad|pen|pot|top)")
_VOWEL_SOUND = re.compile(
    r"(?!uni[^mn]|u[bkrst][aeiou]|eu|ewe|one(sie)?\b|once|u\b|u(fo|sb|v)\b)[aeiou]|hour|hon[eo][rsu]|heir"
    r"|[fhlmnrsx][^aeiouy\W]*\b|(hdmi|led|mri|suv)\b|xbox"  # Read letter by letter.
)
_SUPERLATIVES = frozenset({"best", "worst", "first", "last", "same", "next", "only", "right", "wrong", "main"})
_LANDMARKS = frozenset({"ocean", "sea", "river", "canal", "peninsula", "desert", "empire"})
_PARTICLES = frozenset({"away", "down", "off", "onto", "out", "up"})
_CLASSIFIERS = frozenset({"kind", "type", "sort", "form", "piece", "slice", "genre", "species", "unit", "style"})


class Kind(Enum):
    NOUN = auto()
    VERB = auto()
    GERUND = auto()
    PREDICATE = auto()  # Whatever follows "be": `happy`, `made of wood`, `out of breath`.


class Lean(Enum):
    """What a relation expects of a concept, which settles words such as `fish` and `water plant`."""

    THING = auto()
    TOPIC = auto()  # Anything, but more often a thing.
    OUTCOME = auto()  # What is caused, needed or wanted: `dry skin` is a thing, and `wash hair` an action.
    EITHER = auto()  # Anything, but more often an action.
    ACTION = auto()  # An action or an event: `iron shirt`, but also `fire drill`.
    VERB = auto()
    QUALITY = auto()


class Nominal(NamedTuple):
    text: str
    plural: bool = False


def kind(words: Words, lean: Lean) -> Kind:
    first, alone = words[0], len(words) == 1
    word = look_up(first)
    if _is_compound(words):
        return Kind.NOUN
    if not alone and is_adverb(first) and lean is not Lean.THING and first != "home":
        rest = kind(words[1:], lean)
        # `hard drive` and `back support` only look like `never lie`.
        modifies = (word.noun or word.adj) and lean is not Lean.VERB and len(words) == 2 and _can_name(words[1])
        if rest is not Kind.NOUN and not modifies and not (word.noun and rest is Kind.GERUND):
            return rest
    if not alone and first in listed("prepositions") and lean is not Lean.THING and first != "like":
        return Kind.PREDICATE
    if _is_gerund(words, lean):
        return Kind.GERUND
    if _is_verb(words, lean):
        return Kind.VERB
    return Kind.PREDICATE if _is_predicate(words, lean) else Kind.NOUN


def nominal(words: Words, lean: Lean) -> Nominal:
    """The concept as a subject or an object: `an umbrella`, `reading a book`, `being happy`."""
    if len(words) > 1 and words[0] == "will" and lean is not Lean.THING and kind(words[1:], Lean.EITHER) is Kind.VERB:
        return Nominal(gerund(words[1:]))
    if len(words) > 1 and words[0] in _MODALS and lean is not Lean.THING and kind(words[1:], Lean.EITHER) is Kind.VERB:
        modal = _MODALS[words[0]]
        return Nominal(f"{modal} {infinitive(words[1:]) if modal.endswith(' to') else gerund(words[1:])}")
    match kind(words, lean):
        # A judge that reads `train requires ticket` thinks of the noun, so `training` would show another claim.
        case Kind.VERB if lean is not Lean.VERB and " ".join(words) in listed("homographs"):
            return Nominal(words[0])
        case Kind.VERB | Kind.GERUND:
            return Nominal(gerund(words))
        case Kind.PREDICATE if lean is not Lean.THING:
            return Nominal(f"being {predicate(words)}")
    end = _phrase_end(words, 1)
    joined = end < len(words) - 1 and words[end] == "and" and not _is_compound(words)
    bare = " ".join(words) in listed("mass")
    return Nominal(" ".join(words if bare else _objects(words)), joined or lexicon.is_plural(words[end - 1]))


def infinitive(words: Words) -> str:
    """A verb phrase or a gerund as it follows `can`."""
    if _is_compound(words):
        return " ".join(words)
    before, verb, after = _around_verb(words)
    return " ".join([*before, verb, *after])


def gerund(words: Words) -> str:
    before, verb, after = _around_verb(words)
    given = words[len(before)]
    for at in range(len(after) - 1):
        if after[at] in ("and", "or") and _is_verb(after[at + 1 :], Lean.EITHER if at == 0 else Lean.TOPIC):
            after[at + 1] = lexicon.present_participle(after[at + 1])
    return " ".join(
        [
            *before,
            given
            if given.endswith("ing") and (given != verb or not look_up(verb).verb)
            else lexicon.present_participle(verb),
            *after,
        ]
    )


def passive(words: Words) -> str:
    before, verb, after = _around_verb(words)
    return " ".join([*before, *([] if verb == "be" else [lexicon.past_participle(verb)]), *after])


def predicate(words: Words) -> str:
    end = _phrase_end(words, 0)
    return " ".join([*words[:end], *_objects(words[end:], words[end - 1] if end else "")])


def material(words: Words) -> str:
    """The concept as it follows `made of`: `wool`, `twigs`."""
    *before, noun = words
    many = noun in listed("pieces") and _phrase_end(words, 0) == len(words) and words[0] not in listed("determiners")
    return " ".join([*before, lexicon.plural(noun) if many else noun])


def category(words: Words) -> str:
    """The concept as it follows `a kind of`: singular, and with no article of its own."""
    end = _phrase_end(words, 1)
    noun = words[end - 1]
    if lexicon.is_plural(noun) and noun not in listed("plural") and words[0] not in listed("determiners"):
        noun = look_up(noun).noun or noun
    return " ".join([*words[: end - 1], noun, *_objects(words[end:], noun)])


def place(words: Words) -> str:
    """The concept with the preposition that puts something there: `on a lake`, `at school`."""
    text = " ".join(words)
    if text in listed("adverbs") and text != "home" and text not in listed("count"):
        return text
    if _phrase_end(words, 0) == 0:
        return " ".join(_objects(words))
    end = _phrase_end(words, 1)
    # A `piggy bank` is not a `bank`, so the compound is looked up before its noun.
    names = [_numbers(words[end - 1])]
    names.insert(0, {" ".join([*words[end - 2 : end - 1], noun]) for noun in names[0]})
    choices = (choice for name in names for choice in ("in", "on", "at", "during") if name & listed(choice))
    return " ".join(_objects([next(choices, "in"), *words]))


def is_adverb(word: str) -> bool:
    return word in listed("adverbs") or (word.endswith("ly") and bool(look_up(word).adv) and not look_up(word).noun)


def _is_adjective(word: str) -> bool:
    """Whether the word describes, rather than names, when nothing else decides."""
    if word in listed("nouns") or word in listed("count"):
        return False
    known = look_up(word)
    return word in listed("adjectives") or (not known.noun and (bool(known.adj) or _is_participle(word)))


def _is_participle(word: str) -> bool:
    verb = look_up(word).verb
    return verb not in ("", word) and (word.endswith("ed") or lexicon.past_participle(verb) == word)


def _can_name(word: str) -> bool:
    return bool(look_up(word).noun) or word in listed("nouns") or word in listed("count") or _is_mass(word)


def _is_compound(words: Words) -> bool:
    if len(words) < 2 or words[0] not in _compound_starts():
        return False
    names = {" ".join(words), *(f"{words[0]} {noun}" for noun in _numbers(words[1]))}
    return bool(names & listed("compounds"))


@cache
def _compound_starts() -> frozenset[str]:
    return frozenset(compound.split()[0] for compound in listed("compounds"))


def _numbers(noun: str) -> set[str]:
    """The noun as given and in the singular."""
    return {noun, look_up(noun).noun or noun.removesuffix("s")}


def _is_gerund(words: Words, lean: Lean) -> bool:
    first = words[0]
    verb = look_up(first).verb
    if not first.endswith("ing") or verb in ("", first) or _is_compound(words):
        return False
    if len(words) == 1:
        acted = lean is Lean.VERB or (lean is Lean.ACTION and first not in listed("at"))  # A wedding is an event.
        return acted or not (first in listed("count") or _is_mass(first))
    if words[1] in listed("prepositions") or words[1] in listed("determiners"):
        return words[1] != "of"
    if lean is Lean.VERB or (lean is not Lean.THING and (_has_usual_object(verb, words) or is_adverb(words[1]))):
        return True
    if first in listed("attributive"):
        return False
    if lean is Lean.ACTION or verb in listed("light"):
        return True
    if lean is Lean.THING:  # Here `filing cabinet` and `folding table` far outnumber `riding horse`.
        return False
    handled = verb in listed("handling") and lean is not Lean.TOPIC
    return handled or _phrase_end(words, 1) < len(words) or not _numbers(words[1]) & listed("gear")


def _is_verb(words: Words, lean: Lean) -> bool:
    first = words[0]
    word = look_up(first)
    if (word.verb != first and first != "be") or (first in listed("adjectives") and first not in listed("verbs")):
        return False
    only_verb = not (word.adj or _can_name(first) or first in listed("names"))
    if lean in (Lean.THING, Lean.QUALITY):
        if len(words) == 1:
            return only_verb
        return only_verb and (first in listed("verbs") or words[1] in listed("determiners"))
    if len(words) == 1:
        return only_verb or _is_lone_verb(first, lean)
    if words[1] == "of" or (first == "place" and words[1] in ("to", "for", "where")):
        return only_verb
    if only_verb or lean is Lean.VERB or words[1] in listed("determiners"):
        return True
    if words[1] in listed("prepositions") or words[1] in listed("conjunctions") or is_adverb(words[1]):
        particle = (words[1] in _PARTICLES and first not in listed("mass")) or words[-1] in listed("prepositions")
        return particle or (first in listed("verbs") and first != "need") or lean is Lean.ACTION
    return _takes_object(words, lean)


def _is_lone_verb(word: str, lean: Lean) -> bool:
    """For a word that is a noun or an adjective too."""
    if lean is Lean.VERB or (lean is Lean.ACTION and word in listed("pursuits")):
        return True
    if word not in listed("verbs") or (lean is Lean.OUTCOME and word in listed("mishaps")):
        return False
    return lean is Lean.ACTION or not (_is_mass(word) or word in listed("adjectives") or word in listed("things"))


def _takes_object(words: Words, lean: Lean) -> bool:
    """Whether `cut paper` or `paper clip`. In doubt it is a noun, which at worst reads clumsily."""
    first, second = words[:2]
    if first in listed("adjectives") and lean in (Lean.TOPIC, Lean.OUTCOME):
        return False
    if _has_usual_object(first, words):
        return True
    if first not in listed("verbs") or first in listed("noun_first"):
        return words[-1] in listed("prepositions")
    if first in listed("light") or _phrase_end(words, 1) < len(words):
        return True
    modifies, gear = first in listed("modifiers"), second in listed("gear")
    if lean is Lean.TOPIC:
        return not (modifies or gear or first in listed("things"))
    if modifies and _numbers(second) & listed("affairs"):
        return False
    return not gear or first in listed("handling") or (lean is Lean.ACTION and not modifies)


def _has_usual_object(verb: str, words: Words) -> bool:
    return bool(_numbers(words[_phrase_end(words, 1) - 1]) & lexicon.objects(verb))


def _is_mass(noun: str) -> bool:
    return noun in listed("mass") or noun in listed("mass_alone")


def _is_predicate(words: Words, lean: Lean) -> bool:
    end = _phrase_end(words, 1)
    last = words[end - 1]
    if lean is Lean.QUALITY:
        return bool(look_up(last).adj or look_up(words[0]).adj) or _is_participle(words[0]) or not look_up(last).noun
    if _is_participle(words[0]) and words[0] not in listed("nouns") and end > 1 and all(map(is_adverb, words[1:end])):
        return True
    return end == 1 and _is_adjective(last) and not _is_mass(last)


def _around_verb(words: Words) -> tuple[Words, str, list[str]]:
    """The adverbs before the verb, its base form, and what follows it."""
    start = next((at for at, word in enumerate(words) if not is_adverb(word) or word in listed("verbs")), 0)
    if not look_up(words[start]).verb:
        start = 0
    verb = look_up(words[start]).verb or words[start]
    after = _objects(words[start + 1 :], verb)
    # ConceptNet drops the `something` of `learn something new`.
    return words[:start], verb, ["something", "new"] if after == ["new"] and verb not in listed("linking") else after


def _phrase_end(words: Words, start: int) -> int:
    prepositions, conjunctions = listed("prepositions"), listed("conjunctions")
    for at in range(start, len(words)):
        if (words[at] in prepositions or words[at] in conjunctions) and not _is_compound(words[at:]):
            return at
    return len(words)


def _objects(words: Words, previous: str = "") -> list[str]:
    """Noun phrases and the words that link them, with an article wherever one is missing."""
    result: list[str] = []
    start, earlier = 0, ""
    while start < len(words):
        end = _phrase_end(words, start)
        if end == start:
            result.append(words[start])
            earlier, previous, start = previous, words[start], start + 1
            continue
        phrase = words[start:end]
        if _starts_verb(phrase, previous, earlier):
            result += [phrase[0], *_with_article(phrase[1:], look_up(phrase[0]).verb, "")]
        elif previous in listed("conjunctions") or (previous == "of" and earlier in _CLASSIFIERS):
            result += phrase
        else:
            result += _with_article(phrase, previous, words[end] if end < len(words) else "")
        earlier, previous, start = previous, phrase[-1], end
    return result


def _starts_verb(phrase: Words, previous: str, earlier: str) -> bool:
    first = phrase[0]
    if previous == "to" and look_up(first).verb == first:
        if earlier in listed("before_infinitive") or not look_up(first).noun:
            return True
        return first in listed("verbs") and first not in listed("things")
    if previous in ("and", "or"):
        return len(phrase) > 1 and look_up(first).verb in listed("verbs")
    return bool(previous) and _is_gerund(phrase, Lean.THING if previous in ("in", "on", "at") else Lean.EITHER)


def _with_article(phrase: Words, previous: str, following: str) -> list[str]:
    end = len(phrase)
    # What trails the noun says how or with what result: `cook food quickly`, `keep door open`, `make baby laugh`.
    while end and previous and _trails(phrase[end - 1], previous) and not _is_compound(phrase[:end]):
        end -= 1
    if end and previous in listed("linking") and _is_participle(phrase[end - 1]):
        end -= 1
    if previous in listed("verbs"):
        end = next((at + 1 for at in range(end) if lexicon.is_plural(phrase[at])), end)
    if end > 1 and previous in ("make", "let", "help") and look_up(phrase[end - 1]).verb == phrase[end - 1]:
        end -= phrase[end - 1] in listed("verbs")
    article = _article(phrase[:end], previous, following) if end else ""
    return [article, *phrase] if article else list(phrase)


def _trails(word: str, previous: str) -> bool:
    noun = word in listed("count") and previous in listed("prepositions")  # `in well`, but `sleep well`.
    return (is_adverb(word) and not noun) or _is_adjective(word)


def _article(phrase: Words, previous: str, following: str) -> str:
    first, noun, text = phrase[0], phrase[-1], " ".join(phrase)
    if text in listed("unique") and f"{previous} {text}" not in listed("fixed"):
        return "the"
    if f"{previous} {text}" in listed("definite") or (previous == "play" and text in listed("instruments")):
        return "the"
    if text in listed("names") or f"{previous} {text}" in listed("fixed"):
        return ""
    if noun[0].isdigit() or (first[0].isdigit() and first != "3d"):
        return ""
    if first == "own" and noun != "goal":
        return "your"
    if not listed("determiners").isdisjoint(phrase) or any(
        lexicon.is_name(word[:-2]) for word in phrase if word.endswith("'s")
    ):
        return ""
    if first.endswith("'s") and len(phrase) > 1:
        return _article([first[:-2] or first], "", "")
    superlative = first in _SUPERLATIVES or (first.endswith("est") and look_up(first).adj not in ("", first))
    if superlative and len(phrase) > 1 and phrase[1] not in ("aid", "friend"):
        return "the"
    if following == "to" and text in ("ability", "desire", "need", "urge"):
        return "the"
    if following == "of" and noun in listed("parts"):
        return "the"
    if noun in _LANDMARKS and (lexicon.is_name(first) or first in listed("unique")):
        return "the"
    if previous in listed("linking") and len(phrase) == 1 and first in listed("adjectives"):
        return ""
    counted = text in listed("count") or f"{previous} {text}" in listed("indefinite")
    if not counted and (_is_mass(text) or " ".join(phrase[-2:]) in listed("mass") or not _is_countable(noun)):
        return ""
    return "an" if _VOWEL_SOUND.match(first) else "a"


@lru_cache(lexicon.REMEMBERED)
def _is_countable(noun: str) -> bool:
    if noun in listed("count") or noun in listed("mass_alone"):
        return True
    if noun in listed("mass") or noun in listed("singular") or lexicon.is_plural(noun) or lexicon.is_name(noun):
        return False
    word = look_up(noun)
    if any(word):
        named = bool(word.noun) and len(noun) > 1 and not _is_adjective(noun)
        return named and not _ABSTRACT.fullmatch(noun) and lexicon.has_plural(noun)
    if _ABSTRACT.fullmatch(noun) or noun.endswith(_LATIN):
        return False
    if "-" in noun.strip("-"):
        ending = noun.rpartition("-")[2]
        return ending in listed("prepositions") or _is_countable(ending)
    # An unknown word goes by the noun that it ends in, as `smartwatch` does, and is otherwise left bare.
    ending = next((noun[at:] for at in range(3, len(noun) - 3) if look_up(noun[at:]).noun), "")
    return _is_countable(ending) if ending else _COUNTED.fullmatch(noun) is not None
