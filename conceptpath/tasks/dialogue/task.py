"""Conversational entailment: `[CLS] dialogue [SEP] hypothesis [SEP]`, in windows where that is too long."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import ClassVar, NamedTuple, Self

from conceptpath.base.errors import BadRecord, reading
from conceptpath.base.progress import Advance
from conceptpath.client.tasks import Entailment, Spoken, Turn, Window
from conceptpath.models.folds import families
from conceptpath.models.labels import CONTRADICTION, ENTAILMENT
from conceptpath.models.tokens import Joiner, Tokens
from conceptpath.tasks.adapters import Frozen, frozen_encoder
from conceptpath.tasks.defaults import DEFAULT_SPEAKERS
from conceptpath.tasks.dialogue.acts import Form, introduction
from conceptpath.tasks.dialogue.reader import Dialogue
from conceptpath.tasks.dialogue.retractions import corrections, without_withdrawn
from conceptpath.tasks.dialogue.speakers import Style, represent
from conceptpath.tasks.entailment.model import Entailer, Example
from conceptpath.tasks.entailment.task import Task

# A shorter turn, such as "Uh-huh.", may be in any conversation.
TELLING_TURN = 30
# One turn has to be this sure to overrule the dialogue as a whole.
SURE = 0.95

Windows = dict[Tokens, tuple[int, int]]


class Line(NamedTuple):
    """A turn as the encoder reads it."""

    speaker: str
    opening: str
    text: str


class DialogueTask(Task[Dialogue, Entailment]):
    name: ClassVar[str] = "dialogue"
    sought: ClassVar[int] = ENTAILMENT

    speakers: Style = DEFAULT_SPEAKERS
    acts: Form | None = None
    edition: int = 2
    """Of the input. A model saved without one has the first: whole names only, and nothing is taken back."""

    def examples(self, model: Entailer, items: Sequence[Dialogue], seed: int) -> list[Example]:
        return [Example(tuple(self.windows(model.encoder.joiner, item)), bool(item.label)) for item in items]

    def judge(self, model: Entailer, items: Sequence[Dialogue], advance: Advance | None = None) -> list[Entailment]:
        every, verdicts = [self.windows(model.encoder.joiner, item) for item in items], []
        for item, windows, chances in zip(items, every, model.chances(list(map(list, every)), advance), strict=True):
            turn, probability = self._corrected(model, item, max(chances))
            verdict = Entailment(
                entailed=probability >= 0.5,
                probability=probability,
                windows=[
                    Window(first_turn=first, last_turn=last, probability=chance)
                    for (first, last), chance in zip(windows.values(), chances, strict=True)
                ],
                turns=[Spoken(speaker=turn.speaker, text=turn.text) for turn in item.turns],
                skipped=list(item.skipped),
                withdrawn=self._standing(item)[1],
                corrected_in=turn,
            )
            verdicts.append(verdict)
        return verdicts

    def groups(self, items: Sequence[Dialogue]) -> list[str]:
        telling = [[t.text for t in item.turns if len(t.text) >= TELLING_TURN] or [str(item.turns)] for item in items]
        return families([item.conversation for item in items], telling, 1)

    def windows(self, joiner: Joiner, dialogue: Dialogue) -> Windows:
        """Each with its first and last turn. They overlap by up to half, and together hold every word."""
        return self._in_windows(joiner, dialogue, *self._shown(dialogue, self._standing(dialogue)[0]))

    @classmethod
    def load(cls, saved: Path, device: str = "auto", frozen: Frozen = frozen_encoder) -> tuple[Self, Entailer]:
        task, model = super().load(saved, device, frozen)
        return task if "edition" in task.model_fields_set else task.model_copy(update={"edition": 1}), model

    def _standing(self, dialogue: Dialogue) -> tuple[list[Turn], list[str]]:
        return without_withdrawn(dialogue.turns) if self.edition > 1 else (dialogue.turns, [])

    def _shown(self, dialogue: Dialogue, turns: list[Turn]) -> tuple[list[Line], str]:
        named, hypothesis = represent(turns, dialogue.hypothesis, self.speakers, whole_names_only=self.edition == 1)
        lines = [
            Line(name, introduction(name, turn.acts, self.acts), text)
            for (name, text), turn in zip(named, turns, strict=True)
        ]
        return lines, hypothesis

    def _corrected(self, model: Entailer, dialogue: Dialogue, probability: float) -> tuple[int | None, float]:
        """The last correction that by itself settles the hypothesis has the last word, with its own probability."""
        turns = self._standing(dialogue)[0]
        if self.edition == 1 or not (found := dict(corrections(turns))):
            return None, probability
        lines, hypothesis = self._shown(dialogue, [found.get(number, turn) for number, turn in enumerate(turns)])
        # `I have no cats` from someone else says nothing about whom the hypothesis names.
        named = {name for name in {line.speaker for line in lines} if name in hypothesis}
        numbers = [number for number in found if not named or lines[number].speaker in named]

        def chances(label: int, parts: list[list[Line]]) -> list[float]:
            inputs = [list(self._in_windows(model.encoder.joiner, dialogue, part, hypothesis)) for part in parts]
            return list(map(max, Entailer(model.encoder, label).chances(inputs)))

        alone = [[lines[number]] for number in numbers]
        against, agreeing = (CONTRADICTION, ENTAILMENT) if probability >= 0.5 else (ENTAILMENT, CONTRADICTION)
        decisive = [(n, chance) for n, chance in zip(numbers, chances(against, alone), strict=True) if chance >= SURE]
        if not decisive:
            return None, probability
        number, chance = decisive[-1]
        if (later := lines[number + 1 :]) and chances(agreeing, [later])[0] >= SURE:
            return None, probability
        return number, chance if against == ENTAILMENT else 1 - chance

    def _in_windows(self, joiner: Joiner, dialogue: Dialogue, lines: list[Line], hypothesis: str) -> Windows:
        asked = joiner.ids(hypothesis)
        room = joiner.room(2) - len(asked)
        with reading(*dialogue.origin):
            if self.acts and not any(turn.acts for turn in dialogue.turns):
                raise BadRecord("the model was trained with dialogue acts, and this dialogue has none. Give them.")
            if room < len(asked):
                raise BadRecord("the hypothesis fills more than half of the encoder's window.")
        whole = joiner.ids(" ".join(f"{line.opening} {line.text}" for line in lines))
        if len(whole) <= room:
            return {joiner.join([whole, asked]): (0, len(lines) - 1)}

        # A long turn comes in pieces, each of which names its speaker.
        pieces, step = [], max(room // 4, 1)
        for number, (_, opening, text) in enumerate(lines):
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
