"""Logging that cannot carry a fact or a query, whoever raised or logged it."""

import logging
import sys
import traceback
from pathlib import Path

from mini_tars.errors import DomainError
from mini_tars.messages import refused


class _WithoutUserText(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        if record.name.startswith("mini_tars"):
            return f"mini-tars: {record.getMessage()}"
        # Libraries quote requests in their messages and tracebacks, so only the place is kept.
        line = f"mini-tars: {record.levelname} {record.name}.{record.funcName}:{record.lineno}"
        error_type = record.exc_info[0] if record.exc_info else None
        if error_type:
            line += f" {error_type.__name__}"
        return line


def to_standard_error() -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_WithoutUserText())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)


def crash(error: BaseException) -> DomainError:
    """Return the error that reports a bug, by its type and place only.

    Its message and traceback could quote a fact.
    """
    frames = traceback.extract_tb(error.__traceback__)
    place = f"{Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else "?"
    return refused(
        "internal_error",
        "mini-tars has a bug ({kind} at {place}). Please report this line.",
        kind=type(error).__name__,
        place=place,
    )
