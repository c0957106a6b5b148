"""The benchmark: python -m tests.benchmarks DATA [PART ...], or --smoke on the demo.

The window is a real one, so run it on a display or under xvfb-run. Every figure is a ratio to a
baseline from the same run; docs/speed.md explains them. The exit code is 1 if a target is missed.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from tests.benchmarks import parts
from tests.benchmarks.timing import Bench, demo_tile, real_tile


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts.ALL))
    parser.add_argument("--smoke", action="store_true", help="Run on the demo, with no targets.")
    options = parser.parse_args(arguments)
    if not (options.data or options.smoke) or set(options.parts) - parts.ALL.keys():
        parser.error(f"give --smoke, or DATA and any of {', '.join(parts.ALL)}")
    tile = demo_tile() if options.smoke else real_tile(options.data.absolute())
    bench = Bench(options.data and options.data.absolute(), tile, has_targets=not options.smoke)
    bench.print_heading()
    for name in options.parts or (parts.SMOKE if options.smoke else parts.ALL):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_DATA_HOME"] = folder
            parts.ALL[name](bench, Path(folder))
    return 1 if bench.misses else 0


if __name__ == "__main__":
    sys.exit(main())
