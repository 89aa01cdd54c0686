"""Standard input and output for the event loop. A hop to a thread costs a tenth of a search, so a pipe that is ready
is used at once. Anything else, and all of it on Windows, goes through a thread."""

import os
import select
import stat
import sys
from collections.abc import AsyncIterator

import anyio
import anyio.to_thread

_CHUNK_BYTES = 2**16


def _is_pipe(descriptor: int) -> bool:
    """Node starts its children on sockets."""
    mode = os.fstat(descriptor).st_mode
    return sys.platform != "win32" and (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode))


async def chunks(descriptor: int) -> AsyncIterator[bytes]:
    is_pipe = _is_pipe(descriptor)
    while True:
        if is_pipe:
            await anyio.wait_readable(descriptor)
            chunk = os.read(descriptor, _CHUNK_BYTES)
        else:
            chunk = await anyio.to_thread.run_sync(os.read, descriptor, _CHUNK_BYTES, abandon_on_cancel=True)
        if not chunk:
            return
        yield chunk


class Output:
    """Takes standard output for itself. A stray `print` then goes to standard error, and cannot break a message."""

    def __init__(self) -> None:
        self._descriptor = os.dup(sys.stdout.fileno())
        self._is_pipe = _is_pipe(self._descriptor)
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())

    async def write(self, text: str) -> None:
        data = memoryview(text.encode())
        while data:
            if self._is_pipe and len(data) <= select.PIPE_BUF and select.select((), (self._descriptor,), (), 0)[1]:
                written = os.write(self._descriptor, data)
            else:
                written = await anyio.to_thread.run_sync(os.write, self._descriptor, data, abandon_on_cancel=True)
            data = data[written:]

    async def flush(self) -> None:
        """Nothing is ever held back."""
