"""The client's call that this thread works on, for code far below the server that has to wait."""

import time
from contextvars import ContextVar


class Call:
    """The state of a client's call: when it arrived, and whether the client has cancelled it."""

    def __init__(self) -> None:
        self.arrived = time.monotonic()
        self.cancelled = False


class CancelledError(Exception):
    """The error that ends the work on a call whose reply nobody awaits."""


current: ContextVar[Call | None] = ContextVar("call", default=None)
