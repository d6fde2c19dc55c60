"""An assertion as an English clause: `carrots are found in a refrigerator`."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import NamedTuple

from conceptpath.base.memo import Memo
from conceptpath.graph import grammar, lexicon, relations, terms
from conceptpath.graph.grammar import Kind, Lean, Nominal, Words

Subject = Callable[[Words], Nominal]
Complement = Callable[[Words], str]

_MODALS = ("can", "cannot", "could", "may", "might", "must", "should", "will")
_IRREGULAR = {"is": "are", "was": "were", "has": "have", "does": "do"}


class Frame(NamedTuple):
    """How a relation is said. The phrase suits a singular subject."""

    subject: Subject
    phrase: str
    complement: Complement


def clause(head: str, relation: str, tail: str, wordings: Mapping[str, str] | None = None) -> str:
    """One assertion in lower case, with no full stop. `wordings` gives relations a phrase: `is a treatment for`."""
    frame = _frame(relation, wordings.get(relation) if wordings else None)
    subject = _SUBJECTS[head, frame.subject]
    phrase = _for_plural(frame.phrase) if subject.plural else frame.phrase
    return f"{subject.text} {phrase} {_COMPLEMENTS[tail, frame.complement]}".strip()


def _subject(wanted: tuple[str, Subject]) -> Nominal:
    words = terms.literal(wanted[0]).split()
    return wanted[1](words) if words else Nominal("")


def _complement(wanted: tuple[str, Complement]) -> str:
    words = terms.literal(wanted[0]).split()
    return wanted[1](words) if words else ""


_SUBJECTS, _COMPLEMENTS = Memo(_subject, lexicon.REMEMBERED), Memo(_complement, lexicon.REMEMBERED)

_thing: Subject = partial(grammar.nominal, lean=Lean.THING)
_topic: Subject = partial(grammar.nominal, lean=Lean.TOPIC)
_outcome: Subject = partial(grammar.nominal, lean=Lean.OUTCOME)
_either: Subject = partial(grammar.nominal, lean=Lean.EITHER)
_action: Subject = partial(grammar.nominal, lean=Lean.ACTION)
_verbal: Subject = partial(grammar.nominal, lean=Lean.VERB)


def _deed(words: Words) -> Nominal:
    """For relations between verbs, which the lexicon need not know. A compound noun stays a noun."""
    named = words[1:] or words[0] in lexicon.listed("count")
    noun = named and grammar.kind(words, Lean.ACTION if words[1:] else Lean.VERB) is Kind.NOUN
    return _thing(words) if noun and words[-1] not in lexicon.listed("prepositions") else Nominal(grammar.gerund(words))


def _name(words: Words) -> Nominal:
    return Nominal(" ".join(words))


def _mention(words: Words) -> Nominal:
    return Nominal(f"'{' '.join(words)}'")


def _term(words: Words) -> Nominal:
    """A thing or an action, but an adjective is left alone: a pill `has size small`."""
    return _name(words) if grammar.kind(words, Lean.TOPIC) is Kind.PREDICATE else _topic(words)


def _opposite(words: Words) -> Nominal:
    """A word is left as it is, but a verb with its object cannot be a subject."""
    return _outcome(words) if words[1:] and grammar.kind(words, Lean.OUTCOME) is Kind.VERB else _name(words)


def _text(form: Subject) -> Complement:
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
    # `can fun` and `can good friend` lack their verb, but an unknown word may well be one.
    first = lexicon.look_up(words[0])
    noun = not first.verb and (first.adj or (first.noun and len(words) == 1))
    return _verb(words, Lean.VERB) or (f"be {_quality(words)}" if noun else grammar.infinitive(words))


def _wish(words: Words, lean: Lean = Lean.OUTCOME) -> str:
    verb = _verb(words, lean)
    return f"to {verb}" if verb else _thing(words).text


def _urge(words: Words) -> str:
    return _wish(words, Lean.ACTION)


def _quality(words: Words) -> str:
    return _thing(words).text if grammar.kind(words, Lean.QUALITY) is Kind.NOUN else grammar.predicate(words)


def _treatment(words: Words) -> str:
    # `found` and `ground` are verbs of their own too, so only a word that is no participle is made into one.
    bare = lexicon.look_up(words[0]).verb == words[0] and words[0] not in lexicon.listed("participles")
    return grammar.passive(words) if bare else grammar.predicate(words)


def _class(words: Words) -> str:
    if len(words) > 2 and words[1] == "of" and words[0] in ("kind", "type", "form", "sort", "part", "one"):
        return _thing(words).text
    if (text := _thing(words).text).startswith("the ") and len(words) > 2:
        return text
    return f"a kind of {_category(words)}"


def _category(words: Words) -> str:
    return grammar.category(words) if grammar.kind(words, Lean.THING) is not Kind.VERB else grammar.gerund(words)


def _frames() -> dict[str, Frame]:
    thing, either, action, name, topic = map(_text, (_thing, _either, _action, _name, _topic))
    mention, outcome = _text(_mention), _text(_outcome)
    plain: dict[tuple[Subject, Complement], str] = {
        (_thing, thing): "HasA LocatedNear PartOf SymbolOf",
        (_thing, topic): "CreatedBy DefinedAs",
        (_topic, either): "UsedFor NotUsedFor",
        (_topic, outcome): "Causes ObstructedBy",
        (_thing, _ability): "CapableOf NotCapableOf",
        (_thing, _wish): "Desires NotDesires",
        (_thing, _treatment): "ReceivesAction",
        (_thing, grammar.material): "MadeOf",
        (_term, _quality): "HasProperty NotHasProperty",
        (_action, either): "HasSubevent",
        (_action, outcome): "HasPrerequisite MotivatedByGoal",
        (_action, action): "HasFirstSubevent HasLastSubevent",
        (_verbal, _text(_verbal)): "Entails",
        (_deed, grammar.infinitive): "MannerOf",
        (_topic, topic): "RelatedTo",
        (_term, _OBJECT): "SimilarTo DistinctFrom",
        (_opposite, _text(_opposite)): "Antonym",
        (_name, name): "ExternalURL",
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
        "CausesDesire": Frame(_topic, "makes you want", _urge),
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


_OBJECT = _text(_term)
_FRAMES = _frames()


@lru_cache(4 * relations.MAX_RELATIONS)
def _frame(relation: str, wording: str | None) -> Frame:
    phrase = " ".join((wording or "").lower().split())
    if not phrase and (frame := _FRAMES.get(relations.standard_name(relation) or relation)):
        return frame
    # The object brings its own article.
    phrase = re.sub(r" an?$", "", phrase) or _spelt(relation)
    if re.fullmatch(r"(has|does not have) the \w+( \w+)?", phrase) and not _ends_in_preposition(phrase.split()):
        return Frame(_term, phrase, _text(_name))
    if re.search(r"\b(kind|type|sort) of$", phrase):
        return Frame(_term, phrase, _category)
    if re.search(r"\b(can|cannot|(used|able|wants?|needs?|helps?|likes?|way) to)$", phrase):
        return Frame(_term, phrase, _ability)
    return Frame(_term, phrase, _OBJECT)


def _spelt(relation: str) -> str:
    """A relation's name as a verb phrase: `SoldBy` is `is sold by`, and `NotTreats` is `does not treat`."""
    words = relations.phrase(relation).split()
    if not (relations.is_negative(relation) and words[1:]):
        return _affirmed(words) if words else relation
    phrase = _affirmed(words[1:])
    verb, _, rest = phrase.partition(" ")
    if verb in ("is", "was", *_MODALS):
        return f"{verb} not {rest}".strip().replace("can not", "cannot")
    return f"does not {_for_plural(phrase)}"


def _affirmed(words: Words) -> str:
    first, text = words[0], " ".join(words)
    word = lexicon.look_up(first)
    if first == "has" and len(words) > 1 and not _ends_in_preposition(words):
        attribute = lexicon.look_up(words[1])
        return text if attribute.verb and not attribute.noun else f"has the {' '.join(words[1:])}"
    if first in _MODALS or _for_plural(text) != text:
        return text
    if word.verb == first and words[-1] != "of" and (first in lexicon.listed("verbs") or not word.noun):
        return " ".join([lexicon.third_person(first), *words[1:]])
    if _ends_in_preposition(words):
        role = words[-1] == "of" and word.noun and first not in ("part", "made")
        return f"is {_thing(words[:-1]).text} of" if role else f"is {text}"
    return f"has the {text}" if lexicon.look_up(words[-1]).noun else text


def _ends_in_preposition(words: Words) -> bool:
    return words[-1] in lexicon.listed("prepositions")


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
