"""Every error that ConceptPath raises on purpose."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

Place = int | str | None
"""In a file: a line's number, or words such as `record 3`."""


class ConceptPathError(Exception):
    """A failure with a one-line message for the user, and a code and status for HTTP."""

    code = "error"
    status = 500

    def __init__(self, message: str, suggestions: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.message = message
        self.suggestions = list(suggestions)


class BadFile(ConceptPathError):
    code = "bad_file"

    def __init__(self, file: object, cause: str, place: Place = None) -> None:
        super().__init__(f"{file}, {named_place(place)}: {cause}" if place else f"{file}: {cause}")


class DownloadFailed(ConceptPathError):
    code = "download_failed"


class InvalidRequest(ConceptPathError):
    code = "invalid_request"
    status = 422


class BadRecord(InvalidRequest):
    """One question, dialogue or story. Inside `reading`, the error gains its file and place."""


class Unauthorized(ConceptPathError):
    code = "unauthorized"
    status = 401


class UnknownConcept(ConceptPathError):
    code = "unknown_concept"
    status = 404


class BodyTooLarge(ConceptPathError):
    code = "body_too_large"
    status = 413


class QueueFull(ConceptPathError):
    code = "queue_full"
    status = 429


class StoreUnavailable(ConceptPathError):
    code = "store_unavailable"
    status = 503


class NoGraph(StoreUnavailable):
    code = "no_graph"


class GraphReplaced(StoreUnavailable):
    """Two loads have begun since this graph was opened, so it is being deleted."""


class SwitchUnconfirmed(StoreUnavailable):
    """The one failure of a load after which the old graph may not be the live one."""


class StoreDamaged(StoreUnavailable):
    code = "store_damaged"


class RecordDamaged(StoreDamaged):
    """Only the note of which graph is live. The graphs themselves may be intact."""


class NewerFormat(ConceptPathError):
    code = "newer_format"
    status = 503


class GeneratorUnavailable(ConceptPathError):
    code = "generator_unavailable"
    status = 503


class ModelUnavailable(ConceptPathError):
    code = "model_unavailable"
    status = 503


class DeviceUnavailable(ConceptPathError):
    code = "device_unavailable"
    status = 503


class ServiceUnreachable(ConceptPathError):
    code = "service_unreachable"
    status = 503


@contextmanager
def reading(file: object, place: Place) -> Iterator[None]:
    """`file` is None for a record that was typed or sent."""
    try:
        yield
    except BadRecord as error:
        if file is None:
            raise
        raise BadFile(file, error.message, place) from None


def error_for(code: str, message: str, suggestions: Sequence[str] = ()) -> ConceptPathError:
    """Rebuild the error that the service reported under `code`."""
    kinds = [ConceptPathError]
    for kind in kinds:
        if kind.code == code and kind is not BadFile:
            return kind(message, suggestions)
        kinds.extend(kind.__subclasses__())
    return ConceptPathError(message, suggestions)


def check_format(place: object, what: str, found: int, newest: int) -> None:
    if found > newest:
        raise NewerFormat(
            f"{place}: the {what} has format {found}, and this release reads up to format {newest}. "
            "Upgrade ConceptPath."
        )


def named_place(place: Place) -> str | None:
    return f"line {place:,}" if isinstance(place, int) else place


def quoted(value: object) -> str:
    """What a user gave, short enough for a one-line message, and in JSON's words."""
    if isinstance(value, str):
        return repr(value if len(value) <= 40 else f"{value[:40]}...")
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, int | float):
        return str(value)[:40]
    if isinstance(value, list | tuple):
        return "a list"
    return "an object" if isinstance(value, dict) else f"a {type(value).__name__}"


def first_line(error: BaseException) -> str:
    """A library's error, cut down to fit inside a one-line message."""
    return (str(error).strip().splitlines() or [type(error).__name__])[0].rstrip(".")
