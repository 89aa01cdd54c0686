"""The client's call that this thread is working on, for code far below the server that may have to wait."""

import time
from contextvars import ContextVar


class Call:
    def __init__(self) -> None:
        self.arrived = time.monotonic()
        self.cancelled = False


class CancelledError(Exception):
    """Ends the work on a call whose reply nobody awaits."""


current: ContextVar[Call | None] = ContextVar("call", default=None)
