"""The reader for dialogues: Zhang and Chai's JSON and XML, the service's own layout, tables and transcripts."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from defusedxml import DefusedXmlException, ElementTree

from conceptpath.base.errors import BadFile, BadRecord, Place, reading
from conceptpath.base.files import kind_of, open_bytes, read_lines
from conceptpath.base.records import Record, holds_records, read_records
from conceptpath.client.tasks import EntailmentQuery, Turn
from conceptpath.tasks.dialogue.transcripts import read_transcript, turns_of
from conceptpath.tasks.fields import read_label, within_limits

LABELS = {"entailed": True, "entailment": True, "not entailed": False, "not_entailment": False}
COLUMNS = {
    "dialogue": ["dialog", "transcript"],
    "hypothesis": [],
    "label": ["entailment", "entailed"],
    "id": [],
    "source": [],
}
Acts = dict[tuple[str, str], list[str]]


class Dialogue(NamedTuple):
    turns: list[Turn]
    hypothesis: str
    label: bool | None = None
    id: str | int = ""
    conversation: str | None = None
    origin: tuple[Path | None, Place] = (None, None)


def dialogue_of(dialogue: str | list[Turn] | list[Record], hypothesis: object) -> Dialogue:
    if not (turns := turns_of(dialogue) if isinstance(dialogue, str) else dialogue):
        raise BadRecord("the dialogue is empty.")
    if not hypothesis:
        raise BadRecord("the dialogue has no hypothesis. In a transcript, add a `Hypothesis:` line, or --hypothesis.")
    query = within_limits(EntailmentQuery, dialogue=turns, hypothesis=hypothesis)
    assert isinstance(query.dialogue, list)
    if not any(turn.text.strip() for turn in query.dialogue):
        raise BadRecord("the dialogue is empty.")
    return Dialogue(query.dialogue, " ".join(query.hypothesis.split()))


def read_dialogues(
    path: Path, labelled: bool, acts_file: Path | None = None, hypothesis: str | None = None
) -> list[Dialogue]:
    """`hypothesis` is for dialogues that have none of their own."""
    acts, dialogues = _read_acts(acts_file) if acts_file else None, list[Dialogue]()
    for place, record in _records(path):
        with reading(path, place):
            try:
                record = _flattened(record)
                turns, conversation = record["dialogue"], record.get("source")
                if not isinstance(turns, str):
                    turns = [_turn(turn, conversation, acts, acts_file) for turn in turns]
                elif acts_file:
                    raise BadRecord(f"a transcript has no turn numbers, so it cannot be joined with {acts_file}.")
            except (KeyError, TypeError, AttributeError, StopIteration):
                raise BadRecord('expected a "dialogue" of turns, each with its "speaker" and "text".') from None
            dialogue = dialogue_of(turns, record.get("hypothesis") or hypothesis)._replace(
                label=read_label(record.get("entailment", record.get("label")), LABELS, labelled),
                id=record.get("id", len(dialogues) + 1),
                conversation=conversation and str(conversation),
                origin=(path, place),
            )
        dialogues.append(dialogue)
    if not dialogues:
        raise BadFile(path, "the file holds no dialogue.")
    return dialogues


def _records(path: Path) -> Iterator[tuple[Place, Record]]:
    if holds_records(path):
        return read_records(path, COLUMNS)
    return _xml_records(path) if kind_of(path) == ".xml" else read_transcript(read_lines(path), path)


def _xml_records(path: Path) -> Iterator[tuple[str, Record]]:
    try:
        with open_bytes(path) as stream:
            tree = ElementTree.parse(stream)
    except DefusedXmlException:
        raise BadFile(path, "the XML declares entities, which are never expanded. Write their text out.") from None
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise BadFile(path, f"this is not well-formed XML: {error}.") from None
    for element in tree.iter():
        element.tag, element.attrib = element.tag.casefold(), {key.casefold(): text for key, text in element.items()}
    for number, pair in enumerate(tree.iter("pair"), 1):
        turns = [turn.attrib | {"text": "".join(turn.itertext())} for turn in pair.iter("turn")]
        source = next((dialog.get("source") for dialog in pair.iter("dialog")), None)
        hypothesis = next(("".join(h.itertext()) for h in pair.iter("h")), None)
        yield f"record {number:,}", pair.attrib | {"dialogue": turns, "source": source, "hypothesis": hypothesis}


def _flattened(record: Record) -> Record:
    """Zhang and Chai's JSON mirrors their XML, as a tree of tags."""
    if "items" not in record:
        return record
    dialog = next(item for item in record["items"] if item["tag"].casefold() == "dialog")
    hypothesis = next((item.get("text") for item in record["items"] if item["tag"].casefold() == "h"), None)
    return record | {"dialogue": dialog.get("items", []), "source": dialog.get("source"), "hypothesis": hypothesis}


def _turn(turn: Record, conversation: Any, acts: Acts | None, acts_file: Path | None) -> Record:
    fields = {"speaker": turn["speaker"], "text": turn["text"], "acts": turn.get("acts", [])}
    if acts is None:
        return fields
    if (key := _act_key(conversation, turn.get("num"))) not in acts:
        raise BadRecord(f"{acts_file} has no acts for turn {turn.get('num')} of conversation {conversation}.")
    return fields | {"acts": acts[key]}


def _act_key(conversation: object, number: object) -> tuple[str, str]:
    return str(conversation).strip().casefold(), str(number).strip().removesuffix(".0")


def _read_acts(path: Path) -> Acts:
    """By conversation and turn number, since ids and text differ from the dialogues'."""
    acts: Acts = {}
    for place, record in read_records(path):
        try:
            for turn in record["items"]:
                tags, key = [*map(str, [] + turn["act_tag"])], _act_key(record["source"], turn["num"])
                if len(tags) != len(turn.get("text", tags)):
                    raise BadFile(
                        path, f"turn {key[1]} has {len(tags)} acts for {len(turn['text'])} utterances.", place
                    )
                if acts.setdefault(key, tags) != tags:
                    raise BadFile(path, f"turn {key[1]} has other acts in an earlier record.", place)
        except (KeyError, TypeError):
            raise BadFile(
                path, 'expected a "source", and "items" with their "num" and "act_tag" list.', place
            ) from None
    return acts
