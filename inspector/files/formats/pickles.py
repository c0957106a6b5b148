"""Pickles of plain data. A file never runs code."""

import codecs
import io
import pickle
from typing import Any, ClassVar

import numpy as np


class UnsafePickle(Exception):
    """The message says what the file holds beyond plain data."""


def load_plain(data: bytes) -> Any:
    return _PlainData(io.BytesIO(data), encoding="latin1").load()


def _number_type(name: Any, *_flags: Any) -> Any:
    class NumberType:
        # Stands in for numpy.dtype, whose own unpickling trusts the file too far.
        code = name

        def __setstate__(self, state: tuple[Any, ...]) -> None:
            self.code = state[1] + name

    return NumberType()


def _scalar(kind: Any, data: str | bytes) -> float:
    dtype = np.dtype(kind.code)
    if dtype.kind not in "iuf":
        raise UnsafePickle(f"it holds a {dtype}")
    return np.frombuffer(data.encode("latin1") if isinstance(data, str) else data, dtype).item()


class _PlainData(pickle._Unpickler):
    """Builds containers and numbers only.

    The C unpickler allocates whatever a damaged index or length asks for. Python's does so only
    for byte arrays, which no graph has.
    """

    dispatch: ClassVar[dict[int, Any]] = dict(pickle._Unpickler.dispatch)
    del dispatch[pickle.BYTEARRAY8[0]]

    def find_class(self, module: str, name: str) -> Any:
        allowed: dict[str, Any] = {
            "numpy.core.multiarray.scalar": _scalar,
            "numpy._core.multiarray.scalar": _scalar,
            "numpy.dtype": _number_type,
            "_codecs.encode": lambda text, _: codecs.encode(text, "latin1"),
            "collections.OrderedDict": dict,
            "collections.defaultdict": lambda *_: {},
            **{f"{m}.{t.__name__}": t for m in ("builtins", "__builtin__") for t in (list, set)},
        }
        if f"{module}.{name}" not in allowed:
            raise UnsafePickle(f"it would run {module}.{name}, which is not allowed")
        return allowed[f"{module}.{name}"]
