"""The command line. Exit codes: 0 done, 1 some samples not scored, 2 bad input, 130 interrupted."""

import sys
from collections.abc import Sequence

from inspector.cli import process
from inspector.cli.terminal import choices_text, printable
from inspector.core.errors import InputError


def main(arguments: Sequence[str] | None = None) -> int:
    process.prepare()
    try:
        from inspector.cli.arguments import parse

        command, options = parse(sys.argv[1:] if arguments is None else list(arguments))
        if options.pop("verbose"):
            process.log_to_terminal()
        if command == "view":
            from inspector.cli.window import view

            view(**options)
            return 0
        from inspector.cli.commands import run

        return run(command, options)
    except InputError as error:
        print(printable(f"inspector: {error}") + choices_text(error), file=sys.stderr)
        return 2
    except (KeyboardInterrupt, Exception) as error:
        if _was_interrupted(error):
            return 130
        raise


def _was_interrupted(error: BaseException | None) -> bool:
    """Ctrl+C inside a lock or an import can come out as another error."""
    if error is None:
        return False
    return isinstance(error, KeyboardInterrupt) or _was_interrupted(error.__context__)
