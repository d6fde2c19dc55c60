"""Compiling with Numba, and keeping the machine code where damage to it is noticed."""

import pickle
from contextlib import suppress
from inspect import getfile
from pathlib import Path
from typing import Any, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

from conceptpath.base.caches import cached, save_cached
from conceptpath.base.files import checksum
from conceptpath.base.hashing import text_hash


class _CheckedCache(FunctionCache):  # type: ignore[misc]
    """Numba's own has no checksum: it stops at a file that is cut short, and runs one with a changed byte."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        file = cached(self._entry(signature, context.codegen()))
        return file and self._impl.rebuild(context, pickle.loads(file.read_bytes()))

    def save_overload(self, signature: Any, result: Any) -> None:
        content = dumps(self._impl.reduce(result))
        save_cached(self._entry(signature, result.codegen), lambda path: path.write_bytes(content))

    def _entry(self, signature: Any, codegen: Any) -> Path:
        sources = [checksum(Path(file)) for file in (getfile(self._py_func), __file__)]
        made_from = f"{sources} {self._impl.filename_base} {numba.__version__} {self._index_key(signature, codegen)}"
        # A folder each, since a cache keeps only the latest few files of a folder.
        return Path(self.cache_path, self._py_func.__name__, f"{text_hash(made_from):016x}.numba")


def compiled[Function](function: Function) -> Function:
    """For a function that Python calls. All that it calls in turn has to be in the same file."""
    dispatcher = numba.njit(nogil=True)(function)
    with suppress(RuntimeError):  # No folder can be written, so every process compiles.
        dispatcher._cache = _CheckedCache(function)
    return cast(Function, dispatcher)


def phase[Function](function: Function) -> Function:
    """For a function that only compiled ones may call. It cannot allocate, so its arrays need no reference counts."""
    options = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True, "error_model": "numpy"}
    return cast(Function, numba.njit(**options)(function))
