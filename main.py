"""Runs the inspector from a checkout."""

import sys

if __name__ == "__main__":
    from inspector.cli import main

    sys.exit(main())
