"""The reader for dialogues: Zhang and Chai's JSON and XML, chat messages, tables and transcripts."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from conceptpath.base.errors import BadFile, BadRecord, Place, quoted, reading
from conceptpath.base.files import kind_of, read_lines
from conceptpath.base.records import Record, holds_records, named, read_records, read_xml
from conceptpath.base.tables import Heading, field_name, is_table, read_rows
from conceptpath.client.tasks import EntailmentQuery, Turn
from conceptpath.tasks.dialogue.transcripts import read_transcript, turns_of
from conceptpath.tasks.fields import read_label, within_limits

LABELS = {"entailed": True, "entailment": True, "not entailed": False, "not_entailment": False}
COLUMNS = {
    "dialogue": ["dialog", "transcript", "messages", "conversations", "turns", "utterances"],
    "hypothesis": [],
    "entailment": ["label", "entailed"],
    "id": [],
    "source": ["conversation id", "dialogue id"],
}
TURN = {
    "speaker": ["name", "role", "from", "author", "sender", "user"],
    "text": ["content", "value", "message", "utterance"],
    "acts": [],
    "num": [],
}
Acts = dict[tuple[str, str], list[str]]


class Dialogue(NamedTuple):
    turns: list[Turn]
    hypothesis: str
    label: bool | None = None
    id: str | int = ""
    conversation: str | None = None
    origin: tuple[Path | None, Place] = (None, None)
    skipped: tuple[str, ...] = ()


def dialogue_of(dialogue: str | list[Turn] | list[Record], hypothesis: object) -> Dialogue:
    turns, skipped = turns_of(dialogue) if isinstance(dialogue, str) else (dialogue, [])
    if not turns:
        raise BadRecord("the dialogue is empty. Write each turn as `Name: text`.")
    if not hypothesis:
        raise BadRecord(
            "the dialogue has no hypothesis. Add that field, a `Hypothesis:` line to a text file, or --hypothesis."
        )
    query = within_limits(EntailmentQuery, dialogue=turns, hypothesis=hypothesis)
    assert isinstance(query.dialogue, list)
    if not any(turn.text.strip() for turn in query.dialogue):
        raise BadRecord("the dialogue is empty.")
    return Dialogue(query.dialogue, " ".join(query.hypothesis.split()), skipped=tuple(skipped))


def read_dialogues(
    path: Path, labelled: bool, acts_file: Path | None = None, hypothesis: str | None = None
) -> list[Dialogue]:
    """`hypothesis` is for dialogues that have none of their own."""
    acts, dialogues = _read_acts(acts_file) if acts_file else None, list[Dialogue]()
    for place, record in _records(path):
        with reading(path, place):
            fields = named(_flattened(record), COLUMNS)
            conversation = fields.get("source")
            turns = _turns(fields.get("dialogue", record.get("conversation")), conversation, acts, acts_file)
            dialogue = dialogue_of(turns, fields.get("hypothesis") or hypothesis)
            dialogues.append(
                dialogue._replace(
                    label=read_label(fields.get("entailment"), LABELS, labelled),
                    id=fields.get("id", len(dialogues) + 1),
                    conversation=conversation and str(conversation),
                    origin=(path, place),
                    skipped=dialogue.skipped if holds_records(path) else tuple(record.get("skipped", ())),
                )
            )
    if not dialogues:
        raise BadFile(path, "the file holds no dialogue.")
    return dialogues


def _records(path: Path) -> Iterator[tuple[Place, Record]]:
    if holds_records(path):
        heading = Heading(field_name, _is_header, "dialogue,hypothesis, or for a turn per row speaker,text")
        return _gathered(read_rows(path, heading) if is_table(path) else read_records(path))
    return _xml_records(path) if kind_of(path) == ".xml" else read_transcript(read_lines(path), path)


def _is_header(names: set[str]) -> bool:
    row = dict.fromkeys(names, True)
    return "dialogue" in named(row, COLUMNS) or "conversation" in row or _is_turn(row)


def _is_turn(record: Record) -> bool:
    fields = dict.fromkeys(record, True)
    return "dialogue" not in named(fields, COLUMNS) and named(fields, TURN).keys() >= {"speaker", "text"}


def _gathered(records: Iterable[tuple[Place, Record]]) -> Iterator[tuple[Place, Record]]:
    """Records that are single turns make one dialogue, until they name another conversation."""

    def dialogue_of_turn(item: tuple[Place, Record]) -> object:
        record = item[1]
        if "items" in record or not _is_turn(record):
            return None
        return [named(record, COLUMNS).get("source") or record.get("conversation")]

    for key, run in groupby(records, dialogue_of_turn):
        if key is None:
            yield from run
            continue
        turns = list(run)
        asked = [(place, fields) for place, turn in turns if "hypothesis" in (fields := named(turn, COLUMNS))]
        for place, fields in {str(f["hypothesis"]): (p, f) for p, f in asked}.values() or [(turns[0][0], {})]:
            yield place, fields | {"dialogue": [turn for _, turn in turns], "id": None}


def _xml_records(path: Path) -> Iterator[tuple[str, Record]]:
    for number, pair in enumerate(read_xml(path).iter("pair"), 1):
        turns = [turn.attrib | {"text": "".join(turn.itertext())} for turn in pair.iter("turn")]
        source = next((dialog.get("source") for dialog in pair.iter("dialog")), None)
        hypothesis = next(("".join(h.itertext()) for h in pair.iter("h")), None)
        yield f"record {number:,}", pair.attrib | {"dialogue": turns, "source": source, "hypothesis": hypothesis}


def _flattened(record: Record) -> Record:
    """Zhang and Chai's JSON mirrors their XML, as a tree of tags."""
    if not isinstance(items := record.get("items"), list):
        return record
    parts = {str(item.get("tag")).casefold(): item for item in reversed(items) if isinstance(item, dict)}
    dialog, hypothesis = parts.get("dialog", {}), parts.get("h", {}).get("text")
    return record | {"dialogue": dialog.get("items"), "source": dialog.get("source"), "hypothesis": hypothesis}


def _turns(given: object, conversation: object, acts: Acts | None, acts_file: Path | None) -> str | list[Record]:
    if isinstance(given, list) and given and all(isinstance(line, str) for line in given):
        given = "\n".join(given)
    if isinstance(given, str):
        if acts_file:
            raise BadRecord(f"a transcript has no turn numbers, so it cannot be joined with {acts_file}.")
        return given
    if not isinstance(given, list):
        raise BadRecord('expected a "dialogue": a transcript, or turns with their "speaker" and "text".')
    turns = []
    for number, turn in enumerate(given, 1):
        if not isinstance(turn, dict):
            raise BadRecord(f'dialogue, item {number:,}: expected a "speaker" and "text", found {quoted(turn)}.')
        turns.append(fields := _turn(turn))
        key = _act_key(conversation, fields.pop("num", None))
        if acts is not None:
            if key not in acts:
                raise BadRecord(f"{acts_file} has no acts for turn {key[1]} of conversation {conversation}.")
            fields["acts"] = acts[key]
    return turns


def _turn(turn: Record) -> Record:
    """A chat message's content may be in parts, or null where the message calls a tool."""
    fields = named(turn, TURN)
    if type(fields.get("speaker")) is int:
        fields["speaker"] = str(fields["speaker"])
    if isinstance(parts := fields.get("text"), list):
        texts: list[Any] = [part.get("text", "") if isinstance(part, dict) else part for part in parts]
        fields["text"] = " ".join(filter(None, texts)) if all(isinstance(text, str) for text in texts) else parts
    return fields if turn.keys().isdisjoint(["text", *TURN["text"]]) else {"text": ""} | fields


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
