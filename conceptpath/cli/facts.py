"""`conceptpath facts`"""


def facts() -> None:
    pass
