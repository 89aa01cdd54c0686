"""Memory that a long job has freed."""

import ctypes
from contextlib import suppress


def give_back() -> None:
    """The GNU C library keeps it for the process unless asked. Other systems have no such call."""
    with suppress(AttributeError, OSError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)
