"""Running a command: parsing its words, calling its function, and giving the exit status."""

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

_MODULES_THAT_USE_THE_MEMORY = (
    "reads",
    "writes",
    "projects",
    "review",
    "share",
    "imports",
    "export",
    "backups",
)
# With one of these a command promises not to open the database, since that can apply a journal.
_HANDS_OFF_FLAGS = ("salvage", "list", "dry_run")


def run(words: list[str]) -> int:
    """Run the command that `words` name, and return its exit status."""
    _prepare_the_process()
    arguments = build_parser().parse_args(words or ["--help"])
    try:
        return _call(arguments)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130
    except DomainError as error:
        print(error, file=sys.stderr)
        return 1
    except Exception as error:
        print(logs.crash(error), file=sys.stderr)
        return 1


def _prepare_the_process() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # NumPy would start a thread for each core, and never use them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    logs.to_standard_error()
    with suppress(DomainError):  # a broken settings file is refused by the command that needs it
        messages.use_language(Settings.read().text("lang"))


def _call(arguments: Namespace) -> int:
    module_name, _, function_name = arguments.run.partition(":")
    module = importlib.import_module(f"mini_tars.cli.{module_name}")
    command = getattr(module, function_name)
    settings = Settings.read(vars(arguments))
    status = command(arguments, settings)
    sys.stdout.flush()
    if _has_used_the_memory(module_name, arguments):
        warn_of_loss(settings)
    return status or 0


def _has_used_the_memory(module_name: str, arguments: Namespace) -> bool:
    is_hands_off = any(getattr(arguments, flag, False) for flag in _HANDS_OFF_FLAGS)
    return module_name in _MODULES_THAT_USE_THE_MEMORY and not is_hands_off
