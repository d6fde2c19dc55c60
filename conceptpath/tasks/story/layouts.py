"""The ways in which published files hold stories, each turned into the EAT layout."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from conceptpath.base.errors import BadRecord
from conceptpath.base.files import read_lines
from conceptpath.base.records import Record, named
from conceptpath.base.tables import TITLE_LINES, Columns, is_table
from conceptpath.client.tasks import MAX_SENTENCES

ABOUT = {"label": ["plausible"], "breakpoint": [], "id": ["storyid", "inputstoryid", "exampleid"], "group": []}
WHOLE = {"story": ["text", "sentences"]}
# ROCStories and Story Cloze. One more than the limit, so that a longer story is refused and not cut.
SENTENCES = {f"sentence{n}": [f"inputsentence{n}"] for n in range(1, MAX_SENTENCES + 2)}
ENDINGS = {f"ending{n}": [f"randomfifthsentencequiz{n}", f"sentencequiz{n}"] for n in (1, 2)}
BY_SENTENCE = SENTENCES | ENDINGS | {"rightending": ["answerrightending"]}
SENTENCE_HEADER = re.compile(r"sentence[ _-]?1\W.*sentence[ _-]?2\b", re.I)


def columns_of(path: Path) -> Columns:
    by_sentence = is_table(path) and any(map(SENTENCE_HEADER.search, islice(read_lines(path), TITLE_LINES)))
    return (BY_SENTENCE if by_sentence else WHOLE) | ABOUT


def stories_in(given: Record) -> Iterator[Record]:
    record = named(given, WHOLE | BY_SENTENCE | ABOUT)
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
        raise BadRecord('expected a "story": a list of sentences.')


def _variant(record: Record, number: int | str) -> Record:
    return {"group": record.get("group")} | ({"id": f"{record['id']}-{number}"} if "id" in record else {})
