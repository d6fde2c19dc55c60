"""A choice as the encoder reads it: `question choice [SEP] concept: gloss [SEP] concept: gloss [SEP] triple`."""

from conceptpath.base.errors import BadRecord
from conceptpath.client.tasks import ChoiceEvidence
from conceptpath.models.tokens import Joiner, Tokens

GLOSS_TOKENS = 24


def choice_tokens(joiner: Joiner, stem: str, choice: str, evidence: ChoiceEvidence | None) -> Tokens:
    """What is absent is left off. To fit the window, glosses are shortened, and nothing else."""
    asked, glosses, triple = joiner.ids(f"{stem} {choice}"), [], []
    if evidence:
        named = (evidence.question_concept, evidence.question_gloss), (evidence.answer_concept, evidence.answer_gloss)
        glosses = [joiner.ids(f"{concept}: {gloss}") for concept, gloss in named if gloss]
        triple = [joiner.ids(evidence.triple.text)] if evidence.triple else []
    needed = len(asked) + sum(map(len, triple))
    if needed > (room := joiner.room(1 + len(triple))):
        raise BadRecord(f"the question and a choice take {needed:,} tokens, and the encoder reads {room:,}.")
    each = min(GLOSS_TOKENS, (joiner.room(1 + len(glosses) + len(triple)) - needed) // (len(glosses) or 1))
    return joiner.join([asked, *(gloss[:each] for gloss in glosses if each > 0), *triple])
