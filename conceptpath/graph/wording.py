"""An assertion as an English clause: `carrots are found in a refrigerator`."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import NamedTuple

from conceptpath.graph import grammar, lexicon, relations, terms
from conceptpath.graph.grammar import Kind, Lean, Nominal, Words

_IRREGULAR = {"is": "are", "was": "were", "has": "have", "does": "do"}


class Frame(NamedTuple):
    """How a relation is said. The phrase suits a singular subject."""

    subject: Callable[[Words], Nominal]
    phrase: str
    complement: Callable[[Words], str]


def clause(head: str, relation: str, tail: str, wordings: Mapping[str, str] | None = None) -> str:
    """One assertion in lower case, with no full stop. `wordings` gives relations a phrase: `is a treatment for`."""
    frame = _frame(relation, wordings.get(relation) if wordings else None)
    subject = _subject(head, frame.subject)
    phrase = _for_plural(frame.phrase) if subject.plural else frame.phrase
    return f"{subject.text} {phrase} {_complement(tail, frame.complement)}".strip()


@lru_cache(lexicon.REMEMBERED)
def _subject(concept: str, form: Callable[[Words], Nominal]) -> Nominal:
    words = terms.literal(concept).split()
    return form(words) if words else Nominal("")


@lru_cache(lexicon.REMEMBERED)
def _complement(concept: str, form: Callable[[Words], str]) -> str:
    words = terms.literal(concept).split()
    return form(words) if words else ""


_thing = partial(grammar.nominal, lean=Lean.THING)
_either = partial(grammar.nominal, lean=Lean.EITHER)
_action = partial(grammar.nominal, lean=Lean.ACTION)


def _name(words: Words) -> Nominal:
    return Nominal(" ".join(words))


def _mention(words: Words) -> Nominal:
    return Nominal(f"'{' '.join(words)}'")


def _topic(words: Words) -> Nominal:
    """For relations that join any parts of speech, where an adjective is best left alone."""
    if len(words) == 1 and words[0] in lexicon.listed("adjectives"):
        return _name(words)
    return _name(words) if grammar.kind(words, Lean.EITHER) is Kind.PREDICATE else _either(words)


def _text(form: Callable[[Words], Nominal]) -> Callable[[Words], str]:
    return lambda words: form(words).text


def _verb(words: Words, lean: Lean) -> str | None:
    """The concept as a bare infinitive, unless it is a noun."""
    match grammar.kind(words, lean):
        case Kind.VERB | Kind.GERUND:
            return grammar.infinitive(words)
        case Kind.PREDICATE:
            return f"be {grammar.predicate(words)}"
    return None


def _ability(words: Words) -> str:
    return _verb(words, Lean.ACTION) or grammar.infinitive(words)


def _wish(words: Words, lean: Lean = Lean.EITHER) -> str:
    verb = _verb(words, lean)
    return f"to {verb}" if verb else _thing(words).text


def _urge(words: Words) -> str:
    return _wish(words, Lean.ACTION)


def _quality(words: Words) -> str:
    return _thing(words).text if grammar.kind(words, Lean.QUALITY) is Kind.NOUN else grammar.predicate(words)


def _treatment(words: Words) -> str:
    verb = lexicon.look_up(words[0]).verb
    return grammar.passive(words) if verb == words[0] and verb not in lexicon.listed("adjectives") else _done(words)


def _done(words: Words) -> str:
    """A participle and what follows it. `found` and `ground` are verbs of their own too, and must stay as they are."""
    return grammar.predicate(words)


def _class(words: Words) -> str:
    if len(words) > 2 and words[1] == "of" and words[0] in ("kind", "type", "form", "sort", "part", "one"):
        return _thing(words).text
    if (text := _thing(words).text).startswith("the ") and len(words) > 2:
        return text
    return f"a kind of {_category(words)}"


def _category(words: Words) -> str:
    return grammar.category(words) if grammar.kind(words, Lean.THING) is not Kind.VERB else grammar.gerund(words)


def _material(words: Words) -> str:
    return " ".join(words)


def _frames() -> dict[str, Frame]:
    thing, either, action, name, topic = map(_text, (_thing, _either, _action, _name, _topic))
    mention = _text(_mention)
    plain = {
        (_thing, thing): "CreatedBy HasA LocatedNear PartOf SymbolOf",
        (_thing, either): "UsedFor NotUsedFor CreatedBy DefinedAs",
        (_thing, _ability): "CapableOf NotCapableOf",
        (_thing, _wish): "Desires NotDesires",
        (_thing, _treatment): "ReceivesAction",
        (_thing, _material): "MadeOf",
        (_topic, _quality): "HasProperty NotHasProperty",
        (_either, either): "Causes ObstructedBy",
        (_action, either): "HasPrerequisite MotivatedByGoal HasSubevent",
        (_action, action): "Entails HasFirstSubevent HasLastSubevent",
        (_action, _ability): "MannerOf",
        (_topic, topic): "RelatedTo SimilarTo DistinctFrom",
        (_name, name): "Antonym ExternalURL",
        (_name, thing): "InstanceOf",
        (_mention, name): "HasContext",
        (_mention, mention): "Synonym FormOf DerivedFrom EtymologicallyDerivedFrom EtymologicallyRelatedTo",
    }
    return {
        relation: Frame(subject, relations.PHRASES[relation], complement)
        for (subject, complement), names in plain.items()
        for relation in names.split()
    } | {
        "AtLocation": Frame(_thing, "is found", grammar.place),
        "CausesDesire": Frame(_either, "makes you want", _urge),
        "IsA": Frame(_thing, "is", _class),
        "dbpedia/capital": Frame(_name, "has as its capital", name),
        "dbpedia/field": Frame(_name, "is in the field of", name),
        "dbpedia/genre": Frame(_name, "belongs to the genre of", name),
        "dbpedia/genus": Frame(_thing, "belongs to the genus", name),
        "dbpedia/influencedBy": Frame(_name, "is influenced by", name),
        "dbpedia/knownFor": Frame(_name, "is known for", thing),
        "dbpedia/language": Frame(_name, "has as its language", name),
        "dbpedia/leader": Frame(_name, "is led by", name),
        "dbpedia/occupation": Frame(_name, "has the occupation of", name),
        "dbpedia/product": Frame(_name, "makes the product", name),
    }


_FRAMES = _frames()
_OBJECT = _text(_topic)


@lru_cache(4 * relations.MAX_RELATIONS)
def _frame(relation: str, wording: str | None) -> Frame:
    phrase = " ".join((wording or "").lower().split())
    if not phrase and relation in _FRAMES:
        return _FRAMES[relation]
    phrase = phrase or _spelt(relation)
    if re.search(r"\b(kind|type|sort) of$", phrase):
        return Frame(_topic, phrase, _category)
    if re.search(r"\b(can|cannot|(used|able|wants?|needs?|helps?|likes?|way) to)$", phrase):
        return Frame(_topic, phrase, _ability)
    return Frame(_topic, phrase, _OBJECT)


def _spelt(relation: str) -> str:
    """A relation's name as a verb phrase: `SoldBy` is `is sold by`, and `NotTreats` is `does not treat`."""
    words = relations.phrase(relation).split()
    negation = ["not"] if relations.is_negative(relation) else []
    words = words[len(negation) :]
    if not words:
        return relation.lower()
    finite = _for_plural(" ".join(words)) != " ".join(words)
    if words[0] == "is" or (not finite and words[-1] in lexicon.listed("prepositions") and words[0] != "can"):
        return " ".join(["is", *negation, *words[words[0] == "is" :]])
    if negation and finite:
        return f"does not {_for_plural(' '.join(words))}"
    return " ".join([*negation, *words])


@lru_cache(4 * relations.MAX_RELATIONS)
def _for_plural(phrase: str) -> str:
    """The phrase with its first verb made to agree with a plural subject."""
    words = phrase.split()
    at = next((at for at, word in enumerate(words) if not grammar.is_adverb(word)), 0)
    verb, negation, _ = words[at].partition("n't")
    if verb in _IRREGULAR:
        words[at] = _IRREGULAR[verb] + negation
    elif verb.endswith("s") and not verb.endswith(("ss", "us", "is")) and verb != "as":
        words[at] = lexicon.look_up(verb).verb or verb[:-1]
    return " ".join(words)
