"""The reader for tables saved as CSV or TSV."""

import csv
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Final

from conceptpath.base.errors import BadFile
from conceptpath.base.files import kind_of, read_lines
from conceptpath.base.progress import Advance

SEPARATORS = ",\t;|"
TITLE_LINES = 20

Columns = Mapping[str, Sequence[str]]
"""Each column's name, and its synonyms."""


def is_table(path: Path) -> bool:
    return kind_of(path) in (".csv", ".tsv", ".txt")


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
    lines = read_lines(path, advance)
    top = list(islice(lines, TITLE_LINES))
    skipped, separator, header = _find_header(path, top, columns, required, is_row)
    places = [header.index(name) if name in header else None for name in columns]
    needed = max(place or 0 for place in places[:required]) + 1
    quoting: Final = csv.QUOTE_NONE if unquoted_if in header else csv.QUOTE_MINIMAL
    rows = csv.reader(
        chain(top[skipped:], lines), delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True
    )
    try:
        for row in rows:
            number = skipped + rows.line_num
            cells = [cell.strip() for cell in row]
            if not any(cells) or _column_names(cells, columns) == header:
                continue
            if len(cells) < needed or any(cells[len(header) :]):
                raise BadFile(path, f"expected {len(header)} columns, found {len(cells)}.", number)
            yield number, [cells[at] if at is not None and at < len(cells) else "" for at in places]
    except csv.Error as error:
        raise BadFile(path, f"a quoted cell is malformed ({error}).", skipped + rows.line_num) from None


def _column_names(cells: list[str], columns: Columns) -> list[str]:
    names = [cell.strip().casefold() for cell in cells]
    return [next((column for column, others in columns.items() if name in others), name) for name in names]


def _find_header(
    path: Path, top: list[str], columns: Columns, required: int, is_row: Callable[[list[str]], bool]
) -> tuple[int, str, list[str]]:
    """How many lines come before the data, the separator, and the name of each column."""
    wanted = list(columns)[:required]
    readings = [
        (number, separator, next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True)))
        for number, line in enumerate(top, 1)
        if line.strip()
        for separator in SEPARATORS
    ]
    if not readings:
        raise BadFile(path, "the file is empty.")
    for number, separator, cells in readings:
        names = _column_names(cells, columns)
        if set(wanted) <= set(names):
            if twice := [name for name in columns if names.count(name) > 1]:
                raise BadFile(path, f"two columns could be the {twice[0]}. Rename one.", number)
            return number, separator, names
        if number == readings[0][0] and len(cells) >= required and is_row(cells):
            return 0, separator, list(columns)
    raise BadFile(path, f"found no header. Start the table with the line {','.join(wanted)}.", readings[0][0])
