"""Conversational entailment: `[CLS] dialogue [SEP] hypothesis [SEP]`, in windows where that is too long."""

from collections.abc import Sequence
from itertools import chain
from typing import ClassVar

from conceptpath.base.errors import BadRecord, reading
from conceptpath.base.progress import Advance
from conceptpath.client.tasks import Entailment, Window
from conceptpath.models.folds import families
from conceptpath.models.labels import ENTAILMENT
from conceptpath.models.tokens import Joiner, Tokens
from conceptpath.tasks.defaults import DEFAULT_SPEAKERS
from conceptpath.tasks.dialogue.acts import Form, introduction
from conceptpath.tasks.dialogue.reader import Dialogue
from conceptpath.tasks.dialogue.speakers import Style, represent
from conceptpath.tasks.entailment.model import Entailer, Example
from conceptpath.tasks.entailment.task import Task

# A shorter turn, such as "Uh-huh.", may be in any conversation.
TELLING_TURN = 30

Windows = dict[Tokens, tuple[int, int]]


class DialogueTask(Task[Dialogue, Entailment]):
    name: ClassVar[str] = "dialogue"
    sought: ClassVar[int] = ENTAILMENT

    speakers: Style = DEFAULT_SPEAKERS
    acts: Form | None = None

    def examples(self, model: Entailer, items: Sequence[Dialogue], seed: int) -> list[Example]:
        return [Example(tuple(self.windows(model.encoder.joiner, item)), bool(item.label)) for item in items]

    def judge(self, model: Entailer, items: Sequence[Dialogue], advance: Advance | None = None) -> list[Entailment]:
        every = [self.windows(model.encoder.joiner, item) for item in items]
        return [
            Entailment(
                entailed=max(chances) >= 0.5,
                probability=max(chances),
                windows=[
                    Window(first_turn=first, last_turn=last, probability=chance)
                    for (first, last), chance in zip(windows.values(), chances, strict=True)
                ],
            )
            for windows, chances in zip(every, model.chances(list(map(list, every)), advance), strict=True)
        ]

    def groups(self, items: Sequence[Dialogue]) -> list[str]:
        telling = [[t.text for t in item.turns if len(t.text) >= TELLING_TURN] or [str(item.turns)] for item in items]
        return families([item.conversation for item in items], telling, 1)

    def windows(self, joiner: Joiner, dialogue: Dialogue) -> Windows:
        """Each with its first and last turn. They overlap by up to half, and together hold every word."""
        turns, hypothesis = represent(dialogue.turns, dialogue.hypothesis, self.speakers)
        openings = [introduction(s, turn.acts, self.acts) for (s, _), turn in zip(turns, dialogue.turns, strict=True)]
        asked = joiner.ids(hypothesis)
        room = joiner.room(2) - len(asked)
        with reading(*dialogue.origin):
            if self.acts and not any(turn.acts for turn in dialogue.turns):
                raise BadRecord("the model was trained with dialogue acts, and this dialogue has none. Give them.")
            if room < len(asked):
                raise BadRecord("the hypothesis fills more than half of the encoder's window.")
        whole = joiner.ids(" ".join(f"{opening} {text}" for opening, (_, text) in zip(openings, turns, strict=True)))
        if len(whole) <= room:
            return {joiner.join([whole, asked]): (0, len(turns) - 1)}

        # A long turn comes in pieces, each of which names its speaker.
        pieces, step = [], max(room // 4, 1)
        for number, (opening, (_, text)) in enumerate(zip(openings, turns, strict=True)):
            label, words = joiner.ids(f" {opening}")[:step], joiner.ids(f" {text}")
            pieces += [(number, label + words[at : at + step]) for at in range(0, len(words) or 1, step)]
        windows: Windows = {}
        start = 0
        while True:
            end, used = start, 0
            while end < len(pieces) and (used := used + len(pieces[end][1])) <= room:
                end += 1
            premise = list(chain.from_iterable(ids for _, ids in pieces[start:end]))
            windows.setdefault(joiner.join([premise, asked]), (pieces[start][0], pieces[end - 1][0]))
            if end == len(pieces):
                return windows
            start = (start + end + 1) // 2
