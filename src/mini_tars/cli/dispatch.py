"""Running a command: it parses the words, calls the command's function, and turns errors into an exit status."""

import importlib
import io
import os
import sys
from contextlib import suppress

from mini_tars import messages
from mini_tars.cli.parser import build_parser
from mini_tars.common import logs
from mini_tars.config import Settings
from mini_tars.errors import DomainError


def run(words: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start a thread per core, never used
    logs.to_standard_error()
    with suppress(DomainError):  # a broken settings file is refused by the command that needs it
        messages.use_language(Settings.read().text("lang"))
    arguments = build_parser().parse_args(words or ["--help"])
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
