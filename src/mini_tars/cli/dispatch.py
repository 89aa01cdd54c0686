"""Running a command: it parses the words, calls the command's function, and turns errors into an
exit status.
"""

import importlib
import io
import os
import sys
from argparse import Namespace
from contextlib import suppress

from mini_tars import messages
from mini_tars.cli.loss import warn_of_loss
from mini_tars.cli.parser import build_parser
from mini_tars.common import logs
from mini_tars.config import Settings
from mini_tars.errors import DomainError

# modules of commands
_ON_THE_MEMORY = ("facts", "projects", "review", "share", "imports", "export", "backups")


def run(words: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # NumPy would start a thread per core, never used
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    logs.to_standard_error()
    with suppress(DomainError):  # a broken settings file is refused by the command that needs it
        messages.use_language(Settings.read().text("lang"))
    arguments = build_parser().parse_args(words or ["--help"])
    module, _, function = arguments.run.partition(":")
    try:
        command = getattr(importlib.import_module(f"mini_tars.cli.{module}"), function)
        settings = Settings.read(vars(arguments))
        status = command(arguments, settings)
        sys.stdout.flush()
        if _has_used_the_memory(module, arguments):
            warn_of_loss(settings)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        print(error if isinstance(error, DomainError) else logs.crash(error), file=sys.stderr)
        return 1
    return status or 0


def _has_used_the_memory(module: str, arguments: Namespace) -> bool:
    """Tell whether the command opened the database.

    Some promise not to, since opening it can apply a journal.
    """
    is_hands_off = any(getattr(arguments, flag, False) for flag in ("salvage", "list", "dry_run"))
    return module in _ON_THE_MEMORY and not is_hands_off
