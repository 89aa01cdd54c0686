"""Answering the hooks of this account, beside the MCP transport.

See docs/adr/0008-servers-answer-hooks.md.
"""

import json
import logging
import os
import socket
import sys
import threading
import time
from contextlib import closing
from multiprocessing import AuthenticationError
from multiprocessing import connection as pipes
from pathlib import Path
from typing import Any, Protocol

from mini_tars.assistants import answering
from mini_tars.common import channel, environment, files, logs
from mini_tars.opening import Memory

_BACKLOG = 128

log = logging.getLogger(__name__)


class _Connection(Protocol):
    """The connection to one hook: a socket, or on Windows a pipe."""

    def send_bytes(self, message: bytes, /) -> None: ...
    def recv_bytes(self) -> bytes: ...
    def close(self) -> None: ...


class HookListener:
    """Listens on threads of its own, so that hooks and tool calls do not wait for each other."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._announcement = channel.new_announcement(str(memory.database), os.getcwd())

    def start(self) -> None:
        """Begin to listen.

        If there is no private place for that, hooks go on answering for themselves.
        """
        try:
            os.makedirs(channel.folder(), mode=0o700, exist_ok=True)
            if channel.is_private(channel.folder()):
                listener = _Listener(self._announcement)
                threading.Thread(target=self._accept_all, args=(listener,), daemon=True).start()
        except OSError:
            return

    def stop(self) -> None:
        channel.withdraw(self._announcement)

    def _accept_all(self, listener: "_Listener") -> None:
        while True:
            try:
                connection = listener.accept()
            except OSError:
                self.stop()
                return
            threading.Thread(target=self._serve, args=(listener, connection), daemon=True).start()

    def _serve(self, listener: "_Listener", connection: _Connection) -> None:
        """Serve one hook's connection to its end."""
        try:
            with closing(connection):
                listener.authenticate(connection)
                self._answer(connection)
        except (OSError, EOFError, AuthenticationError):  # the hook has left
            pass
        channel.remove(self._announcement + channel.SKIPPED)

    def _answer(self, connection: _Connection) -> None:
        """Answer a hook's request, telling it meanwhile that this server is alive."""
        request = connection.recv_bytes()
        connection.send_bytes(channel.WORKING)
        replies: list[bytes] = []
        worker = threading.Thread(target=self._work, args=(request, replies), daemon=True)
        worker.start()
        worker.join(channel.HEARTBEAT_SECONDS)
        while worker.is_alive():
            connection.send_bytes(channel.WORKING)
            worker.join(channel.HEARTBEAT_SECONDS)
        if replies:
            connection.send_bytes(replies[0])

    def _work(self, request: bytes, replies: list[bytes]) -> None:
        """Add the reply to `replies`.

        After a fault there is none, and the hook answers for itself.
        """
        try:
            replies.append(self._reply_to(request))
        except Exception as error:
            log.error(logs.crash(error))

    def _reply_to(self, request: bytes) -> bytes:
        first_line, _, event = request.partition(b"\n")
        header = json.loads(first_line)
        hook_has_given_up = time.time() > header["sent_at"] + channel.SILENCE_SECONDS
        if hook_has_given_up:  # this process was frozen meanwhile
            return channel.NOT_MINE
        with environment.borrowed(header["variables"], header["folder"]):
            asked = answering.Request(
                header["words"], event, header["attempt"], header["abandoned"]
            )
            answer = answering.answer_from(self._memory, asked)
        if answer is None:
            return channel.NOT_MINE
        return channel.ANSWER + answer


if sys.platform == "win32":

    class _Listener:
        """A named pipe, whose key is in the announcement."""

        def __init__(self, announcement: str) -> None:
            self._key = os.urandom(32)
            self._pipe = pipes.Listener(channel.pipe_of(announcement))
            files.write_private(Path(announcement), self._key)

        def accept(self) -> _Connection:
            return self._pipe.accept()

        def authenticate(self, connection: Any) -> None:
            pipes.deliver_challenge(connection, self._key)
            pipes.answer_challenge(connection, self._key)

else:

    class _Listener:
        """A Unix socket.

        It is announced only once it listens, or a hook would take it for a killed server's.
        """

        def __init__(self, announcement: str) -> None:
            unannounced = files.temporary_beside(Path(announcement))
            self._socket = socket.socket(socket.AF_UNIX)
            self._socket.bind(str(unannounced))
            self._socket.listen(_BACKLOG)
            unannounced.rename(announcement)

        def accept(self) -> _Connection:
            client, _ = self._socket.accept()
            return channel.Connection(client)

        def authenticate(self, connection: _Connection) -> None:
            """Do nothing: only this account can enter the socket's folder."""
