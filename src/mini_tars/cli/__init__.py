"""The `mini-tars` command. Each command's module is loaded only when it runs: `mcp` takes a second."""

import sys
from collections.abc import Sequence
from contextlib import suppress


def main(argv: Sequence[str] | None = None) -> int:
    """Exit status: 0, 1 for a refusal, 2 for wrong usage. A hook's is always 0: 2 would erase the user's prompt."""
    words = list(sys.argv[1:] if argv is None else argv)
    from mini_tars.cli.dispatch import run  # here, so that `mini-tars-hook` loads no parser

    if words[:1] == ["hook"] or ("hook" in words and words[0].startswith("-")):
        with suppress(BaseException):
            run(words)
        return 0
    return run(words)
