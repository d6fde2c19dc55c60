"""The ways in which published files hold stories, each turned into the EAT layout."""

from collections.abc import Iterator

from conceptpath.base.errors import BadRecord
from conceptpath.base.records import Record, named
from conceptpath.base.tables import Heading, field_name
from conceptpath.client.tasks import MAX_SENTENCES

ABOUT = {"label": ["plausible"], "breakpoint": [], "id": ["storyid", "inputstoryid", "exampleid"], "group": []}
WHOLE = {"story": ["text", "sentences"]}
# ROCStories and Story Cloze. One more than the limit, so that a longer story is refused and not cut.
SENTENCES = {f"sentence{n}": [f"inputsentence{n}"] for n in range(1, MAX_SENTENCES + 2)}
ENDINGS = {f"ending{n}": [f"randomfifthsentencequiz{n}", f"sentencequiz{n}"] for n in (1, 2)}
FIELDS = WHOLE | ABOUT | SENTENCES | ENDINGS | {"rightending": ["answerrightending"]}
NAMES = {other: name for name, others in FIELDS.items() for other in others}
HEADING = Heading(
    lambda cell: NAMES.get(name := field_name(cell), name), lambda names: bool(names & {"story", "sentence1"}), "story"
)


def stories_in(given: Record) -> Iterator[Record]:
    record = named(given, FIELDS)
    if "story" in record:
        yield record
    elif isinstance(pair := given.get("stories"), list) and pair and all(isinstance(one, dict) for one in pair):
        # TRIP. The outer label says which story is the plausible one, so it is neither's.
        for number, one in enumerate(pair, 1):
            yield _variant(record, number) | named(one, WHOLE | {"label": ["plausible"], "breakpoint": []})
    elif sentences := [record[name] for name in SENTENCES if record.get(name)]:
        endings = {name.removeprefix("ending"): record[name] for name in ENDINGS if name in record}
        right = str(record.get("rightending", "")).removesuffix(".0")
        if right and right not in endings:
            raise BadRecord(f"the right ending is given as {right}, and there is no such ending.")
        if right or not endings:
            yield record | {"story": [*sentences, endings[right]] if right else sentences}
        else:
            yield from (_variant(record, n) | {"story": [*sentences, ending]} for n, ending in endings.items())
    else:
        raise BadRecord('expected a "story": a list of sentences, or their text.')


def _variant(record: Record, number: int | str) -> Record:
    return {"group": record.get("group")} | ({"id": f"{record['id']}-{number}"} if "id" in record else {})
