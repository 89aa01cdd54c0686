"""The `mini-tars` command. Each command's module is loaded only when it runs: `mcp` takes a second."""

import sys
from collections.abc import Sequence
from contextlib import suppress


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return 0, or 1 for a refusal. Wrong usage exits with 2, which a hook never may."""
    words = list(sys.argv[1:] if argv is None else argv)
    from mini_tars.cli.dispatch import run  # here, so that `mini-tars-hook` loads no parser

    if words[:1] == ["hook"] or ("hook" in words and words[0].startswith("-")):
        with suppress(BaseException):
            run(words)
        return 0
    return run(words)
