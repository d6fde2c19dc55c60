"""`conceptpath tails`, `conceptpath related`"""


def tails() -> None:
    pass


def related() -> None:
    pass
