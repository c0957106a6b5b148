"""The command line. Exit codes: 0 done, 1 some samples not scored, 2 bad input, 130 interrupted."""

import io
import os
import sys
from collections.abc import Sequence

from inspector.core.errors import InputError


def main(arguments: Sequence[str] | None = None) -> int:
    # Nothing here multiplies large matrices, and idle BLAS threads slow every process's start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        from inspector.cli.arguments import parse

        command, options = parse(sys.argv[1:] if arguments is None else list(arguments))
        from inspector.cli import commands

        code = getattr(commands, command)(**options)
        sys.stdout.flush()
        return code
    except InputError as error:
        print(f"inspector: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would flush again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
