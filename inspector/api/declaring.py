"""Giving a public function the declared options as its keywords."""

import functools
import inspect
import textwrap
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from inspector.core.errors import InputError
from inspector.core.options import options_of
from inspector.core.settings import Settings
from inspector.export.figure_options import FigureOptions
from inspector.export.view_options import ViewOptions
from inspector.files.inputs import Inputs, refuse_unknown

P = ParamSpec("P")
T = TypeVar("T")

DECLARATIONS = (Inputs, Settings, ViewOptions, FigureOptions)
_WIDTH = 88
_SOURCES = """\
Notes
-----
A *source* is a file, a folder, a glob pattern or a list of paths; an array, a tensor, a
Pillow image or an xarray; a networkx graph whose nodes have ``x`` and ``y``; or a list of these,
or a dict of them by sample name.

"""


def takes(keywords: Any) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Puts a TypedDict's keywords in the signature and the docstring, and refuses any other."""
    declared = {
        name: (option, getattr(declaration, name))
        for declaration in DECLARATIONS
        for name, option in options_of(declaration).items()
        if name in keywords.__annotations__
    }

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        signature = inspect.signature(function)
        *parameters, _ = signature.parameters.values()
        entries = []
        for name, (option, default) in declared.items():
            shown = None if default == () else default
            parameters.append(
                inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=shown)
            )
            text = textwrap.indent(textwrap.fill(option.help_with(default), _WIDTH), "    ")
            entries.append(f"{name} : {option.takes}, optional\n{text}\n")
        known = [parameter.name for parameter in parameters]

        @functools.wraps(function)
        def checked(*arguments: P.args, **options: P.kwargs) -> T:
            refuse_unknown(options, known, f"{function.__name__}()")
            if not (options.get("progress") is None or callable(options["progress"])):
                raise InputError("`progress` must be a function of the samples done, and of all.")
            return function(*arguments, **options)

        sections = f"Other Parameters\n----------------\n{''.join(entries)}\n{_SOURCES}Examples\n"
        checked.__doc__ = inspect.cleandoc(function.__doc__ or "").replace("Examples\n", sections)
        vars(checked)["__signature__"] = signature.replace(parameters=parameters)
        return checked

    return decorate
