"""Numba kernels that cost nothing until they are first called."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

_lock = threading.RLock()


def _fault_tolerant_cache(function: Callable[..., Any]) -> Any:
    """What `enable_caching` would make, except that a damaged or unwritable one is done without."""
    from numba.core.caching import FunctionCache
    from numba.core.runtime import rtsys

    class FaultTolerantCache(FunctionCache):
        def load_overload(self, signature: Any, context: Any) -> Any:
            # Numba's own first loads the whole compiler, which takes 0.2 s and 40 MB. Compiled
            # code needs only the runtime.
            rtsys.initialize(context)
            try:
                return self._load_overload(signature, context)
            except Exception:  # A damaged pickle can raise anything.
                with suppress(OSError):
                    self.flush()
                return None

        def save_overload(self, *arguments: Any) -> None:
            with suppress(Exception):
                super().save_overload(*arguments)

    return FaultTolerantCache(function)


class _Kernel:
    # Importing Numba takes as long as opening the window, and pixel scores never need it.

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        self._function = function
        self._options = options
        self._compiled: Any = None

    def _dispatcher(self) -> Any:
        with _lock:
            if self._compiled is None:
                import numba

                compiler = numba.njit(nogil=True, error_model="numpy", **self._options)
                compiled = compiler(self._function)
                with suppress(RuntimeError):  # No folder is writable: compile on every launch.
                    compiled._cache = _fault_tolerant_cache(self._function)
                # Only now, or another thread could call it with no cache, and compile it anew.
                self._compiled = compiled
        return self._compiled

    @property
    def _numba_type_(self) -> Any:
        """Lets one kernel call another."""
        return self._dispatcher()._numba_type_

    def __call__(self, *arguments: Any) -> Any:
        return (self._compiled or self._dispatcher())(*arguments)


def kernel(function: Function) -> Function:
    """Compile `function` on first use, cached on disk and free of the GIL.

    Numba's cache watches one file for each kernel, so a kernel calls only those of its own module.
    """
    return cast(Function, _Kernel(function))


def summing_kernel(function: Function) -> Function:
    """A kernel that may add up floats in any order, as sums in vector registers need."""
    return cast(Function, _Kernel(function, fastmath={"reassoc"}))
