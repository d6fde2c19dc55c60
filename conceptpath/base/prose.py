"""What people type around their text: list marks and titles."""

import re

LIST_MARK = re.compile(r"\s*(?:[-*>\u2022\u2013]|\(?\d{1,3}[.)])\s+")
SENTENCE_END = re.compile(r"[.!?\u2026][\"'\u2019\u201d)]*$")


def without_list_mark(line: str) -> str:
    return line[mark.end() :] if (mark := LIST_MARK.match(line)) else line


def is_heading(line: str) -> bool:
    """A title beyond doubt."""
    return re.match(r"\s*(?:#+\s|title\s*:)", line, re.I) is not None


def may_be_title(line: str) -> bool:
    return not any(map(SENTENCE_END.search, without_list_mark(line).split()))
