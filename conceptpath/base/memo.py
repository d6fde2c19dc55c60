"""Remembering what a function gave, in loops where `lru_cache` itself would take much of the time."""

from collections.abc import Callable, Hashable


class Memo[Key: Hashable, Value](dict[Key, Value]):
    """Read by subscript. It keeps no order of use, and forgets everything when it is full."""

    def __init__(self, make: Callable[[Key], Value], most: int) -> None:
        self._make, self._most = make, most

    def __missing__(self, key: Key) -> Value:
        if len(self) >= self._most:
            self.clear()
        value = self[key] = self._make(key)
        return value
