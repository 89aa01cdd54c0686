"""How the interpreter is set while a process loads what it will keep."""

import ctypes
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_QUICK_SWITCH = 0.000_2  # seconds


@contextmanager
def loading() -> Iterator[None]:
    """Other threads get their turn at once, and the collector, which would find nothing, is spared all of it."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(_QUICK_SWITCH)
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
        sys.setswitchinterval(usual)
        _give_back()


def _give_back() -> None:
    """The GNU C library keeps freed memory for the process unless asked. Other systems have no such call."""
    with suppress(AttributeError, OSError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)
