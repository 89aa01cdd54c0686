"""The `mini-tars` command.

Each command's module is loaded only when it runs, since the MCP SDK takes a second to load.
"""

import sys
from collections.abc import Sequence

from mini_tars.cli.dispatch import run


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return 0, or 1 for a refusal. Wrong usage exits with 2."""
    words = sys.argv[1:] if argv is None else argv
    return run(list(words))
