"""Methods that Qt calls."""

import functools
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

Method = TypeVar("Method", bound=Callable[..., Any])


def called_by_qt(method: Method) -> Method:
    """Reports an exception of the method, and returns None to Qt.

    No exception may reach PySide. It adds text to the exception, and crashes on Python 3.11 if
    that was raised by C code (such as "unhashable type"), because no object exists for it yet.
    """

    @functools.wraps(method)
    def guarded(*arguments: Any) -> Any:
        try:
            return method(*arguments)
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)
            return None

    return cast(Method, guarded)
