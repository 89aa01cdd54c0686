"""The `mini-tars` command. Each command's module is loaded only when it runs: `mcp` takes a second."""

import importlib
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

from mini_tars.cli.parser import build_parser
from mini_tars.common import logs
from mini_tars.config import Settings
from mini_tars.errors import DomainError


def main(argv: Sequence[str] | None = None) -> int:
    """Exit status: 0, 1 for a refusal, 2 for wrong usage. A hook's is always 0: 2 would erase the user's prompt."""
    words = list(sys.argv[1:] if argv is None else argv)
    if words[:1] == ["hook"] or ("hook" in words and words[0].startswith("-")):
        with suppress(BaseException):
            _run(words)
        return 0
    return _run(words)


def _run(words: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start a thread per core, never used
    logs.to_standard_error()
    arguments = build_parser().parse_args(words)
    module, _, function = arguments.run.partition(":")
    try:
        command = getattr(importlib.import_module(f"mini_tars.cli.{module}"), function)
        status = command(arguments, Settings.read(vars(arguments)))
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        print(error if isinstance(error, DomainError) else logs.crash(error), file=sys.stderr)
        return 1
    return status or 0
