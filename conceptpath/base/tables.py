"""The reader for tables saved as CSV or TSV."""

import csv
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Final, NamedTuple

from conceptpath.base.errors import BadFile
from conceptpath.base.files import kind_of, read_lines
from conceptpath.base.progress import Advance

SEPARATORS = ",\t;|"
TITLE_LINES, LONGEST_LINE = 20, 6000
FENCE = re.compile(r"(?:```|~~~)\w*")
TOTAL, AMOUNT = re.compile(r"(?:(?:grand )?totals?|sum):?", re.I), re.compile(r"[\d.,%\s-]+")
_GAPS = str.maketrans("", "", " _-\xa0")

Columns = Mapping[str, Sequence[str]]
"""Each column's name, and its synonyms."""


class Heading(NamedTuple):
    """How a kind of table names its columns."""

    name: Callable[[str], str]
    """Of the column under a header's cell."""
    is_header: Callable[[set[str]], bool]
    example: str
    implied: Callable[[list[str]], list[str] | None] = lambda cells: None
    """The columns of a table with no header, if these cells of its first line are data."""
    required: Sequence[str] = ()


class _Header(NamedTuple):
    lines: int
    """How many come before the data."""
    separator: str
    names: list[str]


def is_table(path: Path) -> bool:
    return kind_of(path) in (".csv", ".tsv", ".txt")


def field_name(text: str) -> str:
    """The same for `Answer Key`, `answer_key` and `answerKey`."""
    return text.strip().casefold().translate(_GAPS)


def read_table(
    path: Path,
    columns: Columns,
    required: int,
    is_row: Callable[[list[str]], bool] = lambda cells: False,
    advance: Advance | None = None,
    unquoted_if: str | None = None,
) -> Iterator[tuple[int, list[str]]]:
    """Each row's line number and its cells in the order of `columns`.

    The first `required` columns must be there. A table may have a title above its header, or no
    header at all if `is_row` recognises its first line as data. Quotation marks are plain text in a table
    that has the column `unquoted_if`.
    """
    wanted = list(columns)[:required]
    known = {field_name(name): column for column, others in reversed([*columns.items()]) for name in (column, *others)}
    heading = Heading(
        lambda cell: known.get(name := field_name(cell), name),
        set(wanted).issubset,
        ",".join(wanted),
        lambda cells: list(columns) if len(cells) >= required and is_row(cells) else None,
        wanted,
    )
    header, lines = _find_header(path, read_lines(path, advance), heading)
    if twice := [name for name in columns if header.names.count(name) > 1]:
        raise BadFile(path, f"two columns could be the {twice[0]}. Rename one.", header.lines)
    places = [header.names.index(name) if name in header.names else None for name in columns]
    needed = max(place or 0 for place in places[:required]) + 1
    quoted = not unquoted_if or heading.name(unquoted_if) not in header.names
    for number, cells in _rows(path, lines, header, heading, needed, quoted):
        yield number, [cells[at] if at is not None and at < len(cells) else "" for at in places]


def read_rows(path: Path, heading: Heading) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line number and all its cells by name, for a reader that knows several layouts."""
    header, lines = _find_header(path, read_lines(path), heading)
    # With no header, a shorter row would shift its last cells into the wrong columns.
    for number, cells in _rows(path, lines, header, heading, 1 if header.lines else len(header.names), True):
        row = dict.fromkeys(header.names, "")
        for name, cell in zip(header.names, cells, strict=False):
            if name and cell and row[name]:
                raise BadFile(path, f"two columns could be the {name}. Rename one.", header.lines)
            row[name] = cell or row[name]
        if not header.lines and not row[header.names[-1]]:
            raise BadFile(
                path, f"the {header.names[-1]} is missing. Give it, or start the table with a header.", number
            )
        yield number, row


def _rows(
    path: Path, lines: Iterator[str], header: _Header, heading: Heading, needed: int, quoted: bool
) -> Iterator[tuple[int, list[str]]]:
    skipped, separator, names = header
    quoting: Final = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    rows = csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True)
    try:
        for row in rows:
            number = skipped + rows.line_num
            cells = [cell.strip() for cell in row]
            if not any(cells) or (heading.name(cells[0]) == names[0] and [*map(heading.name, cells)] == names):
                continue
            if len(cells) < needed or not all(cells):
                first, *rest = filter(None, cells)
                if not rest and FENCE.fullmatch(first):
                    continue
                if (
                    TOTAL.fullmatch(first)
                    and all(map(AMOUNT.fullmatch, rest))
                    and not all([*cells, ""][: max(needed, 2)])
                ):
                    raise BadFile(path, "this is a row of totals. Delete it.", number)
            elif len(cells) == 1 and FENCE.fullmatch(cells[0]):
                continue
            if len(cells) < needed or any(cells[len(names) :]):
                raise BadFile(path, f"expected {len(names)} columns, found {len(cells)}.", number)
            yield number, cells
    except csv.Error as error:
        raise BadFile(path, f"a quoted cell is malformed ({error}).", skipped + rows.line_num) from None


def _find_header(path: Path, lines: Iterator[str], heading: Heading) -> tuple[_Header, Iterator[str]]:
    """The header, and the lines after it."""
    top = list(islice(lines, TITLE_LINES))
    starts = [line[:LONGEST_LINE] for line in top]
    filled = [
        number for number, line in enumerate(top, 1) if line.strip(f"{SEPARATORS} \r\n") and not FENCE.match(line)
    ]
    if not filled:
        raise BadFile(path, "the file is empty.")
    partial = None
    for number in filled:
        for separator in SEPARATORS:
            names = [*map(heading.name, _first_row([starts[number - 1]], separator))]
            if heading.is_header(set(names)):
                return _Header(number, separator, names), chain(top[number:], lines)
            if number == filled[0] and (implied := heading.implied(_first_row(starts[number - 1 :], separator))):
                return _Header(0, separator, implied), chain(top, lines)
            missing = [name for name in heading.required if name not in names]
            if not partial and len(names) > 1 and len(missing) == 1 < len(heading.required):
                partial = BadFile(path, f"the header has no {missing[0]} column. Add it, or rename one.", number)
    if partial:
        raise partial
    raise BadFile(path, f"found no header. Start the table with the line {heading.example}.", filled[0])


def _first_row(lines: list[str], separator: str) -> list[str]:
    return next(csv.reader(lines, delimiter=separator, skipinitialspace=True))
