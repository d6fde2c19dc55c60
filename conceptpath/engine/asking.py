"""What the words of a question say about the relation that would answer it."""

import re
from typing import Literal

Sought = Literal["thing", "explanation"]

# Each pattern is looked for in the text's words, in lower case and joined by spaces.
ASKS_FOR = {
    r"\bwhere\b(?!.* from$)": "AtLocation LocatedNear",
    r"\b(?:lives?|grows?|found|find|see) (?:in|at|on)\b": "_AtLocation",
    r"\b(?:used?|good) for\b|\bwhat (?:is|are) .* for$|\bdo with\b|\bpurpose\b": "UsedFor",
    r"\buse to\b|\bused to\b|\bwhich tool\b|^how (?:do|can|to)\b": "_UsedFor _CapableOf",
    r"\bmade (?:of|from)\b|\bfilled with\b|\bcomes? from\b|\bcontains?\b": "MadeOf HasA CreatedBy _PartOf",
    r"\bhappens?\b|\bresult\b|\blead to\b|\bcauses?\b|\b(?:bad|good) for\b": "Causes HasSubevent",
    r"\bwhy\b|\bwhat (?:makes|causes)\b|\breason\b": "MotivatedByGoal _Causes _CausesDesire UsedFor",
    r"\b(?:needs?|requires?|before)\b|^how (?:do|can|to)\b": "HasPrerequisite HasFirstSubevent HasSubevent",
    r"^(?:can|could|do|does|will)\b|\bwhat (?:can|do|does) .* do$": "CapableOf NotCapableOf",
    r"\bwhat (?:do|does|would) .*\b(?:like|want|eat|love)s?\b": "Desires",
    r"^(?:is|are|what is|what are)\b": "IsA DefinedAs HasProperty",
    r"\bopposite\b": "Antonym DistinctFrom",
}
_QUESTION_WORDS = frozenset({"how", "what", "when", "where", "which", "who", "why"})


def wanted_relations(words: list[str], text: str) -> frozenset[str]:
    """As a walk spells them. A statement wants none."""
    if not is_question(words, text):
        return frozenset()
    said = " ".join(words)
    return frozenset(name for cue, names in ASKS_FOR.items() if re.search(cue, said) for name in names.split())


def is_question(words: list[str], text: str) -> bool:
    return "?" in text or words[0] in _QUESTION_WORDS


def sought(words: list[str], text: str) -> Sought | None:
    """None for a statement, and for a question that a yes or a no answers."""
    if not is_question(words, text):
        return None
    asking = [word for word in words if word in _QUESTION_WORDS]
    # `Why do onions sting when you cut them?`
    if asking and asking[0] in ("how", "why") and "what" not in asking:
        return "explanation"
    return "thing" if set(asking) - {"when"} or words[0] == "when" else None
