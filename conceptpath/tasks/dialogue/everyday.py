"""Model-written chats. A line has the turns, and then hypotheses that are entailed (+) or not (-)."""

from pathlib import Path

from conceptpath.tasks.dialogue.reader import Dialogue, dialogue_of
from conceptpath.tasks.written import Split, written_lines


def everyday_dialogues(split: Split) -> list[Dialogue]:
    return [
        dialogue_of(turns.replace(" / ", "\n"), hypothesis[2:])._replace(
            label=hypothesis[0] == "+", conversation=f"everyday-{number}"
        )
        for number, (turns, *hypotheses) in written_lines(Path(__file__).with_suffix(".txt"), split)
        for hypothesis in hypotheses
    ]
