"""The `damier` command."""

import signal
import sys

from draughts._native import run_command


def main() -> int:
    """Run the command line and return its exit status."""
    # Python's handler would only set a flag that the command never looks at.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return run_command(["damier", *sys.argv[1:]], sys.executable)


if __name__ == "__main__":
    sys.exit(main())
