"""`conceptpath subgraphs`, `conceptpath evidence`, `conceptpath export`"""


def subgraphs() -> None:
    pass


def evidence() -> None:
    pass


def export() -> None:
    pass
